//! Columns as Arrow's arrays, in the types that ClickHouse writes to Parquet.

use std::sync::Arc;

use arrow_array::*;
use arrow_buffer::{NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::Field as ArrowField;
use staffa_columns::{Column, Primitive};
use staffa_text::decimal::pow10;
use staffa_types::{DataType, Result, error};

use super::write::failed;
use crate::tuples::element_name;

pub fn field(name: &str, data_type: &DataType, array: &ArrayRef) -> ArrowField {
    ArrowField::new(name, array.data_type().clone(), data_type.is_nullable() || *data_type == DataType::Nothing)
}

/// Offsets that start from zero.
fn offsets(ends: &[u64]) -> OffsetBuffer<i64> {
    OffsetBuffer::new(ends.iter().map(|end| (end - ends[0]) as i64).collect())
}

pub fn array(data_type: &DataType, column: &Column) -> Result<ArrayRef> {
    let (nulls, column) = column.flatten().split_nulls();
    let valid: Option<NullBuffer> = nulls.as_ref().map(|nulls| nulls.iter().map(|null| *null == 0).collect());
    macro_rules! widened {
        ($from:ty) => {
            column.values::<$from>().iter().map(|value| (*value).into()).collect()
        };
    }
    let base = data_type.base();
    Ok(match (base, &column) {
        (DataType::Nothing, _) => Arc::new(NullArray::new(column.len())),
        (DataType::Bool, _) => {
            Arc::new(BooleanArray::new(column.values::<u8>().iter().map(|byte| *byte != 0).collect(), valid))
        }
        (DataType::UInt8, _) => Arc::new(UInt8Array::new(widened!(u8), valid)),
        (DataType::UInt16, _) => Arc::new(UInt16Array::new(widened!(u16), valid)),
        (DataType::UInt32, _) => Arc::new(UInt32Array::new(widened!(u32), valid)),
        (DataType::UInt64, _) => Arc::new(UInt64Array::new(widened!(u64), valid)),
        (DataType::Int8, _) => Arc::new(Int8Array::new(widened!(i8), valid)),
        (DataType::Int16, _) => Arc::new(Int16Array::new(widened!(i16), valid)),
        (DataType::Int32, _) => Arc::new(Int32Array::new(widened!(i32), valid)),
        (DataType::Int64 | DataType::Interval(_), _) => Arc::new(Int64Array::new(widened!(i64), valid)),
        (DataType::Float32, _) => Arc::new(Float32Array::new(widened!(f32), valid)),
        (DataType::Float64, _) => Arc::new(Float64Array::new(widened!(f64), valid)),
        (DataType::Date, _) => Arc::new(Date32Array::new(widened!(u16), valid)),
        (DataType::Date32, _) => Arc::new(Date32Array::new(widened!(i32), valid)),
        (DataType::Int128 | DataType::UInt128, _) => {
            Arc::new(FixedSizeBinaryArray::try_new(16, column.numbers().bytes().clone().into(), valid).map_err(failed)?)
        }
        (DataType::Decimal { precision, scale }, _) => {
            let values = match base.primitive() {
                Some(Primitive::I32) => widened!(i32),
                Some(Primitive::I64) => widened!(i64),
                _ => widened!(i128),
            };
            Arc::new(
                Decimal128Array::new(values, valid)
                    .with_precision_and_scale(*precision, *scale as i8)
                    .map_err(failed)?,
            )
        }
        (DataType::DateTime(_), _) => timestamps(widened!(u32), 0, valid)?,
        (DataType::DateTime64 { scale, .. }, _) => timestamps(widened!(i64), *scale, valid)?,
        (_, Column::Strings(strings)) => {
            let bytes = strings.bytes().slice(strings.byte_range()).into();
            Arc::new(LargeBinaryArray::try_new(offsets(strings.offsets()), bytes, valid).map_err(failed)?)
        }
        (DataType::Array(element), Column::Array(lists)) => {
            let elements = array(element, &lists.elements.slice(lists.used_range()))?;
            let element = field("element", element, &elements).into();
            Arc::new(LargeListArray::try_new(element, offsets(&lists.offsets), elements, None).map_err(failed)?)
        }
        (DataType::Tuple(elements), Column::Tuple(tuple)) => {
            let (mut fields, mut arrays) = (Vec::new(), Vec::new());
            for (index, (element, column)) in elements.iter().zip(&tuple.fields).enumerate() {
                arrays.push(array(&element.data_type, column)?);
                fields.push(field(&element_name(index, element), &element.data_type, &arrays[index]));
            }
            Arc::new(StructArray::try_new(fields.into(), arrays, None).map_err(failed)?)
        }
        _ => return Err(error!(LOGICAL_ERROR, "A column does not have the layout of {data_type}")),
    })
}

/// In the coarsest of Parquet's units that loses nothing.
fn timestamps(ticks: Vec<i64>, scale: u8, valid: Option<NullBuffer>) -> Result<ArrayRef> {
    let unit = scale.max(1).next_multiple_of(3);
    let factor = pow10(unit - scale) as i64;
    let scaled = |(row, ticks): (usize, i64)| {
        if valid.as_ref().is_some_and(|valid| valid.is_null(row)) { Some(0) } else { ticks.checked_mul(factor) }
    };
    let ticks: ScalarBuffer<i64> =
        (ticks.into_iter().enumerate().map(scaled).collect::<Option<_>>()).ok_or_else(|| {
            error!(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "A time is outside the range of Parquet's timestamps")
        })?;
    Ok(match unit {
        3 => Arc::new(TimestampMillisecondArray::new(ticks, valid).with_timezone("UTC")),
        6 => Arc::new(TimestampMicrosecondArray::new(ticks, valid).with_timezone("UTC")),
        _ => Arc::new(TimestampNanosecondArray::new(ticks, valid).with_timezone("UTC")),
    })
}
