//! Adding and subtracting dates, times and intervals.

use staffa_expr::{Call, Resolved};
use staffa_types::{DataType, Result};

use super::{Operator, decimal, wrapping};

pub(super) fn bind(call: &mut Call<'_>, operator: Operator) -> Result<Resolved> {
    use DataType::*;
    let is_moment = |data_type: &DataType| data_type.is_date_or_time() || *data_type == String;
    if operator == Operator::Plus && is_moment(call.data_type(1)) {
        call.arguments.swap(0, 1);
    }
    let (a, b) = (call.data_type(0).clone(), call.data_type(1).clone());
    Ok(match (&a, &b, operator) {
        (_, _, Operator::Multiply) => return Err(call.illegal_types()),
        (Interval(_), Interval(_), _) if a == b => wrapping(operator, a),
        (_, Interval(unit), _) if is_moment(&a) => {
            let verb = if operator == Operator::Plus { "add" } else { "subtract" };
            call.convert(1, &Int64)?;
            Resolved::Rewrite(call.environment.call(&format!("{verb}{unit:?}s"), call.arguments.clone())?)
        }
        (Date | Date32, Date | Date32, Operator::Minus) | (DateTime(_), DateTime(_), Operator::Minus) => {
            wrapping(operator, Int32)
        }
        (DateTime(_) | DateTime64 { .. }, DateTime(_) | DateTime64 { .. }, Operator::Minus) => {
            decimal::checked(call, operator, Decimal { precision: 18, scale: a.scale().max(b.scale()) })
        }
        _ if a.is_date_or_time() && (b.is_integer() || b.is_float()) => {
            if b.is_float() {
                call.convert(1, &Int64)?;
            }
            if matches!(a, DateTime64 { .. }) { decimal::checked(call, operator, a) } else { wrapping(operator, a) }
        }
        _ => return Err(call.illegal_types()),
    })
}
