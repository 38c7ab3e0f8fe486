//! Comparing two columns, each flat or constant.

use std::cmp::Ordering;

use staffa_columns::{Column, Direction, Primitive, Strings, with_bits, with_native};
use staffa_expr::kernel::zip;
use staffa_expr::numeric::{self, limits, rescale, wrap};
use staffa_types::Result;

use super::{Operator, exact};

/// The columns are of one type, and not nullable.
pub(crate) fn same_type(operator: Operator, a: &Column, b: &Column) -> Result<Column> {
    match (a.resolve(0).0, operator) {
        (Column::Numbers(_), Operator::Greater | Operator::GreaterOrEquals) => same_type(operator.flipped(), b, a),
        (Column::Numbers(numbers), _) => match (operator, numbers.primitive()) {
            (Operator::Less, primitive) => with_native!(primitive, T => zip(a, b, |a: &T, b: &T| a < b)),
            (Operator::LessOrEquals, primitive) => with_native!(primitive, T => zip(a, b, |a: &T, b: &T| a <= b)),
            (_, primitive) => {
                let differ = operator == Operator::NotEquals;
                match primitive {
                    Primitive::F32 => zip(a, b, move |a: &f32, b: &f32| (a == b) != differ),
                    Primitive::F64 => zip(a, b, move |a: &f64, b: &f64| (a == b) != differ),
                    _ if differ => with_bits!(primitive, T => zip(a, b, |a: &T, b: &T| a != b)),
                    _ => with_bits!(primitive, T => zip(a, b, |a: &T, b: &T| a == b)),
                }
            }
        },
        (Column::Strings(_), _) => match (a.as_constant(), b.as_constant()) {
            (_, Some(b)) => Ok(against_text(operator, a.flatten().strings(), b.strings().get(0)).into()),
            (Some(_), None) => same_type(operator.flipped(), b, a),
            _ if operator.is_equality() => zip(a, b, |a: &[u8], b: &[u8]| (a == b) == (operator == Operator::Equals)),
            _ => zip(a, b, |a: &[u8], b: &[u8]| operator.holds(Some(a.cmp(b)))),
        },
        _ => {
            let order = |row| staffa_columns::compare(a, row, b, row, Direction::default());
            Ok(answers(operator, (0..a.len()).map(|row| Some(order(row)))))
        }
    }
}

/// Numbers of different types or scales. Those of a batch nearly always fit one machine type, and are compared in it.
pub(super) fn mixed(operator: Operator, a: &Column, b: &Column, scales: [u8; 2]) -> Result<Column> {
    let (left, right) = (numeric::primitive(a), numeric::primitive(b));
    let common = match left.width().max(right.width()) {
        _ if left.is_float() || right.is_float() => Primitive::F64,
        16 => Primitive::I128,
        _ => Primitive::I64,
    };
    let allowed =
        if common.is_float() { -(1 << f64::MANTISSA_DIGITS)..=1 << f64::MANTISSA_DIGITS } else { limits(common) };
    let align = |column: &Column, scale: u8| match numeric::primitive(column).is_float() {
        true => Some(wrap(column, common)),
        false => rescale(column, (scales[0].max(scales[1]) - scale).into(), common, &allowed),
    };
    match align(a, scales[0]).zip(align(b, scales[1])) {
        Some((a, b)) => same_type(operator, &a, &b),
        None => Ok(answers(operator, exact::orders(a, b, scales))),
    }
}

fn answers(operator: Operator, orders: impl Iterator<Item = Option<Ordering>>) -> Column {
    orders.map(|order| u8::from(operator.holds(order))).collect::<Vec<_>>().into()
}

fn against_text(operator: Operator, strings: &Strings, text: &[u8]) -> Vec<u8> {
    let (offsets, bytes) = (&**strings.offsets(), &**strings.bytes());
    let ranges = offsets.iter().zip(&offsets[1..]).map(|(start, end)| (*start as usize, *end as usize));
    if operator.is_equality() {
        let differ = operator == Operator::NotEquals;
        if text.is_empty() {
            return ranges.map(|(start, end)| u8::from((start == end) != differ)).collect();
        }
        let wanted = prefix(text, 0, text.len());
        let is_equal = |start: usize, end: usize| {
            end - start == text.len()
                && prefix(bytes, start, end) == wanted
                && (text.len() <= 8 || bytes[start..end] == *text)
        };
        return ranges.map(|(start, end)| u8::from(is_equal(start, end) != differ)).collect();
    }
    let by_order = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| operator.holds(Some(order)));
    let wanted = prefix(text, 0, text.len());
    let order = |start, end| prefix(bytes, start, end).cmp(&wanted).then_with(|| bytes[start..end].cmp(text));
    ranges.map(|(start, end)| u8::from(by_order[(order(start, end) as i8 + 1) as usize])).collect()
}

/// The first eight bytes of `bytes[start..end]` as a big-endian number, padded with zeros. It reads past `end` where
/// it can, to save a loop.
#[inline]
fn prefix(bytes: &[u8], start: usize, end: usize) -> u64 {
    let word = bytes[start..].first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 8];
        padded[..end - start].copy_from_slice(&bytes[start..end]);
        padded
    });
    u64::from_be_bytes(word) & !u64::MAX.unbounded_shr(8 * (end - start).min(8) as u32)
}
