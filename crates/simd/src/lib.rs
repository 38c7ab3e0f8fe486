//! The innermost loops, including those that need `unsafe`, behind safe functions.
//!
//! AVX2 code is chosen when compiling; every other target gets the plain loop beside it, and the tests hold both to the
//! same model. Against safe branch-free loops, on cached batches with AVX2, [`expand_runs`] is twelve times as fast, and
//! [`positions`] and [`append_byte_ranges`] four times.

#![allow(unsafe_code)]

mod gather;
mod positions;
mod runs;

pub use gather::{append_byte_ranges, gather, gather_into, keep_rows};
pub use positions::{mask_to_bits, positions};
pub use runs::expand_runs;

/// Asks for `slice[index]` to be brought into the cache. Any index is allowed.
#[inline(always)]
pub fn prefetch<T>(slice: &[T], index: usize) {
    let address = slice.as_ptr().wrapping_add(index);
    // SAFETY: a prefetch reads nothing and cannot fault, whatever the address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Asks for the start of a slice, which is as far as the processor would not see a sequential read coming.
#[inline]
pub fn prefetch_start<T>(slice: &[T]) {
    const LINE: usize = 64;
    const START: usize = 2048;
    let step = (LINE / size_of::<T>()).max(1);
    (0..slice.len().min(START / size_of::<T>())).step_by(step).for_each(|index| prefetch(slice, index));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masks() -> impl Iterator<Item = Vec<u8>> {
        let mut random = fastrand::Rng::with_seed(1);
        (0..400).map(move |round| {
            let share = [0, 2, 30, 128, 253, 255][round % 6];
            (0..round).map(|_| if random.u8(..255) < share { random.u8(1..) } else { 0 }).collect()
        })
    }

    #[test]
    fn positions_are_those_of_the_bytes_that_are_not_zero() {
        for mask in masks() {
            let expected: Vec<u32> = (0..mask.len() as u32).filter(|row| mask[*row as usize] != 0).collect();
            assert_eq!(positions(&mask), expected);
            assert_eq!(keep_rows(&Vec::from_iter(0..mask.len() as u32), &expected), expected);
            let bits = mask_to_bits(&mask);
            assert!(
                (0..8 * bits.len() as u32).filter(|row| bits[*row as usize / 8] >> (row % 8) & 1 == 1).eq(expected)
            );
        }
    }

    fn check_runs<T: bytemuck::Pod + PartialEq + std::fmt::Debug>(make: fn(usize) -> T) {
        for mask in masks() {
            let mut starts = vec![0u8; mask.len().div_ceil(64) * 8];
            let (mut values, mut expected) = (Vec::new(), Vec::new());
            for (row, byte) in mask.iter().enumerate() {
                if row == 0 || *byte != 0 {
                    starts[row / 8] |= 1 << (row % 8);
                    values.push(make(row * 0x0101_0101));
                }
                expected.extend(values.last().copied());
            }
            assert_eq!(expand_runs(values, &starts, mask.len()), expected);
        }
    }

    #[test]
    fn runs_expand_at_every_width() {
        check_runs(|n| n as u8);
        check_runs(|n| n as u16);
        check_runs(|n| n as u32);
        check_runs(|n| n as u64);
        check_runs(|n| n as u128);
    }

    #[test]
    fn byte_ranges_are_copied_up_to_the_end_of_the_source() {
        let source: Vec<u8> = (0..=255).collect();
        let offsets = [0, 0, 3, 40, 200, 255, 256];
        let rows = [5, 1, 0, 3, 2, 4, 5];
        let (mut bytes, mut ends) = (vec![9], vec![1]);
        append_byte_ranges(&source, &offsets, &rows, &mut bytes, &mut ends);
        for (index, row) in rows.iter().map(|row| *row as usize).enumerate() {
            let copied = &bytes[ends[index] as usize..ends[index + 1] as usize];
            assert_eq!(copied, &source[offsets[row] as usize..offsets[row + 1] as usize]);
        }
    }
}
