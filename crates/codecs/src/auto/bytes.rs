//! Encoded integers as stored. A node is a tag byte and then:
//!
//! | Tag | Form | Bytes |
//! |---|---|---|
//! | 0 | constant | the value |
//! | 1 | packed | the base; a byte of bit width; whole blocks in FastLanes order; the rest packed from the lowest bit |
//! | 2 | runs | a bit for each row; a node with a value for each set bit |
//! | 3 | delta | the origin; a node of steps |
//! | 4 | dictionary | a varint count; a node of that many entries; a node of 16-bit codes |
//!
//! Values are little-endian, and the number of rows is known from outside.

use staffa_columns::plain::{read_bytes, read_varint, write_varint};
use staffa_types::{Error, Result, error};

use super::choose::Level;
use super::node::{Form, Node};
use super::word::{BLOCK, Word, block_words};

const _: () = assert!(cfg!(target_endian = "little"), "values are stored as they lie in memory");

#[cold]
pub fn malformed() -> Error {
    error!(CORRUPTED_DATA, "A chunk of the Auto codec is malformed")
}

impl<T: Word> Node<T> {
    pub fn write(&self, out: &mut Vec<u8>) {
        match &self.form {
            Form::Constant(value) => {
                out.push(0);
                out.extend_from_slice(bytemuck::bytes_of(value));
            }
            Form::Packed { base, bits, blocks, tail } => {
                out.push(1);
                out.extend_from_slice(bytemuck::bytes_of(base));
                out.push(*bits as u8);
                out.extend_from_slice(bytemuck::cast_slice(blocks));
                write_tail(tail.iter().map(|value| value.minus(*base).into()), *bits, out);
            }
            Form::Runs { starts, values } => {
                out.push(2);
                out.extend_from_slice(&starts[..self.len.div_ceil(8)]);
                values.write(out);
            }
            Form::Delta { origin, steps } => {
                out.push(3);
                out.extend_from_slice(bytemuck::bytes_of(origin));
                steps.write(out);
            }
            Form::Dictionary { entries, codes } => {
                out.push(4);
                write_varint(entries.len as u64, out);
                entries.write(out);
                codes.write(out);
            }
        }
    }

    pub fn read(input: &mut &[u8], len: usize, level: Level) -> Result<Self> {
        let word = |input: &mut &[u8]| read_bytes(input, size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>);
        let form = match read_bytes(input, 1)?[0] {
            0 => Form::Constant(word(input)?),
            1 => {
                let (base, bits) = (word(input)?, u32::from(read_bytes(input, 1)?[0]));
                if !(1..=T::BITS).contains(&bits) {
                    return Err(malformed());
                }
                let blocks = read_bytes(input, len / BLOCK * block_words::<T>(bits) * size_of::<T>())?;
                let tail = read_tail(read_bytes(input, (len % BLOCK * bits as usize).div_ceil(8))?, bits, len % BLOCK);
                let tail = tail.map(|value| base.plus(T::truncate(value))).collect();
                Form::Packed { base, bits, blocks: bytemuck::pod_collect_to_vec(blocks), tail }
            }
            2 if level == Level::Runs && len > 0 => {
                let mut starts = read_bytes(input, len.div_ceil(8))?.to_vec();
                if starts[0] & 1 == 0 || starts[(len - 1) / 8] >> ((len - 1) % 8) > 1 {
                    return Err(malformed());
                }
                starts.resize(starts.len().next_multiple_of(8), 0);
                let runs =
                    starts.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word).count_ones() as usize).sum();
                Form::Runs { values: Box::new(Self::read(input, runs, Level::Dictionary)?), starts }
            }
            3 if level >= Level::Dictionary => {
                Form::Delta { origin: word(input)?, steps: Box::new(Self::read(input, len, Level::Packing)?) }
            }
            4 if level >= Level::Dictionary => {
                let count = usize::try_from(read_varint(input)?).ok().filter(|count| (1..=len).contains(count));
                let entries = Self::read(input, count.ok_or_else(malformed)?, Level::Packing)?;
                let codes = Node::<u16>::read(input, len, Level::Packing)?;
                if usize::from(codes.decode().into_iter().fold(0, u16::max)) >= entries.len {
                    return Err(malformed());
                }
                Form::Dictionary { entries: Box::new(entries), codes: Box::new(codes) }
            }
            _ => return Err(malformed()),
        };
        Ok(Self { len, form })
    }
}

fn write_tail(values: impl Iterator<Item = u64>, bits: u32, out: &mut Vec<u8>) {
    let (mut pending, mut filled) = (0u128, 0);
    for value in values {
        pending |= u128::from(value) << filled;
        filled += bits;
        if filled >= 64 {
            out.extend((pending as u64).to_le_bytes());
            pending >>= 64;
            filled -= 64;
        }
    }
    out.extend_from_slice(&pending.to_le_bytes()[..filled.div_ceil(8) as usize]);
}

fn read_tail(bytes: &[u8], bits: u32, count: usize) -> impl Iterator<Item = u64> {
    let padded = [bytes, &[0; 16]].concat();
    (0..count).map(move |index| {
        let start = index * bits as usize;
        let window: u128 = bytemuck::pod_read_unaligned(&padded[start / 8..][..16]);
        (window >> (start % 8)) as u64 & u64::MAX >> (64 - bits)
    })
}
