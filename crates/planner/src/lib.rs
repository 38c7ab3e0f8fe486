//! Turns the syntax tree of a query into an optimized plan.
//!
//! Invariants:
//! - Names end at the binder: the optimizer sees only positions and types.
//! - A bound plan is right as it stands. No rule changes a result or a type, or which rows a nondeterministic
//!   expression sees.
//! - Aliases and named subqueries can stand for far more than their text, so binding has a bounded size and depth.
//! - Tables are reached only through [`Catalog`], and functions only through the registry.

mod bind;
mod explain;
mod lists;
mod optimize;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use staffa_columns::Batch;
use staffa_expr::{Environment, Expr};
use staffa_plan::{FastPaths, Plan, Table};
use staffa_sql::ast;
use staffa_types::{DataType, Field, Result};

pub use bind::resolve_type;
pub use explain::explain;

/// What planning needs from the engine.
pub trait Catalog {
    /// Without a database, it looks in the current one.
    fn table(&self, database: Option<&str>, name: &str) -> Result<Arc<dyn Table>>;

    /// The arguments are constants. A bare word, such as the name of a format, is given as a string.
    fn table_function(&self, name: &str, arguments: &[Expr]) -> Result<Arc<dyn Table>>;

    /// The table that a SELECT without FROM reads.
    fn one_row(&self) -> Arc<dyn Table>;

    /// Runs a subquery whose result becomes a constant.
    fn run(&self, plan: &Plan) -> Result<Vec<Batch>>;

    /// Accepts or refuses the SETTINGS of a query other than the outermost.
    fn check_inner_settings(&self, settings: &[ast::Setting]) -> Result<()>;
}

pub struct Planned {
    pub plan: Plan,
    /// The headings and types of the result.
    pub fields: Vec<Field>,
}

pub struct Planner<'a> {
    pub environment: &'a Environment<'a>,
    pub catalog: &'a dyn Catalog,
    pub fast_paths: FastPaths,
}

impl<'a> Planner<'a> {
    pub fn new(environment: &'a Environment<'a>, catalog: &'a dyn Catalog, fast_paths: FastPaths) -> Self {
        Self { environment, catalog, fast_paths }
    }

    /// The caller has already applied [`outer_settings`]. Scalar and IN subqueries run here.
    pub fn plan_query(&self, query: &ast::Query) -> Result<Planned> {
        let Planned { plan, fields } = bind::query(self, query)?;
        Ok(Planned { plan: optimize::optimize(self, plan)?, fields })
    }

    /// Binds an expression without aggregates, whose inputs are positions in `fields`.
    pub fn bind_expression(&self, expr: &ast::Expr, fields: &[Field]) -> Result<Expr> {
        bind::expression(self, expr, fields)
    }

    pub fn resolve_type(&self, syntax: &ast::TypeSyntax) -> Result<DataType> {
        resolve_type(syntax)
    }
}

/// The SETTINGS that end a query, and so apply to all of it. In a union they are those of the last SELECT.
pub fn outer_settings(query: &ast::Query) -> &[ast::Setting] {
    match query {
        ast::Query::Select(select) => &select.settings,
        ast::Query::Union { queries, .. } => queries.last().map_or(&[], outer_settings),
    }
}
