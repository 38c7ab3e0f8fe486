//! Rounding to a number of digits after the point, or before it if the number is negative.

use staffa_columns::{Column, Primitive};
use staffa_expr::kernel::{map, zip};
use staffa_expr::numeric::{limits, rescale, wrap};
use staffa_expr::{Bounding, Call, Resolved, Scalar};
use staffa_types::{Result, Value, error};

use crate::arithmetic::{number, overflow};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Toward {
    Nearest,
    Floor,
    Ceiling,
    Zero,
}

pub(crate) fn functions() -> Vec<Scalar> {
    let entry = |name, toward| Scalar::new(name).any_case().bind(move |call| bind(call, toward));
    vec![
        entry("round", Toward::Nearest)
            .doc("Rounds to some digits, 0 by default. A float's half goes to the even side, any other away from zero.")
            .example("round(2.5)", "2")
            .example("round(25, -1)", "30"),
        entry("floor", Toward::Floor)
            .doc("Rounds down to some digits, 0 by default.")
            .example("floor(-1.25, 1)", "-1.3"),
        entry("ceil", Toward::Ceiling)
            .alias("ceiling")
            .doc("Rounds up to some digits, 0 by default.")
            .example("ceil(1.2)", "2"),
        entry("trunc", Toward::Zero)
            .alias("truncate")
            .doc("Rounds toward zero to some digits, 0 by default.")
            .example("trunc(-2.7)", "-2"),
    ]
}

fn bind(call: &mut Call<'_>, toward: Toward) -> Result<Resolved> {
    call.expect_count(1..=2)?;
    let (data_type, primitive) = (call.data_type(0).clone(), number(call, 0)?);
    if call.arguments.len() == 2 {
        call.accept::<i64>(1)?;
    }
    let constant_digits = call.arguments.get(1).map_or(Some(Value::Int(0)), |digits| digits.as_value());
    let (scale, is_decimal) = (i64::from(data_type.scale()), data_type.is_decimal());
    let rises = constant_digits.is_some_and(|digits| is_decimal || digits == Value::Int(0));
    let resolved = Resolved::new(data_type, move |arguments, rows| {
        let digits = arguments.get(1).cloned().unwrap_or_else(|| Column::from(vec![0i64]).repeat(rows));
        match primitive {
            Primitive::F32 => round_f32(&arguments[0], &digits, toward),
            Primitive::F64 => round_f64(&arguments[0], &digits, toward),
            _ if digits.as_constant().is_some_and(|one| one.values::<i64>()[0] >= scale) => Ok(arguments[0].clone()),
            _ => {
                let too_large = || error!(ARGUMENT_OUT_OF_BOUND, "Cannot round an integer of more than 127 bits");
                let wide =
                    rescale(&arguments[0], 0, Primitive::I128, &limits(Primitive::I128)).ok_or_else(too_large)?;
                let rounded = zip(&wide, &digits, |value: &i128, digits: &i64| {
                    round_integer(*value, scale.saturating_sub(*digits), toward).ok_or_else(overflow)
                })?;
                match is_decimal {
                    true => rescale(&rounded, 0, primitive, &limits(primitive)).ok_or_else(overflow),
                    false => Ok(wrap(&rounded, primitive)),
                }
            }
        }
    });
    Ok(if rises { resolved.bounding(Bounding::Increasing) } else { resolved })
}

/// Makes the last `zeros` digits zero.
fn round_integer(value: i128, zeros: i64, toward: Toward) -> Option<i128> {
    let unit = 10i128.checked_pow(zeros.clamp(0, 39) as u32);
    let rest = unit.map_or(value, |unit| value % unit);
    let away_from_zero = match toward {
        Toward::Nearest => unit.is_some_and(|unit| rest.abs() >= unit - rest.abs()),
        Toward::Floor => rest < 0,
        Toward::Ceiling => rest > 0,
        Toward::Zero => false,
    };
    if away_from_zero { (value - rest).checked_add(unit? * rest.signum()) } else { Some(value - rest) }
}

macro_rules! round_floats {
    ($name:ident, $T:ty) => {
        fn $name(values: &Column, digits: &Column, toward: Toward) -> Result<Column> {
            let whole = move |value: $T| match toward {
                Toward::Nearest => value.round_ties_even(),
                Toward::Floor => value.floor(),
                Toward::Ceiling => value.ceil(),
                Toward::Zero => value.trunc(),
            };
            let power = |digits: i64| (10f64.powf(digits.unsigned_abs() as f64) as $T).min(<$T>::MAX);
            let round = move |value: $T, digits: i64, power: $T| match value * power {
                _ if digits < 0 => whole(value / power) * power,
                scaled if scaled.is_finite() => whole(scaled) / power,
                _ => value,
            };
            match digits.as_constant().map(|one| one.values::<i64>()[0]) {
                Some(0) => map(values, move |value: &$T| whole(*value)),
                Some(digits) => {
                    let power = power(digits);
                    map(values, move |value: &$T| round(*value, digits, power))
                }
                None => zip(values, digits, |value: &$T, digits: &i64| round(*value, *digits, power(*digits))),
            }
        }
    };
}

round_floats!(round_f32, f32);
round_floats!(round_f64, f64);
