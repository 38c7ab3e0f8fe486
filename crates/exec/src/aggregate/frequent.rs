//! Dropping entries whose key cannot be among the most frequent, before any key is looked up.
//!
//! Counts are added up by hash bucket, which needs no comparison and no branch. A bucket's total is at least the count of
//! each key in it, so where it is too low, so are they.

use std::ops::Range;

use staffa_columns::{gather, positions, prefetch_start};
use staffa_types::Result;

use super::grouping::Grouping;
use super::run::{Payload, Run};
use crate::keys::map_hashes;

/// They fit in the first two cache levels, and few entries share one by chance.
const MOST_BUCKETS: usize = 1 << 17;

/// Runs of one partition each, with all the entries in `partitions` of every key whose count is at least `least`. `None`
/// if too many entries may be such to gain anything. `count` is the position of that aggregate.
pub fn frequent_entries(
    grouping: &Grouping,
    runs: &[Run],
    partitions: &Range<usize>,
    count: usize,
    least: u64,
) -> Result<Option<Vec<Run>>> {
    // Two entries share a bucket by chance too often.
    if least <= 2 {
        return Ok(None);
    }
    let (words, shares) = (grouping.layout.words(), || runs.iter().map(|run| (run, run.entries(partitions))));
    let entries: usize = shares().map(|(_, entries)| entries.len()).sum();
    let mask = (entries * 4).next_power_of_two().min(MOST_BUCKETS) - 1;
    let (mut buckets, mut totals) = (Vec::with_capacity(entries), vec![0u16; mask + 1]);

    let mut ahead = shares().skip(2);
    for (run, entries) in shares() {
        if let Some((later, entries)) = ahead.next() {
            prefetch_start(later.keys_of(&entries, words));
            if let Payload::States(states) = &later.payload {
                states[count].prefetch(entries);
            }
        }
        let first = buckets.len();
        map_hashes(run.keys_of(&entries, words), words, &mut buckets, |hash| (hash as usize & mask) as u32);
        let mut add =
            |bucket: &u32, rows: u16| totals[*bucket as usize] = totals[*bucket as usize].saturating_add(rows);
        match &run.payload {
            Payload::Rows { .. } => buckets[first..].iter().for_each(|bucket| add(bucket, 1)),
            Payload::States(states) => {
                let counts = states[count].finish(&Vec::from_iter(entries.start as u32..entries.end as u32))?;
                buckets[first..]
                    .iter()
                    .zip(counts.values::<u64>())
                    .for_each(|(bucket, rows)| add(bucket, saturate(*rows)));
            }
        }
    }
    let kept = positions(
        &gather(&totals, &buckets).iter().map(|total| u8::from(*total >= saturate(least))).collect::<Vec<_>>(),
    );
    if kept.len() > entries / 8 {
        return Ok(None);
    }
    let (mut rest, mut first, mut subsets) = (&kept[..], 0, Vec::new());
    for (run, entries) in shares() {
        let own;
        (own, rest) = rest.split_at(rest.partition_point(|position| (*position as usize) < first + entries.len()));
        if !own.is_empty() {
            let own: Vec<u32> =
                own.iter().map(|position| (*position as usize - first + entries.start) as u32).collect();
            subsets.push(run.subset(grouping, &own)?);
        }
        first += entries.len();
    }
    Ok(Some(subsets))
}

/// A total that has reached the limit passes any test.
fn saturate(count: u64) -> u16 {
    count.min(u16::MAX.into()) as u16
}
