//! Columns as text.

use staffa_columns::{Array, Column, Primitive, Strings, StringsBuilder};
use staffa_types::{DataType, Field, Zone};

use crate::number::{write_float, write_integer};
use crate::{decimal, escape, time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Strings as they are, as in `toString` and the Pretty formats. NULL is `ᴺᵁᴸᴸ`.
    Raw,
    /// TabSeparated.
    Escaped,
    /// A SQL literal. Every style but JSON uses it inside arrays and tuples.
    Quoted,
    /// A tuple is one field here; the CSV format spreads it over several before it writes.
    Csv,
    Json,
}

/// Writes one value of a column in any form. For many rows, prepare a [`ColumnWriter`].
pub fn write_value(data_type: &DataType, column: &Column, row: usize, style: Style, out: &mut Vec<u8>) {
    let (column, row) = column.resolve(row);
    ColumnWriter::new(data_type, column, style).write(row, out);
}

/// The text of every row.
pub fn to_strings(data_type: &DataType, column: &Column, style: Style) -> Strings {
    let writer = ColumnWriter::new(data_type, column, style);
    let mut strings = StringsBuilder::with_capacity(column.len(), 8 * column.len());
    for row in 0..column.len() {
        writer.write(row, strings.writer());
        strings.end_row();
    }
    strings.finish()
}

/// A column in any form, with its type and layout worked out once.
pub struct ColumnWriter<'a> {
    values: Values<'a>,
    style: Style,
}

enum Values<'a> {
    Nothing,
    Bool(&'a [u8]),
    Integers(Integers<'a>),
    UInt128(&'a [u128]),
    InQuotes(Box<ColumnWriter<'a>>),
    Float32(&'a [f32]),
    Float64(&'a [f64]),
    Decimal(Integers<'a>, u8),
    Date(Integers<'a>),
    DateTime(Integers<'a>, u8, Zone),
    Strings(&'a [u64], &'a [u8]),
    Nullable(&'a [u8], Box<ColumnWriter<'a>>),
    Array(&'a Array, Box<ColumnWriter<'a>>),
    Tuple(&'a [Field], Vec<ColumnWriter<'a>>),
    Constant(Box<ColumnWriter<'a>>),
    Coded(&'a [u32], Box<ColumnWriter<'a>>),
}

macro_rules! integers {
    ($($variant:ident: $native:ty),+) => {
        enum Integers<'a> {
            $($variant(&'a [$native]),)+
        }

        impl<'a> Integers<'a> {
            fn new(column: &'a Column, data_type: &DataType) -> Self {
                match data_type.primitive() {
                    $(Some(Primitive::$variant) => Self::$variant(column.values()),)+
                    _ => panic!("{data_type} is not held as integers"),
                }
            }

            #[inline]
            fn get(&self, row: usize) -> i128 {
                match self {
                    $(Self::$variant(values) => values[row].into(),)+
                }
            }

            #[inline]
            fn write(&self, row: usize, out: &mut Vec<u8>) {
                match self {
                    $(Self::$variant(values) => write_integer(values[row], out),)+
                }
            }
        }
    };
}

integers!(U8: u8, U16: u16, U32: u32, U64: u64, I8: i8, I16: i16, I32: i32, I64: i64, I128: i128);

impl<'a> ColumnWriter<'a> {
    pub fn new(data_type: &'a DataType, column: &'a Column, style: Style) -> Self {
        let boxed = |data_type, column, style| Box::new(Self::new(data_type, column, style));
        let inside = if style == Style::Json { style } else { Style::Quoted };
        let values = match (data_type.base(), column) {
            (base, Column::Constant(constant)) => Values::Constant(boxed(base, &constant.value, style)),
            (base, Column::Coded(coded)) => Values::Coded(&coded.codes, boxed(base, coded.dictionary.values(), style)),
            (base, Column::Nullable(inner)) => Values::Nullable(&inner.nulls, boxed(base, &inner.values, style)),
            (DataType::Nothing, _) => Values::Nothing,
            (DataType::Array(element), Column::Array(array)) => {
                Values::Array(array, boxed(element, &array.elements, inside))
            }
            (DataType::Tuple(fields), Column::Tuple(tuple)) => {
                let pairs = fields.iter().zip(&tuple.fields);
                Values::Tuple(
                    fields,
                    pairs.map(|(field, column)| Self::new(&field.data_type, column, inside)).collect(),
                )
            }
            (DataType::String, _) => Values::Strings(column.strings().offsets(), column.strings().bytes()),
            (DataType::Bool, _) => Values::Bool(column.values()),
            (DataType::UInt128, _) => Values::UInt128(column.values()),
            (DataType::Float32, _) => Values::Float32(column.values()),
            (DataType::Float64, _) => Values::Float64(column.values()),
            (base @ DataType::Decimal { scale, .. }, _) => Values::Decimal(Integers::new(column, base), *scale),
            (base @ (DataType::Date | DataType::Date32), _) => Values::Date(Integers::new(column, base)),
            (base, _) if base.is_date_or_time() => {
                Values::DateTime(Integers::new(column, base), base.scale(), base.zone())
            }
            (base, _) => Values::Integers(Integers::new(column, base)),
        };
        Self { values, style }
    }

    /// Puts integers of 64 bits and more in quotes, since JavaScript would round them.
    pub fn quote_wide_integers(&mut self) {
        use self::Integers::{I64, I128, U64};
        use Values::*;
        match &mut self.values {
            Integers(U64(_) | I64(_) | I128(_)) | UInt128(_) => {
                let values = std::mem::replace(&mut self.values, Nothing);
                self.values = InQuotes(Box::new(Self { values, style: self.style }));
            }
            Nullable(_, inner) | Array(_, inner) | Constant(inner) | Coded(_, inner) => inner.quote_wide_integers(),
            Tuple(_, fields) => fields.iter_mut().for_each(Self::quote_wide_integers),
            _ => {}
        }
    }

    pub fn write(&self, row: usize, out: &mut Vec<u8>) {
        let is_json = self.style == Style::Json;
        match &self.values {
            Values::Nothing => self.write_null(out),
            Values::Bool(values) => out.extend_from_slice(if values[row] == 0 { b"false" } else { b"true" }),
            Values::Integers(values) => values.write(row, out),
            Values::UInt128(values) => write_integer(values[row], out),
            Values::InQuotes(values) => {
                self.write_quote(out);
                values.write(row, out);
                self.write_quote(out);
            }
            Values::Float32(values) if is_json && !values[row].is_finite() => self.write_null(out),
            Values::Float64(values) if is_json && !values[row].is_finite() => self.write_null(out),
            Values::Float32(values) => write_float(values[row], out),
            Values::Float64(values) => write_float(values[row], out),
            Values::Decimal(values, scale) => decimal::write(values.get(row), *scale, out),
            Values::Date(values) => {
                self.write_quote(out);
                time::write_date(values.get(row) as i32, out);
                self.write_quote(out);
            }
            Values::DateTime(values, scale, zone) => {
                self.write_quote(out);
                time::write_date_time(values.get(row) as i64, *scale, *zone, out);
                self.write_quote(out);
            }
            Values::Strings(offsets, bytes) => {
                self.style.write_string(&bytes[offsets[row] as usize..offsets[row + 1] as usize], out);
            }
            Values::Nullable(nulls, _) if nulls[row] != 0 => self.write_null(out),
            Values::Nullable(_, values) => values.write(row, out),
            Values::Constant(value) => value.write(0, out),
            Values::Coded(codes, dictionary) => dictionary.write(codes[row] as usize, out),
            Values::Array(array, elements) => self.write_list(b"[]", array.range(row).len(), out, &|index, out| {
                elements.write(array.offsets[row] as usize + index, out);
            }),
            Values::Tuple(fields, writers) => {
                let is_object = is_json && fields.first().is_some_and(|field| !field.name.is_empty());
                let unnamed = if is_json { b"[]" } else { b"()" };
                self.write_list(if is_object { b"{}" } else { unnamed }, writers.len(), out, &|index, out| {
                    if is_object {
                        escape::write_json(fields[index].name.as_bytes(), out);
                        out.push(b':');
                    }
                    writers[index].write(row, out);
                });
            }
        }
    }

    fn write_list(&self, brackets: &[u8; 2], count: usize, out: &mut Vec<u8>, item: &dyn Fn(usize, &mut Vec<u8>)) {
        let start = out.len();
        out.push(brackets[0]);
        for index in 0..count {
            if index > 0 {
                out.push(b',');
            }
            item(index, out);
        }
        out.push(brackets[1]);
        if self.style == Style::Csv {
            escape::quote_csv_in_place(start, out);
        }
    }

    fn write_null(&self, out: &mut Vec<u8>) {
        let text = match self.style {
            Style::Raw => "ᴺᵁᴸᴸ",
            Style::Escaped | Style::Csv => "\\N",
            Style::Quoted => "NULL",
            Style::Json => "null",
        };
        out.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn write_quote(&self, out: &mut Vec<u8>) {
        match self.style {
            Style::Raw | Style::Escaped => {}
            Style::Quoted => out.push(b'\''),
            Style::Csv | Style::Json => out.push(b'"'),
        }
    }
}

impl Style {
    #[inline]
    pub fn write_string(self, text: &[u8], out: &mut Vec<u8>) {
        match self {
            Self::Raw => out.extend_from_slice(text),
            Self::Escaped => escape::write_escaped(text, out),
            Self::Quoted => escape::write_quoted(text, out),
            Self::Csv => escape::write_csv(text, out),
            Self::Json => escape::write_json(text, out),
        }
    }
}
