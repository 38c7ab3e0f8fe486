//! Packing the lanes of a key into words.

use std::cmp::Reverse;

use staffa_columns::{Buffer, Column, with_bits};

use super::KeyCodec;

#[derive(Clone)]
pub struct Layout {
    lanes: Vec<Lane>,
    words: usize,
}

#[derive(Clone, Copy, Default)]
struct Lane {
    width: usize,
    word: usize,
    shift: u32,
}

impl Lane {
    fn width(self) -> usize {
        self.width
    }
}

#[allow(clippy::unnecessary_cast)]
impl Layout {
    pub fn new<'a>(codecs: impl IntoIterator<Item = &'a KeyCodec>) -> Self {
        let mut lanes: Vec<_> =
            codecs.into_iter().flat_map(KeyCodec::widths).map(|width| Lane { width, ..Lane::default() }).collect();
        // Widths are powers of two, so with the widest first none straddles two words.
        let mut widest_first: Vec<_> = lanes.iter_mut().collect();
        widest_first.sort_by_key(|lane| Reverse(lane.width));
        let mut bytes = 0;
        for lane in widest_first {
            (lane.word, lane.shift) = (bytes / 8, (bytes % 8 * 8) as u32);
            bytes += lane.width;
        }
        Self { lanes, words: bytes.div_ceil(8).max(1) }
    }

    pub fn words(&self) -> usize {
        self.words
    }

    pub fn lanes(&self) -> usize {
        self.lanes.len()
    }

    /// The words of each row, row after row.
    pub fn pack(&self, lanes: &[Column], rows: usize) -> Buffer<u64> {
        let words: Vec<Buffer<u64>> = (0..self.words).map(|word| self.pack_word(word, lanes, rows)).collect();
        match &words[..] {
            [only] => only.clone(),
            [first, second] => {
                first.iter().zip(second.iter()).map(|(a, b)| [*a, *b]).collect::<Vec<_>>().into_flattened().into()
            }
            _ => {
                let mut packed = vec![0; rows * self.words];
                for (index, word) in words.iter().enumerate() {
                    packed.chunks_exact_mut(self.words).zip(word.iter()).for_each(|(key, word)| key[index] = *word);
                }
                packed.into()
            }
        }
    }

    fn pack_word(&self, word: usize, lanes: &[Column], rows: usize) -> Buffer<u64> {
        let mut packed: Option<Vec<u64>> = None;
        for (lane, column) in self.lanes.iter().zip(lanes).filter(|(lane, _)| lane.word == word) {
            let column = column.flatten();
            if lane.width == 8 {
                return column.numbers().buffer();
            }
            with_bits!(lane, T => {
                let shifted = column.values::<T>().iter().map(|value| (*value as u64) << lane.shift);
                match &mut packed {
                    Some(packed) => packed.iter_mut().zip(shifted).for_each(|(packed, value)| *packed |= value),
                    None => packed = Some(shifted.collect()),
                }
            });
        }
        packed.unwrap_or_else(|| vec![0; rows]).into()
    }

    /// The first `count` lanes of the keys.
    pub fn unpack(&self, keys: &[u64], count: usize) -> Vec<Column> {
        (0..count).map(|lane| self.unpack_lane(keys, lane)).collect()
    }

    pub fn unpack_lane(&self, keys: &[u64], lane: usize) -> Column {
        let lane = self.lanes[lane];
        let values = keys.chunks_exact(self.words).map(|key| key[lane.word] >> lane.shift);
        with_bits!(lane, T => values.map(|value| value as T).collect::<Vec<_>>().into())
    }

    /// Sets a four-byte lane of each key.
    #[inline]
    pub fn overwrite(&self, keys: &mut [u64], lane: usize, values: impl Iterator<Item = u32>) {
        let Lane { word, shift, .. } = self.lanes[lane];
        for (key, value) in keys.chunks_exact_mut(self.words).zip(values) {
            key[word] = key[word] & !(u64::from(u32::MAX) << shift) | u64::from(value) << shift;
        }
    }
}
