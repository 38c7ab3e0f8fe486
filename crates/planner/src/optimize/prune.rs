//! Drops the columns and aggregates that nothing reads.

use staffa_expr::{AggregateCall, Expr};
use staffa_plan::{Aggregation, Plan};

use super::walk::project;

pub fn prune(plan: &mut Plan) {
    narrow(plan, (0..plan.width()).collect());
}

/// Makes the plan give at least the `needed` columns, and returns the former positions of those that it now gives.
fn narrow(plan: &mut Plan, mut needed: Vec<usize>) -> Vec<usize> {
    needed.sort_unstable();
    needed.dedup();
    match plan {
        Plan::Scan(scan) => {
            scan.columns = pick(&scan.columns, &needed);
            needed
        }
        Plan::Project { input, exprs } => {
            *exprs = pick(exprs, &needed);
            narrow_for_exprs(input, Vec::new(), exprs.iter_mut().collect());
            needed
        }
        Plan::Filter { input, condition } => narrow_for_exprs(input, needed, vec![condition]),
        Plan::Aggregate(Aggregation { input, keys, aggregates, .. }) => {
            let width = keys.len();
            let used: Vec<_> = needed.iter().filter_map(|column| column.checked_sub(width)).collect();
            *aggregates = pick(aggregates, &used);
            let arguments = aggregates.iter_mut().flat_map(AggregateCall::expressions_mut);
            narrow_for_exprs(input, Vec::new(), keys.iter_mut().chain(arguments).collect());
            (0..width).chain(used.iter().map(|index| width + index)).collect()
        }
        Plan::Sort { input, keys, .. } => {
            narrow_for_columns(input, needed, keys.iter_mut().map(|key| &mut key.column).collect())
        }
        Plan::LimitBy { input, keys, .. } => narrow_for_columns(input, needed, keys.iter_mut().collect()),
        Plan::Limit { input, .. } => narrow(input, needed),
        Plan::Union(inputs) => {
            for input in inputs {
                let (kept, types) = (narrow(input, needed.clone()), input.types());
                let positions = needed.iter().map(|column| moved(&kept, *column));
                project(input, positions.map(|position| Expr::input(position, types[position].clone())).collect());
            }
            needed
        }
        Plan::Fetch { input, row_id, columns, .. } => {
            let width = input.width();
            let fetched = width..width + columns.len();
            needed.retain(|column| *column < width);
            narrow_for_columns(input, needed, vec![row_id]).into_iter().chain(fetched).collect()
        }
    }
}

fn narrow_for_exprs(input: &mut Plan, mut needed: Vec<usize>, exprs: Vec<&mut Expr>) -> Vec<usize> {
    needed.extend(exprs.iter().flat_map(|expr| expr.inputs()));
    let kept = narrow(input, needed);
    for expr in exprs {
        if expr.inputs().iter().any(|column| moved(&kept, *column) != *column) {
            *expr = expr.renumber(|column| moved(&kept, column));
        }
    }
    kept
}

fn narrow_for_columns(input: &mut Plan, mut needed: Vec<usize>, columns: Vec<&mut usize>) -> Vec<usize> {
    needed.extend(columns.iter().map(|column| **column));
    let kept = narrow(input, needed);
    columns.into_iter().for_each(|column| *column = moved(&kept, *column));
    kept
}

fn moved(kept: &[usize], column: usize) -> usize {
    kept.partition_point(|other| *other < column)
}

fn pick<T: Clone>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|position| items[*position].clone()).collect()
}
