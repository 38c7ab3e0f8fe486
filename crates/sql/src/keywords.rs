//! Words with a meaning in the grammar. SQL reserves almost none: most are also valid names.

use crate::ast::{DefaultKind, ExplainKind, JoinKind, JoinStrictness};

/// Words that may follow an expression or a table, and so are no alias unless `AS` comes first.
#[rustfmt::skip]
pub const NOT_AN_ALIAS: &[&str] = &[
    "FROM", "WHERE", "GROUP", "ORDER", "LIMIT", "ALL", "AND", "ANTI", "ANY", "ARRAY", "ASOF", "BETWEEN", "CROSS",
    "EXCEPT", "FETCH", "FINAL", "FORMAT", "FULL", "GLOBAL", "HAVING", "ILIKE", "INNER", "INTERSECT", "INTO", "JOIN",
    "LEFT", "LIKE", "NATURAL", "NOT", "OFFSET", "ON", "ONLY", "PASTE", "PREWHERE", "QUALIFY", "RIGHT", "SAMPLE",
    "SELECT", "SEMI", "SETTINGS", "UNION", "USING", "WINDOW", "WITH",
];

/// Words that mean something else where a name could start. The printer quotes them.
#[rustfmt::skip]
pub const NOT_A_BARE_NAME: &[&str] = &[
    "ALL", "ALIAS", "AS", "CASE", "CONSTRAINT", "CUBE", "DATABASE", "DISTINCT", "ELSE", "END", "FALSE",
    "FORMAT", "FROM", "FUNCTION", "IF", "INDEX", "INF", "INFINITY", "INTERVAL", "NAN", "NOT", "NULL", "ON",
    "PROJECTION", "RECURSIVE", "ROLLUP", "SELECT", "SETTINGS", "TABLE", "TEMPORARY", "THEN", "TOP", "TRUE", "VALUES",
    "WHEN", "WITH",
];

pub const JOIN_KINDS: &[(&str, JoinKind)] = &[
    ("INNER", JoinKind::Inner),
    ("LEFT", JoinKind::Left),
    ("RIGHT", JoinKind::Right),
    ("FULL", JoinKind::Full),
    ("CROSS", JoinKind::Cross),
    ("PASTE", JoinKind::Paste),
];

pub const JOIN_STRICTNESSES: &[(&str, JoinStrictness)] = &[
    ("ALL", JoinStrictness::All),
    ("ANY", JoinStrictness::Any),
    ("ASOF", JoinStrictness::Asof),
    ("SEMI", JoinStrictness::Semi),
    ("ANTI", JoinStrictness::Anti),
    ("ONLY", JoinStrictness::Anti),
];

pub const DEFAULT_KINDS: &[(&str, DefaultKind)] =
    &[("DEFAULT", DefaultKind::Default), ("MATERIALIZED", DefaultKind::Materialized), ("ALIAS", DefaultKind::Alias)];

pub const EXPLAIN_KINDS: &[(&str, ExplainKind)] =
    &[("PLAN", ExplainKind::Plan), ("PIPELINE", ExplainKind::Pipeline), ("SYNTAX", ExplainKind::Syntax)];

pub fn is_one_of(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other.as_bytes()))
}

/// The first spelling of `value` in one of the tables above.
pub fn spelling<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|entry| entry.1 == value).map_or("", |entry| entry.0)
}
