//! The first level of a hash aggregation: one thread's cache-sized table.
//!
//! When the table is full it is set aside as a run. If it found few keys twice, the next rows skip it: they are combined
//! only where equal keys are neighbours, or are set aside as they are. Either way each key is then looked up once, in a
//! partition that fits in the cache.

use std::sync::Arc;

use staffa_columns::{Batch, CodeMap, Coded, Column, positions, with_bits};
use staffa_expr::Groups;
use staffa_runtime::Reservation;
use staffa_types::Result;

use super::accumulator::Feed;
use super::grouping::{Grouping, Groupset, Leftovers};
use super::run::Run;
use super::texts::TextCodes;
use crate::keys::KeyEncoder;

/// A table of this many groups goes on only if lookups often succeed.
const SMALL_TABLE: usize = 1 << 14;
const RUN_ENTRIES: usize = 1 << 16;
/// Rows and strings that wait for their run are set aside at this size, however few they are.
const PENDING_BYTES: usize = 16 << 20;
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
    texts: TextCodes,
    /// When the only key is dictionary-coded: each code's group.
    by_code: CodeMap,
    runs_without_lookup: usize,
    /// How many keys were looked up lately, and how many of them were new.
    last_lookups: (usize, usize),
    pending_keys: Vec<u64>,
    pending_rows: Vec<Batch>,
    pending_memory: Reservation,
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
            texts: TextCodes::default(),
            by_code: CodeMap::default(),
            runs_without_lookup: 0,
            last_lookups: (0, 0),
            pending_keys: Vec::new(),
            pending_rows: Vec::new(),
            pending_memory: shared.context.reservation(),
            runs: Vec::new(),
            run_memory: shared.context.reservation(),
        }
    }

    /// Adds rows with these `keys`, each of which has its encoder. `rows` has the columns that the feeds read.
    pub fn push(&mut self, encoders: &mut [&mut KeyEncoder<'_>], keys: &[Column], rows: Batch) -> Result<()> {
        if let Some(text) = self.shared.choose_text_key(keys).map(|text| &keys[text.key])
            && !self.texts.suits(text)
        {
            self.set_aside()?;
            self.texts = TextCodes::new(text);
            self.count_run_bytes(self.texts.borrowed_bytes())?;
        }
        if let ([Column::Coded(coded)], true) = (keys, self.options.specialize_keys) {
            let groups = self.groups_by_code(encoders, coded)?;
            return self.update(Groups::Each(&groups), &rows);
        }
        self.make_room()?;
        let lanes = self.encode(encoders, keys)?;
        self.add(&lanes, rows)
    }

    /// [`Self::push`] for keys that another grouping has encoded.
    pub fn push_lanes(&mut self, lanes: &[Column], rows: Batch) -> Result<()> {
        self.make_room()?;
        self.add(lanes, rows)
    }

    fn encode(&mut self, encoders: &mut [&mut KeyEncoder<'_>], keys: &[Column]) -> Result<Vec<Column>> {
        let mut lanes = Vec::new();
        for (index, (encoder, key)) in encoders.iter_mut().zip(keys).enumerate() {
            match self.shared.text_key() {
                Some(text) if text.key == index => {
                    let before = self.texts.own_bytes();
                    lanes.push(self.texts.encode(key)?);
                    self.pending_memory.grow(self.texts.own_bytes() - before)?;
                }
                _ => encoder.encode(key, &mut lanes)?,
            }
        }
        Ok(lanes)
    }

    fn groups_by_code(&mut self, encoders: &mut [&mut KeyEncoder<'_>], coded: &Coded) -> Result<Vec<u32>> {
        // Emptying the table forgets every code's group, so it waits for the dictionary to end.
        if !self.by_code.is_for(&coded.dictionary) {
            self.make_room()?;
        }
        let mut by_code = std::mem::take(&mut self.by_code);
        let groups = by_code.translate(coded, &mut |missing| {
            let count = missing.len();
            let lanes = self.encode(encoders, &[Column::coded(missing.into(), coded.dictionary.clone())])?;
            // A lane that holds these very codes cannot be in the table yet.
            Ok(self.groups_of(&lanes, count, self.texts.borrowed_bytes() > 0))
        });
        self.by_code = by_code;
        groups
    }

    fn add(&mut self, lanes: &[Column], rows: Batch) -> Result<()> {
        if lanes.iter().all(|lane| lane.as_constant().is_some()) {
            let first_row: Vec<_> = lanes.iter().map(|lane| lane.repeat(1)).collect();
            let group = self.groups_of(&first_row, 1, false)[0];
            return self.update(Groups::One { group, rows: rows.rows }, &rows);
        }
        if let Some(mut starts) = self.options.specialize_keys.then(|| run_starts(lanes, rows.rows)).flatten() {
            let firsts: Vec<_> = lanes.iter().map(|lane| lane.take(&starts)).collect();
            let groups = self.groups_of(&firsts, starts.len(), false);
            starts.push(rows.rows as u32);
            return self.update(Groups::Runs { groups: &groups, starts: &starts }, &rows);
        }
        if self.runs_without_lookup == 0 {
            let groups = self.groups_of(lanes, rows.rows, false);
            return self.update(Groups::Each(&groups), &rows);
        }
        self.pending_keys.extend_from_slice(&self.shared.layout.pack(lanes, rows.rows));
        self.pending_memory.grow(self.pending_rows.push_mut(rows).byte_size())
    }

    fn groups_of(&mut self, lanes: &[Column], rows: usize, are_new: bool) -> Vec<u32> {
        let keys = &self.shared.layout.pack(lanes, rows);
        let (table, mut groups) = (&mut self.groups.table, Vec::new());
        let before = table.len();
        if are_new || self.runs_without_lookup > 0 {
            table.add_unindexed(keys, &mut groups)
        } else {
            table.find_or_add(keys, &mut groups)
        }
        self.last_lookups = (self.last_lookups.0 / 2 + groups.len(), self.last_lookups.1 / 2 + table.len() - before);
        self.groups.fit_states();
        groups
    }

    fn update(&mut self, groups: Groups<'_>, rows: &Batch) -> Result<()> {
        for feed in self.feeds.iter() {
            self.groups.states[feed.aggregate].update(groups, feed, &rows.columns)?;
        }
        self.groups.reserve_memory()
    }

    fn make_room(&mut self) -> Result<()> {
        let entries = self.groups.table.len() + self.pending_keys.len() / self.shared.layout.words();
        let (lookups, new) = self.last_lookups;
        let is_in_vain = self.runs_without_lookup == 0 && !self.options.in_order && new * 2 > lookups;
        if entries >= if is_in_vain { SMALL_TABLE } else { RUN_ENTRIES } || self.pending_memory.bytes() >= PENDING_BYTES
        {
            self.set_aside()?;
            self.runs_without_lookup =
                if is_in_vain { RUNS_WITHOUT_LOOKUP } else { self.runs_without_lookup.saturating_sub(1) };
        }
        Ok(())
    }

    /// Turns the table and the pending rows into runs.
    fn set_aside(&mut self) -> Result<()> {
        let (first, text_bytes, texts) = (self.runs.len(), self.texts.own_bytes(), self.texts.take());
        if self.groups.table.len() > 0 {
            self.runs.push(Run::of_groups(self.shared, &self.groups, texts.as_ref())?);
            self.groups.table.clear();
            self.groups.fit_states();
            self.by_code.forget();
        }
        if !self.pending_rows.is_empty() {
            self.runs.push(Run::of_rows(
                self.shared,
                &self.pending_keys,
                texts.as_ref(),
                &self.pending_rows,
                self.feeds.clone(),
            ));
            self.pending_keys.clear();
            self.pending_rows.clear();
        }
        self.pending_memory.resize(0)?;
        self.count_run_bytes(text_bytes + self.runs[first..].iter().map(Run::byte_size).sum::<usize>())
    }

    fn count_run_bytes(&mut self, bytes: usize) -> Result<()> {
        // Runs must leave room for the tables that they are merged into, and for the other threads.
        let context = &self.shared.context;
        let affordable = RUN_BYTES.min(context.memory().available() / (2 * context.threads()));
        if self.run_memory.bytes() + bytes > affordable || self.run_memory.grow(bytes).is_err() {
            if !self.runs.is_empty() {
                self.shared.merge_early(&std::mem::take(&mut self.runs))?;
            }
            self.run_memory.resize(0)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        if !self.pending_rows.is_empty() {
            self.set_aside()?;
        }
        let memory = vec![self.run_memory, self.pending_memory];
        let tables =
            Some((self.groups, self.texts.take())).filter(|(groups, _)| groups.table.len() > 0).into_iter().collect();
        self.shared.hand_in(Leftovers { runs: self.runs, tables, memory });
        Ok(())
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
