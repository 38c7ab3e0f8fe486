//! Tuples are compared through their fields, which gives them the fields' exactness, NULLs and bounds.

use staffa_columns::Column;
use staffa_expr::{Call, Expr, Resolved, Scalar};
use staffa_types::{DataType, Result, Value, bail};

use super::Operator;

pub(super) fn compare(call: &Call<'_>, operator: Operator) -> Result<Expr> {
    let (left, right) = (fields(call, 0)?, fields(call, 1)?);
    if left.len() != right.len() {
        bail!(ILLEGAL_TYPE_OF_ARGUMENT, "Cannot compare tuples of {} and {} elements", left.len(), right.len());
    }
    let environment = call.environment;
    let pair = |operator: Operator, index: usize| {
        environment.call(operator.name(), vec![left[index].clone(), right[index].clone()])
    };
    let strict = match (operator, left.len()) {
        (_, 0) => return Ok(Expr::literal(Value::Int(operator.holds(Some(0.cmp(&0))).into()), DataType::UInt8)),
        (_, 1) => return pair(operator, 0),
        (Operator::Equals | Operator::NotEquals, count) => {
            let pairs = (0..count).map(|index| pair(operator, index)).collect::<Result<_>>()?;
            return environment.call(if operator == Operator::Equals { "and" } else { "or" }, pairs);
        }
        (Operator::Less | Operator::LessOrEquals, _) => Operator::Less,
        _ => Operator::Greater,
    };
    (0..left.len() - 1).rev().try_fold(pair(operator, left.len() - 1)?, |later, index| {
        let tied = environment.call("and", vec![pair(Operator::Equals, index)?, later])?;
        environment.call("or", vec![pair(strict, index)?, tied])
    })
}

fn fields(call: &Call<'_>, argument: usize) -> Result<Vec<Expr>> {
    let tuple = &call.arguments[argument];
    let DataType::Tuple(fields) = tuple.data_type() else { return Err(call.illegal_types()) };
    if let Some((function, arguments)) = tuple.as_call()
        && function.name == "tuple"
    {
        return Ok(arguments.to_vec());
    }
    let field = |index: usize| {
        let data_type = fields[index].data_type.clone();
        let element = Scalar::new("tupleElement").handles_nulls().bind(move |_| {
            Ok(Resolved::new(data_type.clone(), move |arguments, _| match arguments[0].flatten() {
                Column::Tuple(tuple) => Ok(tuple.fields[index].clone()),
                _ => unreachable!("a tuple type has a tuple column"),
            }))
        });
        let position = Expr::literal(Value::Int(index as i128 + 1), DataType::UInt64);
        call.environment.bind(&element, vec![tuple.clone(), position])
    };
    (0..fields.len()).map(field).collect()
}
