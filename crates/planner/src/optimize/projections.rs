//! Merges adjacent projections, and drops those that change nothing.

use staffa_expr::Expr;
use staffa_plan::Plan;

use super::walk::{are_deterministic, substitute, take};

pub fn merge(plan: &mut Plan) {
    let Plan::Project { input, exprs } = plan else { return };
    if let Plan::Project { input: source, exprs: inner } = &mut **input
        && let Some(merged) = merged(exprs, inner)
    {
        *exprs = merged;
        **input = take(source);
    }
    let is_in_place = |(position, expr): (usize, &Expr)| expr.as_input() == Some(position);
    if exprs.iter().enumerate().all(is_in_place) && exprs.len() == input.width() {
        *plan = take(input);
    }
}

fn merged(outer: &[Expr], inner: &[Expr]) -> Option<Vec<Expr>> {
    // A nondeterministic column must not be repeated, put in a branch, or mistaken for an equal call of the outer step.
    if !are_deterministic(inner) {
        let mut is_used = vec![false; inner.len()];
        let mut is_first_use = |position: usize| !std::mem::replace(&mut is_used[position], true);
        if !outer.iter().all(|expr| expr.as_input().is_some_and(&mut is_first_use)) {
            return None;
        }
    }
    outer.iter().map(|expr| substitute(expr, inner)).collect()
}
