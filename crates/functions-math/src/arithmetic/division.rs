//! Whole quotients and remainders.

use staffa_columns::{Column, Primitive};
use staffa_expr::kernel::{map, zip};
use staffa_expr::numeric::{self, limits, rescale, wrap};
use staffa_expr::{Call, Resolved};
use staffa_types::{DataType, Result, bail, error};
use strength_reduce::{StrengthReducedU32, StrengthReducedU64};

use super::{at_corners, decimal, floats, has_decimal, integer, next_width, operands};

#[derive(Clone, Copy)]
pub(super) struct Division {
    pub(super) remainder: bool,
    pub(super) or_zero: bool,
}

impl Division {
    fn refuse<T: Default>(self, reason: &str) -> Result<T> {
        if self.or_zero { Ok(T::default()) } else { Err(error!(ILLEGAL_DIVISION, "{reason}")) }
    }
}

pub(super) fn bind(call: &mut Call<'_>, division: Division) -> Result<Resolved> {
    call.expect_count(2..=2)?;
    if let (true, DataType::Date | DataType::DateTime(_)) = (division.remainder, call.data_type(0)) {
        let stored = call.data_type(0).primitive().expect("a date is held as an integer");
        call.convert(0, &stored.into())?;
    }
    let [a, b] = operands(call)?;
    let signed = a.is_signed() || b.is_signed();
    let quotient = integer(signed, a.width());
    if has_decimal(call) {
        let scales = [call.data_type(0).scale(), call.data_type(1).scale()];
        let scale = scales[0].max(scales[1]);
        let (result, target) =
            if division.remainder { decimal::result_type(call, scale)? } else { (quotient.into(), quotient) };
        return Ok(Resolved::new(result, move |arguments, _| {
            let wide = decimal::divide_scaled(arguments, scales.map(|own| scale - own), division)?;
            rescale(&wide, 0, target, &limits(target)).ok_or_else(decimal::overflow)
        }));
    }
    if a.is_float() || b.is_float() {
        // ClickHouse's formula, which differs from `%` in rounding and in the sign of zero.
        return Ok(if division.remainder {
            floats(|a, b| a - (a / b).trunc() * b)
        } else {
            float_quotient(quotient, division)
        });
    }
    let target = match (division.remainder, a.is_signed()) {
        (false, _) => quotient,
        (true, true) => integer(true, next_width(b.width())),
        (true, false) => integer(false, b.width()),
    };
    // Beside a signed operand, an unsigned one needs twice its width.
    let room = |operand: Primitive| operand.width() * if signed && !operand.is_signed() { 2 } else { 1 };
    if room(a).max(room(b)) > 16 {
        bail!(NOT_IMPLEMENTED, "Function {} cannot mix UInt128 with a signed integer; convert one of them", call.name);
    }
    let work = integer(signed, room(a).max(room(b)).max(4));
    let resolved = Resolved::new(target.into(), move |arguments, _| {
        Ok(wrap(&divide_integers(&arguments[0], &arguments[1], work, division)?, target))
    });
    let is_monotonic = !division.remainder && call.arguments[1].as_constant().is_some();
    Ok(if is_monotonic { resolved.bounding(at_corners(target, i128::checked_div)) } else { resolved })
}

fn float_quotient(target: Primitive, division: Division) -> Resolved {
    let end = 2f64.powi(8 * target.width() as i32 - 1);
    Resolved::new(target.into(), move |arguments, _| {
        let quotient = |a: &f64, b: &f64| match (a / b).trunc() {
            whole if (-end..end).contains(&whole) => Ok(whole),
            _ => division.refuse("The quotient is infinite or too large for an integer"),
        };
        Ok(wrap(&zip(&wrap(&arguments[0], Primitive::F64), &wrap(&arguments[1], Primitive::F64), quotient)?, target))
    })
}

/// Divides in `work`, an integer of at least 32 bits that holds both operands.
pub(super) fn divide_integers(a: &Column, b: &Column, work: Primitive, division: Division) -> Result<Column> {
    let lowest = *limits(numeric::primitive(a)).start();
    let (a, b) = (wrap(a, work), wrap(b, work));
    if let Some(divisor) = b.as_constant().and_then(|one| one.value(0).as_int())
        && divisor > 0
        && let Some(result) = by_constant(&a, divisor, work, division.remainder)
    {
        return result;
    }
    macro_rules! each {
        ($T:ty) => {
            zip(&a, &b, |a: &$T, b: &$T| match (*a, *b) {
                (_, 0) => division.refuse("Division by zero"),
                (a, b) if lowest < 0 && a == lowest as $T && b == !0 => {
                    division.refuse("Division of the lowest signed number by minus one")
                }
                (a, b) => Ok(if division.remainder { a.wrapping_rem(b) } else { a.wrapping_div(b) }),
            })
        };
    }
    match work {
        Primitive::U32 => each!(u32),
        Primitive::U64 => each!(u64),
        Primitive::U128 => each!(u128),
        Primitive::I32 => each!(i32),
        Primitive::I64 => each!(i64),
        _ => each!(i128),
    }
}

/// Multiplies by the reciprocal of a positive divisor, which is several times faster than dividing.
fn by_constant(a: &Column, divisor: i128, work: Primitive, remainder: bool) -> Option<Result<Column>> {
    macro_rules! each {
        ($T:ty, $Unsigned:ty, $Reduced:ty, |$value:ident, $reduced:ident| $quotient:expr) => {{
            let ($reduced, divisor) = (<$Reduced>::new(divisor as $Unsigned), divisor as $T);
            let quotient = move |$value: &$T| $quotient;
            if remainder { map(a, move |value: &$T| value - quotient(value) * divisor) } else { map(a, quotient) }
        }};
    }
    macro_rules! signed {
        ($T:ty, $Unsigned:ty, $Reduced:ty) => {
            each!($T, $Unsigned, $Reduced, |value, reduced| {
                ((value.unsigned_abs() / reduced) as $T).wrapping_mul(value.signum())
            })
        };
    }
    Some(match work {
        Primitive::U32 => each!(u32, u32, StrengthReducedU32, |value, reduced| *value / reduced),
        Primitive::U64 => each!(u64, u64, StrengthReducedU64, |value, reduced| *value / reduced),
        Primitive::I32 => signed!(i32, u32, StrengthReducedU32),
        Primitive::I64 => signed!(i64, u64, StrengthReducedU64),
        _ => return None,
    })
}
