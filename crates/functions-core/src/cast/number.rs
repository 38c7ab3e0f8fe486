//! Conversions to integers, floats and decimals.

use std::ops::RangeInclusive;

use staffa_columns::{Column, Primitive, with_native};
use staffa_expr::kernel;
use staffa_expr::numeric::{self, limits, rescale, wrap};
use staffa_text::decimal;
use staffa_types::{DataType, Result, bail};

use super::{Mode, or_out_of_range};

pub(super) fn convert(column: &Column, from: &DataType, to: &DataType, mode: Mode) -> Result<Column> {
    let source = numeric::primitive(column);
    let target = to.primitive().expect("the target is a number");
    let fitting = |convert: &dyn Fn(&Column) -> Option<Column>| or_out_of_range(column, from, to, convert);
    match to {
        DataType::Bool => with_native!(source, T => kernel::map(column, |value: &T| *value != T::default())),
        DataType::Float32 if source == Primitive::F64 && mode == Mode::Checked => fitting(&|column| {
            let overflows = |value: &f64| value.is_finite() && (*value as f32).is_infinite();
            (!column.values().iter().any(overflows)).then(|| wrap(column, target))
        }),
        DataType::Float32 | DataType::Float64 if from.scale() > 0 => {
            let unit = decimal::pow10(from.scale()) as f64;
            Ok(wrap(&kernel::map(&wrap(column, Primitive::F64), |value: &f64| value / unit)?, target))
        }
        DataType::Float32 | DataType::Float64 => Ok(wrap(column, target)),
        DataType::Decimal { precision, .. } => {
            let largest = decimal::pow10(*precision) - 1;
            fitting(&|column| to_scaled(column, from.scale(), to.scale(), target, &(-largest..=largest)))
        }
        _ if source.is_float() => {
            let floats = wrap(column, Primitive::F64);
            if !floats.values::<f64>().iter().fold(true, |all, value| all & value.is_finite()) {
                bail!(CANNOT_CONVERT_TYPE, "Cannot convert infinity or NaN to {to}");
            }
            if mode == Mode::Checked {
                return fitting(&|column| truncate(column, target));
            }
            let wide = [target, Primitive::I64].into_iter().find_map(|wide| truncate(&floats, wide));
            Ok(wrap(&wide.unwrap_or_else(|| wrap(&floats, Primitive::I128)), target))
        }
        _ if mode == Mode::Wrap && !from.is_decimal() && from.scale() == 0 => Ok(wrap(column, target)),
        _ => fitting(&|column| to_scaled(column, from.scale(), 0, target, &limits(target))),
    }
}

/// Drops the fractions of floats, if all then fit in the integer.
fn truncate(column: &Column, to: Primitive) -> Option<Column> {
    let floats = wrap(column, Primitive::F64);
    let end = 2f64.powi(8 * to.width() as i32 - i32::from(to.is_signed()));
    let allowed = if to.is_signed() { -end..end } else { 0.0..end };
    let all_fit = floats.values::<f64>().iter().fold(true, |all, value| all & allowed.contains(&value.trunc()));
    all_fit.then(|| wrap(&floats, to))
}

/// Any numbers as integers that count units of `10^-scale`, if all of those are `allowed`.
pub(super) fn to_scaled(
    column: &Column,
    from_scale: u8,
    scale: u8,
    to: Primitive,
    allowed: &RangeInclusive<i128>,
) -> Option<Column> {
    let scaled: Option<Vec<i128>> = match numeric::primitive(column) {
        Primitive::F32 => column.values().iter().map(|value| decimal::from_f32(*value, scale)).collect(),
        Primitive::F64 => column.values().iter().map(|value| decimal::from_f64(*value, scale)).collect(),
        _ => return rescale(column, i32::from(scale) - i32::from(from_scale), to, allowed),
    };
    rescale(&scaled?.into(), 0, to, allowed)
}
