//! Picking an encoding for a chunk of integers.
//!
//! Bit packing decodes fastest, so another encoding must be clearly smaller to be chosen.

use staffa_columns::{gather, positions};

use super::node::{Form, Node};
use super::word::{BLOCK, Word, pack};

/// The share of the packed size that a slower encoding must get under.
const WORTHWHILE: f64 = 0.7;
const MAX_DICTIONARY: usize = 4096;

/// Which encodings may still be used. Each appears at most once on a path, which bounds the depth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Packing,
    Dictionary,
    Runs,
}

pub fn encode<T: Word>(values: &[T], signed: bool, level: Level) -> Node<T> {
    let len = values.len();
    let (base, bits) = span(values.iter().copied(), signed);
    let form = if bits == 0 {
        Form::Constant(base)
    } else {
        let cleverer = (level == Level::Runs).then(|| runs(values, signed, bits)).flatten();
        let cleverer =
            cleverer.or_else(|| (level >= Level::Dictionary).then(|| delta_or_dictionary(values, signed, bits))?);
        cleverer.unwrap_or_else(|| packed(values, base, bits))
    };
    Node { len, form }
}

/// The least value, and the bits that the distance to the greatest takes.
#[inline]
fn span<T: Word>(values: impl Iterator<Item = T>, signed: bool) -> (T, u32) {
    // Adding the sign bit puts signed values in unsigned order.
    let bias = T::truncate(u64::from(signed) << (T::BITS - 1));
    let (mut least, mut greatest) = (T::truncate(u64::MAX), T::default());
    for value in values {
        least = least.min(value.plus(bias));
        greatest = greatest.max(value.plus(bias));
    }
    let distance: u64 = greatest.minus(least).into();
    (least.minus(bias), if least > greatest { 0 } else { u64::BITS - distance.leading_zeros() })
}

pub fn packed<T: Word>(values: &[T], base: T, bits: u32) -> Form<T> {
    let (whole, tail) = values.as_chunks::<BLOCK>();
    let mut blocks = Vec::with_capacity(whole.len() * super::word::block_words::<T>(bits));
    for block in whole {
        pack(&block.map(|value| value.minus(base)), bits, &mut blocks);
    }
    Form::Packed { base, bits, blocks, tail: tail.to_vec() }
}

fn runs<T: Word>(values: &[T], signed: bool, bits: u32) -> Option<Form<T>> {
    let changes = || values[1..].iter().zip(values).map(|(value, before)| u8::from(value != before));
    let count = 1 + changes().map(u32::from).sum::<u32>() as usize;
    if (count * bits as usize + values.len()) as f64 > WORTHWHILE * (values.len() * bits as usize) as f64 {
        return None;
    }
    let mut mask = vec![1];
    mask.extend(changes());
    let starts = staffa_simd::mask_to_bits(&mask);
    let values = encode(&gather(values, &positions(&mask)), signed, Level::Dictionary);
    Some(Form::Runs { starts, values: Box::new(values) })
}

fn delta_or_dictionary<T: Word>(values: &[T], signed: bool, bits: u32) -> Option<Form<T>> {
    let steps = || values[1..].iter().zip(values).map(|(value, before)| value.minus(*before));
    let (least_step, step_bits) = span(steps(), true);
    let budget = (WORTHWHILE * (values.len() * bits as usize) as f64) as usize;
    let delta_size = values.len() * step_bits as usize + 64;
    if let Some((entries, codes)) = dictionary(values, bits, budget.min(delta_size)) {
        let entries = Box::new(encode(&entries, signed, Level::Packing));
        return Some(Form::Dictionary { entries, codes: Box::new(encode(&codes, false, Level::Packing)) });
    }
    (delta_size < budget).then(|| {
        // The first value is given a step like the others, so that it does not widen them.
        let steps: Vec<T> = std::iter::once(least_step).chain(steps()).collect();
        Form::Delta { origin: values[0].minus(least_step), steps: Box::new(encode(&steps, true, Level::Packing)) }
    })
}

/// The distinct values and each row's code, if the two take less than `budget` bits.
fn dictionary<T: Word>(values: &[T], bits: u32, budget: usize) -> Option<(Vec<T>, Vec<u16>)> {
    const SAMPLE: usize = 512;
    let most_entries =
        |code_bits: usize| (budget.saturating_sub(values.len() * code_bits) / bits as usize).min(1 << code_bits);
    let most = (1..=MAX_DICTIONARY.ilog2() as usize).map(most_entries).max().filter(|most| *most >= 2)?;
    let mut slots = vec![u16::MAX; (most * 4).next_power_of_two()];
    let (shift, mask) = (64 - slots.len().ilog2(), slots.len() - 1);
    let (mut entries, mut codes) = (Vec::with_capacity(most), Vec::with_capacity(values.len()));
    for value in values {
        let mut slot = ((*value).into().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) as usize;
        while slots[slot] != u16::MAX && entries[usize::from(slots[slot])] != *value {
            slot = (slot + 1) & mask;
        }
        if slots[slot] == u16::MAX {
            let hardly_repeats = entries.len() == SAMPLE && codes.len() < SAMPLE + SAMPLE / 16;
            if entries.len() == most || hardly_repeats {
                return None;
            }
            slots[slot] = entries.len() as u16;
            entries.push(*value);
        }
        codes.push(slots[slot]);
    }
    Some((entries, codes))
}
