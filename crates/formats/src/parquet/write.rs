//! Batches as a Parquet file, handed out a row group at a time.

use std::fmt::Display;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowSchemaConverter, ArrowWriter};
use parquet::basic::{Compression, LogicalType};
use parquet::file::properties::WriterProperties;
use staffa_columns::{Batch, Column};
use staffa_types::{Error, Field, Result, bail, error};

use super::to_arrow;
use crate::{FormatSettings, FormatWriter};

/// A row group is held in memory, encoded, until it is complete.
const ROW_GROUP_BYTES: usize = 128 << 20;

pub struct Writer {
    fields: Vec<Field>,
    schema: SchemaRef,
    file: ArrowWriter<Vec<u8>>,
}

#[cold]
pub fn failed(cause: impl Display) -> Error {
    error!(BAD_ARGUMENTS, "Cannot write Parquet: {cause}")
}

fn compression(method: &str) -> Result<Compression> {
    Ok(match method {
        "none" => Compression::UNCOMPRESSED,
        "snappy" => Compression::SNAPPY,
        "lz4" => Compression::LZ4_RAW,
        "gzip" => Compression::GZIP(Default::default()),
        "zstd" => Compression::ZSTD(Default::default()),
        _ => bail!(
            NOT_IMPLEMENTED,
            "Parquet compression {method} is not implemented: use zstd, lz4, snappy, gzip or none"
        ),
    })
}

impl Writer {
    pub fn new(fields: &[Field], settings: &FormatSettings) -> Result<Self> {
        let describe = |Field { name, data_type }: &Field| {
            Ok(to_arrow::field(name, data_type, &to_arrow::array(data_type, &Column::from_values(data_type, &[]))?))
        };
        let schema = Arc::new(Schema::new(fields.iter().map(describe).collect::<Result<Vec<_>>>()?));
        let stored = ArrowSchemaConverter::new().convert(&schema).map_err(failed)?;
        let properties = WriterProperties::builder()
            .set_compression(compression(&settings.output_format_parquet_compression_method)?)
            .set_max_row_group_row_count(Some(settings.output_format_parquet_row_group_size.max(1)))
            .set_max_row_group_bytes(Some(ROW_GROUP_BYTES));
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_skip_arrow_metadata(true)
            .with_parquet_schema(super::mark_strings(&stored, Some(&LogicalType::String)).map_err(failed)?);
        let file = ArrowWriter::try_new_with_options(Vec::new(), schema.clone(), options).map_err(failed)?;
        Ok(Self { fields: fields.to_vec(), schema, file })
    }
}

impl FormatWriter for Writer {
    fn write(&mut self, batch: &Batch, out: &mut Vec<u8>) -> Result<()> {
        let arrays =
            self.fields.iter().zip(&batch.columns).map(|(field, column)| to_arrow::array(&field.data_type, column));
        let batch = RecordBatch::try_new(self.schema.clone(), arrays.collect::<Result<_>>()?).map_err(failed)?;
        self.file.write(&batch).map_err(failed)?;
        // The writer counts its offsets itself, so what it has written may be taken away.
        out.append(self.file.inner_mut());
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.file.finish().map_err(failed)?;
        out.append(self.file.inner_mut());
        Ok(())
    }
}
