//! Distinct strings, numbered in the order they were first seen.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use staffa_simd::prefetch;

use crate::{Strings, StringsBuilder};

/// For tables in memory only: it is seeded anew in each process, so that colliding keys cannot be prepared.
#[inline]
pub fn hash_bytes(bytes: &[u8]) -> u64 {
    static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    let mut hasher = SEED.build_hasher();
    hasher.write(bytes);
    hasher.finish()
}

#[derive(Clone)]
pub struct StringSet {
    /// Zero, or the low half of a hash above the string's number plus one. At most half are in use.
    slots: Vec<u64>,
    strings: StringsBuilder,
}

impl Default for StringSet {
    fn default() -> Self {
        Self { slots: vec![0; 16], strings: StringsBuilder::default() }
    }
}

impl StringSet {
    pub fn len(&self) -> usize {
        self.strings.len()
    }

    pub fn is_empty(&self) -> bool {
        self.strings.is_empty()
    }

    pub fn strings(&self) -> &StringsBuilder {
        &self.strings
    }

    pub fn byte_size(&self) -> usize {
        8 * self.slots.len() + self.strings.byte_size()
    }

    /// Forgets the strings and keeps the memory.
    pub fn clear(&mut self) {
        self.slots.fill(0);
        self.strings.truncate(0);
    }

    #[inline]
    pub fn find(&self, bytes: &[u8]) -> Option<u32> {
        self.probe(bytes, hash_bytes(bytes)).ok()
    }

    /// The string's number, which is the old [`Self::len`] if it is new.
    #[inline]
    pub fn insert(&mut self, bytes: &[u8]) -> u32 {
        self.insert_hashed(bytes, hash_bytes(bytes))
    }

    /// Inserts the given rows of `strings`, whose `hashes` these are, and returns their numbers. Only the low half of a
    /// hash is used, which leaves the high half for choosing among several sets.
    ///
    /// A lookup makes three dependent reads from memory. In a large set each is started some strings ahead of the next.
    pub fn insert_rows(&mut self, strings: &Strings, rows: &[u32], hashes: &[u64]) -> Vec<u32> {
        const AHEAD: usize = 12;
        const FITS_IN_CACHE: usize = 128 << 10;
        let (offsets, bytes) = (&**strings.offsets(), &**strings.bytes());
        let is_large = self.byte_size() > FITS_IN_CACHE;
        let mut numbers = Vec::with_capacity(rows.len());
        for (index, (row, hash)) in rows.iter().zip(hashes).enumerate() {
            if is_large && let Some(later) = hashes.get(index + AHEAD..=index + 3 * AHEAD) {
                prefetch(&self.slots, self.home(later[2 * AHEAD]));
                prefetch(self.strings.offsets(), self.likely_number(later[AHEAD]));
                let start = self.strings.offsets()[self.likely_number(later[0])] as usize;
                prefetch(self.strings.bytes(), start);
                prefetch(self.strings.bytes(), start + 64);
            }
            let row = *row as usize;
            numbers.push(self.insert_hashed(&bytes[offsets[row] as usize..offsets[row + 1] as usize], *hash));
        }
        numbers
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        hash as u32 as usize & (self.slots.len() - 1)
    }

    /// The number of the string with this hash if it is in its home slot, and otherwise zero.
    #[inline]
    fn likely_number(&self, hash: u64) -> usize {
        let entry = self.slots[self.home(hash)];
        std::hint::select_unpredictable((entry >> 32) as u32 == hash as u32, (entry as u32).saturating_sub(1), 0)
            as usize
    }

    /// The number of each row.
    pub fn insert_all(&mut self, strings: &Strings) -> Vec<u32> {
        let hashes: Vec<u64> = strings.iter().map(hash_bytes).collect();
        self.insert_rows(strings, &Vec::from_iter(0..strings.len() as u32), &hashes)
    }

    pub fn into_strings(self) -> Strings {
        self.strings.finish()
    }

    #[inline]
    fn insert_hashed(&mut self, bytes: &[u8], hash: u64) -> u32 {
        self.probe(bytes, hash).unwrap_or_else(|slot| {
            self.strings.push(bytes);
            self.slots[slot] = hash << 32 | self.len() as u64;
            if self.len() * 2 > self.slots.len() {
                self.grow();
            }
            self.len() as u32 - 1
        })
    }

    /// The string's number, or the empty slot where it belongs.
    #[inline]
    fn probe(&self, bytes: &[u8], hash: u64) -> Result<u32, usize> {
        let mask = self.slots.len() - 1;
        let mut slot = self.home(hash);
        loop {
            let entry = self.slots[slot];
            if entry == 0 {
                return Err(slot);
            }
            if (entry >> 32) as u32 == hash as u32 && self.strings.get(entry as u32 as usize - 1) == bytes {
                return Ok(entry as u32 - 1);
            }
            slot = (slot + 1) & mask;
        }
    }

    /// Grows fourfold while that is affordable, the strings' room too, since moving them costs as much as adding them.
    #[cold]
    fn grow(&mut self) {
        const LARGE: usize = 1 << 21;
        assert!(self.len() < 1 << 31, "too many distinct strings");
        let factor = if self.slots.len() < LARGE { 4 } else { 2 };
        let mut slots = vec![0; self.slots.len() * factor];
        let mask = slots.len() - 1;
        let mut used = 0;
        for index in 0..self.slots.len() {
            self.slots[used] = self.slots[index];
            used += usize::from(self.slots[index] != 0);
        }
        for entry in &self.slots[..used] {
            let mut slot = (entry >> 32) as usize & mask;
            while slots[slot] != 0 {
                slot = (slot + 1) & mask;
            }
            slots[slot] = *entry;
        }
        self.slots = slots;
        self.strings.reserve(self.len() * (factor - 1), (self.strings.bytes().len() * (factor - 1)).min(32 * LARGE));
    }
}
