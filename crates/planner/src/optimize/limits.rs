//! Tells a sort how many rows a LIMIT takes from it, and leaves until after the LIMIT whatever can wait.

use staffa_expr::Expr;
use staffa_plan::Plan;

use super::walk::{are_deterministic, project, take};
use crate::lists::ExprList;

pub fn push_down(plan: &mut Plan) {
    let Plan::Limit { input, offset, limit: Some(limit) } = plan else { return };
    let wanted = offset.saturating_add(*limit);
    let later = match &mut **input {
        Plan::Project { input: source, exprs } if are_deterministic(&*exprs) => {
            let exprs = std::mem::take(exprs);
            **input = take(source);
            push_down(plan);
            exprs
        }
        Plan::Sort { input, keys, limit } => {
            *limit = Some(limit.map_or(wanted, |limit| limit.min(wanted)));
            let Plan::Project { exprs, .. } = &mut **input else { return };
            let mut early = ExprList::default();
            keys.iter_mut().for_each(|key| key.column = early.position(&exprs[key.column]));
            let later = exprs.iter().map(|expr| defer(expr, &mut early)).collect();
            *exprs = early.exprs;
            later
        }
        _ => return,
    };
    project(plan, later);
}

/// The expression as it is computed after the sort, from the `early` columns, to which it adds what it needs.
fn defer(expr: &Expr, early: &mut ExprList) -> Expr {
    expr.replace(&mut |part| {
        let is_early = part.as_input().is_some() || !part.is_deterministic() || early.contains(part);
        is_early.then(|| early.add(part))
    })
}
