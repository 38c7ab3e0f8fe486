//! The clauses of one SELECT, in the order in which they apply.

use hashbrown::HashSet;
use staffa_columns::Direction;
use staffa_expr::Expr;
use staffa_plan::{Plan, SortKey, Storage};
use staffa_sql::ast::{self, Literal};
use staffa_types::{DataType, Field, Result, Value, bail};

use super::Binder;
use super::from::constant;
use super::query::distinct_rows;
use crate::Planned;
use crate::lists::{ExprList, inputs};

impl<'a> Binder<'a> {
    /// `plan` gives the source's columns.
    pub(super) fn select(mut self, select: &'a ast::Select, mut plan: Plan) -> Result<Planned> {
        let (fields, outputs) = self.outputs(&select.columns)?;
        let mut conditions = self.row_conditions(select, &plan)?;
        let keys = self.group_keys(select.group_by.as_ref(), &outputs)?;
        let having = select.having.as_ref().map(|having| self.condition(having, "HAVING")).transpose()?;

        // One projection computes the outputs, and then the keys that are not among them.
        let mut projection = ExprList::default();
        let results: Vec<_> = outputs.iter().map(|output| projection.add(output)).collect();
        let distinct_width = projection.exprs.len();
        let sort_keys = self.sort_keys(&select.order_by, &outputs, &mut projection)?;
        let mut limit_keys = Vec::new();
        for key in select.limit_by.iter().flat_map(|by| &by.keys) {
            limit_keys.extend(self.key(key, &outputs)?.iter().map(|key| projection.position(key)));
        }
        let mut exprs = projection.exprs;
        let (offset, limit) = (self.count(select.offset.as_ref())?, self.count(select.limit.as_ref())?);

        if select.group_by.is_some() || !self.aggregates.calls.is_empty() {
            let mut having = Vec::from_iter(having);
            plan = self.group(plan, conditions, keys, exprs.iter_mut().chain(&mut having))?;
            conditions = having;
        } else {
            conditions.extend(having);
        }
        plan = filter(plan, conditions, exprs.iter_mut().collect());

        let can_group = exprs.len() == distinct_width && exprs.iter().all(|expr| expr.as_constant().is_none());
        plan = Plan::Project { input: Box::new(plan), exprs };
        if select.distinct {
            // Grouping reads every row, while a LIMIT with nothing to sort can stop early.
            plan = if can_group && (limit.is_none() || !sort_keys.is_empty()) {
                distinct_rows(plan)
            } else {
                Plan::LimitBy { input: Box::new(plan), keys: (0..distinct_width).collect(), offset: 0, limit: 1 }
            };
        }
        if !sort_keys.is_empty() {
            plan = Plan::Sort { input: Box::new(plan), keys: sort_keys, limit: None };
        }
        if let Some(by) = &select.limit_by {
            let offset = self.count(by.offset.as_ref())?.unwrap_or(0);
            let limit = self.count(Some(&by.limit))?.unwrap_or(0);
            plan = Plan::LimitBy { input: Box::new(plan), keys: limit_keys, offset, limit };
        }
        if offset.is_some() || limit.is_some() {
            plan = Plan::Limit { input: Box::new(plan), offset: offset.unwrap_or(0), limit };
        }
        Ok(Planned { plan: Plan::Project { input: Box::new(plan), exprs: results }, fields })
    }

    fn outputs(&mut self, columns: &'a [ast::Expr]) -> Result<(Vec<Field>, Vec<Expr>)> {
        let (mut fields, mut outputs, mut subqueries) = (Vec::new(), Vec::new(), 0);
        for column in columns {
            if let ast::Expr::Asterisk { qualifier, except } = column {
                for position in self.asterisk(qualifier, except)? {
                    fields.push(self.scope.source.fields[position].clone());
                    outputs.push(self.column(position));
                }
            } else {
                let output = self.whole_expr(column)?;
                fields.push(Field::new(self.heading(column, &mut subqueries), output.data_type().clone()));
                outputs.push(output);
            }
        }
        if outputs.is_empty() {
            bail!(EMPTY_LIST_OF_COLUMNS_QUERIED, "The query selects no column");
        }
        Ok((fields, outputs))
    }

    fn row_conditions(&mut self, select: &'a ast::Select, source: &Plan) -> Result<Vec<Expr>> {
        if select.prewhere.is_some()
            && !matches!(source, Plan::Scan(scan) if matches!(scan.table.storage(), Storage::Segments(_)))
        {
            bail!(ILLEGAL_PREWHERE, "Only MergeTree tables support PREWHERE");
        }
        let mut conditions = Vec::new();
        for (condition, clause) in [(&select.prewhere, "PREWHERE"), (&select.filter, "WHERE")] {
            if let Some(condition) = condition {
                let condition = self.condition(condition, clause)?;
                self.refuse_aggregates(&condition, clause)?;
                conditions.push(condition);
            }
        }
        Ok(conditions)
    }

    fn condition(&mut self, expr: &'a ast::Expr, clause: &str) -> Result<Expr> {
        let bound = self.whole_expr(expr)?;
        let data_type = bound.data_type();
        if !data_type.base().is_number() && *data_type.base() != DataType::Nothing {
            bail!(ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "Illegal type {data_type} of the condition in {clause}");
        }
        self.statement.planner.environment.condition(bound)
    }

    /// A key of GROUP BY, ORDER BY or LIMIT BY. An integer names an output, and an asterisk gives several keys.
    pub(super) fn key(&mut self, key: &'a ast::Expr, outputs: &[Expr]) -> Result<Vec<Expr>> {
        let index = match key {
            ast::Expr::Literal(Literal::UInt(number)) => i128::from(*number) - 1,
            ast::Expr::Literal(Literal::Int(number)) => outputs.len() as i128 + i128::from(*number),
            ast::Expr::Asterisk { .. } => return self.list(std::slice::from_ref(key)),
            _ => return Ok(vec![self.whole_expr(key)?]),
        };
        match usize::try_from(index).ok().and_then(|index| outputs.get(index)) {
            Some(output) => Ok(vec![output.clone()]),
            None => bail!(BAD_ARGUMENTS, "Positional argument {key} is out of the range 1 to {}", outputs.len()),
        }
    }

    /// Leaves out the keys that cannot decide anything: constants and repeats.
    fn sort_keys(
        &mut self,
        keys: &'a [ast::OrderKey],
        outputs: &[Expr],
        projection: &mut ExprList,
    ) -> Result<Vec<SortKey>> {
        let (mut sort_keys, mut seen) = (Vec::new(), HashSet::new());
        for key in keys {
            let direction = Direction { descending: key.descending, nulls_first: key.nulls_first };
            let exprs = match &key.expr {
                Some(expr) => self.key(expr, outputs)?,
                None => outputs.to_vec(),
            };
            let columns =
                exprs.iter().filter(|expr| expr.as_constant().is_none()).map(|expr| projection.position(expr));
            sort_keys.extend(columns.filter(|column| seen.insert(*column)).map(|column| SortKey { column, direction }));
        }
        Ok(sort_keys)
    }

    /// The value of a LIMIT or an OFFSET.
    fn count(&mut self, expr: Option<&'a ast::Expr>) -> Result<Option<u64>> {
        let Some(expr) = expr else { return Ok(None) };
        let bound = constant(self.expr(expr)?)?;
        let number = bound.filter(|bound| bound.data_type().base().is_integer() || bound.data_type().base().is_float());
        let number = match number.and_then(|number| number.as_value()) {
            Some(Value::Float(float)) if float.fract() == 0.0 => Some(float as i128),
            Some(Value::Float(float)) if (0.0..1.0).contains(&float) => {
                bail!(NOT_IMPLEMENTED, "A fractional LIMIT or OFFSET is not implemented")
            }
            value => value.and_then(|value| value.as_int()),
        };
        match number.map(|number| (number < 0, u64::try_from(number))) {
            Some((_, Ok(count))) => Ok(Some(count)),
            Some((true, _)) => bail!(NOT_IMPLEMENTED, "A negative LIMIT or OFFSET is not implemented"),
            _ => bail!(INVALID_LIMIT_EXPRESSION, "LIMIT and OFFSET need a constant whole number, not {expr}"),
        }
    }
}

/// Applies the conditions. A nondeterministic call that they share with the `later` expressions is computed once,
/// before them, so that `SELECT rand() AS r WHERE r > 5` shows the values that were tested.
pub(super) fn filter(mut plan: Plan, mut conditions: Vec<Expr>, later: Vec<&mut Expr>) -> Plan {
    let (mut tested, mut shown) = (HashSet::new(), HashSet::new());
    conditions.iter().for_each(|condition| nondeterministic_calls(condition, &mut tested));
    later.iter().for_each(|expr| nondeterministic_calls(expr, &mut shown));
    if !tested.is_disjoint(&shown) {
        let mut projection = ExprList::default();
        for input in inputs(plan.types()) {
            projection.position(&input);
        }
        let mut share = |expr: &mut Expr| {
            *expr =
                expr.replace(&mut |part| (tested.contains(part) && shown.contains(part)).then(|| projection.add(part)));
        };
        conditions.iter_mut().for_each(&mut share);
        later.into_iter().for_each(share);
        plan = Plan::Project { input: Box::new(plan), exprs: projection.exprs };
    }
    conditions.into_iter().fold(plan, |plan, condition| Plan::Filter { input: Box::new(plan), condition })
}

fn nondeterministic_calls(expr: &Expr, found: &mut HashSet<Expr>) {
    if let Some((function, arguments)) = expr.as_call().filter(|_| !expr.is_deterministic()) {
        if !function.deterministic {
            found.insert(expr.clone());
        }
        arguments.iter().for_each(|argument| nondeterministic_calls(argument, found));
    }
}
