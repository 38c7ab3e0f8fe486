use std::fmt::{self, Display, Formatter};

use super::expr::bare;
use super::{Identifier, Quoted, clause, commas, flag, is_word, quote, separated};
use crate::ast::{Call, ColumnDefinition, CreateDatabase, CreateTable};
use crate::keywords::{DEFAULT_KINDS, spelling};

/// The alternate form, `{:#}`, puts each column and clause on a line of its own, as `SHOW CREATE TABLE` does.
impl Display for CreateTable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (gap, opening, comma, closing) =
            if f.alternate() { ("\n", "\n(\n    ", ",\n    ", "\n)") } else { (" ", " (", ", ", ")") };
        let (or_replace, if_not_exists) =
            (flag(self.or_replace, "OR REPLACE "), flag(self.if_not_exists, "IF NOT EXISTS "));
        write!(f, "CREATE {or_replace}TABLE {if_not_exists}{}", self.name)?;
        if !self.columns.is_empty() {
            write!(f, "{opening}{}{closing}", separated(&self.columns, comma))?;
        }
        clause(f, "AS", self.as_table.as_ref())?;
        if let Some(engine) = &self.engine {
            write!(f, "{gap}ENGINE = {}", short_call(engine))?;
        }
        for (keyword, key) in
            [("PARTITION BY", &self.partition_by), ("PRIMARY KEY", &self.primary_key), ("ORDER BY", &self.order_by)]
        {
            if let Some(key) = key {
                write!(f, "{gap}{keyword} {}", bare(key))?;
            }
        }
        if !self.settings.is_empty() {
            write!(f, "{gap}SETTINGS {}", commas(&self.settings))?;
        }
        if let Some(comment) = &self.comment {
            write!(f, "{gap}COMMENT {}", Quoted(comment.as_bytes()))?;
        }
        self.as_query.as_ref().map_or(Ok(()), |query| write!(f, "{gap}AS {query}"))
    }
}

impl Display for ColumnDefinition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        quote(f, self.name.as_bytes(), '`')?;
        let nullable = self.nullable.map_or("", |nullable| if nullable { " NULL" } else { " NOT NULL" });
        if let Some(data_type) = &self.data_type {
            write!(f, " {data_type}{nullable}")?;
        }
        if let Some((kind, value)) = &self.default {
            write!(f, " {} {}", spelling(DEFAULT_KINDS, *kind), bare(value))?;
        }
        f.write_str(flag(self.data_type.is_none(), nullable))?;
        clause(f, "COMMENT", self.comment.as_ref().map(|comment| Quoted(comment.as_bytes())))?;
        if !self.codecs.is_empty() {
            write!(f, " CODEC({})", separated(self.codecs.iter().map(short_call), ", "))?;
        }
        Ok(())
    }
}

impl Display for CreateDatabase {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "CREATE DATABASE {}{}", flag(self.if_not_exists, "IF NOT EXISTS "), Identifier(&self.name))?;
        clause(f, "ENGINE =", self.engine.as_ref().map(short_call))?;
        clause(f, "COMMENT", self.comment.as_ref().map(|comment| Quoted(comment.as_bytes())))
    }
}

/// An engine or a codec, without empty parentheses.
fn short_call(call: &Call) -> impl Display {
    fmt::from_fn(
        move |f| {
            if call.arguments.is_empty() && is_word(&call.name) { f.write_str(&call.name) } else { call.fmt(f) }
        },
    )
}
