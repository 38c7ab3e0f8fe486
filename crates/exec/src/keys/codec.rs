//! One key column as lanes, and back.

use staffa_columns::{Builder, CodeMap, Column, Numbers, Primitive, StringsBuilder, plain, with_bits};
use staffa_runtime::Context;
use staffa_types::{DataType, Result};

use super::interner::Interner;

/// Shared by all threads.
pub enum KeyCodec {
    /// A lane for the value, or two for 128 bits, and then one for NULL if it can be.
    Number { primitive: Primitive, nullable: bool },
    /// One lane. A string is interned as it is, and any other value in its plain form.
    Interned { data_type: DataType, interner: Interner },
}

impl KeyCodec {
    pub fn new(context: &Context, data_type: &DataType) -> Self {
        match data_type.base().primitive() {
            Some(primitive) => Self::Number { primitive, nullable: data_type.is_nullable() },
            None => Self::Interned { data_type: data_type.clone(), interner: Interner::new(context) },
        }
    }

    /// The bytes of each lane.
    pub fn widths(&self) -> Vec<usize> {
        match self {
            Self::Number { primitive, nullable } => {
                let value = std::iter::repeat_n(primitive.width().min(8), primitive.width().div_ceil(8));
                value.chain(nullable.then_some(1)).collect()
            }
            Self::Interned { .. } => vec![4],
        }
    }

    /// The column, from its own lanes.
    pub fn decode(&self, lanes: &[Column]) -> Result<Column> {
        match self {
            Self::Number { primitive, nullable } => {
                let mut values = lanes[0].numbers().clone();
                if primitive.width() > 8 {
                    let halves = values.values::<u64>().iter().zip(lanes[1].values::<u64>());
                    values =
                        halves.map(|(low, high)| u128::from(*high) << 64 | u128::from(*low)).collect::<Vec<_>>().into();
                }
                let values = values.reinterpret(*primitive).into();
                Ok(if *nullable { Column::nullable(lanes[lanes.len() - 1].numbers().buffer(), values) } else { values })
            }
            Self::Interned { data_type, interner } => {
                let (strings, mut builder) = (interner.resolve(lanes[0].values())?, Builder::new(data_type));
                if let Builder::Strings(_) = builder {
                    return Ok(strings.into());
                }
                strings.iter().try_for_each(|mut bytes| plain::read(&mut bytes, &mut builder))?;
                Ok(builder.finish())
            }
        }
    }
}

/// One thread's use of a codec. It interns each entry of the current dictionary once.
pub struct KeyEncoder<'a> {
    codec: &'a KeyCodec,
    numbers: CodeMap,
}

impl<'a> KeyEncoder<'a> {
    pub fn new(codec: &'a KeyCodec) -> Self {
        Self { codec, numbers: CodeMap::reading_ahead() }
    }

    /// Appends the column's lanes, each flat or constant.
    pub fn encode(&mut self, column: &Column, lanes: &mut Vec<Column>) -> Result<()> {
        if let Some(value) = column.as_constant() {
            let first = lanes.len();
            self.encode(value, lanes)?;
            lanes[first..].iter_mut().for_each(|lane| *lane = lane.repeat(column.len()));
            return Ok(());
        }
        match (self.codec, column) {
            (KeyCodec::Interned { interner, .. }, Column::Coded(coded)) => {
                let mut find = |codes: Vec<u32>| intern(interner, coded.dictionary.values(), &codes);
                lanes.push(self.numbers.translate(coded, &mut find)?.into());
            }
            (KeyCodec::Interned { interner, .. }, _) => {
                lanes.push(intern(interner, column, &crate::all(column.len()))?.into())
            }
            (KeyCodec::Number { .. }, _) => {
                let (nulls, values) = column.flatten().split_nulls();
                let values = nulls
                    .as_ref()
                    .map_or_else(|| values.numbers().clone(), |nulls| zero_fillers(values.numbers(), nulls));
                match values.primitive().width() {
                    ..=8 => lanes.push(values.into()),
                    _ => lanes.extend([0, 64].map(|shift| {
                        values.values::<u128>().iter().map(|value| (value >> shift) as u64).collect::<Vec<_>>().into()
                    })),
                }
                lanes.extend(nulls.map(Column::from));
            }
        }
        Ok(())
    }
}

fn intern(interner: &Interner, column: &Column, rows: &[u32]) -> Result<Vec<u32>> {
    if let Column::Strings(strings) = column {
        return interner.intern(strings, rows);
    }
    let mut plain_values = StringsBuilder::default();
    for row in rows {
        plain::write(column, *row as usize, plain_values.writer());
        plain_values.end_row();
    }
    interner.intern(&plain_values.finish(), &crate::all(rows.len()))
}

/// All NULLs must make the same key, whatever lies under them.
fn zero_fillers(values: &Numbers, nulls: &[u8]) -> Numbers {
    with_bits!(values.primitive(), T => {
        values.values::<T>().iter().zip(nulls).map(|(value, null)| if *null == 0 { *value } else { 0 }).collect::<Vec<T>>().into()
    })
}
