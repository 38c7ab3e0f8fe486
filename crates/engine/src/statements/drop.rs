//! DROP and TRUNCATE.

use std::collections::HashSet;

use staffa_sql::ast::TableName;
use staffa_types::{Code, Result, bail};

use crate::execution::Execution;
use crate::tables::system;

pub fn tables(execution: &Execution<'_>, names: &[TableName], if_exists: bool) -> Result<()> {
    let (mut transaction, mut dropped) = (execution.begin(), HashSet::new());
    for name in names {
        match execution.stored(name) {
            Ok(version) if dropped.insert(version.table.id) => transaction.drop_table(&version.table),
            outcome => unless_absent(outcome.map(drop), if_exists)?,
        }
    }
    // With several tables, a lost race for one has also kept the others.
    unless_absent(transaction.commit(), if_exists && dropped.len() == 1)
}

pub fn database(execution: &Execution<'_>, name: &str, if_exists: bool) -> Result<()> {
    if name == system::DATABASE {
        bail!(NOT_IMPLEMENTED, "Database system cannot be dropped");
    }
    let mut transaction = execution.begin();
    transaction.drop_database(name);
    unless_absent(execution.check_database(name).and_then(|()| transaction.commit()), if_exists)
}

pub fn truncate(execution: &Execution<'_>, name: &TableName, if_exists: bool) -> Result<()> {
    let mut transaction = execution.begin();
    let found = execution.stored(name).map(|version| transaction.truncate(&version.table));
    unless_absent(found.and_then(|()| transaction.commit()), if_exists)
}

fn unless_absent(outcome: Result<()>, if_exists: bool) -> Result<()> {
    match outcome {
        Err(error) if if_exists && matches!(error.code(), Code::UNKNOWN_TABLE | Code::UNKNOWN_DATABASE) => Ok(()),
        outcome => outcome,
    }
}
