//! Runs each kind of statement.

mod create;
mod drop;
mod explain;
mod insert;
mod insert_columns;
mod insert_file;
mod merges;
mod select;
mod session;
mod show;

use staffa_planner::outer_settings;
use staffa_sql::ast::{Insert, InsertSource, Setting, Statement, StatementKind as Kind};
use staffa_types::Result;

pub use self::select::Output;
use crate::execution::Execution;
use crate::{Session, Stream};

/// Returns the number of rows written.
pub fn run(
    execution: &Execution<'_>,
    session: &mut Session,
    kind: &Kind,
    data: Option<Stream>,
    output: &mut Output<'_>,
) -> Result<u64> {
    match kind {
        Kind::Insert(insert) => return insert::run(execution, insert, data),
        Kind::CreateTable(table) => return create::table(execution, table),
        Kind::Query(query) => select::run(execution, query, output),
        Kind::CreateDatabase(database) => create::database(execution, database),
        Kind::DropTable { names, if_exists, .. } => drop::tables(execution, names, *if_exists),
        Kind::DropDatabase { name, if_exists, .. } => drop::database(execution, name, *if_exists),
        Kind::Truncate { name, if_exists } => drop::truncate(execution, name, *if_exists),
        Kind::Optimize { name, is_final } => merges::optimize(execution, name, *is_final),
        Kind::SystemMerges { start, table } => merges::allow(execution, table.as_ref(), *start),
        Kind::Set(settings) => session::set(session, settings),
        Kind::Use(name) => session::use_database(execution, session, name),
        Kind::Explain { kind, options, query } => explain::run(execution, *kind, options, query, output),
        Kind::ShowTables { database, filter } => show::tables(execution, database.as_deref(), filter.as_ref(), output),
        Kind::ShowDatabases { filter } => show::databases(execution, filter.as_ref(), output),
        Kind::ShowCreateTable(name) => show::create_table(execution, name, output),
        Kind::Describe(source) => show::describe(execution, source, output),
        Kind::ExistsTable(name) => show::exists(show::has_table(execution, name), output),
        Kind::ExistsDatabase(name) => show::exists(execution.has_database(name), output),
    }?;
    Ok(0)
}

pub fn is_read_only(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Query(_)
            | Kind::Set(_)
            | Kind::Use(_)
            | Kind::Explain { .. }
            | Kind::ShowTables { .. }
            | Kind::ShowDatabases { .. }
            | Kind::ShowCreateTable(_)
            | Kind::Describe(_)
            | Kind::ExistsTable(_)
            | Kind::ExistsDatabase(_)
    )
}

/// The settings that apply to the whole statement, the strongest last.
pub fn settings(statement: &Statement) -> impl Iterator<Item = &Setting> {
    let query = match &statement.kind {
        Kind::Query(query) | Kind::Explain { query, .. } => Some(query),
        Kind::Insert(Insert { source: InsertSource::Query(query), .. }) => Some(query),
        Kind::CreateTable(table) => table.as_query.as_ref(),
        _ => None,
    };
    // A table's SETTINGS may hold those of the statement too.
    let among_tables = if let Kind::CreateTable(table) = &statement.kind { &table.settings[..] } else { &[] };
    let among_tables = among_tables.iter().filter(|setting| crate::settings::exists(&setting.name));
    among_tables.chain(query.into_iter().flat_map(outer_settings)).chain(&statement.settings)
}
