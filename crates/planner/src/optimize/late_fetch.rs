//! Reads the columns that ORDER BY ... LIMIT only carries along after the LIMIT, for the rows that won.

use staffa_expr::Expr;
use staffa_plan::{Plan, ScanColumn, Storage};
use staffa_types::DataType;

use super::walk::{project, scan_below, stored_column, take};
use crate::lists::inputs;

/// Past this many rows, reading them one by one costs more than it saves.
const MOST_ROWS: u64 = 10_000;

/// Whether anything changed. Pruning then takes the fetched columns out of the scans.
pub fn apply(plan: &mut Plan) -> bool {
    let mut changed = false;
    for input in plan.inputs_mut() {
        changed |= apply(input);
    }
    fetch_after_limit(plan).is_some() || changed
}

fn fetch_after_limit(plan: &mut Plan) -> Option<()> {
    let Plan::Limit { input: sort, limit: Some(..=MOST_ROWS), .. } = plan else { return None };
    let Plan::Sort { input, keys, limit: Some(_) } = &mut **sort else { return None };
    let table = scan_below(input, false)?.table.clone();
    let mut outputs = inputs(input.types());
    let row_id = outputs.len();
    let sorted: Vec<_> = keys.iter().filter_map(|key| stored_column(input, key.column)).collect();
    let mut columns = Vec::new();
    for (position, output) in outputs.iter_mut().enumerate() {
        if let Some(stored) = stored_column(input, position).filter(|stored| !sorted.contains(stored)) {
            *output = Expr::input(row_id + 1 + columns.len(), output.data_type().clone());
            columns.push(stored);
        }
    }
    if columns.is_empty() || !matches!(table.storage(), Storage::Segments(_)) {
        return None;
    }
    append_row_id(input);
    *plan = Plan::Fetch { input: Box::new(take(plan)), table, row_id, columns };
    project(plan, outputs);
    Some(())
}

fn append_row_id(plan: &mut Plan) {
    plan.inputs_mut().iter_mut().for_each(append_row_id);
    match plan {
        Plan::Scan(scan) => scan.columns.push(ScanColumn::RowId),
        Plan::Project { input, exprs } => exprs.push(Expr::input(input.width() - 1, DataType::UInt64)),
        _ => {}
    }
}
