//! Groups or rows that a thread has set aside, ordered by partition.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use staffa_columns::{Batch, Coded, Column, Dictionary, counting_sort, gather};
use staffa_types::Result;

use super::accumulator::{Accumulator, Feed};
use super::grouping::{Grouping, Groupset};
use crate::keys::map_hashes;

const PARTITION_BITS: u32 = 9;
/// Enough that one partition of ten million groups fits in the second-level cache.
pub const PARTITIONS: usize = 1 << PARTITION_BITS;

pub struct Run {
    keys: Vec<u64>,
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
        let (run, order) = Self::partitioned(grouping, groups.table.keys(), texts);
        Ok(Self { payload: take_states(grouping, &groups.states, &order)?, ..run })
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

    /// A run of one partition, which can only be merged with its like.
    pub fn unpartitioned(
        grouping: &Grouping,
        keys: &[u64],
        texts: Option<&Arc<Dictionary>>,
        states: Vec<Accumulator>,
    ) -> Self {
        let (keys, texts) = hash_texts(grouping, keys, texts);
        let starts = vec![0, (keys.len() / grouping.layout.words()) as u32];
        Self { keys: keys.into_owned(), starts, texts, payload: Payload::States(states) }
    }

    /// Some of the entries, as a run of one partition.
    pub fn subset(&self, grouping: &Grouping, entries: &[u32]) -> Result<Self> {
        let payload = match &self.payload {
            Payload::States(states) => take_states(grouping, states, entries)?,
            Payload::Rows { feeds, columns } => Payload::Rows {
                feeds: feeds.clone(),
                columns: columns.iter().map(|column| column.take(entries)).collect(),
            },
        };
        let (keys, texts) = (
            take_keys(&self.keys, grouping.layout.words(), entries),
            self.texts.as_ref().map(|texts| texts.take(entries)),
        );
        Ok(Self { keys, starts: vec![0, entries.len() as u32], texts, payload })
    }

    /// A run with no payload yet, and the entries in its order.
    fn partitioned(grouping: &Grouping, keys: &[u64], texts: Option<&Arc<Dictionary>>) -> (Self, Vec<u32>) {
        let ((keys, texts), words, mut partitions) =
            (hash_texts(grouping, keys, texts), grouping.layout.words(), Vec::new());
        map_hashes(&keys, words, &mut partitions, |hash| (hash >> (64 - PARTITION_BITS)) as u16);
        let (starts, order) = counting_sort(&partitions, PARTITIONS);
        let texts = texts.map(|texts| texts.take(&order));
        (Self { keys: take_keys(&keys, words, &order), starts, texts, payload: Payload::States(Vec::new()) }, order)
    }

    pub fn len(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    pub fn keys_of(&self, entries: &Range<usize>, words: usize) -> &[u64] {
        &self.keys[entries.start * words..entries.end * words]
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

fn take_states(grouping: &Grouping, states: &[Accumulator], groups: &[u32]) -> Result<Payload> {
    let (mut taken, into) = (grouping.accumulators(), crate::all(groups.len()));
    for (taken, all) in taken.iter_mut().zip(states) {
        taken.resize(groups.len());
        taken.merge(&into, all, groups)?;
    }
    Ok(Payload::States(taken))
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
