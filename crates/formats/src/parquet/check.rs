//! What the `parquet` crate takes on trust.

use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::Int96Type;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::reader::{ChunkReader, SerializedPageReader};
use staffa_columns::{BATCH_ROWS, plain};

use crate::input::FileStream;

/// The crate's decoders index by lengths that they read, so a damaged file can make them panic.
pub fn decoding<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(ParquetError::General("the file is damaged".into())))
}

pub fn footer(footer: &ParquetMetaData, file_bytes: u64) -> Result<()> {
    let mut rows = 0;
    for group in footer.row_groups() {
        rows += i128::from(group.num_rows());
        for chunk in group.columns() {
            let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
            let end = i128::from(start) + i128::from(chunk.compressed_size());
            if start < 0 || chunk.compressed_size() < 0 || end > file_bytes.into() {
                return Err(ParquetError::General(format!("column {} lies outside the file", chunk.column_path())));
            }
        }
    }
    match footer.file_metadata().num_rows() {
        stated if rows == stated.into() => Ok(()),
        stated => Err(ParquetError::General(format!("the footer gives {stated} rows, and its row groups {rows}"))),
    }
}

/// The bytes from a page's header on. The crate allocates what a header claims, so the first read checks that.
pub struct PageStream {
    pub stream: FileStream,
    /// Gone once the header is checked.
    pub most_bytes: Option<u64>,
}

impl Read for PageStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        match self.most_bytes.take().and_then(|most| claims_too_much(&buffer[..length], most)) {
            Some(true) => Err(io::Error::other("a page's header gives an impossible size")),
            _ => Ok(length),
        }
    }
}

/// `None` leaves a header that starts in any other way to the crate.
fn claims_too_much(mut header: &[u8], most_bytes: u64) -> Option<bool> {
    const DICTIONARY_PAGE: u64 = 2;
    /// In Thrift's compact protocol: the next field, if it is a 32-bit integer, whose lowest bit is its sign.
    fn next_integer(bytes: &mut &[u8]) -> Option<u64> {
        *bytes = bytes.strip_prefix(&[0x15])?;
        plain::read_varint(bytes).ok().map(|zigzag| zigzag >> 1)
    }
    let (kind, bytes) = (next_integer(&mut header)?, next_integer(&mut header)?);
    if bytes > most_bytes || kind != DICTIONARY_PAGE {
        return Some(bytes > most_bytes);
    }
    // The compressed size and perhaps a checksum come before the structure that starts with the number of entries.
    while next_integer(&mut header).is_some() {}
    Some(next_integer(&mut header.get(1..)?)? > bytes.max(8))
}

/// Whether all of an INT96 chunk's times fit 64 bits of nanoseconds. The Arrow reader wraps those that do not.
pub fn int96_fits(file: impl ChunkReader + 'static, chunk: &ColumnChunkMetaData, rows: usize) -> Result<bool> {
    let pages = SerializedPageReader::new(Arc::new(file), chunk, rows, None)?;
    let mut reader = ColumnReaderImpl::<Int96Type>::new(chunk.column_descr_ptr(), Box::new(pages));
    loop {
        let mut times = Vec::new();
        if reader.read_records(BATCH_ROWS, Some(&mut Vec::new()), Some(&mut Vec::new()), &mut times)?.0 == 0 {
            return Ok(true);
        }
        if times.iter().any(|time| time.to_seconds().abs_diff(time.to_nanos() / 1_000_000_000) > 1) {
            return Ok(false);
        }
    }
}

#[cfg(test)]
mod tests {
    use parquet::data_type::Int96;
    use parquet::file::writer::SerializedFileWriter;
    use parquet::schema::parser::parse_message_type;
    use staffa_types::{Code, Value};

    use super::*;
    use crate::{Format, FormatSettings, Input, ReadRequest, infer_schema, reader};

    fn read_int96(julian_day: u32) -> staffa_types::Result<Value> {
        let schema = Arc::new(parse_message_type("message m { optional int96 t; }").unwrap());
        let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
        let mut group = file.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int96Type>().write_batch(&[Int96::from(vec![5, 0, julian_day])], Some(&[0, 1]), None).unwrap();
        column.close().unwrap();
        group.close().unwrap();

        let (mut input, settings) = (Input::from_bytes(file.into_inner().unwrap()), FormatSettings::default());
        let fields = infer_schema(Format::Parquet, &mut input, &settings, &|_| unreachable!())?;
        let opened = reader(Format::Parquet, input, ReadRequest::new(&fields), &settings)?;
        let mut rows = opened.source.open();
        rows.claim()?;
        Ok(rows.read()?.unwrap().columns[0].value(1))
    }

    #[test]
    fn page_headers_cannot_claim_huge_sizes() {
        let claims = |bytes: &[u8], entries: &[u8]| {
            claims_too_much(&[b"\x15\x04\x15", bytes, b"\x15\x50\x4c\x15", entries].concat(), 1000)
        };
        let (forty, huge) = (b"\x50", b"\xfe\xff\xff\xff\x0f");
        assert_eq!([claims(forty, forty), claims(huge, forty), claims(forty, huge)], [false, true, true].map(Some));
    }

    #[test]
    fn int96_times_are_exact_or_refused() {
        assert_eq!(read_int96(2_440_589).unwrap(), Value::Int(86_400_000_000_005));
        // 9999-12-31 and 0001-01-01.
        for day in [5_373_484, 1_721_426] {
            assert_eq!(read_int96(day).unwrap_err().code(), Code::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE);
        }
    }
}
