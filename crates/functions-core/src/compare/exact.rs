//! Exact answers about single values of different types.

use std::cmp::Ordering;

use staffa_columns::{Builder, Column, Primitive};
use staffa_expr::numeric::limits;
use staffa_text::calendar::SECONDS_PER_DAY;
use staffa_text::decimal::{self, pow10};
use staffa_text::{excerpt, parse_value};
use staffa_types::{DataType, Result, Value, Zone, bail, error};

use crate::cast::{is_date, is_instant};

/// Where a constant lies among the values of another type.
#[derive(Debug, PartialEq)]
pub(crate) enum Place {
    At(Value),
    /// Between this value and the next.
    After(Value),
    BelowAll,
    AboveAll,
    /// It is NaN.
    Nowhere,
}

/// `from` and `to` are without Nullable. A string is parsed, whatever `to` is; all else must be single numbers.
pub(crate) fn place(value: &Value, from: &DataType, to: &DataType) -> Result<Place> {
    if let Value::String(text) = value {
        let (value, from) = parse(text, to)?;
        return if from == *to { Ok(Place::At(value)) } else { place(&value, &from, to) };
    }
    let (Some(_), Some(target)) = (from.primitive(), to.primitive()) else {
        bail!(TYPE_MISMATCH, "Cannot compare {from} with {to}");
    };
    Ok(match *value {
        Value::Int(day) if is_date(from) && is_instant(to) => {
            let midnight = to.zone().to_instant(day as i64 * SECONDS_PER_DAY);
            among_integers(&Value::Int(midnight.into()), 0, to.scale(), target)
        }
        Value::Int(ticks) if is_instant(from) && is_date(to) => {
            let (zone, unit) = (from.zone(), pow10(from.scale()));
            let midnight = |day: i64| i128::from(zone.to_instant(day.saturating_mul(SECONDS_PER_DAY))) * unit;
            let shown = zone.to_local(ticks.div_euclid(unit) as i64).div_euclid(SECONDS_PER_DAY);
            let day = [shown + 1, shown].into_iter().find(|day| midnight(*day) <= ticks).unwrap_or(shown - 1);
            within(Value::Int(day.into()), midnight(day) == ticks, target)
        }
        Value::Int(units) if target.is_float() && from.scale() > 0 => {
            among_floats(&Value::Float(units as f64 / pow10(from.scale()) as f64), target)
        }
        _ if target.is_float() => among_floats(value, target),
        Value::Float(float) if float.is_finite() && (to.is_decimal() || to.scale() > 0) => {
            let shortest = if *from == DataType::Float32 { (float as f32).to_string() } else { float.to_string() };
            let digits = shortest.split_once('.').map_or(0, |(_, fraction)| fraction.len());
            let is_exact = digits <= to.scale().into();
            match decimal::parse(shortest.as_bytes(), 38, to.scale()) {
                Ok(units) => within(Value::Int(units - i128::from(!is_exact && float < 0.0)), is_exact, target),
                Err(_) => beyond(float < 0.0),
            }
        }
        _ => among_integers(value, from.scale(), to.scale(), target),
    })
}

/// Reads text in a type like `to` but roomier, so that `day > '1900-01-01'` has an answer for a Date.
fn parse(text: &[u8], to: &DataType) -> Result<(Value, DataType)> {
    let read = |data_type: DataType| {
        let mut builder = Builder::new(&data_type);
        parse_value(&data_type, text, &mut builder).map(|()| (builder.finish().value(0), data_type))
    };
    let mismatch = || error!(TYPE_MISMATCH, "Cannot convert string {} to type {to}", excerpt(text));
    match to {
        _ if is_date(to) && text.len() > "2020-01-02".len() => {
            read(DataType::Date32).and(read(DataType::DateTime64 { scale: 6, zone: Some(Zone::utc()) }))
        }
        _ if is_date(to) => read(DataType::Date32),
        _ if is_instant(to) => {
            read(to.clone()).or_else(|_| read(DataType::DateTime64 { scale: 0, zone: to.explicit_zone() }))
        }
        DataType::Decimal { .. } => {
            let scale = (0..=38).rev().find(|scale| decimal::parse(text, 38, *scale).is_ok()).ok_or_else(mismatch)?;
            read(DataType::Decimal { precision: 38, scale })
        }
        _ if to.is_integer() => read(to.clone()).or_else(|_| read(DataType::Int128)).map_err(|_| mismatch()),
        _ => read(to.clone()).map_err(|_| mismatch()),
    }
}

fn beyond(is_negative: bool) -> Place {
    if is_negative { Place::BelowAll } else { Place::AboveAll }
}

/// `floor` is the greatest integer that is not above the constant.
fn within(floor: Value, is_exact: bool, target: Primitive) -> Place {
    match floor.as_int() {
        Some(integer) if !limits(target).contains(&integer) => beyond(integer < 0),
        None if target != Primitive::U128 => Place::AboveAll,
        _ if is_exact => Place::At(floor),
        _ => Place::After(floor),
    }
}

/// A float is placed only at scale zero.
fn among_integers(value: &Value, from_scale: u8, scale: u8, target: Primitive) -> Place {
    const TWO_TO_127: f64 = i128::MAX as f64;
    match (value, value.as_int()) {
        (&Value::Float(float), _) if float.is_nan() => Place::Nowhere,
        (&Value::Float(float), _) if !(-TWO_TO_127..2.0 * TWO_TO_127).contains(&float) => beyond(float < 0.0),
        (&Value::Float(float), _) if float >= TWO_TO_127 => within(Value::UInt128(float as u128), true, target),
        (&Value::Float(float), _) => within(Value::Int(float.floor() as i128), float.fract() == 0.0, target),
        (_, None) => within(value.clone(), true, target),
        (_, Some(units)) if scale >= from_scale => match units.checked_mul(pow10(scale - from_scale)) {
            Some(units) => within(Value::Int(units), true, target),
            None => beyond(units < 0),
        },
        (_, Some(units)) => {
            let unit = pow10(from_scale - scale);
            within(Value::Int(units.div_euclid(unit)), units % unit == 0, target)
        }
    }
}

fn among_floats(value: &Value, target: Primitive) -> Place {
    let mut nearest = staffa_columns::Native::from_value(value);
    let below = if target == Primitive::F32 {
        nearest = f64::from(nearest as f32);
        f64::from((nearest as f32).next_down())
    } else {
        f64::next_down(nearest)
    };
    match order(value, 0, &Value::Float(nearest), 0) {
        Some(Ordering::Equal) => Place::At(Value::Float(nearest)),
        Some(Ordering::Greater) => Place::After(Value::Float(nearest)),
        Some(Ordering::Less) => Place::After(Value::Float(below)),
        None => Place::Nowhere,
    }
}

/// Compares two numbers with their scales. Beside a float, the other's scale must be zero.
fn order(a: &Value, a_scale: u8, b: &Value, b_scale: u8) -> Option<Ordering> {
    let target = match (a, b) {
        (Value::Float(a), Value::Float(b)) => return a.partial_cmp(b),
        (Value::Float(_), _) => return order(b, b_scale, a, a_scale).map(Ordering::reverse),
        (Value::UInt128(_), _) => Primitive::U128,
        _ => Primitive::I128,
    };
    // Both are in the target's range, so a value that `i128` cannot hold is unsigned, and so is the other.
    let compare = |floor: &Value| match (a.as_int(), floor.as_int()) {
        (Some(a), Some(floor)) => Some(a.cmp(&floor)),
        (None, None) => a.partial_cmp(floor),
        (a, _) => Some(if a.is_none() { Ordering::Greater } else { Ordering::Less }),
    };
    match among_integers(b, b_scale, a_scale, target) {
        Place::At(floor) => compare(&floor),
        Place::After(floor) => compare(&floor).map(|order| order.then(Ordering::Less)),
        Place::BelowAll => Some(Ordering::Greater),
        Place::AboveAll => Some(Ordering::Less),
        Place::Nowhere => None,
    }
}

/// Compares row by row, for the values that no one machine type holds.
pub(super) fn orders(a: &Column, b: &Column, scales: [u8; 2]) -> impl Iterator<Item = Option<Ordering>> {
    (0..a.len()).map(move |row| order(&a.value(row), scales[0], &b.value(row), scales[1]))
}
