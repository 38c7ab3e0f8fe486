//! Groups or rows that a thread has set aside, ordered by partition.

use std::ops::Range;
use std::sync::Arc;

use staffa_columns::{Batch, Column, gather};
use staffa_types::Result;

use super::accumulator::{Accumulator, Feed};
use super::grouping::{Grouping, Groupset};
use crate::keys::{counting_sort, hash_key, with_words};

const PARTITION_BITS: u32 = 9;
/// Enough that one partition of ten million groups fits in the second-level cache.
pub const PARTITIONS: usize = 1 << PARTITION_BITS;

pub struct Run {
    pub keys: Vec<u64>,
    /// The first entry of each partition, and then the number of entries.
    starts: Vec<u32>,
    pub payload: Payload,
}

pub enum Payload {
    States(Vec<Accumulator>),
    /// Rows whose keys were too varied to be worth combining first.
    Rows {
        feeds: Arc<[Feed]>,
        columns: Vec<Column>,
    },
}

impl Run {
    pub fn of_groups(grouping: &Grouping, groups: &Groupset) -> Result<Self> {
        let (starts, order, keys) = partition(groups.table.keys(), grouping.layout.words());
        let (mut states, into) = (grouping.accumulators(), crate::all(order.len()));
        for (sorted, unsorted) in states.iter_mut().zip(&groups.states) {
            sorted.resize(order.len());
            sorted.merge(&into, unsorted, &order)?;
        }
        Ok(Self { keys, starts, payload: Payload::States(states) })
    }

    pub fn of_rows(grouping: &Grouping, keys: &[u64], rows: &[Batch], feeds: Arc<[Feed]>) -> Self {
        let (starts, order, keys) = partition(keys, grouping.layout.words());
        Self { keys, starts, payload: Payload::Rows { feeds, columns: Batch::concat(rows).take(&order).columns } }
    }

    pub fn len(&self) -> usize {
        self.starts[PARTITIONS] as usize
    }

    pub fn entries(&self, partitions: &Range<usize>) -> Range<usize> {
        self.starts[partitions.start] as usize..self.starts[partitions.end] as usize
    }

    pub fn byte_size(&self) -> usize {
        let payload: usize = match &self.payload {
            Payload::States(states) => states.iter().map(Accumulator::byte_size).sum(),
            Payload::Rows { columns, .. } => columns.iter().map(Column::byte_size).sum(),
        };
        8 * self.keys.len() + 4 * self.starts.len() + payload
    }
}

/// Where each partition starts, the entries in partition order, and their keys in that order.
fn partition(keys: &[u64], words: usize) -> (Vec<u32>, Vec<u32>, Vec<u64>) {
    let hash = hash_key();
    let partitions: Vec<u16> = with_words!(words, N => {
        keys.chunks_exact(if N == 0 { words } else { N }).map(|key| (hash(key) >> (64 - PARTITION_BITS)) as u16).collect()
    });
    let (starts, order) = counting_sort(&partitions, PARTITIONS);
    let keys = take_keys(keys, words, &order);
    (starts, order, keys)
}

pub fn take_keys(keys: &[u64], words: usize, rows: &[u32]) -> Vec<u64> {
    match words {
        1 => gather(keys, rows),
        2 => gather(keys.as_chunks::<2>().0, rows).into_flattened(),
        3 => gather(keys.as_chunks::<3>().0, rows).into_flattened(),
        _ => rows.iter().flat_map(|row| &keys[*row as usize * words..][..words]).copied().collect(),
    }
}
