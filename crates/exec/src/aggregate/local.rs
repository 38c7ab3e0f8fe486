//! The first level of a hash aggregation: one thread's cache-sized table.
//!
//! When the table is full it is set aside as a run. If it found few keys twice, the next rows skip it: they are combined
//! only where equal keys are neighbours, or are set aside as they are. Either way each key is then looked up once, in a
//! partition that fits in the cache.

use std::sync::Arc;

use staffa_columns::{Batch, Column, positions, with_bits};
use staffa_expr::Groups;
use staffa_runtime::Reservation;

use staffa_types::Result;

use super::accumulator::Feed;
use super::grouping::{Grouping, Groupset};
use super::run::Run;

/// A table of this many groups goes on only if lookups often succeed.
const SMALL_TABLE: usize = 1 << 14;
const FULL_TABLE: usize = 1 << 16;
const RUN_ROWS: usize = 1 << 16;
/// How many runs skip the table before it gets another try.
const RUNS_WITHOUT_LOOKUP: usize = 16;
/// Beyond this, a thread's runs are merged into the shared partitions, so memory follows the groups and not the rows.
const RUN_BYTES: usize = 256 << 20;

#[derive(Clone, Copy)]
pub struct Options {
    pub specialize_keys: bool,
    /// The states must see the rows in order.
    pub in_order: bool,
}

pub struct LocalGrouping<'a> {
    shared: &'a Grouping,
    options: Options,
    feeds: Arc<[Feed]>,
    groups: Groupset,
    /// Counts the times that `groups` was emptied.
    generation: u64,
    runs_without_lookup: usize,
    /// How many keys were looked up lately, and how many of them were new.
    last_lookups: (usize, usize),
    pending_keys: Vec<u64>,
    pending_rows: Vec<Batch>,
    runs: Vec<Run>,
    run_memory: Reservation,
}

impl<'a> LocalGrouping<'a> {
    pub fn new(shared: &'a Grouping, feeds: Arc<[Feed]>, options: Options) -> Self {
        Self {
            shared,
            options,
            feeds,
            groups: shared.groupset(),
            generation: 0,
            runs_without_lookup: 0,
            last_lookups: (0, 0),
            pending_keys: Vec::new(),
            pending_rows: Vec::new(),
            runs: Vec::new(),
            run_memory: shared.context.reservation(),
        }
    }

    /// Adds rows with the keys in `lanes`. `rows` has the columns that the feeds read.
    pub fn push(&mut self, lanes: &[Column], rows: Batch) -> Result<()> {
        self.make_room()?;
        let layout = &self.shared.layout;
        if lanes.iter().all(|lane| lane.as_constant().is_some()) {
            let first_row: Vec<_> = lanes.iter().map(|lane| lane.repeat(1)).collect();
            let group = self.groups_of(&first_row, 1)[0];
            return self.update(Groups::One { group, rows: rows.rows }, &rows);
        }
        if let Some(mut starts) = self.options.specialize_keys.then(|| run_starts(lanes, rows.rows)).flatten() {
            let firsts: Vec<_> = lanes.iter().map(|lane| lane.take(&starts)).collect();
            let groups = self.groups_of(&firsts, starts.len());
            starts.push(rows.rows as u32);
            return self.update(Groups::Runs { groups: &groups, starts: &starts }, &rows);
        }
        if self.runs_without_lookup == 0 {
            let groups = self.groups_of(lanes, rows.rows);
            return self.update(Groups::Each(&groups), &rows);
        }
        self.pending_keys.extend_from_slice(&layout.pack(lanes, rows.rows));
        self.pending_rows.push(rows);
        if self.pending_keys.len() >= RUN_ROWS * layout.words() { self.set_rows_aside() } else { Ok(()) }
    }

    /// Group numbers stay valid for as long as this does not change.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// A group for each of `rows` keys. [`Self::update`] must follow.
    pub fn groups_of(&mut self, lanes: &[Column], rows: usize) -> Vec<u32> {
        let keys = &self.shared.layout.pack(lanes, rows);
        let (table, mut groups) = (&mut self.groups.table, Vec::new());
        let before = table.len();
        match self.runs_without_lookup {
            0 => table.find_or_add(keys, &mut groups),
            _ => table.add_unindexed(keys, &mut groups),
        }
        self.last_lookups = (self.last_lookups.0 / 2 + groups.len(), self.last_lookups.1 / 2 + table.len() - before);
        self.groups.fit_states();
        groups
    }

    pub fn update(&mut self, groups: Groups<'_>, rows: &Batch) -> Result<()> {
        for feed in self.feeds.iter() {
            self.groups.states[feed.aggregate].update(groups, feed, &rows.columns)?;
        }
        self.groups.reserve_memory()
    }

    /// Sets the table aside if it is full.
    pub fn make_room(&mut self) -> Result<()> {
        let (len, (lookups, new)) = (self.groups.table.len(), self.last_lookups);
        if self.runs_without_lookup > 0 {
            return if len >= RUN_ROWS { self.set_groups_aside() } else { Ok(()) };
        }
        let mostly_new = !self.options.in_order && new * 2 > lookups;
        if len >= if mostly_new { SMALL_TABLE } else { FULL_TABLE } {
            self.set_groups_aside()?;
            self.runs_without_lookup = if mostly_new { RUNS_WITHOUT_LOOKUP } else { 0 };
        }
        Ok(())
    }

    fn set_groups_aside(&mut self) -> Result<()> {
        let run = Run::of_groups(self.shared, &self.groups)?;
        self.groups.table.clear();
        self.groups.fit_states();
        self.generation += 1;
        self.keep(run)
    }

    fn set_rows_aside(&mut self) -> Result<()> {
        let run = Run::of_rows(self.shared, &self.pending_keys, &self.pending_rows, self.feeds.clone());
        self.pending_keys.clear();
        self.pending_rows.clear();
        self.keep(run)
    }

    fn keep(&mut self, run: Run) -> Result<()> {
        let fits = self.run_memory.grow(run.byte_size()).is_ok();
        self.runs.push(run);
        if !fits || self.run_memory.bytes() > RUN_BYTES {
            self.run_memory.resize(0)?;
            self.shared.merge_early(&std::mem::take(&mut self.runs))?;
        }
        // Lookups can resume only in an empty table.
        if self.runs_without_lookup > 1 || self.groups.table.len() == 0 {
            self.runs_without_lookup = self.runs_without_lookup.saturating_sub(1);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        if self.runs_without_lookup > 0 && self.groups.table.len() > 0 {
            self.set_groups_aside()?;
        }
        if !self.pending_rows.is_empty() {
            self.set_rows_aside()?;
        }
        drop(self.run_memory);
        self.shared.hand_in(self.groups, self.runs)
    }
}

/// The rows whose key differs from the one before. `None` if that is so for most rows.
fn run_starts(lanes: &[Column], rows: usize) -> Option<Vec<u32>> {
    const SAMPLE: usize = 256;
    let starts = |rows: usize| {
        let mut changes = vec![0; rows];
        changes[0] = 1;
        for lane in lanes {
            if let Column::Numbers(lane) = lane {
                with_bits!(lane.primitive(), T => mark_changes(&lane.values::<T>()[..rows], &mut changes));
            }
        }
        Some(positions(&changes)).filter(|starts| 5 * starts.len() < 3 * rows)
    };
    starts(rows.min(SAMPLE)).and_then(|_| starts(rows))
}

#[inline(never)]
fn mark_changes<T: PartialEq>(values: &[T], changes: &mut [u8]) {
    for ((change, value), before) in changes[1..].iter_mut().zip(&values[1..]).zip(values) {
        *change |= u8::from(value != before);
    }
}
