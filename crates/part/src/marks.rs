//! Where each frame of a stream is, and which rows it holds.

use std::ops::Range;

use staffa_columns::plain::{read_bytes, read_varint, write_varint};
use staffa_types::{Result, bail};

use crate::sections::{read_numbers, running_totals, write_numbers};

/// What the marks file says of the whole part.
pub struct Overview {
    pub compact: bool,
    /// The first row of each granule, and then the number of rows.
    pub granule_starts: Vec<u64>,
    /// By column.
    pub uncompressed_bytes: Vec<u64>,
}

impl Overview {
    pub fn write(&self) -> Vec<u8> {
        let mut out = vec![u8::from(self.compact)];
        write_numbers(differences(&self.granule_starts), &mut out);
        write_numbers(self.uncompressed_bytes.clone(), &mut out);
        out
    }

    pub fn read(mut input: &[u8]) -> Result<Self> {
        let compact = read_bytes(&mut input, 1)?[0] != 0;
        let granule_starts = running_totals(0, &read_numbers(&mut input)?);
        Ok(Self { compact, granule_starts, uncompressed_bytes: read_numbers(&mut input)? })
    }

    pub fn granules(&self) -> usize {
        self.granule_starts.len() - 1
    }

    pub fn granule_rows(&self, granule: usize) -> usize {
        (self.granule_starts[granule + 1] - self.granule_starts[granule]) as usize
    }
}

/// A stream of numbers has a frame for each granule. A stream of string pages has several for each dictionary.
pub struct StreamMarks {
    /// Where each frame starts in the file, and then where the last ends.
    pub offsets: Vec<u64>,
    /// The values before each frame, and then all of them.
    pub values_before: Vec<u64>,
    /// The first granule that uses each frame. Pages that share it make up one dictionary.
    pub granules: Vec<u64>,
}

impl Default for StreamMarks {
    fn default() -> Self {
        Self { offsets: vec![0], values_before: vec![0], granules: Vec::new() }
    }
}

impl StreamMarks {
    pub fn push(&mut self, bytes: usize, values: usize, granule: usize) {
        let frames = self.granules.len();
        self.offsets.push(self.offsets[frames] + bytes as u64);
        self.values_before.push(self.values_before[frames] + values as u64);
        self.granules.push(granule as u64);
    }

    pub fn bytes(&self) -> u64 {
        self.offsets[self.granules.len()] - self.offsets[0]
    }

    pub fn values_in(&self, frames: Range<usize>) -> usize {
        (self.values_before[frames.end] - self.values_before[frames.start]) as usize
    }

    /// The pages of the dictionary that a granule uses.
    pub fn dictionary_of(&self, granule: usize) -> Range<usize> {
        let end = self.granules.partition_point(|first| *first <= granule as u64);
        self.granules[..end].partition_point(|first| *first < self.granules[end - 1])..end
    }

    /// `start` is where the stream begins in its file.
    pub fn write(&self, start: u64, out: &mut Vec<u8>) {
        write_varint(start, out);
        write_numbers(differences(&self.offsets), out);
        write_numbers(differences(&self.values_before), out);
        write_numbers(self.granules.clone(), out);
    }

    pub fn read(input: &mut &[u8]) -> Result<Self> {
        let offsets = running_totals(read_varint(input)?, &read_numbers(input)?);
        let (values_before, granules) = (running_totals(0, &read_numbers(input)?), read_numbers(input)?);
        if offsets.len() != granules.len() + 1 || values_before.len() != offsets.len() || !granules.is_sorted() {
            bail!(CORRUPTED_DATA, "The marks of a stream disagree with each other");
        }
        Ok(Self { offsets, values_before, granules })
    }
}

fn differences(totals: &[u64]) -> Vec<u64> {
    totals.windows(2).map(|pair| pair[1] - pair[0]).collect()
}
