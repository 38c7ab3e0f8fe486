//! Rewrites a plan into a faster one that gives the same columns.

mod aggregates;
mod filters;
mod group_limits;
mod late_fetch;
mod limits;
mod projections;
mod prune;
mod top_n;
mod walk;

use staffa_plan::Plan;
use staffa_types::Result;

use crate::Planner;
use walk::bottom_up;

pub fn optimize(planner: &Planner<'_>, mut plan: Plan) -> Result<Plan> {
    let (environment, fast_paths) = (planner.environment, planner.fast_paths);
    if fast_paths.push_down_filters {
        plan = filters::push_down(environment, plan, Vec::new())?;
    }
    if fast_paths.rewrite_aggregates {
        aggregates::rewrite(environment, &mut plan)?;
    }
    bottom_up(&mut plan, projections::merge);
    bottom_up(&mut plan, limits::push_down);
    tidy(&mut plan);
    if fast_paths.late_fetch && late_fetch::apply(&mut plan) {
        tidy(&mut plan);
    }
    // These name columns and aggregates by position, so they come when nothing moves any more.
    if fast_paths.limit_groups {
        bottom_up(&mut plan, group_limits::apply);
    }
    if fast_paths.top_n {
        bottom_up(&mut plan, top_n::apply);
    }
    Ok(plan)
}

fn tidy(plan: &mut Plan) {
    prune::prune(plan);
    bottom_up(plan, projections::merge);
}
