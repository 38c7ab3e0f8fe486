//! Numbering distinct keys in the order they are first seen.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use staffa_columns::hash_bytes;
use staffa_simd::prefetch;

/// `with_words!(words, N => body)` has `N` as a constant for short keys, and as zero for all longer ones.
macro_rules! with_words {
    ($words:expr, $N:ident => $body:expr) => {
        match $words {
            1 => {
                const $N: usize = 1;
                $body
            }
            2 => {
                const $N: usize = 2;
                $body
            }
            3 => {
                const $N: usize = 3;
                $body
            }
            _ => {
                const $N: usize = 0;
                $body
            }
        }
    };
}

/// A function from a key to its hash, seeded anew in each process. Tables use the low bits and partitions the high.
#[inline(always)]
fn hash_key() -> impl Fn(&[u64]) -> u64 + Copy {
    static SEED: LazyLock<u64> = LazyLock::new(|| hash_bytes(b"key"));
    let seed = *SEED;
    #[inline(always)]
    move |key| {
        key.iter().fold(seed, |hash, word| {
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        })
    }
}

/// Appends what `map` makes of each key's hash.
#[inline]
pub fn map_hashes<T>(keys: &[u64], words: usize, out: &mut Vec<T>, map: impl Fn(u64) -> T) {
    let hash = hash_key();
    with_words!(words, N => out.extend(keys.chunks_exact(if N == 0 { words } else { N }).map(|key| map(hash(key)))));
}

pub struct GroupTable {
    words: usize,
    len: usize,
    /// The keys by group, and then room for more.
    keys: Vec<u64>,
    /// Zero, or a group's number plus one.
    slots: Vec<u32>,
    /// Whether nearly all keys of the last call were new, or nearly none.
    is_predictable: bool,
}

impl GroupTable {
    pub fn new(words: usize) -> Self {
        Self { words, len: 0, keys: Vec::new(), slots: Vec::new(), is_predictable: true }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn keys(&self) -> &[u64] {
        &self.keys[..self.len * self.words]
    }

    pub fn byte_size(&self) -> usize {
        8 * self.keys.capacity() + 4 * self.slots.len()
    }

    pub fn clear(&mut self) {
        self.len = 0;
        self.slots.fill(0);
    }

    /// Appends each key's group to `groups`.
    pub fn find_or_add(&mut self, keys: &[u64], groups: &mut Vec<u32>) {
        let (count, before) = (keys.len() / self.words, self.len);
        self.reserve(count);
        with_words!(self.words, N => match self.is_predictable {
            true => self.probe::<N, true>(keys, groups),
            false => self.probe::<N, false>(keys, groups),
        });
        self.is_predictable = (self.len - before).min(count - (self.len - before)) * 8 <= count;
    }

    /// Makes a new group of each key, even of one that has been seen. Later lookups may not find these groups.
    pub fn add_unindexed(&mut self, keys: &[u64], groups: &mut Vec<u32>) {
        let first = self.len as u32;
        self.keys.truncate(self.len * self.words);
        self.keys.extend_from_slice(keys);
        self.len = self.keys.len() / self.words;
        groups.extend(first..self.len as u32);
    }

    /// Makes room for `more` groups.
    pub fn reserve(&mut self, more: usize) {
        /// A collision costs a mispredicted branch, so small tables are kept emptier than large ones.
        const SPARSE_SLOTS: usize = 1 << 17;
        let most = self.len + more;
        assert!(most < u32::MAX as usize);
        if self.keys.len() < most * self.words {
            self.keys.resize(most * self.words, 0);
        }
        if self.slots.len() < (most * 4).min(SPARSE_SLOTS).max(most * 2) {
            let slots = (most * 4).min(SPARSE_SLOTS).max(most * 2).next_power_of_two();
            self.slots.clear();
            self.slots.resize(slots, 0);
            let hash = hash_key();
            for (group, key) in self.keys.chunks_exact(self.words).take(self.len).enumerate() {
                let mut slot = hash(key) as usize & (slots - 1);
                while self.slots[slot] != 0 {
                    slot = (slot + 1) & (slots - 1);
                }
                self.slots[slot] = group as u32 + 1;
            }
        }
    }

    /// Without `BRANCH`, a key is written after the last group whether or not it is new, so nothing is mispredicted.
    #[inline(never)]
    fn probe<const N: usize, const BRANCH: bool>(&mut self, keys: &[u64], groups: &mut Vec<u32>) {
        const AHEAD: usize = 16;
        let words = if N == 0 { self.words } else { N };
        let (slots, known, hash) = (&mut self.slots[..], &mut self.keys[..], hash_key());
        let (mask, first, mut len) = (slots.len().wrapping_sub(1), groups.len(), self.len);
        groups.extend(keys.chunks_exact(words).map(|key| (hash(key) as usize & mask) as u32));
        let groups = &mut groups[first..];
        for (row, key) in keys.chunks_exact(words).enumerate() {
            prefetch(slots, groups.get(row + AHEAD).map_or(0, |slot| *slot as usize));
            let mut slot = groups[row] as usize;
            if !BRANCH {
                known[len * words..][..words].copy_from_slice(key);
            }
            groups[row] = loop {
                let (is_new, old) = (slots[slot] == 0, (slots[slot] as usize).wrapping_sub(1));
                if BRANCH && is_new {
                    known[len * words..][..words].copy_from_slice(key);
                    len += 1;
                    slots[slot] = len as u32;
                    break len as u32 - 1;
                }
                let group = if BRANCH { old } else { select_unpredictable(is_new, len, old) };
                if known[group * words..][..words].iter().zip(key).fold(0, |differs, (a, b)| differs | (a ^ b)) == 0 {
                    if !BRANCH {
                        slots[slot] = group as u32 + 1;
                        len += usize::from(is_new);
                    }
                    break group as u32;
                }
                slot = (slot + 1) & mask;
            };
        }
        self.len = len;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn numbers_keys_as_a_map_would() {
        let mut random = fastrand::Rng::with_seed(5);
        for words in 1..=5 {
            let (mut table, mut model) = (GroupTable::new(words), HashMap::new());
            for _ in 0..60 {
                let keys: Vec<u64> =
                    (0..random.usize(..300) * words).map(|_| random.u64(..4000 >> (2 * words)) << 40).collect();
                let mut groups = Vec::new();
                table.find_or_add(&keys, &mut groups);
                for (key, group) in keys.chunks(words).zip(groups) {
                    let next = model.len() as u32;
                    assert_eq!(group, *model.entry(key.to_vec()).or_insert(next));
                    assert_eq!(&table.keys()[group as usize * words..][..words], key);
                }
            }
        }
    }
}
