//! `system.functions` and `system.settings`.

use std::sync::Arc;

use staffa_expr::Documentation;
use staffa_plan::Table;

use super::Listing;
use crate::engine::registry;
use crate::execution::Execution;
use crate::settings::{Effect, entries};

#[derive(Clone, Copy)]
struct Function {
    name: &'static str,
    is_aggregate: bool,
    any_case: bool,
    alias_to: &'static str,
    documentation: &'static Documentation,
}

pub fn functions(_: &Execution<'_>) -> Arc<dyn Table> {
    let mut rows = Vec::new();
    let mut add = |name, aliases: &[&'static str], is_aggregate, any_case, documentation| {
        let function = Function { name, is_aggregate, any_case, alias_to: "", documentation };
        rows.push(function);
        rows.extend(aliases.iter().map(|alias| Function { name: alias, any_case: true, alias_to: name, ..function }));
    };
    for entry in registry().scalars() {
        add(entry.name, &entry.aliases, false, entry.any_case, &entry.documentation);
    }
    for entry in registry().aggregates() {
        add(entry.name, &entry.aliases, true, entry.any_case, &entry.documentation);
    }
    Listing::new("functions", rows)
        .text("name", |row| row.name.into())
        .flag("is_aggregate", |row| row.is_aggregate)
        .flag("case_insensitive", |row| row.any_case)
        .text("alias_to", |row| row.alias_to.into())
        .text("description", |row| row.documentation.text.into())
        .text("examples", |row| {
            let examples = row.documentation.examples.iter().map(|(call, value)| format!("{call} -- {value}"));
            examples.collect::<Vec<_>>().join("\n")
        })
        .finish()
}

pub fn settings(execution: &Execution<'_>) -> Arc<dyn Table> {
    let rows = entries().iter().map(|entry| (entry, execution.settings.changed.get(entry.name.as_str()).cloned()));
    Listing::new("settings", rows)
        .text("name", |(entry, _)| entry.name.clone())
        .text("value", |(entry, value)| value.as_ref().unwrap_or(&entry.default).clone())
        .flag("changed", |(_, value)| value.is_some())
        .text("description", |(entry, _)| entry.description.into())
        .flag("readonly", |(entry, _)| matches!(entry.effect, Effect::Fixed))
        .text("default", |(entry, _)| entry.default.clone())
        .flag("has_effect", |(entry, _)| !matches!(entry.effect, Effect::None))
        .finish()
}
