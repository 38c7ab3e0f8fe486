//! Arithmetic on scaled integers, where overflow is an error.

use std::ops::BitOrAssign;

use staffa_columns::{Column, Native, Primitive};
use staffa_expr::numeric::{limits, rescale};
use staffa_expr::{Call, Resolved};
use staffa_text::decimal::pow10;
use staffa_types::{DataType, Error, Result, bail, error};

use super::division::{Division, divide_integers};
use super::{Operator, at_corners, rising_if};

#[cold]
pub(crate) fn overflow() -> Error {
    error!(DECIMAL_OVERFLOW, "Decimal math overflow")
}

/// Multiplies by `10^shift` into an integer type that must hold the results.
pub(super) fn scaled(column: &Column, shift: u8, to: Primitive) -> Result<Column> {
    rescale(column, shift.into(), to, &limits(to)).ok_or_else(overflow)
}

/// With an integer, a Decimal keeps its precision. Two Decimals give all that the wider one's storage holds.
pub(super) fn result_type(call: &Call<'_>, scale: u8) -> Result<(DataType, Primitive)> {
    let precision = match (call.data_type(0), call.data_type(1)) {
        (DataType::Decimal { precision: a, .. }, DataType::Decimal { precision: b, .. }) => match a.max(b) {
            ..=9 => 9,
            ..=18 => 18,
            _ => 38,
        },
        (DataType::Decimal { precision, .. }, _) | (_, DataType::Decimal { precision, .. }) => *precision,
        _ => return Err(call.illegal_types()),
    };
    let result = DataType::decimal(precision.into(), scale.into())?;
    let storage = result.primitive().expect("a Decimal is held as an integer");
    Ok((result, storage))
}

pub(super) fn bind(call: &Call<'_>, operator: Operator) -> Result<Resolved> {
    let (a, b) = (call.data_type(0).scale(), call.data_type(1).scale());
    let scale = if operator == Operator::Multiply { a + b } else { a.max(b) };
    Ok(checked(call, operator, result_type(call, scale)?.0))
}

/// `result` is a Decimal or a DateTime64, whose scale suits the operator.
pub(super) fn checked(call: &Call<'_>, operator: Operator, result: DataType) -> Resolved {
    let target = result.primitive().expect("the result is held as an integer");
    let shift = |index| if operator == Operator::Multiply { 0 } else { result.scale() - call.data_type(index).scale() };
    let (a_shift, b_shift) = (shift(0), shift(1));
    Resolved::new(result, move |arguments, _| {
        apply(operator, &scaled(&arguments[0], a_shift, target)?, &scaled(&arguments[1], b_shift, target)?, target)
    })
    .bounding(at_corners(target, move |a, b| {
        operator.exact(a.checked_mul(pow10(a_shift))?, b.checked_mul(pow10(b_shift))?)
    }))
}

fn apply(operator: Operator, a: &Column, b: &Column, target: Primitive) -> Result<Column> {
    macro_rules! each {
        ($T:ty) => {
            match operator {
                // The sign bit of each test is set on overflow. Unlike the processor's flag, it vectorizes.
                Operator::Plus => flagged(a, b, |a: $T, b: $T| {
                    let sum = a.wrapping_add(b);
                    (sum, (a ^ sum) & (b ^ sum))
                }),
                Operator::Minus => flagged(a, b, |a: $T, b: $T| {
                    let difference = a.wrapping_sub(b);
                    (difference, (a ^ b) & (a ^ difference))
                }),
                Operator::Multiply => flagged(a, b, |a: $T, b: $T| {
                    let (product, overflowed) = a.overflowing_mul(b);
                    (product, -<$T>::from(overflowed))
                }),
            }
        };
    }
    match target {
        Primitive::I32 => each!(i32),
        Primitive::I64 => each!(i64),
        _ => each!(i128),
    }
}

/// `operation` gives a result, and a number that is negative if the result overflowed.
#[inline]
fn flagged<T: Native + BitOrAssign>(a: &Column, b: &Column, operation: impl Fn(T, T) -> (T, T)) -> Result<Column> {
    let (mut results, mut flags) = (vec![T::default(); a.len()], T::default());
    let mut step = |result: &mut T, a: T, b: T| {
        let (value, flag) = operation(a, b);
        *result = value;
        flags |= flag;
    };
    let constant = |column: &Column| column.as_constant().map(|one| one.values::<T>()[0]);
    match (constant(a), constant(b)) {
        (_, Some(b)) => results.iter_mut().zip(a.flatten().values()).for_each(|(result, a)| step(result, *a, b)),
        (Some(a), None) => results.iter_mut().zip(b.values()).for_each(|(result, b)| step(result, a, *b)),
        (None, None) => {
            results.iter_mut().zip(a.values()).zip(b.values()).for_each(|((result, a), b)| step(result, *a, *b));
        }
    }
    if flags < T::default() { Err(overflow()) } else { Ok(results.into()) }
}

pub(super) fn bind_divide(call: &Call<'_>) -> Result<Resolved> {
    let (a, b) = (call.data_type(0).scale(), call.data_type(1).scale());
    let scale = if call.data_type(0).is_decimal() { a } else { b };
    if b > scale {
        bail!(ARGUMENT_OUT_OF_BOUND, "A Decimal of scale {a} cannot be divided by one of the larger scale {b}");
    }
    let (result, target) = result_type(call, scale)?;
    let division = Division { remainder: false, or_zero: false };
    let resolved = Resolved::new(result, move |arguments, _| {
        scaled(&divide_scaled(arguments, [scale - a + b, 0], division)?, 0, target)
    });
    Ok(rising_if(resolved, call, |constant| constant > 0.0))
}

/// Shifts the operands and divides them, in 64 bits if they fit.
pub(super) fn divide_scaled(operands: &[Column], shifts: [u8; 2], division: Division) -> Result<Column> {
    let widened = |to| Ok((scaled(&operands[0], shifts[0], to)?, scaled(&operands[1], shifts[1], to)?, to));
    let (a, b, work) = widened(Primitive::I64).or_else(|_: Error| widened(Primitive::I128))?;
    divide_integers(&a, &b, work, division)
}
