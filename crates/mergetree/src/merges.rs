//! Rewriting live parts: merges, OPTIMIZE, and giving folders to the parts that the log carries.
//!
//! A job first claims its parts, so no part is in two jobs.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use staffa_part::{Location, MAX_MERGE_SOURCES, Written, merge_parts};
use staffa_runtime::{Context, MemoryBudget};
use staffa_types::{Code, Result, bail, error};

use crate::commit::Edit;
use crate::store::Shared;
use crate::{LivePart, PartName, Table, TableVersion, selector};

#[derive(Default)]
pub struct Merges {
    state: Mutex<State>,
    released: Condvar,
}

#[derive(Default)]
struct State {
    /// By table id and part.
    claimed: HashSet<(u64, PartName)>,
    /// The background merges, by their table's id and first part.
    running: HashMap<(u64, PartName), Context>,
    stopped: HashSet<u64>,
    /// For each OPTIMIZE that is under way, its table's id and last block. Background merges leave those parts to it.
    optimizing: Vec<(u64, u64)>,
    /// The tables whose last background merge failed. They wait for the next retry, so that others get their turn.
    failed: HashSet<u64>,
    closed: bool,
}

/// Parts of one table that one job has to itself until it drops this.
struct Claim<'a> {
    merges: &'a Merges,
    parts: Vec<Arc<LivePart>>,
}

fn key(part: &LivePart) -> (u64, PartName) {
    (part.table.id, part.name.clone())
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut state = self.merges.state.lock();
        for key in self.parts.iter().map(|part| key(part)) {
            state.claimed.remove(&key);
            state.running.remove(&key);
        }
        self.merges.released.notify_all();
    }
}

impl State {
    fn is_free(&self, part: &LivePart) -> bool {
        self.claimed.is_empty() || !self.claimed.contains(&key(part))
    }

    fn is_being_optimized(&self, part: &LivePart) -> bool {
        self.optimizing.iter().any(|(table, last_block)| *table == part.table.id && part.name.min_block <= *last_block)
    }

    fn cancel_background(&self, table: u64) {
        self.running.iter().filter(|((id, _), _)| *id == table).for_each(|(_, context)| context.cancel());
    }
}

impl Merges {
    pub fn allow(&self, tables: &[u64], allowed: bool) {
        let mut state = self.state.lock();
        for table in tables {
            if allowed {
                state.stopped.remove(table);
            } else {
                state.stopped.insert(*table);
                state.cancel_background(*table);
            }
        }
        // Whoever stops merges expects the parts to stay as they are from then on.
        while !allowed && state.running.keys().any(|(table, _)| tables.contains(table) && state.stopped.contains(table))
        {
            self.released.wait(&mut state);
        }
    }

    pub fn cancel_background(&self, table: u64) {
        self.state.lock().cancel_background(table);
    }

    pub fn cancel_all(&self) {
        let mut state = self.state.lock();
        state.closed = true;
        state.running.values().for_each(Context::cancel);
    }

    pub fn has_failures(&self) -> bool {
        !self.state.lock().failed.is_empty()
    }

    pub fn forget_failures(&self) {
        self.state.lock().failed.clear();
    }

    fn claim(&self, state: &mut State, parts: Vec<Arc<LivePart>>) -> Claim<'_> {
        state.claimed.extend(parts.iter().map(|part| key(part)));
        Claim { merges: self, parts }
    }
}

impl Shared {
    /// Runs the most worthwhile merge of at most `max_bytes`, if there is one.
    pub fn merge_in_background(&self, max_bytes: u64) -> bool {
        let mut state = self.merges.state.lock();
        let (snapshot, mut best) = (self.commits.snapshot(), None::<(f64, &[Arc<LivePart>])>);
        for version in snapshot.tables().filter(|_| !state.closed) {
            let (id, max_bytes) = (version.table.id, max_bytes.min(version.table.definition.max_merge_bytes));
            let is_open = !state.stopped.contains(&id) && !state.failed.contains(&id);
            for partition in version.partitions().filter(|_| is_open) {
                for free in partition.split(|part| !state.is_free(part) || state.is_being_optimized(part)) {
                    // A row takes time to merge even if it compresses to nothing.
                    let sizes: Vec<u64> = free.iter().map(|part| part.bytes.max(part.rows)).collect();
                    if let Some((price, range)) = selector::select(&sizes, partition.len(), max_bytes)
                        && best.is_none_or(|(lowest, _)| price < lowest)
                    {
                        best = Some((price, &free[range]));
                    }
                }
            }
        }
        let Some((_, parts)) = best else { return false };
        let context = Context::new(1, MemoryBudget::new("Merge", None, Some(self.memory.clone())));
        state.running.insert(key(&parts[0]), context.clone());
        let claim = self.merges.claim(&mut state, parts.to_vec());
        drop(state);
        drop(snapshot);
        // As a task of the context, a panic in the merge becomes an error.
        let outcome = context.for_each(1, &|_| self.merge(&context, &claim.parts));
        let is_expected =
            |code| matches!(code, Code::QUERY_WAS_CANCELLED | Code::UNKNOWN_TABLE | Code::NO_SUCH_DATA_PART);
        if let Some(error) = outcome.err().filter(|error| !is_expected(error.code())) {
            let table = &claim.parts[0].table;
            tracing::error!("A merge in {}.{} failed and will be tried again: {error}", table.database, table.name);
            self.merges.state.lock().failed.insert(table.id);
        }
        true
    }

    fn merge(&self, context: &Context, sources: &[Arc<LivePart>]) -> Result<()> {
        let (first, last) = (&sources[0], &sources[sources.len() - 1]);
        let level = sources.iter().map(|part| part.name.level).max().unwrap_or(0) + 1;
        let name = PartName { max_block: last.name.max_block, level, ..first.name.clone() };
        let data: Vec<_> = sources.iter().map(|part| &*part.data).collect();
        let part = self.write_part(&first.table, false, |folder| {
            merge_parts(context, &first.table.definition.schema, &data, folder)
        })?;
        context.check()?;
        self.commit(vec![Edit::Merge { sources: sources.to_vec(), name, part }])
    }

    pub fn optimize(&self, context: &Context, table: &Table, rewrite_single: bool) -> Result<()> {
        let mut state = self.merges.state.lock();
        if state.stopped.contains(&table.id) {
            bail!(ABORTED, "Merges of table {} are stopped: run SYSTEM START MERGES first", table.name);
        }
        let newest: Vec<PartName> =
            self.current(table)?.partitions().map(|parts| parts[parts.len() - 1].name.clone()).collect();
        let job = (table.id, newest.iter().map(|name| name.max_block).max().unwrap_or(0));
        state.optimizing.push(job);
        state.cancel_background(table.id);
        drop(state);
        let outcome = self.merge_up_to(context, table, newest, rewrite_single);
        let mut state = self.merges.state.lock();
        state.optimizing.iter().position(|other| *other == job).map(|index| state.optimizing.swap_remove(index));
        self.signal.raise();
        outcome
    }

    fn current(&self, table: &Table) -> Result<TableVersion> {
        self.commits
            .snapshot()
            .version_of(table)
            .cloned()
            .ok_or_else(|| error!(UNKNOWN_TABLE, "Table {} was dropped", table.name))
    }

    /// Parts after each partition's `newest` are left alone, so that it ends even under a stream of inserts.
    fn merge_up_to(&self, context: &Context, table: &Table, newest: Vec<PartName>, rewrite_single: bool) -> Result<()> {
        for newest in newest {
            loop {
                context.check()?;
                let mut state = self.merges.state.lock();
                let is_old = |part: &&Arc<LivePart>| {
                    part.name.partition == newest.partition && part.name.min_block <= newest.max_block
                };
                let parts: Vec<_> = self.current(table)?.parts.iter().filter(is_old).cloned().collect();
                if parts.is_empty() || parts.len() == 1 && !(rewrite_single && parts[0].name == newest) {
                    break;
                }
                if !parts.iter().all(|part| state.is_free(part)) {
                    self.merges.released.wait_for(&mut state, Duration::from_millis(100));
                    continue;
                }
                let claim = self.merges.claim(&mut state, parts);
                drop(state);
                let group = claim.parts.len().div_ceil(claim.parts.len().div_ceil(MAX_MERGE_SOURCES));
                claim.parts.chunks(group).try_for_each(|sources| self.merge(context, sources))?;
            }
        }
        Ok(())
    }

    /// Gives a folder to each part that the log carries, unless a merge has it.
    pub fn store_logged_parts(&self) -> Result<()> {
        let mut state = self.merges.state.lock();
        let is_due = |part: &&Arc<LivePart>| part.folder.is_none() && state.is_free(part);
        let parts =
            self.commits.snapshot().tables().flat_map(|version| version.parts.iter()).filter(is_due).cloned().collect();
        let claim = self.merges.claim(&mut state, parts);
        drop(state);
        for logged in &claim.parts {
            let Location::Packed(packed) = logged.data.location() else { continue };
            let written = Written { rows: logged.rows, bytes_on_disk: logged.bytes, packed: Some(packed.clone()) };
            let part = self.write_part(&logged.table, true, |_| Ok(written))?;
            match self.commit(vec![Edit::Store { logged: logged.clone(), part }]) {
                Err(error) if !matches!(error.code(), Code::UNKNOWN_TABLE | Code::NO_SUCH_DATA_PART) => {
                    return Err(error);
                }
                _ => {}
            }
        }
        Ok(())
    }
}
