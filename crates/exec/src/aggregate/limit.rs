//! Dropping the groups that a later LIMIT would.

use std::collections::BinaryHeap;
use std::sync::OnceLock;

use parking_lot::Mutex;
use staffa_columns::{Batch, Column, Direction, positions, sort_prefixes};
use staffa_expr::Summary;

/// For when any `count` groups will do: it admits the rows whose key looks like one of the first few.
///
/// The test depends on nothing but the key, so a group gets all its rows or none.
pub struct Admission {
    count: usize,
    /// Decided by the first batch, before any row is aggregated: a key column, and the fingerprints that pass.
    rule: OnceLock<Option<(usize, Box<[u8; Admission::FINGERPRINTS]>)>>,
}

impl Admission {
    const FINGERPRINTS: usize = 1 << 15;

    pub fn new(count: u64) -> Self {
        Self { count: usize::try_from(count).unwrap_or(usize::MAX), rule: OnceLock::new() }
    }

    /// The batch's first `keys` columns are the keys.
    pub fn filter(&self, batch: Batch, keys: usize) -> Batch {
        let rule = self
            .rule
            .get_or_init(|| (0..keys).find_map(|key| Some((key, self.first_fingerprints(&batch.columns[key])?))));
        let Some((key, admitted)) = rule else { return batch };
        let mask: Vec<u8> = fingerprints(&batch.columns[*key]).map(|fingerprint| admitted[fingerprint]).collect();
        batch.filter(&mask)
    }

    fn first_fingerprints(&self, key: &Column) -> Option<Box<[u8; Self::FINGERPRINTS]>> {
        let (mut admitted, mut distinct) = (Box::new([0; Self::FINGERPRINTS]), 0);
        let is_enough = fingerprints(key).any(|fingerprint| {
            distinct += usize::from(std::mem::replace(&mut admitted[fingerprint], 1) == 0);
            distinct >= self.count
        });
        is_enough.then_some(admitted)
    }
}

fn fingerprints(key: &Column) -> impl Iterator<Item = usize> {
    let fingerprint =
        |prefix: u64| (prefix.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - Admission::FINGERPRINTS.ilog2())) as usize;
    sort_prefixes(key, Direction::default()).0.into_iter().map(fingerprint)
}

/// For when the first `count` groups by one aggregate are needed.
pub struct TopGroups {
    pub aggregate: usize,
    summary: Summary,
    direction: Direction,
    count: usize,
    keep_ties: bool,
    /// The sort prefixes of the best groups given out so far, the worst on top.
    best: Mutex<BinaryHeap<u64>>,
}

impl TopGroups {
    pub fn new(aggregate: usize, summary: Summary, direction: Direction, count: u64, keep_ties: bool) -> Self {
        let count = usize::try_from(count).unwrap_or(usize::MAX).max(1);
        Self { aggregate, summary, direction, count, keep_ties, best: Mutex::default() }
    }

    /// If the largest counts are wanted: the least that a group now needs.
    pub fn least_count(&self) -> Option<u64> {
        let worst =
            self.worst(&self.best.lock()).filter(|_| self.summary == Summary::Count && self.direction.descending)?;
        // The descending prefix of a count is its complement.
        Some((!worst).saturating_add(u64::from(!self.keep_ties)))
    }

    fn worst(&self, best: &BinaryHeap<u64>) -> Option<u64> {
        best.peek().copied().filter(|_| best.len() == self.count)
    }

    /// Which of some groups, with these values of the aggregate, may be among the first.
    pub fn candidates(&self, values: &Column) -> Vec<u32> {
        let (prefixes, exact) = sort_prefixes(values, self.direction);
        let keep_ties = self.keep_ties || !exact;

        let passes = |prefix: u64, worst: u64| (prefix < worst) | (keep_ties & (prefix == worst));
        let bar = self.worst(&self.best.lock());
        let mut groups = match bar {
            Some(worst) => {
                positions(&prefixes.iter().map(|prefix| u8::from(passes(*prefix, worst))).collect::<Vec<_>>())
            }
            None => crate::all(prefixes.len()),
        };
        let mut best = self.best.lock();
        groups.retain(|group| {
            let (prefix, worst) = (prefixes[*group as usize], self.worst(&best));
            if worst.is_none_or(|worst| prefix < worst) {
                worst.and_then(|_| best.pop());
                best.push(prefix);
            }
            worst.is_none_or(|worst| passes(prefix, worst))
        });
        let bar = self.worst(&best).unwrap_or(u64::MAX);
        groups.retain(|group| prefixes[*group as usize] <= bar);
        groups
    }
}
