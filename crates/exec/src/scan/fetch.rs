//! Reading more columns for a few rows that are known by their row id.

use std::sync::Arc;

use staffa_columns::{Batch, Column};
use staffa_plan::{Segment, Storage, Table};
use staffa_runtime::{Context, Flow, Output, Stage, Transform};
use staffa_types::Result;

use super::granule::GranuleReader;

/// A row id is a segment's number above this many bits of row number.
pub const ROW_BITS: u32 = 40;

pub struct Fetch {
    context: Context,
    segments: Vec<Arc<dyn Segment>>,
    row_id: usize,
    columns: Vec<usize>,
}

impl Fetch {
    pub fn new(context: &Context, table: &dyn Table, row_id: usize, columns: &[usize]) -> Self {
        let Storage::Segments(segments) = table.storage() else { panic!("only segments have row ids") };
        Self { context: context.clone(), segments: segments.to_vec(), row_id, columns: columns.to_vec() }
    }
}

impl Stage for Fetch {
    fn open(&self) -> Box<dyn Transform + '_> {
        Box::new(self)
    }
}

impl Transform for &Fetch {
    fn push(&mut self, mut batch: Batch, next: &mut dyn Output) -> Result<Flow> {
        let ids = batch.columns[self.row_id].flatten();
        let mut by_id: Vec<(u64, usize)> = ids.values::<u64>().iter().copied().zip(0..).collect();
        by_id.sort_unstable();
        // Each visit is a segment, a granule and rows in it. `places` undoes the sorting.
        let (mut visits, mut places) = (Vec::<((usize, usize), Vec<u32>)>::new(), vec![0; batch.rows]);
        for (place, (id, position)) in by_id.into_iter().enumerate() {
            let (segment, row) = ((id >> ROW_BITS) as usize, id & ((1 << ROW_BITS) - 1));
            let starts = self.segments[segment].granule_starts()?;
            let granule = starts.partition_point(|start| *start <= row) - 1;
            let row = (row - starts[granule]) as u32;
            match visits.last_mut() {
                Some((last, rows)) if *last == (segment, granule) => rows.push(row),
                _ => visits.push(((segment, granule), vec![row])),
            }
            places[position] = place as u32;
        }
        let fetched = self.context.map(self.columns.clone(), |column| {
            let mut reader = GranuleReader::new(&self.segments);
            let read = |((segment, granule), rows): &(_, Vec<u32>)| {
                reader.seek(*segment, *granule)?;
                Ok(reader.read(column, Some(rows))?.flatten())
            };
            Ok(Column::concat(&visits.iter().map(read).collect::<Result<Vec<_>>>()?).take(&places))
        });
        batch.columns.extend(fetched?);
        next.push(batch)
    }
}
