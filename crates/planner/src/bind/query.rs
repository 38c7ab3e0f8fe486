//! Whole queries: the scope of a SELECT, and unions.

use staffa_plan::{Aggregation, Plan};
use staffa_sql::{MAX_DEPTH, ast};
use staffa_types::{Field, Result, bail, common_supertype};

use super::scope::{Aliases, Scope, Source};
use super::{Binder, Statement};
use crate::Planned;
use crate::lists::inputs;

/// How many levels of depth a query counts as: it takes far more stack than a call.
const QUERY_DEPTH: usize = 8;
/// How many nodes a query counts as.
const QUERY_WORK: usize = 100;

impl Statement<'_> {
    pub(super) fn query(&self, query: &ast::Query, parent: Option<&Scope<'_>>, depth: usize) -> Result<Planned> {
        let depth = depth + QUERY_DEPTH;
        if depth + QUERY_DEPTH > MAX_DEPTH {
            bail!(TOO_DEEP_SUBQUERIES, "Subqueries are nested too deeply");
        }
        self.charge(QUERY_WORK)?;
        match query {
            ast::Query::Select(select) => self.select(select, parent, depth),
            ast::Query::Union { distinct, queries } => self.union(queries, *distinct, parent, depth),
        }
    }

    fn select(&self, select: &ast::Select, parent: Option<&Scope<'_>>, depth: usize) -> Result<Planned> {
        refuse_missing_clauses(select)?;
        if !select.settings.is_empty() && !std::ptr::eq(&select.settings[..], self.outer_settings) {
            self.planner.catalog.check_inner_settings(&select.settings)?;
        }
        let aliases = Aliases::collect(&select.with, expressions(select))?;
        let before_from = Scope { parent, with: &select.with, aliases: &aliases, source: &Source::default() };
        let mut binder = Binder::new(self, &before_from, depth);
        let Planned { plan, fields } = binder.table(select.from.as_ref())?;
        let source = Source::new(&fields, binder.qualifiers(select.from.as_ref()));
        Binder::new(self, &Scope { source: &source, ..before_from }, depth).select(select, plan)
    }

    fn union(
        &self,
        queries: &[ast::Query],
        distinct: bool,
        parent: Option<&Scope<'_>>,
        depth: usize,
    ) -> Result<Planned> {
        // The WITH of the first SELECT holds for the others too.
        let with = &first_select(&queries[0]).with;
        let shared = Scope { parent, with, aliases: &Aliases::collect(with, [])?, source: &Source::default() };
        let mut branches = vec![self.query(&queries[0], parent, depth)?];
        let width = branches[0].fields.len();
        for query in &queries[1..] {
            let branch = self.query(query, Some(&shared), depth)?;
            if branch.fields.len() != width {
                let other = branch.fields.len();
                bail!(UNION_ALL_RESULT_STRUCTURES_MISMATCH, "The queries of a UNION have {width} and {other} columns");
            }
            branches.push(branch);
        }
        let common = |index: usize| {
            let types: Vec<_> = branches.iter().map(|branch| branch.fields[index].data_type.clone()).collect();
            Ok(Field::new(&branches[0].fields[index].name, common_supertype(&types)?))
        };
        let fields = (0..width).map(common).collect::<Result<Vec<_>>>()?;
        let convert = |Planned { plan, .. }| {
            let columns = inputs(plan.types()).into_iter().zip(&fields);
            let exprs = columns.map(|(column, field)| self.planner.environment.cast(column, &field.data_type));
            Ok(Plan::Project { exprs: exprs.collect::<Result<_>>()?, input: Box::new(plan) })
        };
        let plan = Plan::Union(branches.into_iter().map(convert).collect::<Result<_>>()?);
        Ok(Planned { plan: if distinct { distinct_rows(plan) } else { plan }, fields })
    }
}

/// DISTINCT over all columns. Grouping is the faster way, where there is no order to keep.
pub(super) fn distinct_rows(plan: Plan) -> Plan {
    let keys = inputs(plan.types());
    if is_sorted(&plan) {
        return Plan::LimitBy { input: Box::new(plan), keys: (0..keys.len()).collect(), offset: 0, limit: 1 };
    }
    Plan::Aggregate(Aggregation { input: Box::new(plan), keys, aggregates: Vec::new(), limit: None })
}

fn is_sorted(plan: &Plan) -> bool {
    match plan {
        Plan::Sort { .. } => true,
        Plan::Aggregate(_) => false,
        _ => plan.inputs().iter().any(is_sorted),
    }
}

fn first_select(query: &ast::Query) -> &ast::Select {
    match query {
        ast::Query::Select(select) => select,
        ast::Query::Union { queries, .. } => first_select(&queries[0]),
    }
}

/// Every expression that may define an alias, other than those of WITH.
fn expressions(select: &ast::Select) -> impl Iterator<Item = &ast::Expr> {
    let group_keys = match &select.group_by {
        Some(ast::GroupBy::Keys(keys)) => &keys[..],
        _ => &[],
    };
    let single = [&select.prewhere, &select.filter, &select.having, &select.limit, &select.offset];
    let order_keys = select.order_by.iter().flat_map(|key| &key.expr);
    let limit_keys = select.limit_by.iter().flat_map(|by| &by.keys);
    select.columns.iter().chain(single.into_iter().flatten()).chain(group_keys).chain(order_keys).chain(limit_keys)
}

fn refuse_missing_clauses(select: &ast::Select) -> Result<()> {
    let clauses = [
        (matches!(select.joins.first(), Some(ast::Join::Array { .. })), "ARRAY JOIN"),
        (!select.joins.is_empty(), "JOIN"),
        (select.with_totals, "WITH TOTALS"),
        (select.with_rollup, "ROLLUP"),
        (select.with_cube, "CUBE"),
        (select.with_ties, "WITH TIES"),
    ];
    match clauses.into_iter().find(|(is_used, _)| *is_used) {
        Some((_, clause)) => bail!(NOT_IMPLEMENTED, "{clause} is not implemented"),
        None => Ok(()),
    }
}
