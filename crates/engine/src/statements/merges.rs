//! OPTIMIZE, and SYSTEM START or STOP MERGES.

use staffa_sql::ast::TableName;
use staffa_types::Result;

use crate::execution::Execution;

pub fn optimize(execution: &Execution<'_>, name: &TableName, is_final: bool) -> Result<()> {
    execution.engine.store.optimize(&execution.context, &execution.stored(name)?.table, is_final)
}

pub fn allow(execution: &Execution<'_>, name: Option<&TableName>, allowed: bool) -> Result<()> {
    let version = name.map(|name| execution.stored(name)).transpose()?;
    execution.engine.store.allow_merges(version.map(|version| &*version.table), allowed);
    Ok(())
}
