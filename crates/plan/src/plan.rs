//! The steps of a query. Each step's expressions name the columns of its input by position.

use std::sync::Arc;

use staffa_columns::Direction;
use staffa_expr::{AggregateCall, Expr};
use staffa_types::DataType;

use crate::Table;

#[derive(Clone)]
pub enum Plan {
    Scan(Scan),
    /// Keeps the rows where a UInt8 or Nullable(UInt8) is true.
    Filter {
        input: Box<Plan>,
        condition: Expr,
    },
    Project {
        input: Box<Plan>,
        exprs: Vec<Expr>,
    },
    /// Gives the keys and then the aggregates. Without keys it gives exactly one row.
    Aggregate(Aggregation),
    /// Stable. With a `limit` it gives only that many rows.
    Sort {
        input: Box<Plan>,
        keys: Vec<SortKey>,
        limit: Option<u64>,
    },
    Limit {
        input: Box<Plan>,
        offset: u64,
        limit: Option<u64>,
    },
    /// Keeps, in order, `limit` rows after the first `offset` for each value of the columns at `keys`. It is DISTINCT too.
    LimitBy {
        input: Box<Plan>,
        keys: Vec<usize>,
        offset: u64,
        limit: u64,
    },
    /// The rows of each input in turn. They have the same types.
    Union(Vec<Plan>),
    /// Appends `columns` of `table`, read at the rows that the input's column `row_id` names.
    Fetch {
        input: Box<Plan>,
        table: Arc<dyn Table>,
        row_id: usize,
        columns: Vec<usize>,
    },
}

#[derive(Clone)]
pub struct Scan {
    pub table: Arc<dyn Table>,
    pub columns: Vec<ScanColumn>,
    /// Conditions that must all hold, in the order written. They name columns by position in the *table*.
    pub filters: Vec<Expr>,
    /// Set when only projections and filters lie between this scan and a [`Plan::Sort`] with a limit whose first key is
    /// this column of the *table*. The scan may then leave out rows that the sort has already ruled out.
    pub top_n: Option<SortKey>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanColumn {
    Stored(usize),
    /// A UInt64 for [`Plan::Fetch`]. Only tables with [`Storage::Segments`](crate::Storage::Segments) have it.
    RowId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortKey {
    pub column: usize,
    pub direction: Direction,
}

#[derive(Clone)]
pub struct Aggregation {
    pub input: Box<Plan>,
    pub keys: Vec<Expr>,
    pub aggregates: Vec<AggregateCall>,
    pub limit: Option<GroupLimit>,
}

/// Leave to drop groups that a later LIMIT would. More than `count` may still come out, and in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupLimit {
    /// Any `count` groups will do.
    Any { count: u64 },
    /// The first `count` by one aggregate are needed. With `keep_ties`, as when more sort keys follow, so are all that tie
    /// with the last of them.
    Top { aggregate: usize, direction: Direction, count: u64, keep_ties: bool },
}

impl Plan {
    /// The types of the columns that it gives.
    pub fn types(&self) -> Vec<DataType> {
        match self {
            Self::Scan(scan) => {
                let type_of = |column: &ScanColumn| match column {
                    ScanColumn::Stored(position) => scan.table.fields()[*position].data_type.clone(),
                    ScanColumn::RowId => DataType::UInt64,
                };
                scan.columns.iter().map(type_of).collect()
            }
            Self::Project { exprs, .. } => exprs.iter().map(|expr| expr.data_type().clone()).collect(),
            Self::Aggregate(Aggregation { keys, aggregates, .. }) => {
                keys.iter().map(Expr::data_type).chain(aggregates.iter().map(|call| &call.result)).cloned().collect()
            }
            Self::Fetch { input, table, columns, .. } => {
                let fetched = columns.iter().map(|position| table.fields()[*position].data_type.clone());
                input.types().into_iter().chain(fetched).collect()
            }
            Self::Union(inputs) => inputs[0].types(),
            Self::Filter { input, .. }
            | Self::Sort { input, .. }
            | Self::Limit { input, .. }
            | Self::LimitBy { input, .. } => input.types(),
        }
    }

    pub fn inputs(&self) -> &[Self] {
        match self {
            Self::Scan(_) => &[],
            Self::Union(inputs) => inputs,
            Self::Filter { input, .. }
            | Self::Project { input, .. }
            | Self::Aggregate(Aggregation { input, .. })
            | Self::Sort { input, .. }
            | Self::Limit { input, .. }
            | Self::LimitBy { input, .. }
            | Self::Fetch { input, .. } => std::slice::from_ref(input),
        }
    }

    pub fn inputs_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Scan(_) => &mut [],
            Self::Union(inputs) => inputs,
            Self::Filter { input, .. }
            | Self::Project { input, .. }
            | Self::Aggregate(Aggregation { input, .. })
            | Self::Sort { input, .. }
            | Self::Limit { input, .. }
            | Self::LimitBy { input, .. }
            | Self::Fetch { input, .. } => std::slice::from_mut(input),
        }
    }

    /// The number of columns that it gives.
    pub fn width(&self) -> usize {
        match self {
            Self::Scan(scan) => scan.columns.len(),
            Self::Project { exprs, .. } => exprs.len(),
            Self::Aggregate(Aggregation { keys, aggregates, .. }) => keys.len() + aggregates.len(),
            Self::Fetch { input, columns, .. } => input.width() + columns.len(),
            _ => self.inputs()[0].width(),
        }
    }
}
