//! Resolves names and types, and lays a query's clauses out as a plan.

mod decimal;
mod expression;
mod from;
mod grouping;
mod literal;
mod membership;
mod names;
mod query;
mod scope;
mod select;
mod subquery;
mod types;

use std::cell::Cell;

use hashbrown::HashMap;
use staffa_expr::Expr;
use staffa_sql::ast;
use staffa_types::{Field, Result, bail};

use crate::lists::AggregateList;
use crate::{Planned, Planner, outer_settings};
use scope::{Aliases, Scope, Source};
pub use types::resolve_type;

/// The most nodes in one expression, with its aliases expanded.
const MAX_SIZE: usize = 500_000;
/// The most nodes that one statement may visit and produce.
const MAX_WORK: usize = 4 * MAX_SIZE;

pub fn query(planner: &Planner<'_>, query: &ast::Query) -> Result<Planned> {
    Statement::new(planner, outer_settings(query)).query(query, None, 0)
}

pub fn expression(planner: &Planner<'_>, expr: &ast::Expr, fields: &[Field]) -> Result<Expr> {
    let aliases = Aliases::collect(&[], [expr])?;
    let source = Source::new(fields, Vec::new());
    let scope = Scope { parent: None, with: &[], aliases: &aliases, source: &source };
    Binder::new(&Statement::new(planner, &[]), &scope, 0).row_expr(expr, "an expression outside SELECT")
}

/// What all the queries of one statement share.
struct Statement<'a> {
    planner: &'a Planner<'a>,
    outer_settings: &'a [ast::Setting],
    work: Cell<usize>,
}

impl<'a> Statement<'a> {
    fn new(planner: &'a Planner<'a>, outer_settings: &'a [ast::Setting]) -> Self {
        Self { planner, outer_settings, work: Cell::new(0) }
    }

    fn charge(&self, nodes: usize) -> Result<()> {
        self.work.set(self.work.get().saturating_add(nodes));
        if self.work.get() > MAX_WORK {
            bail!(TOO_BIG_AST, "The query is too big once its aliases and named subqueries are expanded");
        }
        Ok(())
    }
}

/// Binds the expressions of one SELECT.
///
/// An aggregate is bound as an input after the source's columns, so an alias means the same in every clause.
struct Binder<'a> {
    statement: &'a Statement<'a>,
    scope: &'a Scope<'a>,
    aggregates: AggregateList,
    /// Each alias that has been bound, and how deep its expression is.
    bound: HashMap<&'a str, (Expr, usize)>,
    /// The aliases whose definitions are being bound, innermost last, each with how many scopes out it is defined.
    expanding: Vec<(&'a str, usize)>,
    /// How often an alias was met again by way of another.
    cycles: usize,
    depth: usize,
    deepest: usize,
}

impl<'a> Binder<'a> {
    fn new(statement: &'a Statement<'a>, scope: &'a Scope<'a>, depth: usize) -> Self {
        Self {
            statement,
            scope,
            aggregates: AggregateList::default(),
            bound: HashMap::new(),
            expanding: Vec::new(),
            cycles: 0,
            depth,
            deepest: depth,
        }
    }

    fn function(&self, name: &str, arguments: Vec<Expr>) -> Result<Expr> {
        self.statement.planner.environment.call(name, arguments)
    }

    /// The number of columns in the source.
    fn width(&self) -> usize {
        self.scope.source.fields.len()
    }
}
