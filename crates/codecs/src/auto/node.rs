//! Encoded integers in memory, and reading them.

use staffa_columns::gather;
use staffa_simd::{expand_runs, keep_rows, prefetch_start};

use super::word::{BLOCK, Word, block_words, unpack, unpack_one};

/// Picking rows one by one pays while fewer than one in this many are wanted.
const SPARSE: usize = 32;

pub struct Node<T> {
    pub len: usize,
    pub form: Form<T>,
}

pub enum Form<T> {
    Constant(T),
    /// Each value is `base` plus a number of `bits` bits. What does not fill a block is kept whole in `tail`.
    Packed {
        base: T,
        bits: u32,
        blocks: Vec<T>,
        tail: Vec<T>,
    },
    /// Bit `i` of `starts` is set where row `i` moves on to the next of `values`.
    Runs {
        starts: Vec<u8>,
        values: Box<Node<T>>,
    },
    /// Each value is the one before, starting from `origin`, plus its step.
    Delta {
        origin: T,
        steps: Box<Node<T>>,
    },
    Dictionary {
        entries: Box<Node<T>>,
        codes: Box<Node<u16>>,
    },
}

impl<T: Word> Node<T> {
    pub fn decode(&self) -> Vec<T> {
        match &self.form {
            Form::Constant(value) => vec![*value; self.len],
            Form::Packed { base, bits, blocks, tail } => {
                // Expanding runs pads them.
                let mut values = Vec::with_capacity(self.len + 8);
                values.resize(self.len, T::default());
                let (whole, rest) = values.as_chunks_mut::<BLOCK>();
                for (block, packed) in whole.iter_mut().zip(blocks.chunks_exact(block_words::<T>(*bits))) {
                    unpack(packed, *bits, *base, block);
                }
                rest.copy_from_slice(tail);
                values
            }
            Form::Runs { starts, values } => expand_runs(values.decode(), starts, self.len),
            Form::Delta { origin, steps } => {
                let (mut values, mut current) = (steps.decode(), *origin);
                for value in &mut values {
                    current = current.plus(*value);
                    *value = current;
                }
                values
            }
            Form::Dictionary { entries, codes } => gather(&entries.decode(), &codes.decode()),
        }
    }

    /// The values at `rows`, which strictly ascend.
    pub fn keep(&self, rows: &[u32]) -> Vec<T> {
        if 2 * rows.len() > self.len { keep_rows(&self.decode(), rows) } else { self.take(rows) }
    }

    /// The values at `rows`, which do not descend.
    pub fn take(&self, rows: &[u32]) -> Vec<T> {
        match &self.form {
            Form::Constant(value) => vec![*value; rows.len()],
            Form::Dictionary { entries, codes } => gather(&entries.decode(), &codes.take(rows)),
            Form::Packed { base, bits, blocks, tail } if rows.len() * SPARSE < self.len => {
                let (words, packed_rows) = (block_words::<T>(*bits), self.len - tail.len());
                let value = |row: usize| match row.checked_sub(packed_rows) {
                    Some(index) => tail[index],
                    None => base.plus(unpack_one(&blocks[row / BLOCK * words..][..words], *bits, row % BLOCK)),
                };
                rows.iter().map(|row| value(*row as usize)).collect()
            }
            Form::Runs { starts, values } if rows.len() * 8 < self.len => values.take(&runs_at(starts, rows)),
            _ => gather(&self.decode(), rows),
        }
    }

    /// The mask that `test` gives for the values, found from the runs or the dictionary. `None` if there are neither.
    pub fn test<E>(&self, test: &mut dyn FnMut(Vec<T>) -> Result<Vec<u8>, E>) -> Result<Option<Vec<u8>>, E> {
        let (Form::Runs { values, .. } | Form::Dictionary { entries: values, .. }) = &self.form else {
            return Ok(None);
        };
        let mask = match values.test(test)? {
            Some(mask) => mask,
            None => test(values.decode())?,
        };
        if mask.iter().fold(0, |differs, byte| differs | (byte ^ mask[0])) == 0 {
            return Ok(Some(vec![mask[0]; self.len]));
        }
        Ok(match &self.form {
            Form::Runs { starts, .. } => Some(expand_runs(mask, starts, self.len)),
            Form::Dictionary { codes, .. } => Some(gather(&mask, &codes.decode())),
            _ => None,
        })
    }

    pub fn prefetch(&self) {
        match &self.form {
            Form::Constant(_) => {}
            Form::Packed { blocks, tail, .. } => [blocks, tail]
                .into_iter()
                .for_each(|words| prefetch_start(&words[..words.len().min(512 / size_of::<T>())])),
            Form::Runs { starts, values } => {
                prefetch_start(starts);
                values.prefetch();
            }
            Form::Delta { steps, .. } => steps.prefetch(),
            Form::Dictionary { entries, codes } => {
                entries.prefetch();
                codes.prefetch();
            }
        }
    }

    pub fn byte_size(&self) -> usize {
        let held = match &self.form {
            Form::Constant(_) => 0,
            Form::Packed { blocks, tail, .. } => (blocks.len() + tail.len()) * size_of::<T>(),
            Form::Runs { starts, values } => starts.len() + values.byte_size(),
            Form::Delta { steps, .. } => steps.byte_size(),
            Form::Dictionary { entries, codes } => entries.byte_size() + codes.byte_size(),
        };
        size_of::<Self>() + held
    }
}

/// The run that each of the ascending `rows` is in. `starts` is padded to whole 64-bit words.
fn runs_at(starts: &[u8], rows: &[u32]) -> Vec<u32> {
    let mut started = 0;
    let count_before = |word: &[u8; 8]| {
        let word = u64::from_le_bytes(*word);
        started += word.count_ones();
        (word, started - word.count_ones())
    };
    let words: Vec<_> = starts.as_chunks().0.iter().map(count_before).collect();
    let run = |row: &u32| {
        let (word, before) = words[*row as usize / 64];
        before + (word << (63 - row % 64)).count_ones() - 1
    };
    rows.iter().map(run).collect()
}
