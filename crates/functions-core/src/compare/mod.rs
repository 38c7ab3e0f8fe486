//! The six comparisons. A constant ends up on the right, in the type of the other side.

pub(crate) mod exact;
pub(crate) mod kernels;
mod tuples;

use std::cmp::Ordering;

use staffa_columns::Column;
use staffa_expr::kernel::{map, zip};
use staffa_expr::{Bounding, Bounds, Call, Expr, Resolved, Scalar};
use staffa_types::{DataType, Result, Value, common_supertype};

use crate::cast::{is_date, is_instant};
use exact::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Equals,
    NotEquals,
    Less,
    LessOrEquals,
    Greater,
    GreaterOrEquals,
}

impl Operator {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Equals => "equals",
            Self::NotEquals => "notEquals",
            Self::Less => "less",
            Self::LessOrEquals => "lessOrEquals",
            Self::Greater => "greater",
            Self::GreaterOrEquals => "greaterOrEquals",
        }
    }

    /// The operator that gives the same answer with the sides swapped.
    fn flipped(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEquals => Self::GreaterOrEquals,
            Self::Greater => Self::Less,
            Self::GreaterOrEquals => Self::LessOrEquals,
            equality => equality,
        }
    }

    fn is_equality(self) -> bool {
        matches!(self, Self::Equals | Self::NotEquals)
    }

    /// `None` is the order of NaN and anything.
    #[inline]
    fn holds(self, order: Option<Ordering>) -> bool {
        order.map_or(self == Self::NotEquals, |order| match self {
            Self::Equals => order.is_eq(),
            Self::NotEquals => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEquals => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEquals => order.is_ge(),
        })
    }
}

pub(crate) fn functions() -> Vec<Scalar> {
    let entry = |operator: Operator| Scalar::new(operator.name()).bind(move |call| bind(call, operator));
    vec![
        entry(Operator::Equals)
            .doc("`a = b`. Numbers of different types are compared exactly.")
            .example("1 = 1.0", "1"),
        entry(Operator::NotEquals).doc("`a != b`. NaN differs from everything.").example("nan != nan", "1"),
        entry(Operator::Less).doc("`a < b`. Strings are compared as bytes.").example("'Z' < 'a'", "1"),
        entry(Operator::LessOrEquals)
            .doc("`a <= b`. Tuples and arrays are compared element by element.")
            .example("(1, 9) <= (2, 0)", "1"),
        entry(Operator::Greater)
            .doc("`a > b`. A constant string is read as a value of the other side's type.")
            .example("toDate('2024-03-01') > '2024-02-29'", "1"),
        entry(Operator::GreaterOrEquals).doc("`a >= b`.").example("-1 >= toUInt64(0)", "0"),
    ]
}

fn bind(call: &mut Call<'_>, operator: Operator) -> Result<Resolved> {
    call.expect_count(2..=2)?;
    let (left, right) = (call.data_type(0).clone(), call.data_type(1).clone());
    // The side that yields is converted to the other's type: a constant, and of two, the one least sure of its type.
    let yielding = |index: usize| {
        let data_type = call.data_type(index);
        call.arguments[index].as_constant().map(|_| (*data_type == DataType::String, data_type.is_float()))
    };
    if yielding(0) > yielding(1) {
        return rewrite(call, operator.flipped(), call.arguments[1].clone(), call.arguments[0].clone());
    }
    let constant = call.arguments[1].as_value();
    let is_scalar = left.primitive().is_some() && right.primitive().is_some();
    let is_interval = |data_type: &DataType| matches!(data_type, DataType::Interval(_));
    let illegal = |a: &DataType, b: &DataType| is_date(a) && b.is_number() || is_interval(a) && !b.is_number();
    match (&left, &right, constant) {
        (DataType::Tuple(_), DataType::Tuple(_), _) => return tuples::compare(call, operator).map(Resolved::Rewrite),
        _ if left == right => {}
        _ if is_scalar && (illegal(&left, &right) || illegal(&right, &left)) => return Err(call.illegal_types()),
        (_, _, Some(Value::Null)) if is_scalar || right == DataType::String => return Ok(always(false)),
        (_, _, Some(value)) if is_scalar || right == DataType::String => {
            return against_constant(call, operator, exact::place(&value, &right, &left)?);
        }
        _ if is_scalar => return bind_scalars(call, operator),
        _ => {
            let common = common_supertype(&[left, right])?;
            call.convert(0, &common)?;
            call.convert(1, &common)?;
        }
    }
    Ok(resolve(call, operator, kernels::same_type))
}

fn rewrite(call: &Call<'_>, operator: Operator, a: Expr, b: Expr) -> Result<Resolved> {
    call.environment.call(operator.name(), vec![a, b]).map(Resolved::Rewrite)
}

fn against_constant(call: &Call<'_>, operator: Operator, place: Place) -> Result<Resolved> {
    let (operator, value) = match (place, operator) {
        (Place::At(value), _) => (operator, value),
        (Place::After(value), Operator::Less | Operator::LessOrEquals) => (Operator::LessOrEquals, value),
        (Place::After(value), Operator::Greater | Operator::GreaterOrEquals) => (Operator::Greater, value),
        (Place::After(_) | Place::Nowhere, _) => return Ok(always(operator.holds(None))),
        (Place::BelowAll, _) => return Ok(always(operator.holds(Some(Ordering::Greater)))),
        (Place::AboveAll, _) => return Ok(always(operator.holds(Some(Ordering::Less)))),
    };
    let data_type = call.data_type(0);
    let data_type = if call.arguments[1].data_type().is_nullable() { data_type.nullable() } else { data_type.clone() };
    rewrite(call, operator, call.arguments[0].clone(), Expr::literal(value, data_type))
}

/// It stays a call, so that NULL still gives NULL.
fn always(answer: bool) -> Resolved {
    let answer = Column::from(vec![u8::from(answer)]);
    Resolved::new(DataType::UInt8, move |_, rows| Ok(answer.repeat(rows))).bounding(Bounding::Increasing)
}

/// Two columns of single numbers, of different types.
fn bind_scalars(call: &mut Call<'_>, operator: Operator) -> Result<Resolved> {
    for (index, other) in [(0, 1), (1, 0)] {
        let (this, other) = (call.data_type(index).clone(), call.data_type(other).clone());
        if is_date(&this) && is_instant(&other) {
            call.convert(index, &DataType::DateTime64 { scale: 0, zone: other.explicit_zone() })?;
        } else if this.scale() > 0 && other.is_float() {
            call.convert(index, &DataType::Float64)?;
        }
    }
    let (left, right) = (call.data_type(0), call.data_type(1));
    let scales = [left.scale(), right.scale()];
    if left.primitive() == right.primitive() && scales[0] == scales[1] {
        return Ok(resolve(call, operator, kernels::same_type));
    }
    let narrow_common = common_supertype(&call.data_types()).ok().filter(|common| {
        left.is_integer() && right.is_integer() && common.primitive().is_some_and(|common| common.width() < 8)
    });
    let Some(common) = narrow_common else {
        return Ok(resolve(call, operator, move |operator, a, b| kernels::mixed(operator, a, b, scales)));
    };
    call.convert(0, &common)?;
    call.convert(1, &common)?;
    Ok(resolve(call, operator, kernels::same_type))
}

type Compare<'a> = &'a dyn Fn(Operator, &Column, &Column) -> Result<Column>;

fn resolve(
    call: &Call<'_>,
    operator: Operator,
    compare: impl Fn(Operator, &Column, &Column) -> Result<Column> + Copy + Send + Sync + 'static,
) -> Resolved {
    let has_floats = call.data_type(0).is_float() || call.data_type(1).is_float();
    let resolved = Resolved::new(DataType::UInt8, move |arguments, _| compare(operator, &arguments[0], &arguments[1]));
    if matches!(call.data_type(0), DataType::Array(_)) {
        return resolved;
    }
    resolved.bounding(Bounding::Custom(Box::new(move |arguments, rows| {
        let (mut always, never) = certainties(operator, &arguments[0], &arguments[1], &compare)?;
        if has_floats {
            always = Column::from(vec![0u8; rows]);
        }
        let not = |mask: &Column| map(mask, |byte: &u8| *byte == 0);
        if operator == Operator::NotEquals { Ok((never, not(&always)?)) } else { Ok((always, not(&never)?)) }
    })))
}

/// Where the comparison holds for all pairs of values, and where for none. `NotEquals` is answered as `Equals`.
fn certainties(operator: Operator, a: &Bounds, b: &Bounds, compare: Compare<'_>) -> Result<(Column, Column)> {
    use Operator::*;
    let top = |operator| compare(operator, &a.high, &b.low);
    let bottom = |operator| compare(operator, &a.low, &b.high);
    Ok(match operator {
        Less => (top(Less)?, bottom(GreaterOrEquals)?),
        LessOrEquals => (top(LessOrEquals)?, bottom(Greater)?),
        Greater => (bottom(Greater)?, top(LessOrEquals)?),
        GreaterOrEquals => (bottom(GreaterOrEquals)?, top(Less)?),
        Equals | NotEquals => (
            zip(&top(LessOrEquals)?, &bottom(GreaterOrEquals)?, |a: &u8, b: &u8| a & b)?,
            zip(&top(Less)?, &bottom(Greater)?, |a: &u8, b: &u8| a | b)?,
        ),
    })
}
