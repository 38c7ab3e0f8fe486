//! Moves each condition as near to the scan as it can go, and at best into it.

use staffa_expr::{Environment, Expr};
use staffa_plan::Plan;
use staffa_types::Result;

use super::walk::{are_deterministic, substitute, take};

/// The plan with `conditions` applied to its result. They are deterministic, and in the order in which they apply.
pub fn push_down(environment: &Environment<'_>, mut plan: Plan, mut conditions: Vec<Expr>) -> Result<Plan> {
    let passed = match &mut plan {
        Plan::Filter { input, condition } if condition.is_deterministic() => {
            let mut all = Vec::new();
            split(condition, &mut all);
            all.append(&mut conditions);
            return push_down(environment, take(input), all);
        }
        _ if conditions.iter().any(|condition| truth(condition) == Some(false)) => {
            let input = Box::new(push_down(environment, plan, Vec::new())?);
            return Ok(Plan::Limit { input, offset: 0, limit: Some(0) });
        }
        // Nothing is pruned yet, so a scan's columns are at their positions in the table.
        Plan::Scan(scan) => {
            debug_assert_eq!(scan.columns.len(), scan.table.fields().len());
            scan.filters.append(&mut conditions);
            Vec::new()
        }
        Plan::Project { exprs, .. } if are_deterministic(&*exprs) => pass_through(&mut conditions, exprs),
        Plan::Aggregate(aggregation)
            if !aggregation.keys.is_empty()
                && are_deterministic(&aggregation.keys)
                && aggregation.aggregates.iter().all(|call| are_deterministic(call.expressions())) =>
        {
            pass_through(&mut conditions, &aggregation.keys)
        }
        Plan::Sort { limit: None, .. } | Plan::Union(_) => std::mem::take(&mut conditions),
        _ => Vec::new(),
    };
    for input in plan.inputs_mut() {
        *input = push_down(environment, take(input), passed.clone())?;
    }
    let condition = match conditions.len() {
        0 => return Ok(plan),
        1 => conditions.remove(0),
        _ => environment.call("and", conditions)?,
    };
    Ok(Plan::Filter { input: Box::new(plan), condition })
}

/// Takes out the conditions that read only the first columns of a step, which are `definitions` over its input.
fn pass_through(conditions: &mut Vec<Expr>, definitions: &[Expr]) -> Vec<Expr> {
    let mut passed = Vec::new();
    conditions.retain(|condition| {
        let is_defined = condition.inputs().last().is_none_or(|last| *last < definitions.len());
        let below = is_defined.then(|| substitute(condition, definitions)).flatten();
        below.map(|below| split(&below, &mut passed)).is_none()
    });
    passed
}

fn split(condition: &Expr, parts: &mut Vec<Expr>) {
    match condition.as_call() {
        Some((function, arguments)) if function.name == "and" => arguments.iter().for_each(|part| split(part, parts)),
        _ if truth(condition) == Some(true) => {}
        _ => parts.push(condition.clone()),
    }
}

fn truth(condition: &Expr) -> Option<bool> {
    Some(condition.as_constant()?.mask()[0] != 0)
}
