//! The sizes of strings and arrays, from their offsets alone.

use staffa_columns::{Column, Native};
use staffa_expr::{Bounding, Resolved, Scalar};
use staffa_types::DataType;

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        measure("length", || Bounding::Unknown, |start, end| end - start)
            .any_case()
            .alias("octet_length")
            .alias("cardinality")
            .doc("The number of bytes in a string, or of elements in an array.")
            .example("length('été')", "5")
            .example("length([1, 2])", "2"),
        // The empty string sorts first.
        measure("empty", || Bounding::Decreasing, |start, end| u8::from(start == end))
            .doc("Whether a string or array is empty.")
            .example("empty('')", "1"),
        measure("notEmpty", || Bounding::Increasing, |start, end| u8::from(start != end))
            .doc("Whether a string or array holds anything.")
            .example("notEmpty([0])", "1"),
    ]
}

fn measure<T: Native>(
    name: &'static str,
    on_strings: fn() -> Bounding,
    of_ends: impl Fn(u64, u64) -> T + Copy + Send + Sync + 'static,
) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(1..=1)?;
        let bounding = match call.data_type(0) {
            DataType::String => on_strings(),
            DataType::Array(_) => Bounding::Unknown,
            _ => return Err(call.illegal_types()),
        };
        let kernel = move |arguments: &[Column], _| {
            let column = arguments[0].flatten();
            let offsets = if let Column::Array(array) = &column { &array.offsets } else { column.strings().offsets() };
            Ok(offsets.iter().zip(&offsets[1..]).map(|(start, end)| of_ends(*start, *end)).collect::<Vec<_>>().into())
        };
        Ok(Resolved::new(T::PRIMITIVE.into(), kernel).bounding(bounding))
    })
}
