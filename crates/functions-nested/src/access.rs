//! Reading one element.

use staffa_columns::Column;
use staffa_expr::{Call, Resolved, Scalar};
use staffa_types::{DataType, Result, Value, bail};

use crate::arrays::{Arrays, element_type, is_place, places};

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("arrayElement")
            .exact_result_type()
            .doc(
                "The element at a place, counted from 1 or back from -1, or the type's default. Also \
                 written `a[i]`.",
            )
            .example("arrayElement([10, 20], -1)", "20")
            .example("arrayElement([10, 20], 3)", "0")
            .bind(bind_array_element),
        Scalar::new("tupleElement")
            .handles_nulls()
            .exact_result_type()
            .doc(
                "The element with a number or name, or else the third argument. Of an array of tuples it \
                 gives an array.",
            )
            .example("tupleElement((1, 'a'), 2)", "a")
            .bind(bind_tuple_element),
    ]
}

fn bind_array_element(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(2..=2)?;
    let element = element_type(call, 0)?;
    if !is_place(call.data_type(1)) {
        return Err(call.illegal_types());
    }
    if call.arguments[0].as_constant().is_none() && call.arguments[1].as_value() == Some(Value::Int(0)) {
        bail!(ZERO_ARRAY_OR_TUPLE_INDEX, "The elements of an array are counted from 1");
    }
    Ok(Resolved::new(element, |arguments, rows| {
        let places = places(&arguments[1], 0);
        Ok(Arrays::new(&arguments[0]).pick_one(rows, |row, mut range| match places[row] {
            0 => None,
            place @ 1.. => range.nth(place as usize - 1),
            place => range.nth_back(!place as usize),
        }))
    }))
}

fn bind_tuple_element(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(2..=3)?;
    let (mut tuple, mut depth) = (call.data_type(0), 0);
    while let DataType::Array(element) = tuple {
        (tuple, depth) = (element, depth + 1);
    }
    let DataType::Tuple(fields) = tuple else { return Err(call.illegal_types()) };
    let key = call.constant(1)?;
    let found = match &key {
        Value::String(name) => fields.iter().position(|field| !name.is_empty() && field.name.as_bytes() == name),
        Value::Int(place) if call.data_type(1).is_integer() => {
            let index = if *place < 0 { fields.len() as i128 + place } else { place - 1 };
            usize::try_from(index).ok().filter(|index| *index < fields.len())
        }
        _ => return Err(call.illegal_types()),
    };
    let index = match (found, call.arguments.get(2), key.as_bytes()) {
        (Some(index), ..) => index,
        (None, Some(default), _) => return Ok(Resolved::Rewrite(default.clone())),
        (None, None, Some(name)) => bail!(BAD_ARGUMENTS, "{tuple} has no element '{}'", name.escape_ascii()),
        (None, None, None) => bail!(ARGUMENT_OUT_OF_BOUND, "The elements of {tuple} are 1 to {}", fields.len()),
    };
    let result = (0..depth).fold(fields[index].data_type.clone(), |element, _| DataType::array(element));
    Ok(Resolved::new(result, move |arguments, _| Ok(field(&arguments[0], index))))
}

fn field(column: &Column, index: usize) -> Column {
    match column {
        Column::Tuple(tuple) => tuple.fields[index].clone(),
        Column::Array(array) => Column::array(array.offsets.clone(), field(&array.elements, index)),
        Column::Constant(constant) => field(&constant.value, index).repeat(constant.rows),
        _ => panic!("expected a column of tuples"),
    }
}
