//! Integers as bits.

use staffa_columns::{Column, Primitive, with_bits, with_integer};
use staffa_expr::kernel::{map, zip};
use staffa_expr::numeric::{extremes, wrap};
use staffa_expr::{Call, Resolved, Scalar};
use staffa_types::{Result, bail};

use crate::arithmetic::{integer, number};

macro_rules! bitwise {
    ($name:literal, $operator:tt) => {
        Scalar::new($name).bind(|call| {
            let target = common(call)?;
            Ok(Resolved::new(target.into(), move |arguments, _| {
                let (a, b) = (wrap(&arguments[0], target), wrap(&arguments[1], target));
                Ok(wrap(&with_bits!(target, T => zip(&a, &b, |a: &T, b: &T| a $operator b))?, target))
            }))
        })
    };
}

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        bitwise!("bitAnd", &).doc("The bits that are set in both.").example("bitAnd(12, 10)", "8"),
        bitwise!("bitOr", |).doc("The bits that are set in either.").example("bitOr(12, 10)", "14"),
        bitwise!("bitXor", ^).doc("The bits that are set in just one.").example("bitXor(12, 10)", "6"),
        Scalar::new("bitNot").doc("Every bit flipped.").example("bitNot(1)", "254").bind(|call| {
            call.expect_count(1..=1)?;
            let target = integer_argument(call, 0)?;
            Ok(Resolved::new(target.into(), move |arguments, _| {
                Ok(wrap(&with_bits!(target, T => map(&arguments[0], |value: &T| !value))?, target))
            }))
        }),
        shift("bitShiftLeft", true)
            .doc("Moves the bits up. A shift by the value's whole width or more gives 0.")
            .example("bitShiftLeft(1, 7)", "128"),
        shift("bitShiftRight", false)
            .doc("Moves the bits down, keeping the sign. A shift by the value's whole width or more gives 0.")
            .example("bitShiftRight(-8, 1)", "-4"),
        Scalar::new("bitCount").doc("How many bits are set.").example("bitCount(-1)", "8").bind(|call| {
            call.expect_count(1..=1)?;
            let source = number(call, 0)?;
            Ok(Resolved::new(
                Primitive::U8.into(),
                move |arguments, _| with_bits!(source, T => map(&arguments[0], |value: &T| value.count_ones() as u8)),
            ))
        }),
    ]
}

fn integer_argument(call: &Call<'_>, index: usize) -> Result<Primitive> {
    if call.data_type(index).is_integer() { number(call, index) } else { Err(call.illegal_types()) }
}

fn common(call: &Call<'_>) -> Result<Primitive> {
    call.expect_count(2..=2)?;
    let (a, b) = (integer_argument(call, 0)?, integer_argument(call, 1)?);
    Ok(integer(a.is_signed() || b.is_signed(), a.width().max(b.width())))
}

fn shift(name: &'static str, left: bool) -> Scalar {
    Scalar::new(name).bind(move |call| {
        let target = common(call)?;
        let width = 8 * number(call, 0)?.width() as u8;
        Ok(Resolved::new(target.into(), move |arguments, _| {
            let (values, steps) = (wrap(&arguments[0], target), steps(&arguments[1])?);
            let shifted = if left {
                with_bits!(target, T => zip(&values, &steps, |value: &T, by: &u8| if *by < width { value << by } else { 0 }))
            } else {
                with_integer!(
                    target, T => zip(&values, &steps, |value: &T, by: &u8| if *by < width { value >> by } else { 0 }),
                    else unreachable!("only integers are shifted")
                )
            };
            Ok(wrap(&shifted?, target))
        }))
    })
}

/// Distances as bytes. One that no byte holds becomes 255, which is past every width too.
fn steps(distances: &Column) -> Result<Column> {
    match extremes(distances) {
        Some((..0, _)) => bail!(ARGUMENT_OUT_OF_BOUND, "Cannot shift by a negative number of bits"),
        Some((_, ..=255)) => Ok(wrap(distances, Primitive::U8)),
        _ => Ok(wrap(&wrap(distances, Primitive::F64), Primitive::U8)),
    }
}
