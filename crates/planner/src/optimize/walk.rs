//! Ways through a plan that several rules share.

use staffa_expr::Expr;
use staffa_plan::{Plan, Scan, ScanColumn};

/// Substitution never makes an expression larger than this, so neither size nor depth can run away.
const MAX_SUBSTITUTED_SIZE: usize = 512;

pub fn bottom_up(plan: &mut Plan, rule: fn(&mut Plan)) {
    plan.inputs_mut().iter_mut().for_each(|input| bottom_up(input, rule));
    rule(plan);
}

/// Moves the plan out, so that it can be replaced with one made from it.
pub fn take(plan: &mut Plan) -> Plan {
    std::mem::replace(plan, Plan::Union(Vec::new()))
}

pub fn project(plan: &mut Plan, exprs: Vec<Expr>) {
    *plan = Plan::Project { input: Box::new(take(plan)), exprs };
}

pub fn are_deterministic<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> bool {
    exprs.into_iter().all(Expr::is_deterministic)
}

/// The expression with each input replaced by its definition, unless that makes it too large.
pub fn substitute(expr: &Expr, definitions: &[Expr]) -> Option<Expr> {
    if let Some(position) = expr.as_input() {
        return Some(definitions[position].clone());
    }
    let substituted = expr.replace(&mut |part| Some(definitions[part.as_input()?].clone()));
    (substituted.size() <= MAX_SUBSTITUTED_SIZE.max(expr.size())).then_some(substituted)
}

/// The first step that is not a deterministic projection.
pub fn below_projections(plan: &mut Plan) -> &mut Plan {
    if matches!(plan, Plan::Project { exprs, .. } if are_deterministic(&*exprs)) {
        below_projections(&mut plan.inputs_mut()[0])
    } else {
        plan
    }
}

/// The position in its table of a column that comes unchanged from a scan, through projections and filters.
pub fn stored_column(plan: &Plan, column: usize) -> Option<usize> {
    match plan {
        Plan::Project { input, exprs } => stored_column(input, exprs[column].as_input()?),
        Plan::Filter { input, .. } => stored_column(input, column),
        Plan::Scan(scan) if let ScanColumn::Stored(position) = scan.columns[column] => Some(position),
        _ => None,
    }
}

/// The scan below, if only projections and filters lie between. With `deterministic`, they must all be so.
pub fn scan_below(plan: &mut Plan, deterministic: bool) -> Option<&mut Scan> {
    let (input, is_deterministic) = match plan {
        Plan::Scan(scan) => return Some(scan),
        Plan::Project { input, exprs } => (input, are_deterministic(&*exprs)),
        Plan::Filter { input, condition } => (input, condition.is_deterministic()),
        _ => return None,
    };
    if deterministic && !is_deterministic { None } else { scan_below(input, deterministic) }
}
