//! Rows in flight between operators.

use std::ops::Range;

use crate::Column;

/// How many rows a source puts in a batch: a granule, whose columns stay in the second-level cache together.
pub const BATCH_ROWS: usize = 8192;

/// Columns by position, without names. There may be rows and no columns, as for `count()`.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub columns: Vec<Column>,
    pub rows: usize,
}

impl Batch {
    pub fn new(columns: Vec<Column>, rows: usize) -> Self {
        debug_assert!(columns.iter().all(|column| column.len() == rows));
        Self { columns, rows }
    }

    /// The rows of one or more batches, in flat columns.
    pub fn concat(batches: &[Self]) -> Self {
        let column = |index: usize| Column::concat(batches.iter().map(|batch| &batch.columns[index]));
        Self::new((0..batches[0].columns.len()).map(column).collect(), batches.iter().map(|batch| batch.rows).sum())
    }

    pub fn byte_size(&self) -> usize {
        self.columns.iter().map(Column::byte_size).sum()
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self::new(self.columns.iter().map(|column| column.slice(rows.clone())).collect(), rows.len())
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        Self::new(self.columns.iter().map(|column| column.take(rows)).collect(), rows.len())
    }

    /// The rows whose byte in `mask` is not zero.
    pub fn filter(self, mask: &[u8]) -> Self {
        let kept = crate::positions(mask);
        if kept.len() == self.rows { self } else { self.take(&kept) }
    }
}
