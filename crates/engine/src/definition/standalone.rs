//! Expressions that read no table: keys, defaults and the cells of VALUES.

use std::sync::Arc;

use staffa_columns::Batch;
use staffa_exec::Executor;
use staffa_expr::{Environment, Expr};
use staffa_plan::{FastPaths, Plan, Table};
use staffa_planner::{Catalog, Planner};
use staffa_runtime::Context;
use staffa_sql::ast;
use staffa_types::{Field, Result, bail};

use crate::tables::system;

pub fn bind_standalone(environment: &Environment<'_>, expr: &ast::Expr, fields: &[Field]) -> Result<Expr> {
    Planner::new(environment, &NoTables, FastPaths::default()).bind_expression(expr, fields)
}

struct NoTables;

impl Catalog for NoTables {
    fn table(&self, _: Option<&str>, name: &str) -> Result<Arc<dyn Table>> {
        bail!(NOT_IMPLEMENTED, "Reading {name} in a key, a default or VALUES is not supported")
    }

    fn table_function(&self, name: &str, _: &[Expr]) -> Result<Arc<dyn Table>> {
        self.table(None, name)
    }

    fn one_row(&self) -> Arc<dyn Table> {
        system::one()
    }

    fn run(&self, plan: &Plan) -> Result<Vec<Batch>> {
        Executor { context: Context::unlimited(1), fast_paths: FastPaths::default() }.collect(plan)
    }

    fn check_inner_settings(&self, settings: &[ast::Setting]) -> Result<()> {
        if !settings.is_empty() {
            bail!(NOT_IMPLEMENTED, "SETTINGS in a key, a default or VALUES is not supported");
        }
        Ok(())
    }
}
