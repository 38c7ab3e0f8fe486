//! A flat column under construction.

use std::ops::Range;

use staffa_types::{DataType, Primitive, Value};

use crate::{Column, NumbersBuilder, StringsBuilder};

/// The parts are open, so that parsers can write straight into them.
pub enum Builder {
    Numbers(NumbersBuilder),
    Strings(StringsBuilder),
    Nullable {
        nulls: Vec<u8>,
        values: Box<Builder>,
    },
    /// `offsets` starts with a zero. A row ends by pushing the length of `elements` onto it.
    Array {
        offsets: Vec<u64>,
        elements: Box<Builder>,
    },
    Tuple {
        rows: usize,
        fields: Vec<Builder>,
    },
}

impl Builder {
    pub fn new(data_type: &DataType) -> Self {
        match data_type {
            DataType::String => Self::Strings(StringsBuilder::default()),
            DataType::LowCardinality(inner) => Self::new(inner),
            DataType::Nullable(inner) => Self::Nullable { nulls: Vec::new(), values: Box::new(Self::new(inner)) },
            DataType::Array(element) => Self::Array { offsets: vec![0], elements: Box::new(Self::new(element)) },
            DataType::Tuple(fields) => {
                Self::Tuple { rows: 0, fields: fields.iter().map(|field| Self::new(&field.data_type)).collect() }
            }
            _ => Self::Numbers(NumbersBuilder::new(data_type.primitive().unwrap_or(Primitive::U8))),
        }
    }

    /// An empty builder for columns of the same type as `column`.
    pub fn like(column: &Column) -> Self {
        match column {
            Column::Numbers(numbers) => Self::Numbers(NumbersBuilder::new(numbers.primitive())),
            Column::Strings(_) => Self::Strings(StringsBuilder::default()),
            Column::Nullable(inner) => {
                Self::Nullable { nulls: Vec::new(), values: Box::new(Self::like(&inner.values)) }
            }
            Column::Array(array) => Self::Array { offsets: vec![0], elements: Box::new(Self::like(&array.elements)) },
            Column::Tuple(tuple) => Self::Tuple { rows: 0, fields: tuple.fields.iter().map(Self::like).collect() },
            Column::Constant(constant) => Self::like(&constant.value),
            Column::Coded(coded) => Self::like(coded.dictionary.values()),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Strings(strings) => strings.len(),
            Self::Nullable { nulls, .. } => nulls.len(),
            Self::Array { offsets, .. } => offsets.len() - 1,
            Self::Tuple { rows, .. } => *rows,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn byte_size(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.bytes().len(),
            Self::Strings(strings) => strings.byte_size(),
            Self::Nullable { nulls, values } => nulls.len() + values.byte_size(),
            Self::Array { offsets, elements } => 8 * offsets.len() + elements.byte_size(),
            Self::Tuple { fields, .. } => fields.iter().map(Self::byte_size).sum(),
        }
    }

    pub fn reserve(&mut self, rows: usize) {
        match self {
            Self::Numbers(numbers) => numbers.reserve(rows),
            Self::Nullable { values, .. } => values.reserve(rows),
            _ => {}
        }
    }

    /// Adds the type's default: zero, empty or NULL.
    pub fn push_default(&mut self) {
        self.push_value(&Value::Null);
    }

    /// The value must be of the builder's type, or NULL, which stands for the default.
    pub fn push_value(&mut self, value: &Value) {
        let items = match value {
            Value::Array(items) | Value::Tuple(items) => &items[..],
            _ => &[],
        };
        match self {
            Self::Numbers(numbers) => numbers.push_value(value),
            Self::Strings(strings) => strings.push(value.as_bytes().unwrap_or_default()),
            Self::Nullable { nulls, values } => {
                nulls.push(u8::from(*value == Value::Null));
                values.push_value(value);
            }
            Self::Array { offsets, elements } => {
                items.iter().for_each(|item| elements.push_value(item));
                offsets.push(elements.len() as u64);
            }
            Self::Tuple { rows, fields } => {
                *rows += 1;
                for (index, field) in fields.iter_mut().enumerate() {
                    field.push_value(items.get(index).unwrap_or(&Value::Null));
                }
            }
        }
    }

    /// Adds a column of the builder's type, in any form.
    pub fn append(&mut self, column: &Column) {
        self.append_range(column, 0..column.len());
    }

    pub fn append_range(&mut self, column: &Column, range: Range<usize>) {
        match (self, column) {
            (this, Column::Constant(constant)) => this.append_rows(&constant.value, &vec![0; range.len()]),
            (this, Column::Coded(coded)) => this.append_rows(coded.dictionary.values(), &coded.codes[range]),
            (Self::Numbers(numbers), Column::Numbers(from)) => numbers.append(from, range),
            (Self::Strings(strings), Column::Strings(from)) => strings.append(from, range),
            (Self::Nullable { nulls, values }, Column::Nullable(from)) => {
                nulls.extend_from_slice(&from.nulls[range.clone()]);
                values.append_range(&from.values, range);
            }
            (Self::Array { offsets, elements }, Column::Array(from)) => {
                let ends = &from.offsets[range.start..=range.end];
                let shift = (elements.len() as u64).wrapping_sub(ends[0]);
                offsets.extend(ends[1..].iter().map(|end| end.wrapping_add(shift)));
                elements.append_range(&from.elements, ends[0] as usize..ends[range.len()] as usize);
            }
            (Self::Tuple { rows, fields }, Column::Tuple(from)) => {
                *rows += range.len();
                fields.iter_mut().zip(&from.fields).for_each(|(field, from)| field.append_range(from, range.clone()));
            }
            _ => panic!("a builder was given a column of another type"),
        }
    }

    pub fn append_rows(&mut self, column: &Column, picked: &[u32]) {
        match (self, column) {
            (this, Column::Constant(_) | Column::Coded(_)) => this.append(&column.take(picked)),
            (Self::Numbers(numbers), Column::Numbers(from)) => numbers.append_rows(from, picked),
            (Self::Strings(strings), Column::Strings(from)) => strings.append_rows(from, picked),
            (Self::Nullable { nulls, values }, Column::Nullable(from)) => {
                staffa_simd::gather_into(&from.nulls, picked, nulls);
                values.append_rows(&from.values, picked);
            }
            (Self::Tuple { rows, fields }, Column::Tuple(from)) => {
                *rows += picked.len();
                fields.iter_mut().zip(&from.fields).for_each(|(field, from)| field.append_rows(from, picked));
            }
            (this, _) => picked.iter().for_each(|row| this.append_range(column, *row as usize..*row as usize + 1)),
        }
    }

    /// Drops later rows, and whatever was written of an unfinished one.
    pub fn truncate(&mut self, len: usize) {
        match self {
            Self::Numbers(numbers) => numbers.resize(len.min(numbers.len())),
            Self::Strings(strings) => strings.truncate(len),
            Self::Nullable { nulls, values } => {
                nulls.truncate(len);
                values.truncate(len);
            }
            Self::Array { offsets, elements } => {
                offsets.truncate(len + 1);
                elements.truncate(offsets[offsets.len() - 1] as usize);
            }
            Self::Tuple { rows, fields } => {
                *rows = len.min(*rows);
                fields.iter_mut().for_each(|field| field.truncate(len));
            }
        }
    }

    /// A column of some of the rows so far.
    pub fn take(&self, picked: &[u32]) -> Column {
        match self {
            Self::Numbers(numbers) => numbers.take(picked).into(),
            Self::Strings(strings) => strings.take(picked).into(),
            Self::Nullable { nulls, values } => {
                Column::nullable(crate::gather(nulls, picked).into(), values.take(picked))
            }
            Self::Array { offsets, elements } => {
                let (mut ends, mut inner) = (vec![0], Vec::new());
                for row in picked.iter().map(|row| *row as usize) {
                    inner.extend(offsets[row] as u32..offsets[row + 1] as u32);
                    ends.push(inner.len() as u64);
                }
                Column::array(ends.into(), elements.take(&inner))
            }
            Self::Tuple { fields, .. } => Column::tuple(picked.len(), fields.iter().map(|field| field.take(picked))),
        }
    }

    pub fn finish(self) -> Column {
        match self {
            Self::Numbers(numbers) => numbers.finish().into(),
            Self::Strings(strings) => strings.finish().into(),
            Self::Nullable { nulls, values } => Column::nullable(nulls.into(), values.finish()),
            Self::Array { offsets, elements } => Column::array(offsets.into(), elements.finish()),
            Self::Tuple { rows, fields } => Column::tuple(rows, fields.into_iter().map(Self::finish)),
        }
    }
}
