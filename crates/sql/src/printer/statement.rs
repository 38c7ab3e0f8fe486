use std::fmt::{self, Display, Formatter};

use super::expr::bare;
use super::{Identifier, clause, commas, flag, list_clause, names};
use crate::ast::{Insert, InsertSource, InsertTarget, Setting, Statement, StatementKind, TableName};
use crate::keywords::{EXPLAIN_KINDS, spelling};

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.kind {
            StatementKind::Insert(insert) => return write_insert(f, insert, &self.settings),
            // Without the parentheses the settings would be those of the last SELECT.
            StatementKind::Query(query) if self.format.is_none() && !self.settings.is_empty() => {
                write!(f, "({query})")?
            }
            kind => kind.fmt(f)?,
        }
        clause(f, "FORMAT", self.format.as_deref().map(Identifier))?;
        list_clause(f, "SETTINGS", &self.settings)
    }
}

impl Display for StatementKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Query(query) => query.fmt(f),
            Self::Insert(insert) => write_insert(f, insert, &[]),
            Self::CreateTable(table) => table.fmt(f),
            Self::CreateDatabase(database) => database.fmt(f),
            Self::DropTable { names, if_exists, sync } => {
                write!(f, "DROP TABLE {}{}{}", flag(*if_exists, "IF EXISTS "), commas(names), flag(*sync, " SYNC"))
            }
            Self::DropDatabase { name, if_exists, sync } => {
                write!(
                    f,
                    "DROP DATABASE {}{}{}",
                    flag(*if_exists, "IF EXISTS "),
                    Identifier(name),
                    flag(*sync, " SYNC")
                )
            }
            Self::Truncate { name, if_exists } => write!(f, "TRUNCATE TABLE {}{name}", flag(*if_exists, "IF EXISTS ")),
            Self::Optimize { name, is_final } => write!(f, "OPTIMIZE TABLE {name}{}", flag(*is_final, " FINAL")),
            Self::Set(settings) => write!(f, "SET {}", commas(settings)),
            Self::Use(database) => write!(f, "USE {}", Identifier(database)),
            Self::Explain { kind, options, query } => {
                let gap = flag(!options.is_empty(), " ");
                write!(f, "EXPLAIN {} {}{gap}{query}", spelling(EXPLAIN_KINDS, *kind), commas(options))
            }
            Self::ShowTables { database, filter } => {
                f.write_str("SHOW TABLES")?;
                clause(f, "FROM", database.as_deref().map(Identifier))?;
                clause(f, "WHERE", filter.as_ref().map(bare))
            }
            Self::ShowDatabases { filter } => {
                f.write_str("SHOW DATABASES")?;
                clause(f, "WHERE", filter.as_ref().map(bare))
            }
            Self::ShowCreateTable(name) => write!(f, "SHOW CREATE TABLE {name}"),
            Self::Describe(source) => write!(f, "DESCRIBE TABLE {source}"),
            Self::ExistsTable(name) => write!(f, "EXISTS TABLE {name}"),
            Self::ExistsDatabase(name) => write!(f, "EXISTS DATABASE {}", Identifier(name)),
            Self::SystemMerges { start, table } => {
                write!(f, "SYSTEM {} MERGES", if *start { "START" } else { "STOP" })?;
                table.as_ref().map_or(Ok(()), |table| write!(f, " {table}"))
            }
        }
    }
}

/// The data is not part of the tree, so the text ends where it would begin.
fn write_insert(f: &mut Formatter<'_>, insert: &Insert, settings: &[Setting]) -> fmt::Result {
    match &insert.target {
        InsertTarget::Table(name) => write!(f, "INSERT INTO {name}")?,
        InsertTarget::Function(call) => write!(f, "INSERT INTO FUNCTION {call}")?,
    }
    if !insert.columns.is_empty() {
        write!(f, " ({})", names(&insert.columns, ", "))?;
    }
    list_clause(f, "SETTINGS", settings)?;
    match &insert.source {
        InsertSource::Data { format, .. } if format == "Values" => f.write_str(" VALUES"),
        InsertSource::Data { format, .. } => write!(f, " FORMAT {format}"),
        InsertSource::Query(query) => write!(f, " {query}"),
    }
}

impl Display for TableName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(database) = &self.database {
            write!(f, "{}.", Identifier(database))?;
        }
        Identifier(&self.table).fmt(f)
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(f, "{} = {value}", Identifier(&self.name)),
            None => write!(f, "{} = DEFAULT", Identifier(&self.name)),
        }
    }
}
