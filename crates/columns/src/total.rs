//! Exact sums of integers, in loops that vectorize.

use crate::{Numbers, Primitive};

impl Numbers {
    /// `None` unless these are integers of at most 64 bits.
    pub fn exact_total(&self) -> Option<i128> {
        Some(match self.primitive() {
            Primitive::U8 => narrow_total(self.values::<u8>()).into(),
            Primitive::I8 => narrow_total(self.values::<i8>()).into(),
            Primitive::U16 => narrow_total(self.values::<u16>()).into(),
            Primitive::I16 => narrow_total(self.values::<i16>()).into(),
            Primitive::U32 => wide_total(self.values::<u32>()),
            Primitive::I32 => wide_total(self.values::<i32>()),
            Primitive::U64 => wide_total(self.values::<u64>()),
            Primitive::I64 => wide_total(self.values::<i64>()),
            Primitive::U128 | Primitive::I128 | Primitive::F32 | Primitive::F64 => return None,
        })
    }
}

/// For up to 16 bits. Adds in 32-bit lanes, for as many values as cannot overflow them.
#[inline]
pub fn narrow_total<T: Copy + Into<i32>>(values: &[T]) -> i64 {
    let total = |values: &[T]| values.iter().fold(0i32, |total, value| total.wrapping_add((*value).into()));
    values.chunks(1 << 14).map(|values| i64::from(total(values))).sum()
}

/// For up to 64 bits. Adds the low and the high halves apart, since a 128-bit sum would not vectorize.
#[inline]
pub fn wide_total<T: Copy + Into<i128>>(values: &[T]) -> i128 {
    let total = |values: &[T]| {
        let (mut low, mut high) = (0u64, 0i64);
        for value in values {
            let value: i128 = (*value).into();
            low = low.wrapping_add(u64::from(value as u32));
            high = high.wrapping_add((value >> 32) as i64);
        }
        (i128::from(high) << 32) + i128::from(low)
    };
    values.chunks(1 << 30).map(total).sum()
}
