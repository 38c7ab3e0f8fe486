//! The arithmetic operators, with ClickHouse's result types.

mod decimal;
mod division;
mod time;
mod unary;

use staffa_columns::{Column, Primitive, with_bits};
use staffa_expr::kernel::zip;
use staffa_expr::numeric::{limits, wrap};
use staffa_expr::{Bounding, Call, Resolved, Scalar};
use staffa_types::{DataType, Result, Value, error};

pub(crate) use decimal::overflow;
use division::Division;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    Plus,
    Minus,
    Multiply,
}

impl Operator {
    fn exact(self, a: i128, b: i128) -> Option<i128> {
        match self {
            Self::Plus => a.checked_add(b),
            Self::Minus => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
        }
    }
}

pub(crate) fn functions() -> Vec<Scalar> {
    let operator = |name, operator| Scalar::new(name).bind(move |call| bind(call, operator));
    let division = |name, remainder, or_zero| {
        Scalar::new(name).bind(move |call| division::bind(call, Division { remainder, or_zero }))
    };
    vec![
        operator("plus", Operator::Plus)
            .doc("`a + b`. A number added to a date counts days, and added to a time, seconds.")
            .example("255 + 1", "256")
            .example("toDate('2024-02-28') + 2", "2024-03-01"),
        operator("minus", Operator::Minus)
            .doc("`a - b`. Two dates give days, and two times seconds.")
            .example("1 - 2", "-1")
            .example("toDate('2024-03-01') - toDate('2024-02-01')", "29"),
        operator("multiply", Operator::Multiply)
            .doc("`a * b`. The scales of two Decimals add up.")
            .example("toDecimal32(1.5, 1) * toDecimal32(0.25, 2)", "0.375"),
        Scalar::new("divide")
            .doc("`a / b`, as Float64, or as a Decimal with the dividend's scale.")
            .example("7 / 2", "3.5")
            .example("toDecimal64(1, 2) / 3", "0.33")
            .bind(bind_divide),
        division("intDiv", false, false).doc("Divides, rounding toward zero.").example("intDiv(-7, 2)", "-3"),
        division("intDivOrZero", false, true)
            .doc("As `intDiv`, but gives 0 where that would fail.")
            .example("intDivOrZero(7, 0)", "0"),
        division("modulo", true, false)
            .alias("mod")
            .doc("`a % b`: the remainder, with the sign of `a`.")
            .example("-7 % 2", "-1"),
        division("moduloOrZero", true, true)
            .doc("As `modulo`, but gives 0 where that would fail.")
            .example("moduloOrZero(7, 0)", "0"),
        Scalar::new("negate").doc("`-a`.").example("negate(200)", "-200").bind(unary::bind_negate),
        Scalar::new("abs")
            .any_case()
            .doc("A number without its sign.")
            .example("abs(-128)", "128")
            .bind(unary::bind_abs),
    ]
}

/// Checks for two numbers. Beside a float, a Decimal becomes one.
fn operands(call: &mut Call<'_>) -> Result<[Primitive; 2]> {
    call.expect_count(2..=2)?;
    for (index, other) in [(0, 1), (1, 0)] {
        if call.data_type(index).is_decimal() && call.data_type(other).is_float() {
            call.convert(index, &DataType::Float64)?;
        }
    }
    Ok([number(call, 0)?, number(call, 1)?])
}

/// How an argument that must be a number is held.
pub(crate) fn number(call: &Call<'_>, index: usize) -> Result<Primitive> {
    let data_type = call.data_type(index);
    data_type.primitive().filter(|_| data_type.is_number()).ok_or_else(|| call.illegal_types())
}

fn has_decimal(call: &Call<'_>) -> bool {
    call.data_type(0).is_decimal() || call.data_type(1).is_decimal()
}

pub(crate) fn integer(signed: bool, width: usize) -> Primitive {
    Primitive::integer(signed, width).expect("a width of some integer")
}

/// ClickHouse widens results up to 64 bits, and no further.
fn next_width(width: usize) -> usize {
    if width < 8 { 2 * width } else { width }
}

fn bind(call: &mut Call<'_>, operator: Operator) -> Result<Resolved> {
    call.expect_count(2..=2)?;
    if !call.data_type(0).is_number() || !call.data_type(1).is_number() {
        return time::bind(call, operator);
    }
    let [a, b] = operands(call)?;
    if has_decimal(call) {
        return decimal::bind(call, operator);
    }
    if !a.is_float() && !b.is_float() {
        let signed = a.is_signed() || b.is_signed() || operator == Operator::Minus;
        return Ok(wrapping(operator, integer(signed, next_width(a.width().max(b.width()))).into()));
    }
    let resolved = match operator {
        Operator::Plus => floats(|a, b| a + b),
        Operator::Minus => floats(|a, b| a - b),
        Operator::Multiply => floats(|a, b| a * b),
    };
    Ok(rising_if(resolved, call, |constant| operator != Operator::Multiply || constant > 0.0))
}

fn bind_divide(call: &mut Call<'_>) -> Result<Resolved> {
    operands(call)?;
    if has_decimal(call) {
        return decimal::bind_divide(call);
    }
    Ok(rising_if(floats(|a, b| a / b), call, |constant| constant > 0.0))
}

fn floats(operation: impl Fn(&f64, &f64) -> f64 + Send + Sync + 'static) -> Resolved {
    Resolved::new(DataType::Float64, move |arguments, _| {
        zip(&wrap(&arguments[0], Primitive::F64), &wrap(&arguments[1], Primitive::F64), &operation)
    })
}

/// Marks a call as increasing if its second argument is a finite constant that passes the test.
fn rising_if(resolved: Resolved, call: &Call<'_>, test: impl Fn(f64) -> bool) -> Resolved {
    let constant = call.arguments[1].as_value().map(|value| <f64 as staffa_columns::Native>::from_value(&value));
    let rises = constant.is_some_and(|constant| constant.is_finite() && test(constant));
    if rises { resolved.bounding(Bounding::Increasing) } else { resolved }
}

/// Integer arithmetic in the result's width.
fn wrapping(operator: Operator, result: DataType) -> Resolved {
    let target = result.primitive().expect("the result is held as an integer");
    Resolved::new(result, move |arguments, _| {
        let (a, b) = (wrap(&arguments[0], target), wrap(&arguments[1], target));
        let bits = with_bits!(target, T => match operator {
            Operator::Plus => zip(&a, &b, |a: &T, b: &T| a.wrapping_add(*b)),
            Operator::Minus => zip(&a, &b, |a: &T, b: &T| a.wrapping_sub(*b)),
            Operator::Multiply => zip(&a, &b, |a: &T, b: &T| a.wrapping_mul(*b)),
        });
        Ok(wrap(&bits?, target))
    })
    .bounding(at_corners(target, move |a, b| operator.exact(a, b)))
}

/// For an operation on integers that is monotonic in each operand while the other is fixed. Nothing is known if some
/// result may not fit.
fn at_corners(target: Primitive, exact: impl Fn(i128, i128) -> Option<i128> + Send + Sync + 'static) -> Bounding {
    let allowed = limits(target);
    Bounding::Custom(Box::new(move |arguments, rows| {
        let (a, b) = (&arguments[0], &arguments[arguments.len() - 1]);
        let extremes = |row: usize| {
            let ends = |low: &Column, high: &Column| Some([low.value(row).as_int()?, high.value(row).as_int()?]);
            let ([a0, a1], [b0, b1]) = (ends(&a.low, &a.high)?, ends(&b.low, &b.high)?);
            let corners = [exact(a0, b0)?, exact(a0, b1)?, exact(a1, b0)?, exact(a1, b1)?];
            let (low, high) = (*corners.iter().min()?, *corners.iter().max()?);
            (allowed.contains(&low) && allowed.contains(&high)).then_some((Value::Int(low), Value::Int(high)))
        };
        let all: Option<(Vec<_>, Vec<_>)> = (0..rows).map(extremes).collect();
        let (low, high) = all.ok_or_else(|| error!(ARGUMENT_OUT_OF_BOUND, "The result may overflow"))?;
        Ok((Column::from_values(&target.into(), &low), Column::from_values(&target.into(), &high)))
    }))
}
