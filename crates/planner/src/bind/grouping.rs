//! GROUP BY, and the expressions that are computed after it.

use staffa_expr::{AggregateCall, Expr};
use staffa_plan::{Aggregation, Plan};
use staffa_sql::ast;
use staffa_types::{Result, error};

use super::Binder;
use super::select::filter;
use crate::lists::ExprList;

impl<'a> Binder<'a> {
    pub(super) fn group_keys(&mut self, group_by: Option<&'a ast::GroupBy>, outputs: &[Expr]) -> Result<Vec<Expr>> {
        let mut keys = Vec::new();
        match group_by {
            None => {}
            Some(ast::GroupBy::All) => {
                outputs.iter().for_each(|output| self.parts_without_aggregates(output, &mut keys))
            }
            Some(ast::GroupBy::Keys(written)) => {
                for key in written.iter().flat_map(untupled) {
                    keys.extend(self.key(key, outputs)?);
                }
                keys.iter().try_for_each(|key| self.refuse_aggregates(key, "GROUP BY"))?;
            }
        }
        Ok(keys)
    }

    fn parts_without_aggregates(&self, expr: &Expr, found: &mut Vec<Expr>) {
        if !self.has_aggregate(expr) {
            found.push(expr.clone());
        } else if let Some((_, arguments)) = expr.as_call() {
            let varying = arguments.iter().filter(|argument| argument.as_constant().is_none());
            varying.for_each(|argument| self.parts_without_aggregates(argument, found));
        }
    }

    /// Groups the rows that pass `conditions`, and makes the `later` expressions read the keys and aggregates.
    pub(super) fn group<'e>(
        &mut self,
        plan: Plan,
        conditions: Vec<Expr>,
        written_keys: Vec<Expr>,
        later: impl Iterator<Item = &'e mut Expr>,
    ) -> Result<Plan> {
        let mut keys = ExprList::default();
        for key in written_keys.iter().filter(|key| key.as_constant().is_none()) {
            keys.position(key);
        }
        for expr in later {
            let aggregate = |input: usize| Some(keys.exprs.len() + input.checked_sub(self.width())?);
            *expr = keys.express(expr, aggregate).map_err(|column| {
                let name = &self.scope.source.fields[column].name;
                error!(NOT_AN_AGGREGATE, "Column '{name}' is not under an aggregate function and not in GROUP BY keys")
            })?;
        }
        let (environment, mut keys) = (self.statement.planner.environment, keys.exprs);
        // Without keys there is always one group, but constant keys make none out of no rows.
        let mut has_rows = Vec::new();
        if keys.is_empty() && !written_keys.is_empty() {
            let count = self.aggregates.add(environment.aggregate("count", &[], Vec::new())?, 0);
            has_rows.push(environment.condition(count)?);
        }
        let mut aggregates = std::mem::take(&mut self.aggregates).calls;
        let arguments = aggregates.iter_mut().flat_map(AggregateCall::expressions_mut);
        let input = Box::new(filter(plan, conditions, keys.iter_mut().chain(arguments).collect()));
        Ok(filter(Plan::Aggregate(Aggregation { input, keys, aggregates, limit: None }), has_rows, Vec::new()))
    }
}

/// `GROUP BY (a, b)` is `GROUP BY a, b`, but a literal inside the tuple is no position.
fn untupled(key: &ast::Expr) -> &[ast::Expr] {
    let elements = key.as_call("tuple").filter(|items| !items.iter().any(|item| matches!(item, ast::Expr::Literal(_))));
    elements.unwrap_or(std::slice::from_ref(key))
}
