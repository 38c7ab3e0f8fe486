//! ORDER BY with a limit: each thread keeps only the rows that can still be among the first.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use staffa_columns::{BATCH_ROWS, Batch, Column, Direction, compare_rows, gather, positions, sort_prefixes};
use staffa_runtime::{Flow, LocalSink, Reservation};
use staffa_types::Result;

use super::{Keys, Sorter};

/// No row whose first key has a greater sort prefix can be among the first. The scan below the sort reads it too.
pub struct Cutoff(AtomicU64);

impl Default for Cutoff {
    fn default() -> Self {
        Self(u64::MAX.into())
    }
}

impl Cutoff {
    pub fn prefix(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// A byte for each prefix, zero where the row is ruled out.
    pub fn mask(&self, prefixes: &[u64]) -> Vec<u8> {
        let cutoff = self.prefix();
        prefixes.iter().map(|prefix| u8::from(*prefix <= cutoff)).collect()
    }
}

/// The rows that it keeps end with two more columns, their morsel and their arrival, which break ties.
pub struct TopN<'a> {
    sorter: &'a Sorter,
    limit: usize,
    kept: Vec<Batch>,
    kept_rows: usize,
    arrived: u64,
    /// The keys and the morsel of the last of the first `limit` rows, once there have been that many.
    worst: Option<(Vec<Column>, u64)>,
    memory: Reservation,
}

impl<'a> TopN<'a> {
    pub fn new(sorter: &'a Sorter, limit: usize) -> Self {
        Self {
            sorter,
            limit,
            kept: Vec::new(),
            kept_rows: 0,
            arrived: 0,
            worst: None,
            memory: sorter.context.reservation(),
        }
    }

    fn candidates(&self, batch: &Batch, morsel: u64) -> Vec<u32> {
        let Sorter { keys, cutoff, .. } = self.sorter;
        let (columns, (prefixes, _)) =
            (keys.of(batch), sort_prefixes(&batch.columns[keys.columns[0]], keys.directions[0]));
        let mut rows = positions(&cutoff.mask(&prefixes));
        if rows.len() / 2 > self.limit {
            cutoff.0.fetch_min(*gather(&prefixes, &rows).select_nth_unstable(self.limit - 1).1, Relaxed);
            rows = positions(&cutoff.mask(&prefixes));
        }
        if let Some((worst, its_morsel)) = &self.worst {
            let order = |row: u32| compare_rows(&columns, row as usize, worst, 0, keys.directions.iter().copied());
            rows.retain(|row| order(*row).then(morsel.cmp(its_morsel)).is_lt());
        }
        rows
    }

    fn cut(&mut self) -> Result<()> {
        let keys = &self.sorter.keys;
        let best = best_rows(keys, &self.kept, self.limit);
        let last = best.slice(best.rows - 1..best.rows);
        let worst = keys.of(&last);
        self.sorter.cutoff.0.fetch_min(sort_prefixes(&worst[0], keys.directions[0]).0[0], Relaxed);
        self.worst = Some((worst, last.columns[last.columns.len() - 2].values::<u64>()[0]));
        self.memory.resize(best.byte_size())?;
        (self.kept_rows, self.kept) = (best.rows, vec![best]);
        Ok(())
    }
}

impl LocalSink for TopN<'_> {
    fn push(&mut self, batch: Batch, morsel: u64) -> Result<Flow> {
        if self.limit == 0 {
            return Ok(Flow::Enough);
        }
        let rows = self.candidates(&batch, morsel);
        if !rows.is_empty() {
            let mut columns: Vec<_> = batch.columns.iter().map(|column| column.take(&rows).flatten()).collect();
            columns.push(vec![morsel; rows.len()].into());
            columns.push(rows.iter().map(|row| self.arrived + u64::from(*row)).collect::<Vec<_>>().into());
            self.memory.grow(self.kept.push_mut(Batch::new(columns, rows.len())).byte_size())?;
            self.kept_rows += rows.len();
            if self.kept_rows >= self.limit.saturating_mul(1 + usize::from(self.worst.is_some())) {
                self.cut()?;
            }
        }
        self.arrived += batch.rows as u64;
        Ok(Flow::More)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        drop(self.memory);
        self.sorter.hand_in(self.kept.into_iter().map(|batch| (0, batch)).collect())
    }
}

fn best_rows(keys: &Keys, batches: &[Batch], limit: usize) -> Batch {
    let (all, mut keys) = (Batch::concat(batches), keys.clone());
    keys.columns.extend(all.columns.len() - 2..all.columns.len());
    keys.directions.extend([Direction::default(); 2]);
    all.take(&keys.order(&all)[..limit.min(all.rows)])
}

/// The first rows of what all threads kept.
pub fn first_rows(keys: &Keys, batches: &[Batch], limit: usize) -> Vec<Batch> {
    let mut best = best_rows(keys, batches, limit);
    best.columns.truncate(best.columns.len() - 2);
    (0..best.rows).step_by(BATCH_ROWS).map(|start| best.slice(start..best.rows.min(start + BATCH_ROWS))).collect()
}
