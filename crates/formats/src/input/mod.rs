//! Bytes as batches.

mod bytes;
mod cells;
mod columns;
mod cutter;
mod delimited;
mod guess;
mod infer;
mod json;
mod json_cursor;
mod source;
mod values;

use staffa_columns::Column;
use staffa_runtime::Source;
use staffa_types::{DataType, Field, Result, bail};

pub(crate) use self::bytes::FileStream;
pub use self::bytes::Input;
use self::cells::Dialect;
use self::columns::Targets;
pub(crate) use self::columns::check_unknown_field;
use self::cutter::Cutter;
pub use self::infer::{TypeParser, infer_schema};
use self::source::{RowParser, TextSource};
use crate::{Format, FormatSettings};

/// Evaluates the SQL expression at the front of the bytes, which run to the end of the row. Gives one row of the type,
/// or of the type made Nullable, and the number of bytes used. It must refuse a value that does not fit.
pub type Evaluator = Box<dyn Fn(&[u8], &DataType) -> Result<(Column, usize)> + Send + Sync>;

pub struct ReadRequest {
    /// Every column that the input is taken to have.
    pub fields: Vec<Field>,
    /// The positions in `fields` of the columns to return, each at most once.
    pub wanted: Vec<usize>,
    /// The positions in `fields` of the columns that have a DEFAULT expression.
    pub with_default: Vec<usize>,
    /// For the cells of Values that are not plain literals.
    pub evaluator: Option<Evaluator>,
}

impl ReadRequest {
    /// All the columns, none with a DEFAULT.
    pub fn new(fields: &[Field]) -> Self {
        Self { fields: fields.to_vec(), wanted: (0..fields.len()).collect(), with_default: Vec::new(), evaluator: None }
    }

    /// Whether the type's default would be a made-up value for this column.
    pub(crate) fn needs_value(&self, position: usize) -> bool {
        !self.fields[position].data_type.is_nullable() && !self.with_default.contains(&position)
    }

    /// The positions in `wanted` of the columns that have a DEFAULT.
    pub(crate) fn masked(&self) -> Vec<usize> {
        (0..self.wanted.len()).filter(|index| self.with_default.contains(&self.wanted[*index])).collect()
    }
}

pub struct Opened {
    /// The first columns of each batch: the wanted ones. Their types are as requested, except that Parquet gives the
    /// file's own, which the caller casts.
    pub fields: Vec<Field>,
    /// For each further column of a batch, the position in `fields` of the column with a DEFAULT that it describes.
    /// It is a UInt8: 1 where the cell was omitted, or was NULL for a type that has none.
    pub masks: Vec<usize>,
    pub source: Box<dyn Source>,
}

/// Reads the header or the footer at once, and the rows when the source is read.
pub fn reader(format: Format, input: Input, request: ReadRequest, settings: &FormatSettings) -> Result<Opened> {
    if format == Format::Parquet {
        return crate::parquet::open(input.into_file()?, &request, settings);
    }
    let fields = request.wanted.iter().map(|position| request.fields[*position].clone()).collect();
    let masks = request.masked();
    let targets = Targets::new(&request, matches!(format, Format::Csv(_)));
    let stream = input.into_stream();
    let (cutter, parser): (_, Box<dyn RowParser>) = match format {
        Format::JsonEachRow => {
            (Cutter::new(stream, Box::<json::Objects>::default()), Box::new(json::Parser::new(&targets, settings)))
        }
        Format::Values => (Cutter::new(stream, Box::new(values::Tuples)), Box::new(values::Parser(request.evaluator))),
        _ if let Some(dialect) = Dialect::new(format, settings) => {
            let mut cutter = dialect.cutter(stream)?;
            let parser = delimited::Parser::from_header(dialect, &mut cutter, &targets, settings)?;
            (cutter, Box::new(parser))
        }
        _ => bail!(FORMAT_IS_NOT_SUITABLE_FOR_INPUT, "Format {} is not suitable for input", format.name()),
    };
    Ok(Opened { fields, masks, source: Box::new(TextSource::new(cutter, parser, targets)?) })
}
