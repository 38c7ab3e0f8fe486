//! Groups or rows that a thread has set aside, ordered by partition.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use staffa_columns::{Batch, Coded, Column, Dictionary, counting_sort, gather};
use staffa_types::Result;

use super::accumulator::{Accumulator, Feed};
use super::grouping::{Grouping, Groupset};
use crate::keys::{hash_key, with_words};

const PARTITION_BITS: u32 = 9;
/// Enough that one partition of ten million groups fits in the second-level cache.
pub const PARTITIONS: usize = 1 << PARTITION_BITS;

pub struct Run {
    pub keys: Vec<u64>,
    /// The first entry of each partition, and then the number of entries.
    starts: Vec<u32>,
    /// If the grouping has a text key: each entry's string.
    pub texts: Option<Coded>,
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
    /// In each of these, `texts` are the strings that the text key's lane has codes for.
    pub fn of_groups(grouping: &Grouping, groups: &Groupset, texts: Option<&Arc<Dictionary>>) -> Result<Self> {
        let (mut run, order) = Self::partitioned(grouping, groups.table.keys(), texts);
        let (mut states, into) = (grouping.accumulators(), crate::all(order.len()));
        for (sorted, unsorted) in states.iter_mut().zip(&groups.states) {
            sorted.resize(order.len());
            sorted.merge(&into, unsorted, &order)?;
        }
        run.payload = Payload::States(states);
        Ok(run)
    }

    pub fn of_rows(
        grouping: &Grouping,
        keys: &[u64],
        texts: Option<&Arc<Dictionary>>,
        rows: &[Batch],
        feeds: Arc<[Feed]>,
    ) -> Self {
        let (run, order) = Self::partitioned(grouping, keys, texts);
        Self { payload: Payload::Rows { feeds, columns: Batch::concat(rows).take(&order).columns }, ..run }
    }

    /// Everything is put in the first partition, so it can only be merged with its like.
    pub fn unpartitioned(
        grouping: &Grouping,
        keys: &[u64],
        texts: Option<&Arc<Dictionary>>,
        states: Vec<Accumulator>,
    ) -> Self {
        let (keys, texts) = hash_texts(grouping, keys, texts);
        let mut starts = vec![(keys.len() / grouping.layout.words()) as u32; PARTITIONS + 1];
        starts[0] = 0;
        Self { keys: keys.into_owned(), starts, texts, payload: Payload::States(states) }
    }

    /// A run with no payload yet, and the entries in its order.
    fn partitioned(grouping: &Grouping, keys: &[u64], texts: Option<&Arc<Dictionary>>) -> (Self, Vec<u32>) {
        let ((keys, texts), words, hash) = (hash_texts(grouping, keys, texts), grouping.layout.words(), hash_key());
        let partitions: Vec<u16> = with_words!(words, N => {
            keys.chunks_exact(if N == 0 { words } else { N }).map(|key| (hash(key) >> (64 - PARTITION_BITS)) as u16).collect()
        });
        let (starts, order) = counting_sort(&partitions, PARTITIONS);
        let texts = texts.map(|texts| Coded { codes: gather(&texts.codes, &order).into(), ..texts });
        (Self { keys: take_keys(&keys, words, &order), starts, texts, payload: Payload::States(Vec::new()) }, order)
    }

    pub fn len(&self) -> usize {
        self.starts[PARTITIONS] as usize
    }

    pub fn entries(&self, partitions: &Range<usize>) -> Range<usize> {
        self.starts[partitions.start] as usize..self.starts[partitions.end] as usize
    }

    /// Without the strings, which runs may share.
    pub fn byte_size(&self) -> usize {
        let payload: usize = match &self.payload {
            Payload::States(states) => states.iter().map(Accumulator::byte_size).sum(),
            Payload::Rows { columns, .. } => columns.iter().map(Column::byte_size).sum(),
        };
        8 * self.keys.len()
            + 4 * self.starts.len()
            + self.texts.as_ref().map_or(0, |texts| 4 * texts.codes.len())
            + payload
    }
}

/// The keys with hashes in place of the text key's codes, and the strings that they stood for.
fn hash_texts<'a>(
    grouping: &Grouping,
    keys: &'a [u64],
    texts: Option<&Arc<Dictionary>>,
) -> (Cow<'a, [u64]>, Option<Coded>) {
    let (Some(text), Some(dictionary)) = (grouping.text_key(), texts.cloned()) else { return (keys.into(), None) };
    let (mut keys, codes) = (keys.to_vec(), grouping.layout.unpack_lane(keys, text.lane).numbers().buffer());
    grouping.layout.overwrite(&mut keys, text.lane, dictionary.hashes(&codes).into_iter());
    (keys.into(), Some(Coded { codes, dictionary }))
}

pub fn take_keys(keys: &[u64], words: usize, rows: &[u32]) -> Vec<u64> {
    match words {
        1 => gather(keys, rows),
        2 => gather(keys.as_chunks::<2>().0, rows).into_flattened(),
        3 => gather(keys.as_chunks::<3>().0, rows).into_flattened(),
        _ => rows.iter().flat_map(|row| &keys[*row as usize * words..][..words]).copied().collect(),
    }
}
