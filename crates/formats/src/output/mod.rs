//! Batches as bytes.

mod pretty;
mod rows;

use staffa_columns::Batch;
use staffa_types::{Field, Result};

use crate::{Format, FormatSettings};

/// Appends to `out`, which the caller may drain between calls. Columns may have any form.
pub trait FormatWriter {
    fn write(&mut self, batch: &Batch, out: &mut Vec<u8>) -> Result<()>;

    /// Called once, even if there were no rows.
    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()>;
}

pub fn writer(format: Format, fields: &[Field], settings: &FormatSettings) -> Result<Box<dyn FormatWriter + Send>> {
    use rows::RowWriter;
    use staffa_text::Style;
    Ok(match format {
        Format::TabSeparated(header) => Box::new(RowWriter::delimited(Style::Escaped, header, fields, settings)),
        Format::TabSeparatedRaw(header) => Box::new(RowWriter::delimited(Style::Raw, header, fields, settings)),
        Format::Csv(header) => Box::new(RowWriter::delimited(Style::Csv, header, fields, settings)),
        Format::JsonEachRow => Box::new(RowWriter::json(fields, settings)),
        Format::Values => Box::new(RowWriter::values(fields)),
        Format::Parquet => Box::new(crate::parquet::Writer::new(fields, settings)?),
        Format::PrettyCompact => Box::new(pretty::Table::new(fields, settings)),
        Format::Null => Box::new(Discard),
    })
}

struct Discard;

impl FormatWriter for Discard {
    fn write(&mut self, _: &Batch, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }
}
