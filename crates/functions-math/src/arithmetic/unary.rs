//! Changing and dropping the sign.

use staffa_columns::{Column, Primitive, with_bits};
use staffa_expr::kernel::map;
use staffa_expr::numeric::{extremes, limits, wrap};
use staffa_expr::{Call, Resolved};
use staffa_types::{DataType, Result};

use super::{at_corners, decimal, integer, next_width, number};

pub(super) fn bind_negate(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(1..=1)?;
    let data_type = call.data_type(0).clone();
    let source = if let DataType::Interval(_) = data_type { Primitive::I64 } else { number(call, 0)? };
    match source {
        Primitive::F32 => return Ok(Resolved::new(data_type, |arguments, _| map(&arguments[0], |x: &f32| -x))),
        Primitive::F64 => return Ok(Resolved::new(data_type, |arguments, _| map(&arguments[0], |x: &f64| -x))),
        _ => {}
    }
    let target = if source.is_signed() { source } else { integer(true, next_width(source.width())) };
    let is_decimal = data_type.is_decimal();
    Ok(Resolved::new(if source == target { data_type } else { target.into() }, move |arguments, _| {
        let values = wrap(&arguments[0], target);
        let negated = with_bits!(target, T => map(&values, |value: &T| value.wrapping_neg()))?;
        refuse_lowest(is_decimal, wrap(&negated, target))
    })
    .bounding(at_corners(target, |value, _| value.checked_neg())))
}

pub(super) fn bind_abs(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(1..=1)?;
    let (data_type, source) = (call.data_type(0).clone(), number(call, 0)?);
    let is_decimal = data_type.is_decimal();
    let target = if data_type.is_integer() { integer(false, source.width()) } else { source };
    Ok(Resolved::new(if is_decimal { data_type } else { target.into() }, move |arguments, _| {
        let values = &arguments[0];
        let magnitudes = match source {
            Primitive::F32 => map(values, |value: &f32| value.abs()),
            Primitive::F64 => map(values, |value: &f64| value.abs()),
            Primitive::I8 => map(values, |value: &i8| value.unsigned_abs()),
            Primitive::I16 => map(values, |value: &i16| value.unsigned_abs()),
            Primitive::I32 => map(values, |value: &i32| value.unsigned_abs()),
            Primitive::I64 => map(values, |value: &i64| value.unsigned_abs()),
            Primitive::I128 => map(values, |value: &i128| value.unsigned_abs()),
            _ => Ok(values.clone()),
        };
        refuse_lowest(is_decimal, wrap(&magnitudes?, target))
    }))
}

/// The lowest integer is its own negation, which for a Decimal is overflow.
fn refuse_lowest(is_decimal: bool, result: Column) -> Result<Column> {
    let lowest = || *limits(staffa_expr::numeric::primitive(&result)).start();
    if is_decimal && extremes(&result).is_some_and(|(low, _)| low == lowest()) {
        return Err(decimal::overflow());
    }
    Ok(result)
}
