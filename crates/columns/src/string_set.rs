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

    /// Inserts the given rows of `strings` and reports each one's number. `hashes` are by row; only their low halves are
    /// used, which leaves the high halves for choosing among several sets.
    ///
    /// A lookup makes three dependent reads from memory, so each is started for a whole group of strings in turn.
    #[inline]
    pub fn insert_rows(&mut self, strings: &Strings, hashes: &[u64], rows: &[u32], mut report: impl FnMut(usize, u32)) {
        const GROUP: usize = 32;
        const FITS_IN_CACHE: usize = 256 << 10;
        let (offsets, bytes) = (&**strings.offsets(), &**strings.bytes());
        for group in rows.chunks(GROUP) {
            if self.byte_size() > FITS_IN_CACHE {
                let home = |row: &u32| hashes[*row as usize] as u32 as usize & (self.slots.len() - 1);
                group.iter().for_each(|row| prefetch(&self.slots, home(row)));
                let (mut likely, mut count) = ([0; GROUP], 0);
                for row in group {
                    let entry = self.slots[home(row)];
                    likely[count % GROUP] = (entry as u32 as usize).saturating_sub(1);
                    count += usize::from((entry >> 32) as u32 == hashes[*row as usize] as u32);
                }
                let known = self.strings.offsets();
                likely[..count].iter().for_each(|number| prefetch(known, *number));
                for start in likely[..count].iter().map(|number| known[*number] as usize) {
                    prefetch(self.strings.bytes(), start);
                    prefetch(self.strings.bytes(), start + 64);
                }
            }
            for row in group.iter().map(|row| *row as usize) {
                report(row, self.insert_hashed(&bytes[offsets[row] as usize..offsets[row + 1] as usize], hashes[row]));
            }
        }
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
        let mut slot = hash as u32 as usize & mask;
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

    #[cold]
    fn grow(&mut self) {
        assert!(self.len() < 1 << 31, "too many distinct strings");
        let mut slots = vec![0; self.slots.len() * 2];
        let mask = slots.len() - 1;
        for entry in self.slots.iter().filter(|entry| **entry != 0) {
            let mut slot = (entry >> 32) as usize & mask;
            while slots[slot] != 0 {
                slot = (slot + 1) & mask;
            }
            slots[slot] = *entry;
        }
        self.slots = slots;
    }
}
