//! The names and types of an input's columns, from its header or its first rows.

use std::collections::{HashMap, HashSet};

use memchr::memchr_iter;
use staffa_columns::BATCH_ROWS;
use staffa_text::excerpt;
use staffa_types::{DataType, Field, Result, bail};

use super::cells::{Cell, Dialect};
use super::cutter::{Chunk, Cutter};
use super::guess::Guess;
use super::json_cursor::Cursor;
use super::{Input, json};
use crate::{Format, FormatSettings, Header};

const SAMPLE_BYTES: usize = 32 << 20;

/// Reads the name of a type, as a header spells it.
pub type TypeParser<'a> = &'a dyn Fn(&str) -> Result<DataType>;

/// The input can still be read from its start afterwards.
pub fn infer_schema(
    format: Format,
    input: &mut Input,
    settings: &FormatSettings,
    parse_type: TypeParser<'_>,
) -> Result<Vec<Field>> {
    let most_rows = settings.input_format_max_rows_to_read_for_schema_inference;
    let fields = match format {
        Format::Parquet => crate::parquet::schema(input.file()?)?,
        Format::JsonEachRow => {
            input.preview(|stream| objects(Cutter::new(stream, Box::<json::Objects>::default()), most_rows))?
        }
        _ if let Some(dialect) = Dialect::new(format, settings) => {
            input.preview(|stream| delimited(&dialect, dialect.cutter(stream)?, most_rows, parse_type))?
        }
        _ => bail!(
            CANNOT_EXTRACT_TABLE_STRUCTURE,
            "Columns cannot be inferred from {}: give the structure",
            format.name()
        ),
    };
    if fields.is_empty() {
        bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "Columns cannot be inferred from empty {} input", format.name());
    }
    let mut names = HashSet::new();
    if let Some(repeated) = fields.iter().find(|field| !names.insert(&field.name)) {
        bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "The input has two columns named {}", excerpt(repeated.name.as_bytes()));
    }
    Ok(fields)
}

fn sample(mut cutter: Cutter<'_>, mut rows: usize, visit: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let (mut chunk, mut bytes) = (Chunk::default(), 0);
    while bytes < SAMPLE_BYTES {
        cutter.cut(rows.min(BATCH_ROWS), &mut chunk)?;
        if chunk.len() == 0 {
            break;
        }
        rows -= chunk.len();
        for (number, text) in chunk.rows() {
            visit(text).map_err(|error| error.context(format_args!("in row {number}")))?;
            bytes += text.len();
        }
    }
    Ok(())
}

fn objects(cutter: Cutter<'_>, most_rows: usize) -> Result<Vec<Field>> {
    let (mut columns, mut positions) = (Vec::new(), HashMap::new());
    sample(cutter, most_rows, &mut |text| {
        Cursor::new(json::row_start(text)).object(&mut |key, cursor| {
            if !positions.contains_key(key) {
                positions.insert(key.to_vec(), columns.len());
                columns.push((String::from_utf8_lossy(key).into_owned(), Guess::Unknown));
            }
            Guess::of_json(cursor).map(|guess| columns[positions[key]].1.add(guess, true))
        })
    })?;
    Ok(columns.into_iter().map(|(name, guess)| Field::new(name, guess.data_type())).collect())
}

fn delimited(
    dialect: &Dialect,
    mut cutter: Cutter<'_>,
    most_rows: usize,
    parse_type: TypeParser<'_>,
) -> Result<Vec<Field>> {
    let guess_row =
        |text: &[u8]| dialect.cells(text).map(|cell| guess_cell(dialect, cell?)).collect::<Result<Vec<_>>>();
    let Some(first_row) = cutter.peek_row()? else { return Ok(Vec::new()) };
    let (names, first) = (dialect.strings(first_row)?, guess_row(first_row)?);
    let named =
        |types: Vec<DataType>| names.iter().zip(types).map(|(name, data_type)| Field::new(name, data_type)).collect();
    // One name may be empty: that of an index column, or what follows a trailing separator.
    let unnamed = names.iter().position(String::is_empty);
    let could_be_names = dialect.detect_header
        && first.iter().enumerate().all(|(index, guess)| *guess == Guess::String || Some(index) == unnamed);
    let mut separators = OtherSeparators::new(first_row, names.len());
    cutter.skip_row()?;

    if dialect.header == Header::NamesAndTypes || (dialect.header == Header::None && could_be_names) {
        let cells = cutter.peek_row()?.map_or(Ok(Vec::new()), |row| dialect.strings(row))?;
        match cells.iter().map(|cell| parse_type(cell)).collect::<Result<Vec<_>>>() {
            // Only a type's own spelling counts in detection, since `text` and `date` are aliases as well as words.
            Ok(types)
                if dialect.header == Header::None
                    && types.iter().zip(&cells).any(|(t, cell)| t.to_string() != *cell) => {}
            Ok(types) if types.len() == names.len() => return Ok(named(types)),
            _ if dialect.header == Header::None => {}
            types => bail!(INCORRECT_DATA, "The header has {} names and {} types", names.len(), types?.len()),
        }
    }

    let mut columns = vec![Guess::Unknown; names.len()];
    sample(cutter, most_rows, &mut |text| {
        let row = guess_row(text)?;
        separators.see(text);
        if row.len() != columns.len() && !dialect.cells(text).is_blank() {
            let (expected, found) = (columns.len(), row.len());
            bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "Expected {expected} fields, but found {found} in {}", excerpt(text));
        }
        if row.len() == columns.len() {
            columns.iter_mut().zip(row).for_each(|(column, guess)| column.add(guess, false));
        }
        Ok(())
    })?;
    // As in ClickHouse, a row of strings is a header if some column below it is not strings.
    let types: Vec<_> = columns.iter().map(Guess::literal_type).collect();
    if *types[0].base() == DataType::String {
        separators.check()?;
    }
    let differs = |(guess, below): (&Guess, &DataType)| *guess == Guess::String && *below.base() != DataType::String;
    if dialect.header != Header::None || (could_be_names && first.iter().zip(&types).any(differs)) {
        return Ok(named(types));
    }
    columns.iter_mut().zip(first).for_each(|(column, guess)| column.add(guess, false));
    Ok(columns.iter().zip(1..).map(|(guess, number)| Field::new(format!("c{number}"), guess.literal_type())).collect())
}

/// Notices a file that reads as one column only because its fields are separated by something else.
struct OtherSeparators {
    /// Those that every row so far has had, at least as often as the first.
    candidates: Vec<(u8, usize)>,
    has_second_row: bool,
}

impl OtherSeparators {
    fn new(first_row: &[u8], fields: usize) -> Self {
        let is_one_quoted_cell = first_row.starts_with(b"\"") && first_row.trim_ascii_end().ends_with(b"\"");
        let is_doubtful = fields == 1 && !is_one_quoted_cell && !first_row.starts_with(b"{");
        let counts = b",;\t|".iter().map(|byte| (*byte, memchr_iter(*byte, first_row).count()));
        Self { candidates: counts.filter(|(_, count)| is_doubtful && *count > 0).collect(), has_second_row: false }
    }

    fn see(&mut self, row: &[u8]) {
        if !row.trim_ascii().is_empty() {
            self.has_second_row = true;
            self.candidates.retain(|(byte, count)| memchr_iter(*byte, row).count() >= *count);
        }
    }

    fn check(&self) -> Result<()> {
        match self.candidates.first() {
            Some((byte, _)) if self.has_second_row => bail!(
                CANNOT_EXTRACT_TABLE_STRUCTURE,
                "The input reads as one column, but every row contains {}. If that separates the fields, read it as CSV \
                 with format_csv_delimiter; if not, give the structure",
                excerpt(&[*byte])
            ),
            _ => Ok(()),
        }
    }
}

fn guess_cell(dialect: &Dialect, cell: Cell<'_>) -> Result<Guess> {
    if dialect.is_null(cell) || (cell.raw.is_empty() && !cell.is_quoted) {
        return Ok(Guess::Unknown);
    }
    let mut scratch = Vec::new();
    let text = dialect.literal(cell, &mut scratch)?;
    let word = if cell.is_quoted { None } else { Guess::of_word(text, false) };
    // A tuple column would be read from several CSV cells.
    let composite =
        || Guess::of_composite(text).filter(|guess| !(dialect.is_csv() && matches!(guess, Guess::Tuple(_))));
    Ok(word.or_else(composite).unwrap_or_else(|| Guess::of_string(text)))
}
