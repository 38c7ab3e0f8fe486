//! Lets a scan leave out the rows that a sort with a limit has already ruled out.

use staffa_plan::{Plan, SortKey};

use super::walk::{scan_below, stored_column};

pub fn apply(plan: &mut Plan) {
    if let Plan::Sort { input, keys, limit: Some(_) } = plan
        && let Some(column) = stored_column(input, keys[0].column)
        && let Some(scan) = scan_below(input, true)
    {
        scan.top_n = Some(SortKey { column, direction: keys[0].direction });
    }
}
