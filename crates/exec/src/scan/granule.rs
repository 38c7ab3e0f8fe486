//! One thread's readers for the columns of the granule that it is at.

use std::sync::Arc;

use staffa_columns::{Buffer, Column};
use staffa_plan::{ColumnReader, Segment, ValueTest};
use staffa_types::Result;

pub struct GranuleReader<'a> {
    segments: &'a [Arc<dyn Segment>],
    segment: usize,
    granule: usize,
    first_row: u64,
    rows: usize,
    /// By column of the table, opened when first needed.
    readers: Vec<Option<Box<dyn ColumnReader + 'a>>>,
    /// The columns that were read in full from this granule.
    decoded: Vec<(usize, Column)>,
    /// The bytes of all that was decoded from this granule.
    pub bytes: usize,
}

impl<'a> GranuleReader<'a> {
    pub fn new(segments: &'a [Arc<dyn Segment>]) -> Self {
        Self {
            segments,
            segment: 0,
            granule: 0,
            first_row: 0,
            rows: 0,
            readers: Vec::new(),
            decoded: Vec::new(),
            bytes: 0,
        }
    }

    pub fn seek(&mut self, segment: usize, granule: usize) -> Result<()> {
        if segment != self.segment {
            self.readers.clear();
        }
        let starts = self.segments[segment].granule_starts()?;
        (self.segment, self.granule, self.bytes) = (segment, granule, 0);
        (self.first_row, self.rows) = (starts[granule], (starts[granule + 1] - starts[granule]) as usize);
        self.decoded.clear();
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Counted from the start of the segment.
    pub fn first_row(&self) -> u64 {
        self.first_row
    }

    pub fn read(&mut self, column: usize, rows: Option<&[u32]>) -> Result<Column> {
        if let Some(whole) = self.already_decoded(column) {
            return Ok(rows.map_or_else(|| whole.clone(), |rows| whole.take(rows)));
        }
        let granule = self.granule;
        let values = self.reader(column)?.read(granule, rows)?;
        self.bytes += values.byte_size();
        if rows.is_none() {
            self.decoded.push((column, values.clone()));
        }
        Ok(values)
    }

    /// See [`ColumnReader::test`].
    pub fn test(&mut self, column: usize, test: ValueTest<'_>) -> Result<Option<Buffer<u8>>> {
        let granule = self.granule;
        if self.already_decoded(column).is_some() { Ok(None) } else { self.reader(column)?.test(granule, test) }
    }

    fn already_decoded(&self, column: usize) -> Option<&Column> {
        self.decoded.iter().find(|(other, _)| *other == column).map(|(_, values)| values)
    }

    fn reader(&mut self, column: usize) -> Result<&mut (dyn ColumnReader + 'a)> {
        if self.readers.len() <= column {
            self.readers.resize_with(column + 1, || None);
        }
        Ok(&mut **match &mut self.readers[column] {
            Some(reader) => reader,
            unopened => unopened.insert(self.segments[self.segment].reader(column)?),
        })
    }
}
