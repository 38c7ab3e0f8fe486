//! A Parquet file as a source. A morsel is a row group, of which one page per wanted column is in memory at a time.

use std::fmt::Display;
use std::io::BufReader;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType as Arrow, Schema};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ArrowBinaryType, ProjectionMask};
use parquet::basic::{Encoding, LogicalType, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use staffa_columns::{BATCH_ROWS, Batch, Column};
use staffa_disk::FileReader;
use staffa_runtime::indexed_source;
use staffa_types::{DataType, Error, Field, Result, bail, error};

use super::check::{self, PageStream, decoding};
use super::from_arrow::{self, DictionaryCache};
use crate::input::{FileStream, check_unknown_field};
use crate::{FormatSettings, Opened, ReadRequest};

/// Batches of huge rows are kept to about this size.
const BATCH_BYTES: usize = 32 << 20;

#[derive(Clone)]
struct File {
    reader: Arc<dyn FileReader>,
    /// Known once the footer is read.
    most_page_bytes: Option<u64>,
}

impl Length for File {
    fn len(&self) -> u64 {
        self.reader.size()
    }
}

impl ChunkReader for File {
    type T = BufReader<PageStream>;

    /// Used for page headers, which are short.
    fn get_read(&self, offset: u64) -> Result<Self::T, ParquetError> {
        let stream = FileStream { file: self.reader.clone(), offset };
        Ok(BufReader::with_capacity(1024, PageStream { stream, most_bytes: self.most_page_bytes }))
    }

    fn get_bytes(&self, offset: u64, length: usize) -> Result<Bytes, ParquetError> {
        if length as u64 > self.len().saturating_sub(offset) {
            return Err(ParquetError::EOF(format!("{length} bytes at {offset} lie past the end of the file")));
        }
        let mut bytes = vec![0; length];
        self.reader.read_at(offset, &mut bytes).map_err(|error| ParquetError::External(error.into()))?;
        Ok(bytes.into())
    }
}

#[cold]
fn unreadable(cause: impl Display) -> Error {
    error!(INCORRECT_DATA, "Cannot read Parquet: {cause}")
}

fn load_footer(file: &File) -> Result<ArrowReaderMetadata, ParquetError> {
    // The column chunks refer to the schema, so the footer is decoded again with the changed one.
    let original = ParquetMetaDataReader::new().parse_and_finish(file)?;
    check::footer(&original, file.len())?;
    let schema = super::mark_strings(original.file_metadata().schema_descr(), None)?;
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true).with_parquet_schema(Arc::new(schema));
    ArrowReaderMetadata::load(file, options.with_arrow_binary_type(Some(ArrowBinaryType::LargeBinary)))
}

pub fn schema(file: Arc<dyn FileReader>) -> Result<Vec<Field>> {
    let footer = decoding(|| load_footer(&File { reader: file, most_page_bytes: None })).map_err(unreadable)?;
    footer.schema().fields().iter().map(|field| Ok(Field::new(field.name(), from_arrow::data_type(field)?))).collect()
}

pub fn open(file: Arc<dyn FileReader>, request: &ReadRequest, settings: &FormatSettings) -> Result<Opened> {
    let mut file = File { reader: file, most_page_bytes: None };
    let footer = decoding(|| load_footer(&file)).map_err(unreadable)?;
    // A page is no larger than its chunk, and one of a modest size is harmless even if the footer is wrong about that.
    let chunks = footer.metadata().row_groups().iter().flat_map(|group| group.columns());
    file.most_page_bytes =
        Some(chunks.map(|chunk| chunk.uncompressed_size()).fold(BATCH_BYTES as i64, i64::max) as u64);
    let stored = footer.schema().fields();
    let root_of = |field: &Field| stored.find(&field.name).map(|(root, _)| root);
    if let Some(unknown) = stored.iter().find(|stored| request.fields.iter().all(|field| field.name != *stored.name()))
    {
        let mut fields = request.fields.iter().enumerate();
        let unfilled = fields.find(|(position, field)| root_of(field).is_none() && request.needs_value(*position));
        let skip = settings.input_format_skip_unknown_fields;
        check_unknown_field(skip, unknown.name().as_bytes(), unfilled.map(|(_, field)| &*field.name))?;
    }

    let wanted: Vec<_> = request.wanted.iter().map(|position| &request.fields[*position]).collect();
    let mut roots: Vec<_> = wanted.iter().filter_map(|field| root_of(field)).collect();
    roots.sort_unstable();
    roots.dedup();
    let mut outputs = Vec::new();
    for field in &wanted {
        let root = root_of(field);
        let data_type = match (root.map(|root| &stored[root]), field.data_type.base()) {
            (None, _) => field.data_type.clone(),
            // Parquet has no type for these, so they are written as their bytes.
            (Some(stored), wide @ (DataType::Int128 | DataType::UInt128))
                if *stored.data_type() == Arrow::FixedSizeBinary(16) =>
            {
                if stored.is_nullable() {
                    wide.nullable()
                } else {
                    wide.clone()
                }
            }
            (Some(stored), _) => from_arrow::data_type(stored)?,
        };
        let position = root.and_then(|root| roots.binary_search(&root).ok());
        let mark = root.and_then(|root| {
            footer.parquet_schema().root_schema().get_fields()[root].get_basic_info().logical_type_ref()
        });
        let is_uuid = mark == Some(&LogicalType::Uuid) && *data_type.base() == DataType::String;
        outputs.push(Output { data_type, position, is_uuid, keeps_nulls: field.data_type.is_nullable() });
    }

    let fields =
        wanted.iter().zip(&outputs).map(|(field, output)| Field::new(&field.name, output.data_type.clone())).collect();
    let groups = footer.metadata().num_row_groups() as u64;
    let scan = Arc::new(Scan { file, footer, roots, outputs, masks: request.masked() });
    let source = indexed_source(groups, move |group| {
        scan.check_times(group as usize)?;
        let mut group = decoding(|| RowGroup::open(scan.clone(), group as usize)).map_err(unreadable)?;
        Ok(Box::new(std::iter::from_fn(move || (group.remaining > 0).then(|| group.read()))))
    });
    Ok(Opened { fields, masks: request.masked(), source })
}

struct Scan {
    file: File,
    footer: ArrowReaderMetadata,
    /// The top-level columns to read, in the file's order.
    roots: Vec<usize>,
    outputs: Vec<Output>,
    masks: Vec<usize>,
}

impl Scan {
    fn check_times(&self, group: usize) -> Result<()> {
        let (schema, group) = (self.footer.parquet_schema(), self.footer.metadata().row_group(group));
        for (leaf, chunk) in group.columns().iter().enumerate() {
            let fits = || check::int96_fits(self.file.clone(), chunk, group.num_rows().try_into()?);
            if chunk.column_type() == Physical::INT96
                && self.roots.contains(&schema.get_column_root_idx(leaf))
                && !decoding(fits).map_err(unreadable)?
            {
                bail!(
                    VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                    "Parquet column {} has an INT96 time outside the years 1677 to 2262, which DateTime64(9) holds",
                    chunk.column_path()
                );
            }
        }
        Ok(())
    }
}

struct Output {
    data_type: DataType,
    /// Among the columns that are read, unless the file lacks it.
    position: Option<usize>,
    /// Whether the caller's type is Nullable.
    keeps_nulls: bool,
    is_uuid: bool,
}

/// A chunk that outgrew its dictionary would have to be hashed anew to be coded.
fn is_coded(chunk: &ColumnChunkMetaData) -> bool {
    match chunk.page_encoding_stats_mask() {
        Some(pages) => pages.is_only(Encoding::RLE_DICTIONARY) || pages.is_only(Encoding::PLAIN_DICTIONARY),
        None => chunk.dictionary_page_offset().is_some(),
    }
}

struct RowGroup {
    scan: Arc<Scan>,
    /// Absent if only the number of rows is wanted.
    reader: Option<ParquetRecordBatchReader>,
    remaining: usize,
    dictionaries: Vec<DictionaryCache>,
}

impl RowGroup {
    fn open(scan: Arc<Scan>, index: usize) -> Result<Self, ParquetError> {
        let (schema, group) = (scan.footer.parquet_schema(), scan.footer.metadata().row_group(index));
        let rows = usize::try_from(group.num_rows())?;
        let projection = ProjectionMask::roots(schema, scan.roots.iter().copied());
        let (mut fields, mut bytes) = (scan.footer.schema().fields().to_vec(), 0_usize);
        for (leaf, chunk) in group.columns().iter().enumerate().filter(|(leaf, _)| projection.leaf_included(*leaf)) {
            bytes = bytes.saturating_add(chunk.uncompressed_size() as usize);
            let field = &mut fields[schema.get_column_root_idx(leaf)];
            if *field.data_type() == Arrow::LargeBinary && is_coded(chunk) {
                Arc::make_mut(field).set_data_type(Arrow::Dictionary(Arrow::UInt32.into(), Arrow::LargeBinary.into()));
            }
        }
        let mut reader = None;
        if !scan.roots.is_empty() && rows > 0 {
            let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
            let footer = ArrowReaderMetadata::try_new(scan.footer.metadata().clone(), options)?;
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(scan.file.clone(), footer);
            let batch_rows = (BATCH_BYTES / (bytes / rows).max(1)).clamp(1, BATCH_ROWS);
            reader = Some(
                builder.with_row_groups(vec![index]).with_projection(projection).with_batch_size(batch_rows).build()?,
            );
        }
        let dictionaries = scan.outputs.iter().map(|_| DictionaryCache::default()).collect();
        Ok(Self { scan, reader, remaining: rows, dictionaries })
    }

    fn read(&mut self) -> Result<Batch> {
        let next = decoding(|| Ok(self.reader.as_mut().map(Iterator::next))).map_err(unreadable)?;
        let (arrays, rows): (Vec<ArrayRef>, _) = match next {
            None => (Vec::new(), self.remaining.min(BATCH_ROWS)),
            Some(Some(Ok(batch))) if batch.num_rows() <= self.remaining => (batch.columns().to_vec(), batch.num_rows()),
            Some(Some(Err(cause))) => return Err(unreadable(cause)),
            Some(_) => {
                bail!(INCORRECT_DATA, "A Parquet row group does not have the number of rows that the footer gives")
            }
        };
        self.remaining -= rows;
        let mut columns = Vec::new();
        for (Output { data_type, position, is_uuid, .. }, dictionary) in
            self.scan.outputs.iter().zip(&mut self.dictionaries)
        {
            columns.push(match position.map(|position| &arrays[position]) {
                None => Column::defaults(data_type, rows),
                Some(array) if matches!(array.data_type(), Arrow::Dictionary(..)) => {
                    dictionary.column(array, data_type)?
                }
                Some(array) if *is_uuid => from_arrow::uuids(array, data_type),
                Some(array) => from_arrow::column(array, data_type)?,
            });
        }
        for output in self.scan.masks.iter().map(|output| &self.scan.outputs[*output]) {
            columns.push(Column::from(match output.position {
                None => vec![1; rows],
                Some(_) if output.keeps_nulls => vec![0; rows],
                Some(position) => from_arrow::null_bytes(&arrays[position]),
            }));
        }
        Ok(Batch::new(columns, rows))
    }
}
