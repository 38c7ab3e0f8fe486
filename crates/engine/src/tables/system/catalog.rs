//! `system.databases`, `system.tables` and `system.columns`.

use std::sync::Arc;

use staffa_mergetree::{LivePart, TableVersion};
use staffa_part::ColumnSize;
use staffa_plan::Table;
use staffa_sql::ast::{self, CreateTable};
use staffa_types::{DataType, Field, Result, Value};

use super::{DATABASE, Listing};
use crate::definition::{ColumnText, Declared, key_parts};
use crate::execution::Execution;

pub fn databases(execution: &Execution<'_>) -> Arc<dyn Table> {
    let mut names: Vec<String> = execution.snapshot.databases().chain([DATABASE]).map(String::from).collect();
    names.sort_unstable();
    Listing::new("databases", names).text("name", String::clone).text("engine", |_| "Atomic".into()).finish()
}

enum TableRow {
    Stored(TableVersion),
    System(&'static str),
}

impl TableRow {
    fn names(&self) -> (&str, &str) {
        match self {
            Self::Stored(version) => (&version.table.database, &version.table.name),
            Self::System(name) => (DATABASE, name),
        }
    }

    fn clause(&self, get: fn(&CreateTable) -> Option<String>) -> String {
        let Self::Stored(version) = self else { return String::new() };
        get(&Declared::of(&version.table).syntax).unwrap_or_default()
    }

    fn total(&self, get: fn(&LivePart) -> u64) -> Result<Value> {
        let Self::Stored(version) = self else { return Ok(Value::Null) };
        Ok(version.parts.iter().map(|part| get(part)).sum::<u64>().into())
    }
}

pub fn tables(execution: &Execution<'_>) -> Arc<dyn Table> {
    let stored = execution.snapshot.tables().cloned().map(TableRow::Stored);
    let total = DataType::UInt64.nullable();
    Listing::new("tables", stored.chain(super::names().map(TableRow::System)))
        .text("database", |row| row.names().0.into())
        .text("name", |row| row.names().1.into())
        .text("engine", |row| match row {
            TableRow::Stored(_) => "MergeTree".into(),
            TableRow::System(name) => format!("System{}{}", name[..1].to_uppercase(), &name[1..]),
        })
        .flag("is_temporary", |_| false)
        .text("create_table_query", |row| row.clause(|table| Some(table.to_string())))
        .text("partition_key", |row| {
            row.clause(|table| table.partition_by.as_ref().map(|key| staffa_sql::bare(key).to_string()))
        })
        .text("sorting_key", |row| row.clause(|table| table.order_by.as_ref().map(key_text)))
        .text("primary_key", |row| row.clause(|table| primary_key(table).map(key_text)))
        .column("total_rows", total.clone(), |row| row.total(|part| part.rows))
        .column("total_bytes", total.clone(), |row| row.total(|part| part.bytes))
        .column("parts", total.clone(), |row| row.total(|_| 1))
        .column("active_parts", total, |row| row.total(|_| 1))
        .text("comment", |row| row.clause(|table| table.comment.clone()))
        .text("table", |row| row.names().1.into())
        .finish()
}

fn primary_key(table: &CreateTable) -> Option<&ast::Expr> {
    table.primary_key.as_ref().or(table.order_by.as_ref())
}

fn key_text(key: &ast::Expr) -> String {
    key_parts(key).iter().map(|part| staffa_sql::bare(part).to_string()).collect::<Vec<_>>().join(", ")
}

struct ColumnRow {
    version: TableVersion,
    position: usize,
}

impl ColumnRow {
    fn field(&self) -> &Field {
        &self.version.table.definition.schema.fields()[self.position]
    }

    fn syntax(&self) -> &CreateTable {
        &Declared::of(&self.version.table).syntax
    }

    fn text(&self) -> ColumnText {
        ColumnText::new(&self.syntax().columns[self.position])
    }

    fn size(&self, get: fn(ColumnSize) -> u64) -> Result<u64> {
        self.version.parts.iter().map(|part| part.data.column_size(self.position).map(get)).sum()
    }

    fn is_in(&self, expr: &ast::Expr) -> bool {
        matches!(expr, ast::Expr::Identifier(parts) if parts.join(".") == self.field().name)
            || expr.children().any(|child| self.is_in(child))
    }
}

pub fn columns(execution: &Execution<'_>) -> Arc<dyn Table> {
    let rows = execution.snapshot.tables().flat_map(|version| {
        let positions = 0..version.table.definition.schema.fields().len();
        positions.map(|position| ColumnRow { version: version.clone(), position })
    });
    Listing::new("columns", rows)
        .text("database", |row| row.version.table.database.clone())
        .text("table", |row| row.version.table.name.clone())
        .text("name", |row| row.field().name.clone())
        .text("type", |row| row.field().data_type.to_string())
        .count("position", |row| Ok(row.position as u64 + 1))
        .text("default_kind", |row| row.text().default_kind.into())
        .text("default_expression", |row| row.text().default_expression)
        .count("data_compressed_bytes", |row| row.size(|size| size.compressed))
        .count("data_uncompressed_bytes", |row| row.size(|size| size.uncompressed))
        .text("comment", |row| row.text().comment)
        .flag("is_in_partition_key", |row| row.syntax().partition_by.iter().any(|key| row.is_in(key)))
        .flag("is_in_sorting_key", |row| row.syntax().order_by.iter().any(|key| row.is_in(key)))
        .flag("is_in_primary_key", |row| primary_key(row.syntax()).is_some_and(|key| row.is_in(key)))
        .text("compression_codec", |row| match row.text().codec {
            codec if codec.is_empty() => codec,
            codec => format!("CODEC({codec})"),
        })
        .finish()
}
