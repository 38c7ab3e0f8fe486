//! What the executor needs of a table.

use std::ops::Range;
use std::sync::Arc;

use staffa_columns::{Buffer, Column};
use staffa_expr::Bounds;
use staffa_runtime::{Context, Source};
use staffa_types::{Field, Result};

/// A table as one statement sees it.
pub trait Table: Send + Sync {
    /// For EXPLAIN.
    fn name(&self) -> String;

    fn fields(&self) -> &[Field];

    fn storage(&self) -> Storage<'_>;
}

pub enum Storage<'a> {
    /// Stored granules that can be skipped, and read in any order and in part.
    Segments(&'a [Arc<dyn Segment>]),
    /// Rows that can only be read through. The function is given the positions of the wanted columns.
    Stream(OpenStream<'a>),
}

type OpenStream<'a> = Box<dyn FnOnce(&Context, &[usize]) -> Result<Box<dyn Source>> + 'a>;

/// Immutable rows in granules: for MergeTree, a part. Columns are named by their position in the table.
pub trait Segment: Send + Sync {
    /// The first row of each granule, and then the number of rows.
    fn granule_starts(&self) -> Result<&[u64]>;

    /// If the rows are sorted by a column: its position, and its value at each granule's first row and at the last row.
    fn sorted_by(&self) -> Result<Option<(usize, Column)>>;

    fn bounds(&self, column: usize, granules: Range<usize>) -> Result<Option<GranuleBounds>>;

    fn reader(&self, column: usize) -> Result<Box<dyn ColumnReader + '_>>;
}

/// Bounds on a column, a row for each granule.
pub struct GranuleBounds {
    pub bounds: Bounds,
    /// Not zero where the bounds say nothing, as when the granule holds a NaN.
    pub unknown: Option<Buffer<u8>>,
    /// Of the values that are not NULL, if they are held as integers of at most 64 bits.
    pub sums: Option<Buffer<i128>>,
}

/// Gives a mask with a byte for each of the values.
pub type ValueTest<'a> = &'a mut dyn FnMut(Column) -> Result<Buffer<u8>>;

/// One thread's way into one column of a segment.
pub trait ColumnReader {
    /// A granule's values, in any form: all of them, or those at the ascending `rows`.
    fn read(&mut self, granule: usize, rows: Option<&[u32]>) -> Result<Column>;

    /// The mask that `test` would give for the whole granule, found by testing repeated values once. `None` if the
    /// granule is not stored in a way that makes this cheaper than reading it.
    fn test(&mut self, granule: usize, test: ValueTest<'_>) -> Result<Option<Buffer<u8>>>;
}
