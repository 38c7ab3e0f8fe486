//! Parquet, through the `parquet` crate's Arrow reader and writer.

mod check;
mod from_arrow;
mod read;
mod to_arrow;
mod write;

use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::errors::ParquetError;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};
pub use read::{open, schema};
pub use write::Writer;

/// The schema with its byte arrays marked as strings, or with that mark taken off.
///
/// A String may hold any bytes, so Arrow must see binary data, or it would check for UTF-8 and refuse the rest. Other
/// programs, though, expect the mark on text.
fn mark_strings(schema: &SchemaDescriptor, mark: Option<&LogicalType>) -> Result<SchemaDescriptor, ParquetError> {
    fn visit(node: &TypePtr, mark: Option<&LogicalType>) -> Result<TypePtr, ParquetError> {
        Ok(Arc::new(match &**node {
            Type::GroupType { basic_info, fields } => Type::GroupType {
                basic_info: basic_info.clone(),
                fields: fields.iter().map(|field| visit(field, mark)).collect::<Result<_, _>>()?,
            },
            Type::PrimitiveType { basic_info, physical_type: Physical::BYTE_ARRAY, .. }
                if basic_info.converted_type() != ConvertedType::DECIMAL =>
            {
                let builder = Type::primitive_type_builder(basic_info.name(), Physical::BYTE_ARRAY);
                builder.with_repetition(basic_info.repetition()).with_logical_type(mark.cloned()).build()?
            }
            _ => return Ok(node.clone()),
        }))
    }
    Ok(SchemaDescriptor::new(visit(&schema.root_schema_ptr(), mark)?))
}
