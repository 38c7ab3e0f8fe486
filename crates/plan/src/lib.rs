//! The plan that the planner makes and the executor runs, and the traits through which it reads tables. Plans are
//! immutable and hold no run state.

mod fast_paths;
mod plan;
mod table;

pub use fast_paths::FastPaths;
pub use plan::{Aggregation, GroupLimit, Plan, Scan, ScanColumn, SortKey};
pub use table::{ColumnReader, GranuleBounds, Segment, Storage, Table, ValueTest};
