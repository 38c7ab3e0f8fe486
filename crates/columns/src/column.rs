//! One column in any of its forms.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use staffa_types::{DataType, Value};

use crate::{
    Array, Buffer, Builder, Coded, Constant, Dictionary, Native, Nullable, Numbers, Strings, Tuple, gather, with_bits,
};

#[derive(Clone)]
pub enum Column {
    Numbers(Numbers),
    Strings(Strings),
    Nullable(Arc<Nullable>),
    Array(Arc<Array>),
    Tuple(Arc<Tuple>),
    Constant(Arc<Constant>),
    Coded(Coded),
}

impl Column {
    /// `values` must not be nullable already.
    pub fn nullable(nulls: Buffer<u8>, values: Self) -> Self {
        assert_eq!(nulls.len(), values.len());
        Self::Nullable(Arc::new(Nullable { nulls, values: values.flatten() }))
    }

    pub fn array(offsets: Buffer<u64>, elements: Self) -> Self {
        assert!(offsets.last().is_some_and(|end| *end <= elements.len() as u64));
        Self::Array(Arc::new(Array { offsets, elements: elements.flatten() }))
    }

    pub fn tuple(rows: usize, fields: impl IntoIterator<Item = Self>) -> Self {
        let fields: Vec<_> = fields.into_iter().map(|field| field.flatten()).collect();
        assert!(fields.iter().all(|field| field.len() == rows));
        Self::Tuple(Arc::new(Tuple { rows, fields }))
    }

    pub fn coded(codes: Buffer<u32>, dictionary: Arc<Dictionary>) -> Self {
        Self::Coded(Coded { codes, dictionary })
    }

    /// A constant column that repeats this column's first row.
    pub fn repeat(&self, rows: usize) -> Self {
        let value = match self {
            Self::Constant(constant) => constant.value.clone(),
            _ => self.slice(0..1).flatten(),
        };
        Self::Constant(Arc::new(Constant { rows, value }))
    }

    pub fn from_values(data_type: &DataType, values: &[Value]) -> Self {
        let mut builder = Builder::new(data_type);
        values.iter().for_each(|value| builder.push_value(value));
        builder.finish()
    }

    /// A constant column of the type's default: zero, empty or NULL.
    pub fn defaults(data_type: &DataType, rows: usize) -> Self {
        Self::from_values(data_type, &[Value::Null]).repeat(rows)
    }

    /// The rows of one or more columns of the same type, as one flat column.
    pub fn concat<'a>(columns: impl IntoIterator<Item = &'a Self>) -> Self {
        let columns: Vec<_> = columns.into_iter().collect();
        if let [only] = columns[..] {
            return only.flatten();
        }
        let mut builder = Builder::like(columns[0]);
        builder.reserve(columns.iter().map(|column| column.len()).sum());
        columns.into_iter().for_each(|column| builder.append(column));
        builder.finish()
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Strings(strings) => strings.len(),
            Self::Nullable(nullable) => nullable.nulls.len(),
            Self::Array(array) => array.offsets.len() - 1,
            Self::Tuple(tuple) => tuple.rows,
            Self::Constant(constant) => constant.rows,
            Self::Coded(coded) => coded.codes.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The memory that these rows take. A dictionary is counted at no more than its share for this many rows.
    pub fn byte_size(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.bytes().len(),
            Self::Strings(strings) => strings.byte_range().len() + 8 * strings.len(),
            Self::Nullable(nullable) => nullable.nulls.len() + nullable.values.byte_size(),
            Self::Array(array) => 8 * self.len() + array.elements.slice(array.used_range()).byte_size(),
            Self::Tuple(tuple) => tuple.fields.iter().map(Self::byte_size).sum(),
            Self::Constant(constant) => constant.value.byte_size(),
            Self::Coded(coded) => {
                let values = coded.dictionary.values();
                4 * self.len() + values.byte_size() / values.len().max(1) * self.len().min(values.len())
            }
        }
    }

    /// Panics unless this is a flat column of numbers.
    pub fn numbers(&self) -> &Numbers {
        match self {
            Self::Numbers(numbers) => numbers,
            _ => panic!("expected a flat column of numbers"),
        }
    }

    /// Panics unless this is a flat column of numbers as wide as `T`.
    #[inline]
    pub fn values<T: Native>(&self) -> &[T] {
        self.numbers().values()
    }

    /// Panics unless this is a flat column of strings.
    pub fn strings(&self) -> &Strings {
        match self {
            Self::Strings(strings) => strings,
            _ => panic!("expected a flat column of strings"),
        }
    }

    /// The one-row value, if this column is constant.
    pub fn as_constant(&self) -> Option<&Self> {
        match self {
            Self::Constant(constant) => Some(&constant.value),
            _ => None,
        }
    }

    /// The flat column and the row in it that hold a row of this one.
    #[inline]
    pub fn resolve(&self, row: usize) -> (&Self, usize) {
        match self {
            Self::Constant(constant) => (&constant.value, 0),
            Self::Coded(coded) => (coded.dictionary.values(), coded.codes[row] as usize),
            _ => (self, row),
        }
    }

    /// Which rows are NULL, if the column is nullable, and the values without that. A constant stays constant.
    pub fn split_nulls(&self) -> (Option<Buffer<u8>>, Self) {
        match self {
            Self::Nullable(nullable) => (Some(nullable.nulls.clone()), nullable.values.clone()),
            Self::Constant(constant) => match &constant.value {
                Self::Nullable(one) => {
                    (Some(vec![one.nulls[0]; constant.rows].into()), one.values.repeat(constant.rows))
                }
                _ => (None, self.clone()),
            },
            Self::Coded(coded) if matches!(coded.dictionary.values(), Self::Nullable(_)) => {
                self.flatten().split_nulls()
            }
            _ => (None, self.clone()),
        }
    }

    /// A byte for each row of a UInt8 or Nullable(UInt8) column, zero where a filter drops the row.
    pub fn mask(&self) -> Buffer<u8> {
        match self.flatten().split_nulls() {
            (None, values) => values.numbers().buffer(),
            (Some(nulls), values) => {
                nulls.iter().zip(values.values::<u8>()).map(|(null, value)| value & null.wrapping_sub(1)).collect()
            }
        }
    }

    pub fn value(&self, row: usize) -> Value {
        match self {
            Self::Numbers(numbers) => numbers.value(row),
            Self::Strings(strings) => Value::String(strings.get(row).to_vec()),
            Self::Nullable(nullable) if nullable.nulls[row] != 0 => Value::Null,
            Self::Nullable(nullable) => nullable.values.value(row),
            Self::Array(array) => Value::Array(array.range(row).map(|index| array.elements.value(index)).collect()),
            Self::Tuple(tuple) => Value::Tuple(tuple.fields.iter().map(|field| field.value(row)).collect()),
            Self::Constant(_) | Self::Coded(_) => {
                let (column, row) = self.resolve(row);
                column.value(row)
            }
        }
    }

    /// The same rows, neither constant nor dictionary-coded.
    pub fn flatten(&self) -> Self {
        match self {
            Self::Constant(constant) => match &constant.value {
                Self::Numbers(one) => {
                    let repeated = with_bits!(one.primitive(), T => vec![one.values::<T>()[0]; constant.rows].into());
                    Self::Numbers(Numbers::reinterpret(repeated, one.primitive()))
                }
                value => value.take(&vec![0; constant.rows]),
            },
            Self::Coded(coded) => coded.dictionary.values().take(&coded.codes),
            _ => self.clone(),
        }
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(numbers.slice(rows)),
            Self::Strings(strings) => Self::Strings(strings.slice(rows)),
            Self::Nullable(nullable) => Self::nullable(nullable.nulls.slice(rows.clone()), nullable.values.slice(rows)),
            Self::Array(array) => Self::array(array.offsets.slice(rows.start..rows.end + 1), array.elements.clone()),
            Self::Tuple(tuple) => Self::tuple(rows.len(), tuple.fields.iter().map(|field| field.slice(rows.clone()))),
            Self::Constant(_) => self.repeat(rows.len()),
            Self::Coded(coded) => Self::coded(coded.codes.slice(rows), coded.dictionary.clone()),
        }
    }

    /// The given rows, in the given order and in the same form.
    pub fn take(&self, rows: &[u32]) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(numbers.take(rows)),
            Self::Strings(strings) => Self::Strings(strings.take(rows)),
            Self::Nullable(nullable) => {
                Self::nullable(gather(&nullable.nulls, rows).into(), nullable.values.take(rows))
            }
            Self::Tuple(tuple) => Self::tuple(rows.len(), tuple.fields.iter().map(|field| field.take(rows))),
            Self::Constant(_) => self.repeat(rows.len()),
            Self::Coded(coded) => Self::Coded(coded.take(rows)),
            Self::Array(_) => {
                let mut builder = Builder::like(self);
                builder.append_rows(self, rows);
                builder.finish()
            }
        }
    }

    /// Undoes a filter: a flat column of `len` rows with this one's at `rows`, and the default everywhere else.
    pub fn spread(&self, rows: &[u32], len: usize) -> Self {
        let mut padded = Builder::like(self);
        padded.append(self);
        padded.push_default();
        let mut sources = vec![rows.len() as u32; len];
        for (source, row) in rows.iter().enumerate() {
            sources[*row as usize] = source as u32;
        }
        padded.finish().take(&sources)
    }
}

impl<T: Native> From<Vec<T>> for Column {
    fn from(values: Vec<T>) -> Self {
        Self::Numbers(values.into())
    }
}

impl<T: Native> From<Buffer<T>> for Column {
    fn from(values: Buffer<T>) -> Self {
        Self::Numbers(values.into())
    }
}

impl From<Numbers> for Column {
    fn from(numbers: Numbers) -> Self {
        Self::Numbers(numbers)
    }
}

impl From<Strings> for Column {
    fn from(strings: Strings) -> Self {
        Self::Strings(strings)
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..self.len()).map(|row| self.value(row))).finish()
    }
}
