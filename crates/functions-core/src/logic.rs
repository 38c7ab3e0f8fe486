//! AND, OR, NOT and XOR.

use staffa_columns::Column;
use staffa_expr::kernel::map;
use staffa_expr::{Bounding, Call, Resolved, Scalar, ShortCircuit};
use staffa_types::{DataType, Result};

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        connective("and", ShortCircuit::And)
            .doc("False if any argument is false, otherwise NULL if any is NULL, otherwise true.")
            .example("0 AND NULL", "0"),
        connective("or", ShortCircuit::Or)
            .doc("True if any argument is true, otherwise NULL if any is NULL, otherwise false.")
            .example("2 OR NULL", "1"),
        Scalar::new("not").any_case().doc("Whether a number is zero.").example("NOT 2", "0").bind(|call| {
            call.expect_count(1..=1)?;
            let result = conditions(call)?;
            Ok(Resolved::new(result, |arguments, _| map(&arguments[0], |byte: &u8| *byte == 0))
                .bounding(Bounding::Decreasing))
        }),
        Scalar::new("xor").doc("Whether an odd number of the arguments are true.").example("xor(1, 2, 3)", "1").bind(
            |call| {
                call.expect_count(2..)?;
                Ok(Resolved::new(conditions(call)?, |arguments, rows| {
                    let mut odd = vec![0; rows];
                    arguments.iter().for_each(|argument| fold(&mut odd, &argument.mask(), |a, b| a ^ u8::from(b != 0)));
                    Ok(odd.into())
                }))
            },
        ),
    ]
}

/// Makes every argument a condition, and gives the result's type without Nullable.
fn conditions(call: &mut Call<'_>) -> Result<DataType> {
    let has_bool = call.arguments.iter().any(|argument| *argument.data_type().base() == DataType::Bool);
    for argument in &mut call.arguments {
        *argument = call.environment.condition(argument.clone())?;
    }
    Ok(if has_bool { DataType::Bool } else { DataType::UInt8 })
}

fn connective(name: &'static str, kind: ShortCircuit) -> Scalar {
    Scalar::new(name).any_case().handles_nulls().short_circuit(kind).bind(move |call| {
        call.expect_count(2..)?;
        let result = conditions(call)?;
        let is_nullable = call.arguments.iter().any(|argument| argument.data_type().is_nullable());
        let result = if is_nullable { result.nullable() } else { result };
        Ok(Resolved::new(result, move |arguments, rows| Ok(connect(arguments, rows, kind == ShortCircuit::Or)))
            .bounding(Bounding::Increasing))
    })
}

/// One argument with the `decisive` truth value decides the row, whatever the others are.
fn connect(arguments: &[Column], rows: usize, decisive: bool) -> Column {
    let mut result = vec![u8::from(!decisive); rows];
    let mut unknown: Option<Vec<u8>> = None;
    for argument in arguments {
        let (nulls, values) = argument.flatten().split_nulls();
        let mut values = values.numbers().buffer::<u8>();
        if let Some(nulls) = nulls {
            let neutral = u8::from(!decisive);
            values =
                values.iter().zip(&*nulls).map(|(value, null)| if *null != 0 { neutral } else { *value }).collect();
            fold(unknown.get_or_insert_with(|| vec![0; rows]), &nulls, |a, b| a | b);
        }
        if decisive {
            fold(&mut result, &values, |a, b| a | b.min(1));
        } else {
            fold(&mut result, &values, u8::min);
        }
    }
    let Some(mut unknown) = unknown else { return result.into() };
    fold(&mut unknown, &result, |null, value| null & (value ^ u8::from(decisive)));
    Column::nullable(unknown.into(), result.into())
}

#[inline]
pub(crate) fn fold(into: &mut [u8], bytes: &[u8], combine: impl Fn(u8, u8) -> u8) {
    for (into, byte) in into.iter_mut().zip(bytes) {
        *into = combine(*into, *byte);
    }
}
