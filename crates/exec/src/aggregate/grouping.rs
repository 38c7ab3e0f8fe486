//! What the threads of one hash aggregation share, and its second level: the partitions, which are merged in parallel.

use std::sync::Arc;

use parking_lot::Mutex;
use staffa_expr::AggregateFunction;
use staffa_runtime::{Context, Reservation};

use staffa_types::Result;

use super::accumulator::Accumulator;
use super::merge::Merge;
use super::run::{PARTITIONS, Run};
use crate::keys::{GroupTable, Layout};

/// Up to this many groups in all, the threads' tables are merged as they are.
const ONE_LEVEL_GROUPS: usize = 1 << 15;
/// A table for this many entries stays in the second-level cache.
const PART_ENTRIES: usize = 20_000;

/// Keys, and each aggregate's states for them.
pub struct Groupset {
    pub table: GroupTable,
    pub states: Vec<Accumulator>,
    pub memory: Reservation,
}

impl Groupset {
    /// Gives every group in the table its states.
    pub fn fit_states(&mut self) {
        self.states.iter_mut().for_each(|states| states.resize(self.table.len()));
    }

    pub fn reserve_memory(&mut self) -> Result<()> {
        self.memory.resize(self.table.byte_size() + self.states.iter().map(Accumulator::byte_size).sum::<usize>())
    }
}

pub struct Grouping {
    pub context: Context,
    pub layout: Layout,
    functions: Vec<Arc<AggregateFunction>>,
    /// The tables of the threads that have finished.
    tables: Mutex<Vec<Groupset>>,
    runs: Mutex<(Vec<Run>, Reservation)>,
    /// What the threads merged early, to bound the memory of their runs. Most aggregations never use them.
    partitions: Vec<Mutex<Option<Box<Groupset>>>>,
}

impl Grouping {
    pub fn new(context: &Context, layout: Layout, functions: Vec<Arc<AggregateFunction>>) -> Self {
        let (runs, partitions) =
            (Mutex::new((Vec::new(), context.reservation())), (0..PARTITIONS).map(|_| Mutex::new(None)).collect());
        Self { context: context.clone(), layout, functions, tables: Mutex::default(), runs, partitions }
    }

    pub fn accumulators(&self) -> Vec<Accumulator> {
        self.functions.iter().map(|function| Accumulator::new(function)).collect()
    }

    pub fn groupset(&self) -> Groupset {
        Groupset {
            table: GroupTable::new(self.layout.words()),
            states: self.accumulators(),
            memory: self.context.reservation(),
        }
    }

    /// Takes what a thread has when it finishes. The table's rows came after the runs'.
    pub fn hand_in(&self, table: Groupset, runs: Vec<Run>) -> Result<()> {
        self.tables.lock().extend((table.table.len() > 0).then_some(table));
        let (all, memory) = &mut *self.runs.lock();
        memory.grow(runs.iter().map(Run::byte_size).sum())?;
        all.extend(runs);
        Ok(())
    }

    pub fn merge_early(&self, runs: &[Run]) -> Result<()> {
        let mut pending: Vec<usize> = (0..PARTITIONS).collect();
        while !pending.is_empty() {
            self.context.check()?;
            let free = pending
                .iter()
                .enumerate()
                .rev()
                .find_map(|(at, index)| Some((at, self.partitions[*index].try_lock()?)));
            let (at, mut partition) = free.unwrap_or_else(|| (0, self.partitions[pending[0]].lock()));
            let groups = partition.get_or_insert_with(|| Box::new(self.groupset()));
            let index = pending.swap_remove(at);
            let merge = Merge::new(self, runs, index..index + 1, groups);
            (0..groups.states.len()).try_for_each(|aggregate| merge.apply(aggregate, groups))?;
            groups.reserve_memory()?;
        }
        Ok(())
    }

    /// Call it when every thread has finished.
    pub fn close(self) -> Result<Closed> {
        let mut tables = std::mem::take(&mut *self.tables.lock());
        let (mut runs, mut memory) =
            std::mem::replace(&mut *self.runs.lock(), (Vec::new(), self.context.reservation()));
        let is_small =
            tables.len() == 1 || tables.iter().map(|groups| groups.table.len()).sum::<usize>() <= ONE_LEVEL_GROUPS;
        let merged_early = self.partitions[0].lock().is_some();
        let parts = if is_small && runs.is_empty() && !merged_early {
            let mut tables = tables.drain(..);
            let mut merged = tables.next().unwrap_or_else(|| self.groupset());
            for other in tables {
                let (mut into, from) = (Vec::new(), crate::all(other.table.len()));
                merged.table.find_or_add(other.table.keys(), &mut into);
                merged.fit_states();
                merged
                    .states
                    .iter_mut()
                    .zip(&other.states)
                    .try_for_each(|(ours, theirs)| ours.merge(&into, theirs, &from))?;
            }
            *self.partitions[0].lock() = Some(Box::new(merged));
            1
        } else {
            let last = self.context.map(tables, |groups| Run::of_groups(&self, &groups))?;
            memory.grow(last.iter().map(Run::byte_size).sum())?;
            runs.extend(last);
            // Neighbouring partitions lie side by side in each run, so fewer parts mean longer reads.
            let wanted =
                runs.iter().map(Run::len).sum::<usize>().div_ceil(PART_ENTRIES).max(4 * self.context.threads());
            if merged_early { PARTITIONS } else { wanted.next_power_of_two().min(PARTITIONS) }
        };
        Ok(Closed { grouping: self, runs, _memory: memory, parts })
    }
}

/// An aggregation that has seen all its rows. No key is in two of its parts.
pub struct Closed {
    pub grouping: Grouping,
    runs: Vec<Run>,
    _memory: Reservation,
    pub parts: usize,
}

impl Closed {
    /// A part's groups, and the merge that completes their states. Each part can be taken once.
    pub fn take(&self, part: usize) -> (Groupset, Merge<'_>) {
        let mut groups =
            self.grouping.partitions[part].lock().take().map_or_else(|| self.grouping.groupset(), |groups| *groups);
        let width = PARTITIONS / self.parts;
        let merge = Merge::new(&self.grouping, &self.runs, part * width..(part + 1) * width, &mut groups);
        (groups, merge)
    }
}
