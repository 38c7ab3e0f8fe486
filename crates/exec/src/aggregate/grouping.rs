//! What the threads of one hash aggregation share, and its second level: the partitions, which are merged in parallel.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use staffa_columns::{Column, Dictionary, StringsBuilder};
use staffa_expr::AggregateFunction;
use staffa_runtime::{Context, Reservation};
use staffa_types::Result;

use super::accumulator::Accumulator;
use super::frequent::frequent_entries;
use super::limit::TopGroups;
use super::merge::Merge;
use super::run::{PARTITIONS, Run};
use super::texts::{TextKey, most_varied};
use crate::keys::{GroupTable, Layout, lock_each};

/// Up to this many groups in all, the threads' tables are merged as they are, which keeps the order of their groups.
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

/// What threads had when they finished. Each table comes with its strings, and its rows came after those of the runs.
#[derive(Default)]
pub struct Leftovers {
    pub runs: Vec<Run>,
    pub tables: Vec<(Groupset, Option<Arc<Dictionary>>)>,
    pub memory: Vec<Reservation>,
}

/// The groups of one partition that threads merged early, to bound the memory of their runs.
struct Partition {
    groups: Groupset,
    texts: StringsBuilder,
    text_memory: Reservation,
}

pub struct Grouping {
    pub context: Context,
    pub layout: Layout,
    functions: Vec<Arc<AggregateFunction>>,
    text_candidates: Vec<TextKey>,
    text_key: OnceLock<Option<TextKey>>,
    leftovers: Mutex<Leftovers>,
    /// Most aggregations never need them.
    partitions: OnceLock<Vec<Mutex<Partition>>>,
}

impl Grouping {
    /// `text_candidates` are the String keys whose lanes need not mean anything outside this grouping.
    pub fn new(
        context: &Context,
        layout: Layout,
        functions: Vec<Arc<AggregateFunction>>,
        text_candidates: Vec<TextKey>,
    ) -> Self {
        let (text_key, leftovers, partitions) = Default::default();
        Self { context: context.clone(), layout, functions, text_candidates, text_key, leftovers, partitions }
    }

    /// The first batch decides for all threads.
    pub fn choose_text_key(&self, keys: &[Column]) -> Option<TextKey> {
        *self.text_key.get_or_init(|| most_varied(&self.text_candidates, keys))
    }

    pub fn text_key(&self) -> Option<TextKey> {
        *self.text_key.get()?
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

    fn partition(&self) -> Partition {
        Partition { groups: self.groupset(), texts: StringsBuilder::default(), text_memory: self.context.reservation() }
    }

    pub fn hand_in(&self, own: Leftovers) {
        let mut all = self.leftovers.lock();
        all.runs.extend(own.runs);
        all.tables.extend(own.tables);
        all.memory.extend(own.memory);
    }

    pub fn merge_early(&self, runs: &[Run]) -> Result<()> {
        let partitions =
            self.partitions.get_or_init(|| (0..PARTITIONS).map(|_| Mutex::new(self.partition())).collect());
        lock_each(partitions, (0..PARTITIONS).collect(), |index, Partition { groups, texts, text_memory }| {
            self.context.check()?;
            let merge = Merge::new(self, runs, index..index + 1, groups, texts);
            (0..groups.states.len()).try_for_each(|aggregate| merge.apply(aggregate, groups))?;
            if let Some(new) = merge.texts(texts.len()..groups.table.len()) {
                texts.append(&new, 0..new.len());
            }
            text_memory.resize(texts.byte_size())?;
            groups.reserve_memory()
        })
    }

    /// Call it when every thread has finished.
    pub fn close(self) -> Result<Closed> {
        let Leftovers { mut runs, tables, mut memory } = std::mem::take(&mut *self.leftovers.lock());
        let merged_early = self.partitions.get().is_some();
        let is_small = tables.iter().map(|(groups, _)| groups.table.len()).sum::<usize>() <= ONE_LEVEL_GROUPS;
        if is_small && runs.is_empty() && !merged_early {
            for (groups, texts) in tables {
                runs.push(Run::unpartitioned(&self, groups.table.keys(), texts.as_ref(), groups.states));
                memory.push(groups.memory);
            }
            return Ok(Closed { grouping: self, runs, _memory: memory, parts: 1 });
        }
        let last = self
            .context
            .map(tables, |(groups, texts)| Ok((Run::of_groups(&self, &groups, texts.as_ref())?, groups.memory)))?;
        for (run, its_memory) in last {
            runs.push(run);
            memory.push(its_memory);
        }
        // Neighbouring partitions lie side by side in each run, so fewer parts mean longer reads.
        let wanted = runs.iter().map(Run::len).sum::<usize>().div_ceil(PART_ENTRIES).max(4 * self.context.threads());
        let parts = if merged_early { PARTITIONS } else { wanted.next_power_of_two().min(PARTITIONS) };
        Ok(Closed { grouping: self, runs, _memory: memory, parts })
    }
}

/// An aggregation that has seen all its rows. No key is in two of its parts.
pub struct Closed {
    pub grouping: Grouping,
    runs: Vec<Run>,
    _memory: Vec<Reservation>,
    pub parts: usize,
}

impl Closed {
    /// Gives `finish` a part's groups, and the merge that completes their states. Groups that cannot be among the `top` may
    /// be left out. Each part can be taken once.
    pub fn take<T>(
        &self,
        part: usize,
        top: Option<&TopGroups>,
        finish: impl FnOnce(&mut Groupset, &Merge<'_>) -> Result<T>,
    ) -> Result<T> {
        let (mut partition, mut frequent) = (self.grouping.partition(), None);
        let width = if self.parts == 1 { 1 } else { PARTITIONS / self.parts };
        let partitions = part * width..(part + 1) * width;
        if let Some(merged_early) = self.grouping.partitions.get() {
            std::mem::swap(&mut partition, &mut merged_early[part].lock());
        } else if let Some((top, least)) = top.and_then(|top| Some((top, top.least_count()?))) {
            frequent = frequent_entries(&self.grouping, &self.runs, &partitions, top.aggregate, least)?;
        }
        let (runs, partitions) = frequent.as_ref().map_or((&self.runs, partitions), |runs| (runs, 0..1));
        let Partition { groups, texts, .. } = &mut partition;
        // The entries may have far fewer keys, so past a point the table grows only as it needs to.
        groups
            .table
            .reserve(runs.iter().map(|run| run.entries(&partitions).len()).sum::<usize>().min(ONE_LEVEL_GROUPS));
        let merge = Merge::new(&self.grouping, runs, partitions, groups, texts);
        finish(groups, &merge)
    }
}
