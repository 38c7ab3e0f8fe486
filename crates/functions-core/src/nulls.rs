//! Testing for NULL, and replacing it.

use staffa_columns::{Buffer, Column};
use staffa_expr::{Bounding, Call, Expr, Resolved, Scalar, ShortCircuit};
use staffa_types::{DataType, Result, Value, common_supertype};

use crate::conditional::coerce;
use crate::select::first_match;

pub(crate) fn functions() -> Vec<Scalar> {
    let coalescing = |name| Scalar::new(name).any_case().handles_nulls().short_circuit(ShortCircuit::Coalesce);
    vec![
        null_test("isNull", true).any_case().doc("`x IS NULL`.").example("isNull(NULL)", "1"),
        null_test("isNotNull", false).doc("`x IS NOT NULL`.").example("isNotNull(NULL)", "0"),
        coalescing("coalesce")
            .doc("The first argument that is not NULL, or NULL if all are.")
            .example("coalesce(NULL, 2, 3)", "2")
            .bind(bind_coalesce),
        coalescing("ifNull")
            .doc("The first argument, or the second where the first is NULL.")
            .example("ifNull(NULL, 'none')", "none")
            .bind(|call| call.expect_count(2..=2).and_then(|()| bind_coalesce(call))),
        Scalar::new("nullIf")
            .any_case()
            .handles_nulls()
            .doc("NULL where the two arguments are equal, and the first elsewhere.")
            .example("nullIf(1, 1)", "\\N")
            .bind(|call| {
                call.expect_count(2..=2)?;
                let equal = call.environment.call("equals", call.arguments.clone())?;
                call.environment.call("if", vec![equal, null(), call.arguments[0].clone()]).map(Resolved::Rewrite)
            }),
        Scalar::new("assumeNotNull")
            .handles_nulls()
            .doc("The same value in a type without NULL. What a NULL becomes is not defined.")
            .example("toTypeName(assumeNotNull(toNullable(1)))", "UInt8")
            .bind(|call| {
                call.expect_count(1..=1)?;
                Ok(Resolved::new(call.data_type(0).base().clone(), |arguments, _| Ok(arguments[0].split_nulls().1)))
            }),
    ]
}

pub(crate) fn null() -> Expr {
    Expr::literal(Value::Null, DataType::null())
}

fn present(nulls: &[u8]) -> Buffer<u8> {
    nulls.iter().map(|null| u8::from(*null == 0)).collect()
}

fn null_test(name: &'static str, wants_null: bool) -> Scalar {
    Scalar::new(name).handles_nulls().exact_result_type().bind(move |call| {
        call.expect_count(1..=1)?;
        if !call.data_type(0).is_nullable() {
            return Ok(Resolved::Rewrite(Expr::literal(Value::Int((!wants_null).into()), DataType::UInt8)));
        }
        let answer = move |nulls: Option<Buffer<u8>>, rows: usize| {
            let nulls = nulls.unwrap_or_else(|| vec![0; rows].into());
            Column::from(if wants_null { nulls } else { present(&nulls) })
        };
        Ok(Resolved::new(DataType::UInt8, move |arguments, rows| Ok(answer(arguments[0].split_nulls().0, rows)))
            .bounding(Bounding::Custom(Box::new(move |arguments, rows| {
                let (if_null, if_not) = (answer(arguments[0].nulls.clone(), rows), answer(None, rows));
                Ok(if wants_null { (if_not, if_null) } else { (if_null, if_not) })
            }))))
    })
}

fn bind_coalesce(call: &mut Call<'_>) -> Result<Resolved> {
    let varying = call.arguments.iter().filter(|argument| argument.as_constant().is_none()).count();
    call.arguments.retain(|argument| *argument.data_type().base() != DataType::Nothing);
    if let Some(last) = call.arguments.iter().position(|argument| !argument.data_type().is_nullable()) {
        call.arguments.truncate(last + 1);
    }
    let Some(last) = call.arguments.len().checked_sub(1).filter(|last| *last > 0) else {
        let only = call.arguments.pop().unwrap_or_else(null);
        let result = if varying > 1 { only.data_type().without_low_cardinality() } else { only.data_type() }.clone();
        return call.environment.cast(only, &result).map(Resolved::Rewrite);
    };
    let common = common_supertype(&call.data_types().iter().map(|one| one.base().clone()).collect::<Vec<_>>())?;
    let is_nullable = call.data_type(last).is_nullable();
    let result = if is_nullable { common.nullable() } else { common.clone() };
    (0..last).try_for_each(|index| coerce(call, index, &common.nullable()))?;
    coerce(call, last, &result)?;
    Ok(Resolved::new(result, move |arguments, rows| {
        let (mut masks, mut branches) = (Vec::new(), Vec::new());
        for argument in arguments {
            let (nulls, values) = argument.split_nulls();
            masks.extend(nulls.map(|nulls| present(&nulls)));
            branches.push(if is_nullable { argument.clone() } else { values });
        }
        Ok(first_match(&masks[..last], &branches.iter().collect::<Vec<_>>(), rows))
    }))
}
