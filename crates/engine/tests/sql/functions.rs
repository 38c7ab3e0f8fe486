//! The examples in each function's documentation, and the reference page made from it.

use std::fs;

use libtest_mimic::Trial;
use staffa_engine::registry;
use staffa_expr::Documentation;

use crate::{Database, Outcome, Paths, compare, is_updating, repository, run, trial};

const INTRODUCTION: &str = "\
# Functions

<!-- Generated from the functions' definitions: UPDATE_REFERENCES=1 cargo test -p staffa-engine --test sql documentation -->

Results are shown as `TabSeparated` prints them, on a server in UTC. `system.functions` holds the same text.
";

const ABOUT_AGGREGATES: &str = "
The examples read `numbers(10)`. The suffix `If` adds a condition as the last argument (`sumIf(x, x > 0)`), and the suffix
`Distinct` counts equal arguments once (`sumDistinct(x)`, or `sum(DISTINCT x)`).
";

struct Function {
    name: &'static str,
    aliases: &'static [&'static str],
    documentation: &'static Documentation,
}

fn scalars() -> Vec<Function> {
    let entries = registry().scalars().iter();
    entries
        .map(|entry| Function { name: entry.name, aliases: &entry.aliases, documentation: &entry.documentation })
        .collect()
}

fn aggregates() -> Vec<Function> {
    let entries = registry().aggregates().iter();
    entries
        .map(|entry| Function { name: entry.name, aliases: &entry.aliases, documentation: &entry.documentation })
        .collect()
}

pub fn trials() -> Vec<Trial> {
    vec![
        trial("documentation/scalar_examples".into(), || check_examples(&scalars(), "")),
        trial("documentation/aggregate_examples".into(), || check_examples(&aggregates(), " FROM numbers(10)")),
        trial("documentation/page_is_current".into(), check_page),
    ]
}

fn check_examples(functions: &[Function], from: &str) -> Outcome {
    let database = Database::new()?;
    let mut session = database.session(Paths::Fast)?;
    let mut problems = Vec::new();
    for Function { name, documentation, .. } in functions {
        if documentation.text.is_empty() || documentation.examples.is_empty() {
            problems.push(format!("{name} needs a description and an example"));
        }
        for (call, expected) in &documentation.examples {
            let actual = run(&mut session, &format!("SELECT {call}{from}"));
            if actual != Ok(format!("{expected}\n")) {
                problems.push(format!("{call} should be {expected:?}, and is {actual:?}"));
            }
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(problems.join("\n").into()) }
}

fn check_page() -> Outcome {
    let (scalars, aggregates) = (entries(scalars()), entries(aggregates()));
    let page = format!(
        "{INTRODUCTION}\n## Aggregate functions\n{ABOUT_AGGREGATES}{aggregates}\n## Scalar functions\n{scalars}"
    );
    let path = repository().join("docs/functions.md");
    if is_updating() {
        fs::write(&path, &page)?;
    }
    compare(&page, &fs::read_to_string(path)?)
        .map_err(|diff| format!("docs/functions.md is out of date; UPDATE_REFERENCES=1 rewrites it\n{diff}").into())
}

fn entries(mut functions: Vec<Function>) -> String {
    functions.sort_by_key(|function| function.name.to_lowercase());
    let mut text = String::new();
    for Function { name, aliases, documentation } in functions {
        text += &format!("\n### {name}\n\n{}", documentation.text);
        if !aliases.is_empty() {
            text += &format!(" Also called `{}`.", aliases.join("`, `"));
        }
        text += "\n\n```sql\n";
        for (call, value) in &documentation.examples {
            text += format!("{call} -- {value}").trim_end();
            text += "\n";
        }
        text += "```\n";
    }
    text
}
