//! The columns that are made of other columns.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use crate::{Buffer, Column, gather, hash_bytes};

pub struct Nullable {
    /// 1 where the row is NULL and 0 elsewhere. `values` holds some valid filler in those rows.
    pub nulls: Buffer<u8>,
    pub values: Column,
}

/// The rows that a null map does not mark.
pub fn present_rows(nulls: &[u8]) -> Vec<u32> {
    crate::positions(&nulls.iter().map(|null| null ^ 1).collect::<Vec<_>>())
}

pub struct Array {
    /// One more than there are rows. A slice keeps all the elements, so the first offset need not be zero.
    pub offsets: Buffer<u64>,
    pub elements: Column,
}

impl Array {
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        self.offsets[row] as usize..self.offsets[row + 1] as usize
    }

    /// The elements that these rows cover.
    pub fn used_range(&self) -> Range<usize> {
        self.offsets[0] as usize..self.offsets[self.offsets.len() - 1] as usize
    }
}

pub struct Tuple {
    pub rows: usize,
    pub fields: Vec<Column>,
}

pub struct Constant {
    pub rows: usize,
    /// One row.
    pub value: Column,
}

/// A dictionary-coded column: each row is the entry that its code names.
#[derive(Clone)]
pub struct Coded {
    pub codes: Buffer<u32>,
    pub dictionary: Arc<Dictionary>,
}

impl Coded {
    pub fn take(&self, rows: &[u32]) -> Self {
        Self { codes: gather(&self.codes, rows).into(), dictionary: self.dictionary.clone() }
    }
}

/// Values shared by many batches. They may repeat, and some may be used by no row.
pub struct Dictionary {
    id: u64,
    values: Column,
    hashes: OnceLock<Vec<u32>>,
}

impl Dictionary {
    pub fn new(values: Column) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            values: values.flatten(),
            hashes: OnceLock::new(),
        })
    }

    /// Never given to another dictionary, so work done for each entry can be kept under it.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn values(&self) -> &Column {
        &self.values
    }

    /// 32 bits of the hash of each of these entries, which must be strings. Asking for many hashes them all, once.
    pub fn hashes(&self, codes: &[u32]) -> Vec<u32> {
        let (strings, hash) = (self.values.strings(), |bytes| hash_bytes(bytes) as u32);
        match self.hashes.get() {
            None if codes.len() * 16 < strings.len() => strings.iter_rows(codes).map(hash).collect(),
            _ => gather(self.hashes.get_or_init(|| strings.iter().map(hash).collect()), codes),
        }
    }

    /// The most memory that it can come to take.
    pub fn byte_size(&self) -> usize {
        self.values.byte_size() + 4 * self.values.len()
    }
}

/// The part of a string or array of `size` that SQL names by a start, counted from 1, and a length. Negative numbers
/// count from the end. A slice that begins before the first item loses what lies outside.
#[inline]
pub fn slice_range(size: usize, start: i64, length: i64) -> Range<usize> {
    let size = size as i64;
    let first = match start {
        0 => return 0..0,
        1.. => start - 1,
        _ => size + start,
    };
    let end = if length < 0 { size + length } else { first.saturating_add(length) };
    let first = first.clamp(0, size);
    first as usize..end.clamp(first, size) as usize
}
