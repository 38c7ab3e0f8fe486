//! ORDER BY, with or without a limit.

mod buckets;
mod top_n;

use std::sync::Arc;

use parking_lot::Mutex;
use staffa_columns::{Batch, Column, Direction, sort_permutation};
use staffa_plan::SortKey;
use staffa_runtime::{Context, Flow, LocalSink, Reservation, Sink, Source, batches_source};
use staffa_types::Result;

pub use self::top_n::Cutoff;
use self::top_n::TopN;

pub struct Sorter {
    context: Context,
    keys: Keys,
    limit: Option<usize>,
    cutoff: Arc<Cutoff>,
    /// Each batch with its morsel, and the memory that they take.
    gathered: Mutex<(Vec<(u64, Batch)>, Reservation)>,
}

#[derive(Clone)]
struct Keys {
    columns: Vec<usize>,
    directions: Vec<Direction>,
}

impl Keys {
    fn of(&self, batch: &Batch) -> Vec<Column> {
        self.columns.iter().map(|column| batch.columns[*column].clone()).collect()
    }

    fn order(&self, batch: &Batch) -> Vec<u32> {
        sort_permutation(&self.of(batch), &self.directions, batch.rows)
    }
}

impl Sorter {
    pub fn new(context: &Context, keys: &[SortKey], limit: Option<u64>, cutoff: Arc<Cutoff>) -> Self {
        let (columns, directions) = keys.iter().map(|key| (key.column, key.direction)).unzip();
        let limit = limit.map(|limit| usize::try_from(limit).unwrap_or(usize::MAX));
        let gathered = Mutex::new((Vec::new(), context.reservation()));
        Self { context: context.clone(), keys: Keys { columns, directions }, limit, cutoff, gathered }
    }

    pub fn finish(self) -> Result<Box<dyn Source>> {
        let (mut batches, memory) = self.gathered.into_inner();
        batches.sort_by_key(|(morsel, _)| *morsel);
        let batches: Vec<Batch> = batches.into_iter().map(|(_, batch)| batch).collect();
        let Some(width) = batches.first().map(|batch| batch.columns.len()) else {
            return Ok(batches_source(batches, None));
        };
        match self.limit {
            Some(limit) => buckets::sorted(
                &self.context,
                top_n::with_positions(&self.keys, width),
                batches,
                limit,
                width - 2,
                memory,
            ),
            None => buckets::sorted(&self.context, self.keys, batches, usize::MAX, width, memory),
        }
    }

    fn hand_in(&self, batches: Vec<(u64, Batch)>) -> Result<()> {
        let (all, memory) = &mut *self.gathered.lock();
        memory.grow(batches.iter().map(|(_, batch)| batch.byte_size()).sum())?;
        all.extend(batches);
        Ok(())
    }
}

impl Sink for Sorter {
    fn local(&self) -> Box<dyn LocalSink + '_> {
        match self.limit {
            Some(limit) => Box::new(TopN::new(self, limit)),
            None => Box::new(Collect(self)),
        }
    }
}

struct Collect<'a>(&'a Sorter);

impl LocalSink for Collect<'_> {
    fn push(&mut self, batch: Batch, morsel: u64) -> Result<Flow> {
        // A few coded rows would keep a whole dictionary alive, unseen by the reservation.
        let batch = Batch::new(batch.columns.iter().map(Column::flatten).collect(), batch.rows);
        self.0.hand_in(vec![(morsel, batch)]).map(|()| Flow::More)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}
