//! The formats that write row after row, and differ only in punctuation.

use staffa_columns::Batch;
use staffa_text::{ColumnWriter, Style};
use staffa_types::{Field, Result};

use crate::{FormatSettings, FormatWriter, Header, tuples};

pub struct RowWriter {
    fields: Vec<Field>,
    style: Style,
    /// The header, until it is written.
    pending: Vec<u8>,
    /// Each written field, with what goes before its value.
    cells: Vec<(Field, Vec<u8>)>,
    row_end: &'static [u8],
    between_rows: &'static [u8],
    has_rows: bool,
    /// Replaces the style's spelling of a NULL cell.
    null: Option<String>,
    quote_wide_integers: bool,
}

impl RowWriter {
    fn new(fields: &[Field], style: Style, opening: &[u8], delimiter: u8, row_end: &'static [u8]) -> Self {
        let written =
            if style == Style::Csv { fields.iter().flat_map(tuples::spread_field).collect() } else { fields.to_vec() };
        let cell = |(index, field)| (field, if index == 0 { opening.to_vec() } else { vec![delimiter] });
        Self {
            fields: fields.to_vec(),
            style,
            pending: Vec::new(),
            cells: written.into_iter().enumerate().map(cell).collect(),
            row_end,
            between_rows: b"",
            has_rows: false,
            null: None,
            quote_wide_integers: false,
        }
    }

    pub fn delimited(style: Style, header: Header, fields: &[Field], settings: &FormatSettings) -> Self {
        let (delimiter, null) = match style {
            Style::Csv => (settings.format_csv_delimiter, &settings.format_csv_null_representation),
            _ => (b'\t', &settings.format_tsv_null_representation),
        };
        let mut writer = Self { null: Some(null.clone()), ..Self::new(fields, style, b"", delimiter, b"\n") };
        if header >= Header::Names {
            writer.add_header_row(|field| field.name.clone());
        }
        if header == Header::NamesAndTypes {
            writer.add_header_row(|field| field.data_type.to_string());
        }
        writer
    }

    fn add_header_row(&mut self, text: fn(&Field) -> String) {
        for (field, before) in &self.cells {
            self.pending.extend_from_slice(before);
            self.style.write_string(text(field).as_bytes(), &mut self.pending);
        }
        self.pending.extend_from_slice(self.row_end);
    }

    pub fn json(fields: &[Field], settings: &FormatSettings) -> Self {
        let mut writer = Self::new(fields, Style::Json, b"{", b',', b"}\n");
        for (field, before) in &mut writer.cells {
            Style::Json.write_string(field.name.as_bytes(), before);
            before.push(b':');
        }
        Self { quote_wide_integers: settings.output_format_json_quote_64bit_integers, ..writer }
    }

    pub fn values(fields: &[Field]) -> Self {
        Self { between_rows: b",", ..Self::new(fields, Style::Quoted, b"(", b',', b")") }
    }
}

impl FormatWriter for RowWriter {
    fn write(&mut self, batch: &Batch, out: &mut Vec<u8>) -> Result<()> {
        out.append(&mut self.pending);
        let mut columns = Vec::new();
        for (field, column) in self.fields.iter().zip(&batch.columns) {
            match self.style {
                Style::Csv => tuples::spread_column(&field.data_type, column, &mut columns),
                _ => columns.push(column.clone()),
            }
        }
        let mut cells = Vec::new();
        for ((field, before), column) in self.cells.iter().zip(&columns) {
            let mut writer = ColumnWriter::new(&field.data_type, column, self.style);
            if self.quote_wide_integers {
                writer.quote_wide_integers();
            }
            cells.push((before, self.null.as_ref().and_then(|text| Some((column.split_nulls().0?, text))), writer));
        }
        for row in 0..batch.rows {
            if std::mem::replace(&mut self.has_rows, true) {
                out.extend_from_slice(self.between_rows);
            }
            for (before, nulls, writer) in &cells {
                match before[..] {
                    [delimiter] => out.push(delimiter),
                    _ => out.extend_from_slice(before),
                }
                match nulls {
                    Some((nulls, text)) if nulls[row] != 0 => out.extend_from_slice(text.as_bytes()),
                    _ => writer.write(row, out),
                }
            }
            out.extend_from_slice(self.row_end);
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        out.append(&mut self.pending);
        Ok(())
    }
}
