//! The order of values, as ORDER BY and sorting keys see it.

use std::cmp::Ordering;

use staffa_types::Primitive;

use crate::{Column, gather, with_native};

/// By default values ascend, and are followed by NaN and then NULL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Direction {
    pub descending: bool,
    pub nulls_first: bool,
}

/// Compares `a[i]` with `b[j]`. The columns are of one type, in any form.
pub fn compare(a: &Column, i: usize, b: &Column, j: usize, direction: Direction) -> Ordering {
    let directed = |order: Ordering| if direction.descending { order.reverse() } else { order };
    let missing = |a: bool, b: bool| if direction.nulls_first { b.cmp(&a) } else { a.cmp(&b) };
    let ((a, i), (b, j)) = (a.resolve(i), b.resolve(j));
    match (a, b) {
        (Column::Numbers(a), Column::Numbers(b)) => with_native!(a.primitive(), T => {
            let (x, y) = (a.values::<T>()[i], b.values::<T>()[j]);
            match x.partial_cmp(&y) {
                Some(order) => directed(order),
                None => missing(x.partial_cmp(&x).is_none(), y.partial_cmp(&y).is_none()),
            }
        }),
        (Column::Strings(a), Column::Strings(b)) => directed(a.get(i).cmp(b.get(j))),
        (Column::Nullable(a), Column::Nullable(b)) => match (a.nulls[i] != 0, b.nulls[j] != 0) {
            (false, false) => compare(&a.values, i, &b.values, j, direction),
            (x, y) => missing(x, y),
        },
        (Column::Array(a), Column::Array(b)) => {
            let pairs = a.range(i).zip(b.range(j));
            let mut orders = pairs.map(|(i, j)| compare(&a.elements, i, &b.elements, j, direction));
            orders.find(|order| order.is_ne()).unwrap_or(directed(a.range(i).len().cmp(&b.range(j).len())))
        }
        (Column::Tuple(a), Column::Tuple(b)) => compare_rows(&a.fields, i, &b.fields, j, std::iter::repeat(direction)),
        _ => panic!("compared columns of different types"),
    }
}

/// Compares two rows key by key.
pub fn compare_rows(
    a: &[Column],
    i: usize,
    b: &[Column],
    j: usize,
    directions: impl IntoIterator<Item = Direction>,
) -> Ordering {
    let mut orders = a.iter().zip(b).zip(directions).map(|((a, b), direction)| compare(a, i, b, j, direction));
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// A number for each row that never contradicts the rows' order, and whether equal numbers mean equal values.
///
/// Columns of one type give comparable numbers, whatever their form.
pub fn sort_prefixes(column: &Column, direction: Direction) -> (Vec<u64>, bool) {
    let flip = if direction.descending { u64::MAX } else { 0 };
    let missing = if direction.nulls_first { 0 } else { u64::MAX };
    match column {
        Column::Numbers(numbers) => {
            let signed = |value: i64| value as u64 ^ 1 << 63 ^ flip;
            let float = |value: f64| {
                // Adding zero turns -0 into 0, which it equals.
                let bits = (value + 0.0).to_bits() as i64;
                if value.is_nan() { missing } else { signed(bits ^ (bits >> 63 & i64::MAX)) }
            };
            macro_rules! each {
                ($T:ty, $prefix:expr) => {
                    numbers.values::<$T>().iter().copied().map($prefix).collect()
                };
            }
            let prefixes = match numbers.primitive() {
                Primitive::U8 => each!(u8, |value| u64::from(value) ^ flip),
                Primitive::U16 => each!(u16, |value| u64::from(value) ^ flip),
                Primitive::U32 => each!(u32, |value| u64::from(value) ^ flip),
                Primitive::U64 => each!(u64, |value| value ^ flip),
                Primitive::U128 => each!(u128, |value| u64::try_from(value).unwrap_or(u64::MAX) ^ flip),
                Primitive::I8 => each!(i8, |value| signed(value.into())),
                Primitive::I16 => each!(i16, |value| signed(value.into())),
                Primitive::I32 => each!(i32, |value| signed(value.into())),
                Primitive::I64 => each!(i64, signed),
                Primitive::I128 => each!(i128, |value| signed(value.clamp(i64::MIN.into(), i64::MAX.into()) as i64)),
                Primitive::F32 => each!(f32, |value| float(value.into())),
                Primitive::F64 => each!(f64, float),
            };
            (prefixes, numbers.primitive().width() <= 8)
        }
        Column::Strings(strings) => (strings.iter().map(|bytes| string_prefix(bytes) ^ flip).collect(), false),
        Column::Nullable(nullable) => {
            let (mut prefixes, _) = sort_prefixes(&nullable.values, direction);
            for (prefix, null) in prefixes.iter_mut().zip(nullable.nulls.iter()) {
                *prefix = if *null != 0 { missing } else { *prefix };
            }
            (prefixes, false)
        }
        Column::Tuple(tuple) if !tuple.fields.is_empty() => (sort_prefixes(&tuple.fields[0], direction).0, false),
        Column::Array(_) | Column::Tuple(_) => (vec![0; column.len()], false),
        Column::Constant(constant) => {
            let (one, exact) = sort_prefixes(&constant.value, direction);
            (vec![one[0]; constant.rows], exact)
        }
        Column::Coded(coded) => match coded.dictionary.values() {
            values if values.len() <= coded.codes.len() => {
                let (prefixes, exact) = sort_prefixes(values, direction);
                (gather(&prefixes, &coded.codes), exact)
            }
            Column::Strings(strings) => {
                (coded.codes.iter().map(|code| string_prefix(strings.get(*code as usize)) ^ flip).collect(), false)
            }
            _ => sort_prefixes(&column.flatten(), direction),
        },
    }
}

/// The first eight bytes as a big-endian number, padded with zeros.
#[inline]
pub(crate) fn string_prefix(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(first) => u64::from_be_bytes(*first),
        None => bytes.iter().enumerate().fold(0, |prefix, (index, byte)| prefix | u64::from(*byte) << (56 - 8 * index)),
    }
}
