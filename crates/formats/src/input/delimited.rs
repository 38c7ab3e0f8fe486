//! CSV and TabSeparated rows as columns.

use std::collections::{HashMap, HashSet};

use staffa_text::excerpt;
use staffa_types::{DataType, Result, bail, error};

use super::cells::{Cell, Dialect};
use super::columns::{Columns, Target, Targets, check_unknown_field};
use super::cutter::Cutter;
use super::source::RowParser;
use crate::{FormatSettings, Header};

pub struct Parser {
    dialect: Dialect,
    /// The target of each cell in a row. An unknown field has none.
    order: Vec<Option<usize>>,
    /// The targets that the header does not name.
    absent: Vec<usize>,
}

impl Parser {
    /// Takes the header, if there is one, from the input.
    pub fn from_header(
        dialect: Dialect,
        cutter: &mut Cutter<'_>,
        targets: &Targets,
        settings: &FormatSettings,
    ) -> Result<Self> {
        let targets = &targets.all;
        let mut parser = Self { dialect, order: (0..targets.len()).map(Some).collect(), absent: Vec::new() };
        let header = parser.dialect.header;
        let Some(first_row) = cutter.peek_row()? else { return Ok(parser) };
        let names = match parser.dialect.strings(first_row) {
            names if header != Header::None => names.map_err(|error| error.context("in the header"))?,
            Ok(names) if parser.dialect.detect_header && is_header(&names, targets) => names,
            _ => return Ok(parser),
        };
        cutter.skip_row()?;
        if header == Header::None || settings.input_format_with_names_use_header {
            parser.match_names(&names, targets, settings).map_err(|error| error.context("in the header"))?;
        }
        let has_types = match header {
            Header::None => cutter.peek_row()?.is_some_and(|row| parser.spells_types(row, targets)),
            _ => header == Header::NamesAndTypes,
        };
        if has_types {
            cutter.skip_row()?;
        }
        Ok(parser)
    }

    fn match_names(&mut self, names: &[String], targets: &[Target], settings: &FormatSettings) -> Result<()> {
        let mut unmatched: HashMap<_, _> = targets.iter().map(|target| &target.field.name).zip(0..).collect();
        let (mut matched, mut unknown) = (HashSet::new(), None);
        self.order.clear();
        for name in names {
            let target = unmatched.remove(name);
            match target {
                Some(_) => _ = matched.insert(name),
                None if matched.contains(name) => bail!(INCORRECT_DATA, "Duplicate field {}", excerpt(name.as_bytes())),
                None => unknown = unknown.or(Some(name)),
            }
            self.order.push(target);
        }
        self.absent = (0..targets.len()).filter(|index| !self.order.contains(&Some(*index))).collect();
        let Some(unknown) = unknown else { return Ok(()) };
        let unfilled = self.absent.iter().map(|index| &targets[*index]).find(|target| target.needs_value);
        let skip = settings.input_format_skip_unknown_fields;
        check_unknown_field(skip, unknown.as_bytes(), unfilled.map(|target| &*target.field.name))
    }

    fn spells_types(&self, row: &[u8], targets: &[Target]) -> bool {
        let matches = |(text, target): (&String, &Option<usize>)| {
            target.is_none_or(|index| {
                text.replace(' ', "") == targets[index].field.data_type.to_string().replace(' ', "")
            })
        };
        self.dialect
            .strings(row)
            .is_ok_and(|cells| cells.len() == self.order.len() && cells.iter().zip(&self.order).all(matches))
    }

    /// A row of empty cells is data only if the columns can hold that. Otherwise it would become a made-up row of zeros.
    #[cold]
    fn check_empty_row(&self, targets: &[Target]) -> Result<()> {
        let mut given = self.order.iter().flatten().map(|index| &targets[*index]);
        let Some(target) =
            given.find(|target| target.needs_value && *target.field.data_type.base() != DataType::String)
        else {
            return Ok(());
        };
        Err(target
            .locate(error!(INCORRECT_DATA, "The row has only empty fields. Remove it, or write \\N for a default")))
    }

    #[inline]
    fn parse_cell(&self, cell: Cell<'_>, index: usize, columns: &mut Columns<'_>) -> Result<()> {
        let Target { field, parser, .. } = &columns.targets[index];
        let text = match field.data_type.base() {
            _ if self.dialect.is_null(cell) => {
                columns.push_null(index);
                return Ok(());
            }
            DataType::String if !cell.raw.is_empty() || cell.is_quoted || !self.dialect.is_csv() => {
                cell.text(&mut columns.scratch)?
            }
            _ if cell.raw.is_empty() => {
                columns.omit(index);
                return Ok(());
            }
            _ => self.dialect.literal(cell, &mut columns.scratch)?,
        };
        parser.parse(text, &mut columns.builders[index])
    }
}

/// As in ClickHouse: the row holds only names of columns, or the names of all of them.
fn is_header(cells: &[String], targets: &[Target]) -> bool {
    let names: HashSet<_> = targets.iter().map(|target| &target.field.name).collect();
    let cells: HashSet<_> = cells.iter().collect();
    cells.is_subset(&names) || names.is_subset(&cells)
}

impl RowParser for Parser {
    fn parse_row(&self, text: &[u8], columns: &mut Columns<'_>) -> Result<bool> {
        let (mut cells, expected) = (self.dialect.cells(text), self.order.len());
        if expected > 1 && cells.is_blank() {
            return Ok(false);
        }
        if expected > 1 && cells.has_only(self.dialect.delimiter()) {
            self.check_empty_row(columns.targets)?;
        }
        for (count, target) in self.order.iter().enumerate() {
            let cell = cells.next().ok_or_else(|| {
                let row = excerpt(text);
                error!(CANNOT_PARSE_INPUT_ASSERTION_FAILED, "Expected {expected} fields, but found {count} in {row}")
            })?;
            match target.map(|index| (index, &columns.targets[index])) {
                Some((index, target)) if target.is_wanted => {
                    cell.and_then(|cell| self.parse_cell(cell, index, columns))
                        .map_err(|error| target.locate(error))?;
                }
                _ => _ = cell?,
            }
        }
        if cells.next().is_some() {
            bail!(INCORRECT_DATA, "Expected {expected} fields, but found more in {}", excerpt(text));
        }
        self.absent.iter().for_each(|index| columns.omit(*index));
        Ok(true)
    }
}
