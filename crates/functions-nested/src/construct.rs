//! Making arrays and tuples.

use staffa_columns::{Column, Primitive};
use staffa_expr::numeric::wrap;
use staffa_expr::{Call, Resolved, Scalar};
use staffa_types::{DataType, Result, bail, common_supertype};

use crate::arrays::{MOST_ELEMENTS, cast, is_place, pick};

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("array")
            .handles_nulls()
            .doc("An array of the arguments, in a type that holds them all. Also written `[a, b]`.")
            .example("array(1, -2, NULL)", "[1,-2,NULL]")
            .bind(bind_array),
        Scalar::new("tuple")
            .handles_nulls()
            .doc("A tuple of the arguments. Also written `(a, b)`.")
            .example("tuple(1, 'a')", "(1,'a')")
            .bind(|call| {
                let result = DataType::tuple(exact_types(call));
                Ok(Resolved::new(result, |arguments, rows| Ok(Column::tuple(rows, arguments.iter().cloned()))))
            }),
        Scalar::new("range")
            .doc("The integers below an end: `range(end)`, `range(start, end)` or `range(start, end, step)`.")
            .example("range(3)", "[0,1,2]")
            .example("range(5, 0, -2)", "[5,3,1]")
            .bind(bind_range),
    ]
}

fn exact_types(call: &Call<'_>) -> Vec<DataType> {
    call.arguments.iter().map(|argument| argument.data_type().clone()).collect()
}

fn bind_array(call: &mut Call<'_>) -> Result<Resolved> {
    if call.arguments.is_empty() {
        let result = DataType::array(DataType::Nothing);
        return Ok(Resolved::new(result.clone(), move |_, rows| Ok(Column::defaults(&result, rows))));
    }
    call.sign_large_constants(0..call.arguments.len())?;
    let element = common_supertype(&exact_types(call))?;
    (0..call.arguments.len()).try_for_each(|index| cast(call, index, &element))?;
    Ok(Resolved::new(DataType::array(element), |arguments, rows| {
        pick(&Column::concat(arguments), rows, |row, picked| {
            picked.extend((0..arguments.len()).map(|argument| (argument * rows + row) as u32));
        })
    }))
}

fn bind_range(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(1..=3)?;
    let types = call.data_types();
    if !types.iter().all(is_place) {
        return Err(call.illegal_types());
    }
    call.sign_large_constants(0..types.len())?;
    let element = common_supertype(&call.data_types())?;
    let Some(primitive) = element.primitive().filter(|primitive| primitive.width() <= 8) else {
        bail!(NO_COMMON_TYPE, "No integer type of 64 bits holds all the arguments of function range");
    };
    // An array cannot be NULL, so a NULL argument fails here.
    (0..types.len()).try_for_each(|index| cast(call, index, &element))?;
    Ok(Resolved::new(DataType::array(element), move |arguments, rows| {
        let arguments: Vec<_> = arguments.iter().map(|argument| wrap(argument, Primitive::I128).flatten()).collect();
        let arguments: Vec<_> = arguments.iter().map(Column::values::<i128>).collect();
        let terms = |row: usize| match arguments[..] {
            [end] => (0, end[row], 1),
            _ => (arguments[0][row], arguments[1][row], arguments.get(2).map_or(1, |step| step[row])),
        };
        let (mut offsets, mut total) = (vec![0], 0);
        for (start, end, step) in (0..rows).map(terms) {
            if step == 0 || arguments.len() == 1 && end < 0 {
                bail!(ARGUMENT_OUT_OF_BOUND, "Function range needs a step that is not zero, and no negative length");
            }
            total += (((end - start) * step.signum()).max(0) as u128).div_ceil(step.unsigned_abs());
            if total > MOST_ELEMENTS as u128 {
                bail!(ARGUMENT_OUT_OF_BOUND, "Function range would give more than {MOST_ELEMENTS} elements at once");
            }
            offsets.push(total as u64);
        }
        let mut values = Vec::with_capacity(total as usize);
        for (row, ends) in offsets.windows(2).enumerate() {
            let (start, _, step) = terms(row);
            values.extend((0..ends[1] - ends[0]).map(|n| (start as u64).wrapping_add(n.wrapping_mul(step as u64))));
        }
        Ok(Column::array(offsets.into(), wrap(&values.into(), primitive)))
    }))
}
