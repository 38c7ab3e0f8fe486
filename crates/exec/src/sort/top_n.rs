//! ORDER BY with a limit: each thread keeps only the rows that can still be among the first.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use staffa_columns::{Batch, Column, Direction, compare_rows, gather, positions, sort_prefixes};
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
    cut_at: usize,
    arrived: u64,
    /// The keys and the morsel of the last of the first `limit` rows, when they were last sorted.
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
            cut_at: limit,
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

    /// Drops the rows that the first key's prefix rules out. Only if too many tie on that are they sorted.
    fn cut(&mut self) -> Result<()> {
        let Sorter { keys, cutoff, .. } = self.sorter;
        let prefixes = |batch: &Batch| sort_prefixes(&batch.columns[keys.columns[0]], keys.directions[0]).0;
        let mut all: Vec<u64> = self.kept.iter().flat_map(prefixes).collect();
        cutoff.0.fetch_min(*all.select_nth_unstable(self.limit - 1).1, Relaxed);
        let pass = |batch: Batch| {
            let mask = cutoff.mask(&prefixes(&batch));
            batch.filter(&mask)
        };
        self.kept = std::mem::take(&mut self.kept).into_iter().map(pass).filter(|batch| batch.rows > 0).collect();
        if self.kept.iter().map(|batch| batch.rows).sum::<usize>() > self.limit + self.limit / 2 {
            let all = Batch::concat(&self.kept);
            let best = all.take(&with_positions(keys, all.columns.len()).order(&all)[..self.limit]);
            let last = best.slice(best.rows - 1..best.rows);
            self.worst = Some((keys.of(&last), last.columns[last.columns.len() - 2].values::<u64>()[0]));
            self.kept = vec![best];
        }
        self.cut_at = self.limit.saturating_mul(2);
        self.kept_rows = self.kept.iter().map(|batch| batch.rows).sum();
        self.memory.resize(self.kept.iter().map(Batch::byte_size).sum())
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
            if self.kept_rows >= self.cut_at {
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

/// The keys, and then the two columns that break their ties, which are the last of `width`.
pub fn with_positions(keys: &Keys, width: usize) -> Keys {
    let mut keys = keys.clone();
    keys.columns.extend(width - 2..width);
    keys.directions.extend([Direction::default(); 2]);
    keys
}
