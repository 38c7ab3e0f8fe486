//! Moving numbers between machine types and decimal scales. Columns are flat or constant, and keep their form.

use std::ops::RangeInclusive;

use staffa_columns::{Column, Primitive, with_bits, with_integer, with_native};

pub fn primitive(column: &Column) -> Primitive {
    column.as_constant().unwrap_or(column).numbers().primitive()
}

/// The values of an integer type, as far as `i128` reaches.
pub fn limits(primitive: Primitive) -> RangeInclusive<i128> {
    let spare_bits = 128 - 8 * primitive.width();
    if primitive.is_signed() {
        i128::MIN >> spare_bits..=i128::MAX >> spare_bits
    } else {
        0..=i128::MAX >> spare_bits.saturating_sub(1)
    }
}

/// Converts as `as` does. Integers of the same width share their memory.
#[allow(clippy::unnecessary_cast)]
pub fn wrap(column: &Column, to: Primitive) -> Column {
    if let Some(one) = column.as_constant() {
        return wrap(one, to).repeat(column.len());
    }
    let from = primitive(column);
    if from == to || from.width() == to.width() && !from.is_float() && !to.is_float() {
        return column.numbers().clone().reinterpret(to).into();
    }
    macro_rules! each {
        ($From:ty, $To:ty) => {
            Column::from(column.values::<$From>().iter().map(|value| *value as $To).collect::<Vec<_>>())
        };
    }
    match (from, to) {
        (_, Primitive::F32) => with_native!(from, A => each!(A, f32)),
        (_, Primitive::F64) => with_native!(from, A => each!(A, f64)),
        _ => with_integer!(
            from, A => with_bits!(to, B => each!(A, B)).numbers().clone().reinterpret(to).into(),
            else {
                let column = wrap(column, Primitive::F64);
                with_native!(to, B => Column::from(column.values::<f64>().iter().map(|x| *x as B).collect::<Vec<_>>()))
            }
        ),
    }
}

/// The least and the greatest of some integers, or `None` if `i128` cannot hold them.
#[allow(clippy::useless_conversion, clippy::unnecessary_fallible_conversions)]
pub fn extremes(column: &Column) -> Option<(i128, i128)> {
    let column = column.as_constant().unwrap_or(column);
    with_integer!(primitive(column), T => {
        let values = column.values::<T>();
        let mut low = values.first().copied().unwrap_or(0);
        let mut high = low;
        for value in values {
            low = low.min(*value);
            high = high.max(*value);
        }
        Some((low.try_into().ok()?, high.try_into().ok()?))
    }, else None)
}

/// Multiplies integers by `10^shift`, rounding toward zero. `None` if a result is not `allowed`.
pub fn rescale(column: &Column, shift: i32, to: Primitive, allowed: &RangeInclusive<i128>) -> Option<Column> {
    if let Some(one) = column.as_constant() {
        return Some(rescale(one, shift, to, allowed)?.repeat(column.len()));
    }
    let from = primitive(column);
    let holds = |range: &RangeInclusive<i128>, (low, high): (i128, i128)| range.contains(&low) && range.contains(&high);
    if shift == 0 && from != Primitive::U128 && holds(allowed, limits(from).into_inner()) {
        return Some(wrap(column, to));
    }
    let factor = 10i128.checked_pow(shift.unsigned_abs())?;
    let scale = |value: i128| if shift < 0 { Some(value / factor) } else { value.checked_mul(factor) };
    let before = extremes(column)?;
    let after = (scale(before.0)?, scale(before.1)?);
    if !holds(allowed, after) {
        return None;
    }
    if shift == 0 {
        return Some(wrap(column, to));
    }
    macro_rules! each {
        ($T:ty, $primitive:ident, |$value:ident| $result:expr) => {{
            let widened = wrap(column, Primitive::$primitive);
            Column::from(widened.values::<$T>().iter().map(|$value| $result).collect::<Vec<_>>())
        }};
    }
    let is_narrow = [before, after, (0, factor)].into_iter().all(|ends| holds(&limits(Primitive::I64), ends));
    let scaled = match (is_narrow, shift) {
        // Milliseconds and microseconds become seconds on loading, and a known divisor needs no division.
        (true, -3) => each!(i64, I64, |value| value / 1_000),
        (true, -6) => each!(i64, I64, |value| value / 1_000_000),
        (true, ..0) => each!(i64, I64, |value| value / factor as i64),
        (true, _) => each!(i64, I64, |value| value * factor as i64),
        (false, ..0) => each!(i128, I128, |value| value / factor),
        (false, _) => each!(i128, I128, |value| value * factor),
    };
    Some(wrap(&scaled, to))
}
