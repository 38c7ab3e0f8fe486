//! Lets an aggregation drop the groups that a later LIMIT would.

use staffa_plan::{GroupLimit, Plan};

use super::walk::below_projections;

pub fn apply(plan: &mut Plan) {
    match plan {
        Plan::Limit { input, offset, limit: Some(limit @ 1..) } => {
            if let Plan::Aggregate(aggregation) = below_projections(input)
                && !aggregation.keys.is_empty()
            {
                aggregation.limit = Some(GroupLimit::Any { count: offset.saturating_add(*limit) });
            }
        }
        Plan::Sort { input, keys, limit: Some(count @ 1..) } => {
            if let Some(column) = unprojected(input, keys[0].column)
                && let Plan::Aggregate(aggregation) = below_projections(input)
                && !aggregation.keys.is_empty()
                && let Some(aggregate) = column.checked_sub(aggregation.keys.len())
            {
                let (direction, keep_ties) = (keys[0].direction, keys.len() > 1);
                aggregation.limit = Some(GroupLimit::Top { aggregate, direction, count: *count, keep_ties });
            }
        }
        _ => {}
    }
}

/// Where a column is below the projections, if it comes through them unchanged.
fn unprojected(plan: &Plan, column: usize) -> Option<usize> {
    match plan {
        Plan::Project { input, exprs } => unprojected(input, exprs[column].as_input()?),
        _ => Some(column),
    }
}
