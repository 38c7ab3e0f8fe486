//! Stable sorting by several keys.
//!
//! Rows are sorted by a 64-bit prefix of the first key. Only the stretches that tie go on to the rest of that key, and
//! then to the next, so most comparisons are between integers that lie side by side.

use std::ops::Range;

use crate::order::string_prefix;
use crate::{Column, Direction, Strings, compare, sort_prefixes};

/// The rows in order. Rows that tie keep their order.
pub fn sort_permutation(keys: &[Column], directions: &[Direction], rows: usize) -> Vec<u32> {
    assert!(u32::try_from(rows).is_ok());
    let mut order: Vec<u32> = (0..rows as u32).collect();
    let mut ties: Vec<Range<usize>> = std::iter::once(0..rows).filter(|all| all.len() > 1).collect();
    for (key, direction) in keys.iter().zip(directions) {
        if key.as_constant().is_none() && !ties.is_empty() {
            ties = Sorter { key, direction: *direction, order: &mut order, pairs: Vec::new() }.sort(ties);
        }
    }
    order
}

struct Sorter<'a> {
    key: &'a Column,
    direction: Direction,
    order: &'a mut [u32],
    /// A prefix above a row number: sorting these breaks ties by row.
    pairs: Vec<u128>,
}

impl Sorter<'_> {
    /// Sorts each stretch by the key, and returns the stretches that still tie.
    fn sort(&mut self, stretches: Vec<Range<usize>>) -> Vec<Range<usize>> {
        if let Column::Strings(strings) = self.key {
            return self.sort_strings(strings, stretches);
        }
        let (prefixes, exact) = sort_prefixes(self.key, self.direction);
        let mut ties = Vec::new();
        for stretch in stretches {
            self.sort_by_prefix(stretch, |row| prefixes[row], |tie, _| ties.push(tie));
        }
        if exact {
            return ties;
        }
        let mut true_ties = Vec::new();
        ties.into_iter().for_each(|tie| self.sort_by_comparing(tie, &mut true_ties));
        true_ties
    }

    /// Goes through the strings seven bytes at a time; the eighth byte of a prefix says how many of them there are.
    fn sort_strings(&mut self, strings: &Strings, stretches: Vec<Range<usize>>) -> Vec<Range<usize>> {
        const STEP: usize = 7;
        let flip = if self.direction.descending { u64::MAX } else { 0 };
        let mut pending: Vec<_> = stretches.into_iter().map(|stretch| (stretch, 0)).collect();
        let mut ties = Vec::new();
        while let Some((stretch, depth)) = pending.pop() {
            let prefix = |row: usize| {
                let rest = &strings.get(row)[depth..];
                (string_prefix(rest) & !0xff | rest.len().min(STEP + 1) as u64) ^ flip
            };
            self.sort_by_prefix(stretch, prefix, |tie, prefix| {
                if (prefix ^ flip) & 0xff > STEP as u64 { pending.push((tie, depth + STEP)) } else { ties.push(tie) }
            });
        }
        ties
    }

    fn sort_by_prefix(
        &mut self,
        stretch: Range<usize>,
        prefix: impl Fn(usize) -> u64,
        mut on_tie: impl FnMut(Range<usize>, u64),
    ) {
        let rows = &mut self.order[stretch.clone()];
        self.pairs.clear();
        self.pairs.extend(rows.iter().map(|row| u128::from(prefix(*row as usize)) << 64 | u128::from(*row)));
        sort_pairs(&mut self.pairs);
        rows.iter_mut().zip(&self.pairs).for_each(|(row, pair)| *row = *pair as u32);
        let mut start = stretch.start;
        for run in self.pairs.chunk_by(|a, b| a >> 64 == b >> 64) {
            if run.len() > 1 {
                on_tie(start..start + run.len(), (run[0] >> 64) as u64);
            }
            start += run.len();
        }
    }

    fn sort_by_comparing(&mut self, stretch: Range<usize>, ties: &mut Vec<Range<usize>>) {
        let order = |a: &u32, b: &u32| compare(self.key, *a as usize, self.key, *b as usize, self.direction);
        let mut start = stretch.start;
        let rows = &mut self.order[stretch];
        rows.sort_by(order);
        for run in rows.chunk_by(|a, b| order(a, b).is_eq()) {
            if run.len() > 1 {
                ties.push(start..start + run.len());
            }
            start += run.len();
        }
    }
}

/// Many pairs are first spread over buckets by where their prefix lies between the least and the greatest. If the prefixes
/// are spread at all evenly, that leaves only a few in each to compare.
#[inline(never)]
fn sort_pairs(pairs: &mut [u128]) {
    const FEW: usize = 256;
    const MOST_BUCKETS: usize = 1 << 14;
    if pairs.len() <= FEW || pairs.is_sorted() {
        return pairs.sort_unstable();
    }
    let prefix = |pair: &u128| (pair >> 64) as u64;
    let (least, greatest) = pairs
        .iter()
        .map(prefix)
        .fold((u64::MAX, 0), |(least, greatest), prefix| (least.min(prefix), greatest.max(prefix)));
    let shift = (64 - (greatest - least).leading_zeros()).saturating_sub(pairs.len().min(MOST_BUCKETS).ilog2());
    let buckets: Vec<u16> = pairs.iter().map(|pair| ((prefix(pair) - least) >> shift) as u16).collect();
    let (starts, order) = counting_sort(&buckets, ((greatest - least) >> shift) as usize + 1);
    pairs.copy_from_slice(&crate::gather(pairs, &order));
    // The pairs came in order of their rows, and the buckets keep that.
    if shift > 0 {
        starts.windows(2).for_each(|ends| sort_pairs(&mut pairs[ends[0] as usize..ends[1] as usize]));
    }
}

/// Where the rows of each bucket start, followed by their end, and the rows in bucket order. It keeps their order.
pub fn counting_sort(buckets: &[u16], count: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0u32; count + 1];
    buckets.iter().for_each(|bucket| starts[usize::from(*bucket) + 1] += 1);
    for bucket in 0..count {
        starts[bucket + 1] += starts[bucket];
    }
    let (mut next, mut rows) = (starts.clone(), vec![0; buckets.len()]);
    for (row, bucket) in buckets.iter().enumerate() {
        let next = &mut next[usize::from(*bucket)];
        rows[*next as usize] = row as u32;
        *next += 1;
    }
    (starts, rows)
}

#[cfg(test)]
mod tests {
    use staffa_types::{DataType, Value};

    use super::*;
    use crate::compare_rows;

    #[test]
    fn agrees_with_a_stable_sort_by_comparison() {
        let mut random = fastrand::Rng::with_seed(7);
        let floats = [f64::NAN, 0.0, -0.0, -1.5, f64::INFINITY, f64::NEG_INFINITY];
        for round in 0..300 {
            let rows = random.usize(..[80, 80, 900][round % 3]);
            let mut keys = Vec::new();
            for _ in 0..3 {
                let kind = random.usize(..5);
                let mut value = || match kind {
                    0 => Value::Int(random.i128(-2..2)),
                    1 => Value::Int(random.i128(-2..2) << (random.u8(..2) * 70)),
                    2 => Value::String(
                        (0..random.usize(..17)).map(|at| random.u8(..2) * u8::from(at % 6 == 0)).collect(),
                    ),
                    3 if random.bool() => Value::Null,
                    _ => Value::Float(floats[random.usize(..floats.len())]),
                };
                let values: Vec<_> = (0..rows).map(|_| value()).collect();
                let types = [
                    DataType::Int16,
                    DataType::Int128,
                    DataType::String,
                    DataType::Float64.nullable(),
                    DataType::Float32,
                ];
                keys.push(Column::from_values(&types[kind], &values));
            }
            let directions = [(); 3].map(|()| Direction { descending: random.bool(), nulls_first: random.bool() });
            let mut expected: Vec<u32> = (0..rows as u32).collect();
            expected.sort_by(|a, b| compare_rows(&keys, *a as usize, &keys, *b as usize, directions));
            assert_eq!(sort_permutation(&keys, &directions, rows), expected);
        }
    }
}
