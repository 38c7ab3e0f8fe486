//! Runs each `tests/sql/**/NAME.sql`, and compares what it prints with `NAME.reference`.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;
use walkdir::WalkDir;

use crate::{Database, Outcome, Paths, compare, is_updating, repository, run, trial};

const FAST_PATHS_ONLY: &str = "-- { fastPathsOnly }";
const EXPECTATION: &str = "-- { serverError ";

pub fn trials() -> Vec<Trial> {
    let root = repository().join("tests/sql");
    let paths = WalkDir::new(&root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "sql"))
        .map(|path| {
            let name = path.strip_prefix(&root).unwrap().with_extension("");
            trial(name.display().to_string(), move || check(&path))
        })
        .collect()
}

fn check(path: &Path) -> Outcome {
    let (text, reference) = (fs::read_to_string(path)?, path.with_extension("reference"));
    let runs: &[_] = if text.contains(FAST_PATHS_ONLY) { &[Paths::Fast] } else { &[Paths::Fast, Paths::General] };
    for (index, paths) in runs.iter().enumerate() {
        let (output, mut problems) = run_file(&text, *paths)?;
        if index == 0 && problems.is_empty() && is_updating() {
            fs::write(&reference, &output)?;
        }
        let expected = fs::read_to_string(&reference).map_err(|cause| format!("{}: {cause}", reference.display()))?;
        problems.extend(compare(&expected, &output).err());
        if !problems.is_empty() {
            return Err(format!("On the {paths:?} paths:\n{}", problems.join("\n")).into());
        }
    }
    Ok(())
}

/// The output, and the statements that did not fail or succeed as they should.
fn run_file(text: &str, paths: Paths) -> Outcome<(String, Vec<String>)> {
    let database = Database::new()?;
    let mut session = database.session(paths)?;
    let (mut output, mut problems, mut statement) = (String::new(), Vec::new(), String::new());
    for (line, number) in text.lines().chain([""]).zip(1..) {
        let (sql, expected) = match line.split_once(EXPECTATION) {
            Some((sql, rest)) => (sql, Some(rest.trim_end_matches([' ', '}']))),
            None => (line, None),
        };
        statement.extend([sql, "\n"]);
        if expected.is_none() && !sql.is_empty() && !sql.ends_with(';') {
            continue;
        }
        match (run(&mut session, &std::mem::take(&mut statement)), expected) {
            (Ok(rows), None) => output += &rows,
            (Err(error), Some(code)) if error.code().name() == code => {}
            (Err(error), _) => problems.push(format!("line {number}: {line}\n  {error}")),
            (Ok(rows), Some(_)) => problems.push(format!("line {number}: {line}\n  succeeded with {rows:?}")),
        }
    }
    Ok((output, problems))
}
