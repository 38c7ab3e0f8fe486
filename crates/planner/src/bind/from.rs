//! What FROM reads.

use std::sync::Arc;

use staffa_columns::Batch;
use staffa_expr::{Evaluator, Expr};
use staffa_plan::{Plan, Scan, ScanColumn, Table};
use staffa_sql::ast::{self, TableSource};
use staffa_types::{DataType, Result, bail};

use super::Binder;
use crate::Planned;

impl<'a> Binder<'a> {
    pub(super) fn table(&mut self, table: Option<&'a ast::Table>) -> Result<Planned> {
        let catalog = self.statement.planner.catalog;
        let Some(table) = table else { return Ok(scan(catalog.one_row())) };
        let planned = match &table.source {
            TableSource::Named(name) => self.named_table(name)?,
            TableSource::Subquery(query) => self.subquery(query)?,
            TableSource::File(path) => scan(catalog.table_function("file", &[string(path)])?),
            TableSource::Function(call) => {
                let arguments = call.arguments.iter().map(|argument| self.table_argument(&call.name, argument));
                scan(catalog.table_function(&call.name, &arguments.collect::<Result<Vec<_>>>()?)?)
            }
        };
        if table.is_final {
            bail!(ILLEGAL_FINAL, "The table does not support FINAL");
        }
        Ok(planned)
    }

    pub(super) fn named_table(&self, name: &ast::TableName) -> Result<Planned> {
        match self.scope.named_query(&name.table) {
            Some((query, scope)) if name.database.is_none() => self.statement.query(query, Some(&scope), self.depth),
            _ => Ok(scan(self.statement.planner.catalog.table(name.database.as_deref(), &name.table)?)),
        }
    }

    fn table_argument(&mut self, function: &str, argument: &'a ast::Expr) -> Result<Expr> {
        let bound = match argument {
            ast::Expr::Identifier(parts) => self.resolve(parts)?.unwrap_or_else(|| string(&parts.join("."))),
            _ => self.row_expr(argument, "an argument of a table function")?,
        };
        match constant(bound)? {
            Some(constant) => Ok(constant),
            None => bail!(BAD_ARGUMENTS, "The arguments of table function {function} must be constant"),
        }
    }

    /// The names by which columns may be qualified.
    pub(super) fn qualifiers(&self, table: Option<&ast::Table>) -> Vec<Vec<String>> {
        let Some(table) = table else { return Vec::new() };
        let mut qualifiers: Vec<_> = table.alias.iter().map(|alias| vec![alias.clone()]).collect();
        if let TableSource::Named(name) = &table.source {
            let database = name.database.as_deref().unwrap_or(self.statement.planner.environment.database);
            qualifiers.extend([vec![name.table.clone()], vec![database.to_owned(), name.table.clone()]]);
        }
        qualifiers
    }
}

/// The expression if it is constant. One that is not only because folding it failed gives that error.
pub(super) fn constant(expr: Expr) -> Result<Option<Expr>> {
    if expr.as_constant().is_some() {
        return Ok(Some(expr));
    }
    if !expr.inputs().is_empty() || !expr.is_deterministic() {
        return Ok(None);
    }
    let columns = Evaluator::new(std::slice::from_ref(&expr), false).evaluate(&Batch::new(Vec::new(), 1))?;
    Ok(Some(Expr::constant(&columns[0], expr.data_type().clone())))
}

fn string(text: &str) -> Expr {
    Expr::literal(text.into(), DataType::String)
}

fn scan(table: Arc<dyn Table>) -> Planned {
    let fields = table.fields().to_vec();
    let columns = (0..fields.len()).map(ScanColumn::Stored).collect();
    Planned { plan: Plan::Scan(Scan { table, columns, filters: Vec::new(), top_n: None }), fields }
}
