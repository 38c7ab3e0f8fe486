//! Loops that turn a closure over values into a kernel over columns.

use staffa_columns::{Column, Native, StringsBuilder};
use staffa_types::{DataType, Result};

/// What a closure can take a reference to: a Rust number, or `[u8]` for a string.
pub trait Argument: 'static {
    fn data_type() -> DataType;
    /// Whether an argument of this type may be converted to [`Self::data_type`] unasked.
    fn accepts(data_type: &DataType) -> bool;
    /// The values of a flat column.
    fn values(column: &Column) -> impl ExactSizeIterator<Item = &Self>;
    fn first(column: &Column) -> &Self;
}

macro_rules! number_arguments {
    ($($native:ty),+) => {$(
        impl Argument for $native {
            fn data_type() -> DataType {
                Self::PRIMITIVE.into()
            }

            fn accepts(data_type: &DataType) -> bool {
                if Self::PRIMITIVE.is_float() { data_type.is_number() } else { data_type.is_integer() }
            }

            #[inline]
            fn values(column: &Column) -> impl ExactSizeIterator<Item = &Self> {
                column.values::<Self>().iter()
            }

            fn first(column: &Column) -> &Self {
                &column.values::<Self>()[0]
            }
        }

        impl Output for $native {
            fn data_type() -> DataType {
                Self::PRIMITIVE.into()
            }

            #[inline]
            fn collect(values: impl ExactSizeIterator<Item = Self>) -> Result<Column> {
                Ok(values.collect::<Vec<_>>().into())
            }
        }
    )+};
}

number_arguments!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64);

impl Argument for [u8] {
    fn data_type() -> DataType {
        DataType::String
    }

    fn accepts(data_type: &DataType) -> bool {
        *data_type == DataType::String
    }

    #[inline]
    fn values(column: &Column) -> impl ExactSizeIterator<Item = &Self> {
        column.strings().iter()
    }

    fn first(column: &Column) -> &Self {
        column.strings().get(0)
    }
}

/// What a closure can return: a Rust number, `bool` for UInt8, or a `Result` of one.
pub trait Output: Sized + 'static {
    fn data_type() -> DataType;
    fn collect(values: impl ExactSizeIterator<Item = Self>) -> Result<Column>;
}

impl Output for bool {
    fn data_type() -> DataType {
        DataType::UInt8
    }

    #[inline]
    fn collect(values: impl ExactSizeIterator<Item = Self>) -> Result<Column> {
        Output::collect(values.map(u8::from))
    }
}

impl<T: Output + Default> Output for Result<T> {
    fn data_type() -> DataType {
        T::data_type()
    }

    #[inline]
    fn collect(values: impl ExactSizeIterator<Item = Self>) -> Result<Column> {
        let mut collected = Vec::with_capacity(values.len());
        for value in values {
            collected.push(value?);
        }
        T::collect(collected.into_iter())
    }
}

#[inline]
pub fn map<A: Argument + ?Sized, R: Output>(a: &Column, function: impl Fn(&A) -> R) -> Result<Column> {
    R::collect(A::values(&a.flatten()).map(function))
}

/// Has a loop for each of: both flat, the left constant, the right constant.
#[inline]
pub fn zip<A: Argument + ?Sized, B: Argument + ?Sized, R: Output>(
    a: &Column,
    b: &Column,
    function: impl Fn(&A, &B) -> R,
) -> Result<Column> {
    match (a.as_constant().map(A::first), b.as_constant().map(B::first)) {
        (_, Some(b)) => map(a, |a| function(a, b)),
        (Some(a), None) => map(b, |b| function(a, b)),
        (None, None) => R::collect(A::values(a).zip(B::values(b)).map(|(a, b)| function(a, b))),
    }
}

/// For a function that gives a string, which it appends to the buffer.
#[inline]
pub fn map_to_strings<A: Argument + ?Sized>(
    a: &Column,
    mut function: impl FnMut(&A, &mut Vec<u8>) -> Result<()>,
) -> Result<Column> {
    let a = a.flatten();
    let mut strings = StringsBuilder::with_capacity(a.len(), a.byte_size());
    for value in A::values(&a) {
        function(value, strings.writer())?;
        strings.end_row();
    }
    Ok(strings.finish().into())
}
