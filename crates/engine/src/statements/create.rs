//! CREATE TABLE and CREATE DATABASE.

use staffa_planner::Catalog;
use staffa_sql::ast::{CreateDatabase, CreateTable, TableName};
use staffa_types::{Code, Result, bail};

use super::insert::block_limits;
use super::insert_columns::{Columns, Rows};
use crate::definition::{self, Declared, column_of};
use crate::execution::Execution;
use crate::settings;
use crate::tables::system;

pub fn database(execution: &Execution<'_>, database: &CreateDatabase) -> Result<()> {
    let CreateDatabase { name, if_not_exists, engine, comment } = database;
    if let Some(engine) = engine.as_ref().filter(|engine| engine.name != "Atomic") {
        bail!(NOT_IMPLEMENTED, "Database engine {} is not supported", engine.name);
    }
    if comment.is_some() {
        bail!(NOT_IMPLEMENTED, "A comment on a database is not supported");
    }
    match execution.has_database(name) {
        true if *if_not_exists => return Ok(()),
        true => bail!(DATABASE_ALREADY_EXISTS, "Database {name} already exists"),
        false => {}
    }
    let mut transaction = execution.begin();
    transaction.create_database(name);
    match transaction.commit() {
        Err(error) if *if_not_exists && error.code() == Code::DATABASE_ALREADY_EXISTS => Ok(()),
        outcome => outcome,
    }
}

/// Returns the number of rows written.
pub fn table(execution: &Execution<'_>, written: &CreateTable) -> Result<u64> {
    let (database, name) = (execution.database_of(&written.name), &written.name.table);
    execution.check_database(database)?;
    if database == system::DATABASE {
        bail!(NOT_IMPLEMENTED, "Tables cannot be created in database system");
    }
    let mut transaction = execution.begin();
    match execution.find_stored(&written.name) {
        Some(_) if written.if_not_exists => return Ok(0),
        Some(existing) if written.or_replace => transaction.drop_table(&existing.table),
        Some(_) => bail!(TABLE_ALREADY_EXISTS, "Table {database}.{name} already exists"),
        None => {}
    }
    let mut syntax = written.clone();
    syntax.name.database = Some(database.into());
    syntax.settings.retain(|setting| !settings::exists(&setting.name));
    written.as_table.as_ref().map(|other| inherit(execution, &mut syntax, other)).transpose()?;
    let planned = written.as_query.as_ref().map(|query| execution.plan(query)).transpose()?;
    if let Some(planned) = planned.as_ref().filter(|_| syntax.columns.is_empty()) {
        syntax.columns = planned.fields.iter().map(column_of).collect::<Result<_>>()?;
    }
    let table = transaction.create_table(database, name, definition::canonical(syntax)?);

    let mut rows = 0;
    if let Some(planned) = planned {
        let pipeline = Columns::of_table(&table, &[])?.complete(execution, Rows::planned(execution, planned)?)?;
        rows = transaction.insert(&table, block_limits(execution), &pipeline)?;
    }
    match transaction.commit() {
        Err(error) if written.if_not_exists && error.code() == Code::TABLE_ALREADY_EXISTS => Ok(0),
        outcome => outcome.map(|()| rows),
    }
}

/// Takes the columns of `other`, and whatever else `syntax` leaves open.
fn inherit(execution: &Execution<'_>, syntax: &mut CreateTable, other: &TableName) -> Result<()> {
    let Some(version) = execution.find_stored(other) else {
        let table = execution.table(other.database.as_deref(), &other.table)?;
        syntax.columns = table.fields().iter().map(column_of).collect::<Result<_>>()?;
        return Ok(());
    };
    let other = Declared::of(&version.table).syntax.clone();
    syntax.columns = other.columns;
    syntax.partition_by = syntax.partition_by.take().or(other.partition_by);
    if syntax.order_by.is_none() && syntax.primary_key.is_none() {
        (syntax.order_by, syntax.primary_key) = (other.order_by, other.primary_key);
    }
    if syntax.settings.is_empty() {
        syntax.settings = other.settings;
    }
    Ok(())
}
