//! Byte strings, back to back, in the layout of Arrow's `LargeBinary`.

use std::ops::Range;

use bytes::Bytes;

use crate::Buffer;

#[derive(Clone)]
pub struct Strings {
    /// One more than there are rows. A slice keeps all of `bytes`, so the first offset need not be zero.
    offsets: Buffer<u64>,
    bytes: Bytes,
}

impl Strings {
    /// The offsets must not decrease.
    pub fn new(offsets: Buffer<u64>, bytes: Bytes) -> Self {
        assert!(offsets.last().is_some_and(|end| *end <= bytes.len() as u64));
        Self { offsets, bytes }
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn offsets(&self) -> &Buffer<u64> {
        &self.offsets
    }

    /// What the offsets point into. It may hold more than these rows.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The part of [`Self::bytes`] that these rows cover.
    pub fn byte_range(&self) -> Range<usize> {
        self.offsets[0] as usize..self.offsets[self.len()] as usize
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        let offsets = &*self.offsets;
        &self.bytes[offsets[row] as usize..offsets[row + 1] as usize]
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        let bytes = &*self.bytes;
        self.offsets.windows(2).map(move |ends| &bytes[ends[0] as usize..ends[1] as usize])
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self { offsets: self.offsets.slice(rows.start..rows.end + 1), bytes: self.bytes.clone() }
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        take(&self.offsets, &self.bytes, rows)
    }

    /// The given rows, each asked for from memory some rows before it is needed.
    #[inline]
    pub fn iter_rows<'a>(&'a self, rows: &'a [u32]) -> impl ExactSizeIterator<Item = &'a [u8]> {
        const AHEAD: usize = 12;
        let (offsets, bytes) = (&*self.offsets, &*self.bytes);
        rows.iter().enumerate().map(move |(index, row)| {
            if let Some(later) = rows.get(index + AHEAD..=index + 2 * AHEAD) {
                staffa_simd::prefetch(offsets, later[AHEAD] as usize);
                staffa_simd::prefetch(bytes, offsets[later[0] as usize] as usize);
                staffa_simd::prefetch(bytes, offsets[later[0] as usize] as usize + 64);
            }
            &bytes[offsets[*row as usize] as usize..offsets[*row as usize + 1] as usize]
        })
    }

    pub fn hashes(&self, rows: &[u32]) -> Vec<u64> {
        self.iter_rows(rows).map(crate::hash_bytes).collect()
    }
}

fn take(offsets: &[u64], bytes: &[u8], rows: &[u32]) -> Strings {
    let total: u64 = rows.iter().map(|row| offsets[*row as usize + 1] - offsets[*row as usize]).sum();
    // The copy loop wants room to run past the last string.
    let mut taken = StringsBuilder::with_capacity(rows.len(), total as usize + 32);
    staffa_simd::append_byte_ranges(bytes, offsets, rows, &mut taken.bytes, &mut taken.offsets);
    taken.finish()
}

impl<S: AsRef<[u8]>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(values: I) -> Self {
        let mut builder = StringsBuilder::default();
        values.into_iter().for_each(|value| builder.push(value.as_ref()));
        builder.finish()
    }
}

#[derive(Clone)]
pub struct StringsBuilder {
    offsets: Vec<u64>,
    bytes: Vec<u8>,
}

impl Default for StringsBuilder {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl StringsBuilder {
    pub fn with_capacity(rows: usize, bytes: usize) -> Self {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Self { offsets, bytes: Vec::with_capacity(bytes) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn reserve(&mut self, rows: usize, bytes: usize) {
        self.offsets.reserve(rows);
        self.bytes.reserve(bytes);
    }

    #[inline]
    pub fn offsets(&self) -> &[u64] {
        &self.offsets
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn byte_size(&self) -> usize {
        self.bytes.len() + 8 * self.len()
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        &self.bytes[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    #[inline]
    pub fn push(&mut self, value: &[u8]) {
        self.bytes.extend_from_slice(value);
        self.end_row();
    }

    /// Where the next row is written in place: append to it, then call [`Self::end_row`].
    #[inline]
    pub fn writer(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.offsets.push(self.bytes.len() as u64);
    }

    pub fn append(&mut self, values: &Strings, rows: Range<usize>) {
        let offsets = &values.offsets[rows.start..=rows.end];
        let shift = (self.bytes.len() as u64).wrapping_sub(offsets[0]);
        self.bytes.extend_from_slice(&values.bytes[offsets[0] as usize..offsets[rows.len()] as usize]);
        self.offsets.extend(offsets[1..].iter().map(|end| end.wrapping_add(shift)));
    }

    pub fn append_rows(&mut self, values: &Strings, rows: &[u32]) {
        staffa_simd::append_byte_ranges(&values.bytes, &values.offsets, rows, &mut self.bytes, &mut self.offsets);
    }

    /// Drops later rows, and any row that was begun but not ended.
    pub fn truncate(&mut self, rows: usize) {
        self.offsets.truncate(rows + 1);
        self.bytes.truncate(self.offsets[self.len()] as usize);
    }

    /// A column of some of the rows so far.
    pub fn take(&self, rows: &[u32]) -> Strings {
        take(&self.offsets, &self.bytes, rows)
    }

    pub fn finish(self) -> Strings {
        Strings { offsets: self.offsets.into(), bytes: self.bytes.into() }
    }
}
