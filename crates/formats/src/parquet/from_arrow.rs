//! Arrow's arrays as columns, sharing their memory where the layouts match.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float16Type, Time32MillisecondType, UInt32Type};
use arrow_array::{Array, ArrayRef};
use arrow_schema::{DataType as Arrow, Field as ArrowField, TimeUnit};
use bytes::Bytes;
use staffa_columns::{
    Buffer, Column, Dictionary, Numbers, Primitive, Strings, StringsBuilder, present_rows, with_bits,
};
use staffa_types::{DataType, Field, Result, Zone, bail, error};

/// The type that ClickHouse infers, or the nearest that there is: a map is an array of pairs.
pub fn data_type(field: &ArrowField) -> Result<DataType> {
    let base = match field.data_type() {
        Arrow::Null => return Ok(DataType::null()),
        Arrow::Boolean => DataType::Bool,
        Arrow::Int8 => DataType::Int8,
        Arrow::Int16 => DataType::Int16,
        Arrow::Int32 => DataType::Int32,
        Arrow::Int64 => DataType::Int64,
        Arrow::UInt8 => DataType::UInt8,
        Arrow::UInt16 => DataType::UInt16,
        Arrow::UInt32 => DataType::UInt32,
        Arrow::UInt64 => DataType::UInt64,
        Arrow::Float16 | Arrow::Float32 => DataType::Float32,
        Arrow::Float64 => DataType::Float64,
        Arrow::Decimal128(precision, scale) => DataType::decimal((*precision).into(), *scale as u64)?,
        Arrow::LargeBinary | Arrow::FixedSizeBinary(_) => DataType::String,
        Arrow::Date32 => DataType::Date32,
        Arrow::Timestamp(unit, _) | Arrow::Time32(unit) | Arrow::Time64(unit) => {
            let scale = match unit {
                TimeUnit::Second => 0,
                TimeUnit::Millisecond => 3,
                TimeUnit::Microsecond => 6,
                TimeUnit::Nanosecond => 9,
            };
            DataType::DateTime64 { scale, zone: Some(Zone::utc()) }
        }
        Arrow::List(element) | Arrow::Map(element, _) => DataType::array(data_type(element)?),
        Arrow::Struct(elements) => {
            // An unnamed tuple is written with its positions as names.
            let is_unnamed = elements.iter().zip(1..).all(|(element, number)| *element.name() == number.to_string());
            let name = |element: &ArrowField| if is_unnamed { String::new() } else { element.name().clone() };
            let elements = elements.iter().map(|element| Ok(Field::new(name(element), data_type(element)?)));
            DataType::Tuple(elements.collect::<Result<_>>()?)
        }
        other => {
            bail!(NOT_IMPLEMENTED, "Parquet column {} has the type {other}, which is not implemented", field.name())
        }
    };
    Ok(if field.is_nullable() { base.nullable() } else { base })
}

struct Shared(arrow_buffer::Buffer);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

fn share(buffer: &arrow_buffer::Buffer) -> Bytes {
    Bytes::from_owner(Shared(buffer.clone()))
}

pub fn null_bytes(array: &dyn Array) -> Vec<u8> {
    match array.logical_nulls() {
        Some(valid) if valid.null_count() > 0 => valid.iter().map(|valid| u8::from(!valid)).collect(),
        _ => vec![0; array.len()],
    }
}

pub fn column(array: &dyn Array, data_type: &DataType) -> Result<Column> {
    let values = values(array, data_type.base())?;
    if !data_type.is_nullable() {
        // An array or a tuple cannot be NULL, and takes its default instead.
        return Ok(if array.null_count() > 0 { clear(values, &null_bytes(array)) } else { values });
    }
    let nulls = null_bytes(array);
    let values =
        if array.null_count() > 0 && matches!(values, Column::Numbers(_)) { clear(values, &nulls) } else { values };
    Ok(Column::nullable(nulls.into(), values))
}

/// Puts the default under each NULL, where the reader leaves whatever was there.
fn clear(values: Column, nulls: &[u8]) -> Column {
    let Column::Numbers(numbers) = &values else {
        let kept = present_rows(nulls);
        return values.take(&kept).spread(&kept, nulls.len());
    };
    let cleared = with_bits!(numbers.primitive(), T => {
        let rows = numbers.values::<T>().iter().zip(nulls);
        Numbers::from(rows.map(|(value, null)| if *null == 0 { *value } else { 0 }).collect::<Vec<_>>())
    });
    cleared.reinterpret(numbers.primitive()).into()
}

fn values(array: &dyn Array, base: &DataType) -> Result<Column> {
    let list = |offsets: &[i32], elements: &dyn Array, element: &DataType| {
        Ok(Column::array(offsets.iter().map(|offset| *offset as u64).collect(), column(elements, element)?))
    };
    Ok(match (array.data_type(), base) {
        (Arrow::Null, _) => vec![0_u8; array.len()].into(),
        (Arrow::Boolean, _) => array.as_boolean().values().iter().map(u8::from).collect::<Vec<_>>().into(),
        (Arrow::Float16, _) => {
            array.as_primitive::<Float16Type>().values().iter().map(|half| half.to_f32()).collect::<Vec<_>>().into()
        }
        (Arrow::Time32(_), _) => {
            let times = array.as_primitive::<Time32MillisecondType>().values();
            times.iter().map(|time| i64::from(*time)).collect::<Vec<_>>().into()
        }
        (Arrow::Decimal128(precision, _), _) => {
            let decimals = array.as_primitive::<Decimal128Type>();
            if !decimals.iter().flatten().all(|value| staffa_text::decimal::fits(value, *precision)) {
                bail!(DECIMAL_OVERFLOW, "A value in the Parquet file has too many digits for its type {base}");
            }
            let values = decimals.values();
            match base.primitive() {
                Some(Primitive::I32) => values.iter().map(|value| *value as i32).collect::<Vec<_>>().into(),
                Some(Primitive::I64) => values.iter().map(|value| *value as i64).collect::<Vec<_>>().into(),
                _ => Numbers::from_bytes(Primitive::I128, share(values.inner())).into(),
            }
        }
        (Arrow::LargeBinary, _) => {
            let strings = array.as_binary::<i64>();
            Strings::new(Buffer::from_bytes(share(strings.offsets().inner().inner())), share(strings.values())).into()
        }
        (Arrow::FixedSizeBinary(_), DataType::String) => {
            array.as_fixed_size_binary().iter().map(Option::unwrap_or_default).collect::<Strings>().into()
        }
        (Arrow::List(_), DataType::Array(element)) => {
            list(array.as_list::<i32>().offsets(), array.as_list::<i32>().values(), element)?
        }
        (Arrow::Map(..), DataType::Array(element)) => {
            list(array.as_map().offsets(), array.as_map().entries(), element)?
        }
        (Arrow::Struct(_), DataType::Tuple(elements)) => {
            let children = array.as_struct().columns().iter().zip(elements.iter());
            let children = children.map(|(child, element)| column(child, &element.data_type));
            Column::tuple(array.len(), children.collect::<Result<Vec<_>>>()?)
        }
        (other, _) => {
            let primitive = base.primitive().ok_or_else(|| error!(LOGICAL_ERROR, "Cannot read {other} as {base}"))?;
            let (data, width) = (array.to_data(), primitive.width());
            let bytes = share(&data.buffers()[0]).slice(data.offset() * width..(data.offset() + data.len()) * width);
            Numbers::from_bytes(primitive, bytes).into()
        }
    })
}

/// There is no UUID type, so they are read as their usual text.
pub fn uuids(array: &dyn Array, data_type: &DataType) -> Column {
    let mut strings = StringsBuilder::with_capacity(array.len(), 36 * array.len());
    for uuid in array.as_fixed_size_binary() {
        for (index, byte) in uuid.unwrap_or_default().iter().enumerate() {
            strings.writer().extend(matches!(index, 4 | 6 | 8 | 10).then_some(b'-'));
            strings.writer().extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
        }
        strings.end_row();
    }
    let values = strings.finish().into();
    if data_type.is_nullable() { Column::nullable(null_bytes(array).into(), values) } else { values }
}

/// Keeps one dictionary for all the batches of a column chunk, so that work on its entries is done once.
#[derive(Default)]
pub struct DictionaryCache(Option<(ArrayRef, Arc<Dictionary>)>);

impl DictionaryCache {
    /// `array` is a dictionary of strings. If the type is Nullable, NULL is an entry after the file's own.
    pub fn column(&mut self, array: &dyn Array, data_type: &DataType) -> Result<Column> {
        let array = array.as_dictionary::<UInt32Type>();
        let (keys, entries) = (array.keys(), array.values());
        let dictionary = match &self.0 {
            Some((source, dictionary)) if Arc::ptr_eq(source, entries) => dictionary.clone(),
            _ => {
                let mut values = column(entries, data_type)?;
                if data_type.is_nullable() {
                    values = Column::concat([&values, &Column::defaults(data_type, 1)]);
                }
                self.0.insert((entries.clone(), Dictionary::new(values))).1.clone()
            }
        };
        let codes = match keys.null_count() {
            0 => Buffer::from_bytes(share(keys.values().inner())),
            _ => keys.iter().map(|key| key.unwrap_or(entries.len() as u32)).collect(),
        };
        Ok(Column::coded(codes, dictionary))
    }
}
