//! One value from all the elements of an array.

use staffa_columns::{Column, Direction, Native, StringsBuilder, compare};
use staffa_expr::{Call, Resolved, Scalar};
use staffa_types::{DataType, Result, error};

use crate::arrays::{Arrays, cast, element_type};

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("arraySum").doc("The sum of the elements.").example("arraySum([200, 100])", "300").bind(bind_sum),
        extreme("arrayMin", false)
            .doc("The least element, or the type's default if there is none.")
            .example("arrayMin([2, 1, 3])", "1"),
        extreme("arrayMax", true)
            .doc("The greatest element, or the type's default if there is none.")
            .example("arrayMax(['a', 'b'])", "b"),
        Scalar::new("arrayStringConcat")
            .alias("array_to_string")
            .doc("Joins the text of the elements that are not NULL, with a separator between them if one is given.")
            .example("arrayStringConcat([1, NULL, 2], ', ')", "1, 2")
            .bind(bind_string_concat),
    ]
}

fn bind_sum(call: &mut Call<'_>) -> Result<Resolved> {
    use DataType::*;
    call.expect_count(1..=1)?;
    let wrapping: fn(&[Column], usize) -> Result<Column> =
        |arrays, rows| sums(arrays, rows, |a: u64, b| Some(a.wrapping_add(b)));
    let (result, kernel): (_, fn(&[Column], usize) -> _) = match element_type(call, 0)? {
        Bool | UInt8 | UInt16 | UInt32 | UInt64 => (UInt64, wrapping),
        Int8 | Int16 | Int32 | Int64 => (Int64, |arrays, rows| sums(arrays, rows, |a: i64, b| Some(a.wrapping_add(b)))),
        UInt128 => (UInt128, |arrays, rows| sums(arrays, rows, |a: u128, b| Some(a.wrapping_add(b)))),
        Int128 => (Int128, |arrays, rows| sums(arrays, rows, |a: i128, b| Some(a.wrapping_add(b)))),
        Float32 | Float64 => (Float64, |arrays, rows| sums(arrays, rows, |a: f64, b| Some(a + b))),
        Decimal { scale, .. } => (Decimal { precision: 38, scale }, |arrays, rows| {
            sums(arrays, rows, |a: i128, b| a.checked_add(b).filter(|sum| sum.unsigned_abs() < 10u128.pow(38)))
        }),
        _ => return Err(call.illegal_types()),
    };
    cast(call, 0, &DataType::array(result.clone()))?;
    Ok(Resolved::new(result, kernel))
}

fn sums<T: Native>(arguments: &[Column], rows: usize, add: impl Fn(T, T) -> Option<T>) -> Result<Column> {
    let arrays = Arrays::new(&arguments[0]);
    let (elements, mut sums) = (arrays.elements.values::<T>(), Vec::with_capacity(rows));
    for row in 0..rows {
        let sum = elements[arrays.range(row)].iter().try_fold(T::default(), |sum, element| add(sum, *element));
        sums.push(sum.ok_or_else(|| error!(DECIMAL_OVERFLOW, "The sum of an array has more than 38 digits"))?);
    }
    Ok(sums.into())
}

/// NaN and NULL sort last in both directions, so they win only when there is nothing else.
fn extreme(name: &'static str, descending: bool) -> Scalar {
    let direction = Direction { descending, nulls_first: false };
    Scalar::new(name).bind(move |call| {
        call.expect_count(1..=1)?;
        Ok(Resolved::new(element_type(call, 0)?, move |arguments, rows| {
            let arrays = Arrays::new(&arguments[0]);
            let order = |a: &usize, b: &usize| compare(&arrays.elements, *a, &arrays.elements, *b, direction);
            Ok(arrays.pick_one(rows, |_, range| range.min_by(order)))
        }))
    })
}

fn bind_string_concat(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(1..=2)?;
    let text = if element_type(call, 0)?.is_nullable() { DataType::String.nullable() } else { DataType::String };
    cast(call, 0, &DataType::array(text))?;
    let separator = match call.arguments.len() {
        2 => call.constant(1)?.as_bytes().ok_or_else(|| call.illegal_types())?.to_vec(),
        _ => Vec::new(),
    };
    Ok(Resolved::new(DataType::String, move |arguments, rows| {
        let arrays = Arrays::new(&arguments[0]);
        let (nulls, texts) = arrays.elements.split_nulls();
        let mut joined = StringsBuilder::with_capacity(rows, texts.byte_size());
        for row in 0..rows {
            let present = arrays.range(row).filter(|element| nulls.as_ref().is_none_or(|nulls| nulls[*element] == 0));
            for (index, element) in present.enumerate() {
                joined.writer().extend_from_slice(if index == 0 { &[] } else { &separator });
                joined.writer().extend_from_slice(texts.strings().get(element));
            }
            joined.end_row();
        }
        Ok(joined.finish().into())
    }))
}
