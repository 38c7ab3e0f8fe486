//! Conversions to and from String.

use staffa_columns::{Builder, Column};
use staffa_text::number::parse_integer;
use staffa_text::{ColumnParser, Style, to_strings};
use staffa_types::{DataType, Value};

use super::{Converter, Mode};

pub(super) fn writer(from: &DataType) -> Converter {
    let from = from.clone();
    Box::new(move |column| Ok(to_strings(&from, column, Style::Raw).into()))
}

pub(super) fn parser(to: &DataType, mode: Mode) -> Converter {
    let (parser, to) = (ColumnParser::new(to), to.clone());
    let wraps = mode == Mode::Wrap && to.is_integer() && to != DataType::Bool;
    Box::new(move |column| {
        let mut builder = Builder::new(&to);
        builder.reserve(column.len());
        for text in column.strings().iter() {
            if let Err(error) = parser.parse(text, &mut builder) {
                let wide = parse_integer::<i128>(text).ok().filter(|_| wraps).ok_or(error)?;
                builder.push_value(&Value::Int(wide));
            }
        }
        Ok(builder.finish())
    })
}

/// Parses a flat column of strings. A row that spells no value of the type is NULL, over a zero.
pub(crate) fn parse_or_null(column: &Column, to: &DataType) -> Column {
    let (parser, mut builder) = (ColumnParser::new(to), Builder::new(to));
    let mut nulls = Vec::with_capacity(column.len());
    for text in column.strings().iter() {
        let failed = !parser.try_parse(text, &mut builder);
        if failed {
            builder.push_default();
        }
        nulls.push(u8::from(failed));
    }
    Column::nullable(nulls.into(), builder.finish())
}
