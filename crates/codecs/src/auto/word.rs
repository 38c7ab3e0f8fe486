//! The unsigned integers that encodings work on, and bit packing of 1,024 of them at a time.

#![allow(unsafe_code)]

use fastlanes::{BitPacking, FoR};
use staffa_columns::Bits;

pub const BLOCK: usize = 1024;

pub trait Word: Bits + BitPacking + FoR + Into<u64> {
    const BITS: u32 = size_of::<Self>() as u32 * 8;
    fn truncate(value: u64) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
}

macro_rules! words {
    ($($word:ty),+) => {$(
        impl Word for $word {
            #[inline(always)]
            fn truncate(value: u64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
        }
    )+};
}

words!(u8, u16, u32, u64);

/// The words that one block takes at `bits` for each value.
pub fn block_words<T: Word>(bits: u32) -> usize {
    assert!(bits <= T::BITS);
    BLOCK * bits as usize / T::BITS as usize
}

pub fn pack<T: Word>(values: &[T; BLOCK], bits: u32, out: &mut Vec<T>) {
    let start = out.len();
    out.resize(start + block_words::<T>(bits), T::default());
    // SAFETY: the input is one block, and the output has the length that `bits` calls for.
    unsafe { T::unchecked_pack(bits as usize, values, &mut out[start..]) };
}

pub fn unpack<T: Word>(packed: &[T], bits: u32, base: T, out: &mut [T; BLOCK]) {
    assert_eq!(packed.len(), block_words::<T>(bits));
    // SAFETY: the input's length was just checked, and the output is one block.
    unsafe { T::unchecked_unfor_pack(bits as usize, packed, base, out) };
}

pub fn unpack_one<T: Word>(packed: &[T], bits: u32, index: usize) -> T {
    assert_eq!(packed.len(), block_words::<T>(bits));
    // SAFETY: the input's length was just checked, and the index is checked by the callee.
    unsafe { T::unchecked_unpack_single(bits as usize, packed, index) }
}
