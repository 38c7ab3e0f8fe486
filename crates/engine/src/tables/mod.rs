//! Tables that are not stored: table functions and system tables.

pub mod file;
mod numbers;
pub mod system;

use std::sync::Arc;

use staffa_expr::Expr;
use staffa_plan::Table;
use staffa_types::{Result, bail, suggestion};

use crate::execution::Execution;

type TableFunction = fn(&Execution<'_>, &[Expr]) -> Result<Arc<dyn Table>>;

const FUNCTIONS: &[(&str, TableFunction)] =
    &[("file", file::function), ("numbers", numbers::function), ("numbers_mt", numbers::function)];

pub fn function(execution: &Execution<'_>, name: &str, arguments: &[Expr]) -> Result<Arc<dyn Table>> {
    let Some((_, function)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
        let hint = suggestion(name, FUNCTIONS.iter().map(|(known, _)| *known));
        bail!(UNKNOWN_FUNCTION, "Unknown table function {name}{hint}");
    };
    function(execution, arguments)
}
