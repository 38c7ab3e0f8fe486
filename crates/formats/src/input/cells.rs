//! The rows and cells of CSV and TabSeparated text.
//!
//! Cells are borrowed from the row and remember their quotes, because `""` is an empty string where a bare empty cell is
//! an omitted value, and `"\N"` is not NULL.

use std::io::Read;

use memchr::{memchr, memchr_iter, memchr2};
use staffa_text::{escape, excerpt};
use staffa_types::{Result, bail};

use super::cutter::{Cutter, Framing};
use crate::{Format, FormatSettings, Header};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Csv { delimiter: u8 },
    Escaped,
    Raw,
}

pub struct Dialect {
    pub syntax: Syntax,
    pub header: Header,
    pub detect_header: bool,
    null: String,
    skipped_lines: usize,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    /// Without the quotes around it, but still escaped.
    pub raw: &'a [u8],
    pub is_quoted: bool,
    has_escapes: bool,
}

impl<'a> Cell<'a> {
    #[inline]
    pub fn text(self, scratch: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        if !self.has_escapes {
            return Ok(self.raw);
        }
        scratch.clear();
        if self.is_quoted {
            let mut start = 0;
            for quote in memchr_iter(b'"', self.raw).step_by(2) {
                scratch.extend_from_slice(&self.raw[start..quote]);
                start = quote + 1;
            }
            scratch.extend_from_slice(&self.raw[start..]);
        } else {
            escape::unescape(self.raw, scratch)?;
        }
        Ok(scratch)
    }
}

impl Dialect {
    pub fn new(format: Format, settings: &FormatSettings) -> Option<Self> {
        let tab_separated = |syntax, header| Self {
            syntax,
            header,
            detect_header: settings.input_format_tsv_detect_header,
            null: settings.format_tsv_null_representation.clone(),
            skipped_lines: settings.input_format_tsv_skip_first_lines,
        };
        match format {
            Format::TabSeparated(header) => Some(tab_separated(Syntax::Escaped, header)),
            Format::TabSeparatedRaw(header) => Some(tab_separated(Syntax::Raw, header)),
            Format::Csv(header) => Some(Self {
                syntax: Syntax::Csv { delimiter: settings.format_csv_delimiter },
                header,
                detect_header: settings.input_format_csv_detect_header,
                null: settings.format_csv_null_representation.clone(),
                skipped_lines: settings.input_format_csv_skip_first_lines,
            }),
            _ => None,
        }
    }

    pub fn cutter<'a>(&self, stream: Box<dyn Read + Send + 'a>) -> Result<Cutter<'a>> {
        let mut cutter = Cutter::new(stream, Box::new(self.syntax));
        for _ in 0..self.skipped_lines {
            if !cutter.skip_row()? {
                break;
            }
        }
        Ok(cutter)
    }

    pub fn is_csv(&self) -> bool {
        matches!(self.syntax, Syntax::Csv { .. })
    }

    pub fn delimiter(&self) -> u8 {
        if let Syntax::Csv { delimiter } = self.syntax { delimiter } else { b'\t' }
    }

    #[inline]
    pub fn is_null(&self, cell: Cell<'_>) -> bool {
        cell.raw.first() == self.null.as_bytes().first() && cell.raw == self.null.as_bytes() && !cell.is_quoted
    }

    /// The text that CSV has inside its quotes, or that TabSeparated has without unescaping: how arrays are written.
    #[inline]
    pub fn literal<'a>(&self, cell: Cell<'a>, scratch: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        if self.is_csv() { cell.text(scratch) } else { Ok(cell.raw) }
    }

    pub fn cells<'a>(&self, row: &'a [u8]) -> Cells<'a> {
        let is_escaped = |line: &[u8]| self.syntax == Syntax::Escaped && ends_in_escape(line);
        let strip =
            |line: &'a [u8], end: &[u8]| line.strip_suffix(end).filter(|line| !is_escaped(line)).unwrap_or(line);
        Cells { syntax: self.syntax, rest: Some(strip(strip(row, b"\n"), b"\r")) }
    }

    pub fn strings(&self, row: &[u8]) -> Result<Vec<String>> {
        self.cells(row).map(|cell| Ok(String::from_utf8_lossy(cell?.text(&mut Vec::new())?).into_owned())).collect()
    }
}

fn ends_in_escape(text: &[u8]) -> bool {
    text.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
}

#[inline]
fn is_padding(byte: u8, delimiter: u8) -> bool {
    matches!(byte, b' ' | b'\t') && byte != delimiter
}

#[inline]
fn trim_start(text: &[u8], delimiter: u8) -> &[u8] {
    &text[text.iter().take_while(|byte| is_padding(**byte, delimiter)).count()..]
}

#[inline]
fn trim_end(text: &[u8], delimiter: u8) -> &[u8] {
    &text[..text.len() - text.iter().rev().take_while(|byte| is_padding(**byte, delimiter)).count()]
}

/// Where the quote is that closes a CSV cell, and whether doubled quotes come before it.
#[inline]
fn closing_quote(inside: &[u8]) -> Option<(usize, bool)> {
    let mut start = 0;
    loop {
        let quote = start + memchr(b'"', &inside[start..])?;
        if inside.get(quote + 1) != Some(&b'"') {
            return Some((quote, start > 0));
        }
        start = quote + 2;
    }
}

/// Most cells are shorter than it takes a vector search to pay off.
#[inline]
fn find_either(first: u8, second: u8, text: &[u8]) -> Option<usize> {
    let (near, far) = text.split_at(text.len().min(12));
    let found = near.iter().position(|byte| *byte == first || *byte == second);
    found.or_else(|| memchr2(first, second, far).map(|at| near.len() + at))
}

impl Framing for Syntax {
    fn row_length(&mut self, text: &[u8]) -> Option<usize> {
        let Self::Csv { delimiter } = *self else {
            let end = memchr_iter(b'\n', text).find(|end| *self == Self::Raw || !ends_in_escape(&text[..*end]));
            return end.map(|end| end + 1);
        };
        let mut position = 0;
        loop {
            let found = position + memchr2(b'\n', b'"', &text[position..])?;
            position = found + 1;
            if text[found] == b'\n' {
                return Some(position);
            }
            // A quote in the middle of a cell, as in `5" nail`, is just a character.
            if trim_end(&text[..found], delimiter).last().is_none_or(|before| *before == delimiter) {
                position += closing_quote(&text[position..])?.0 + 1;
            }
        }
    }

    fn is_last_row(&mut self, rest: &[u8]) -> Result<bool> {
        if memchr(b'\r', rest.trim_ascii_end()).is_some() && !matches!(self, Self::Csv { .. }) {
            bail!(INCORRECT_DATA, "Lines must end in a line feed, not a carriage return alone: {}", excerpt(rest));
        }
        Ok(!rest.is_empty())
    }
}

pub struct Cells<'a> {
    syntax: Syntax,
    rest: Option<&'a [u8]>,
}

impl<'a> Cells<'a> {
    /// Before any cell is taken: whether the line is empty.
    pub fn is_blank(&self) -> bool {
        self.rest.is_some_and(<[u8]>::is_empty)
    }

    /// Before any cell is taken: whether the line has nothing but this delimiter, as a spreadsheet's empty row does.
    #[inline]
    pub fn has_only(&self, delimiter: u8) -> bool {
        self.rest.is_some_and(|text| text.iter().all(|byte| *byte == delimiter))
    }

    #[inline]
    fn csv(&mut self, text: &'a [u8], delimiter: u8) -> Result<Cell<'a>> {
        let text = trim_start(text, delimiter);
        let (cell, after) = if let [b'"', inside @ ..] = text {
            let Some((end, has_escapes)) = closing_quote(inside) else {
                bail!(INCORRECT_DATA, "The closing quote is missing from {}", excerpt(text));
            };
            (Cell { raw: &inside[..end], is_quoted: true, has_escapes }, trim_start(&inside[end + 1..], delimiter))
        } else {
            let (raw, after) = text.split_at(find_either(delimiter, b'\r', text).unwrap_or(text.len()));
            (Cell { raw: trim_end(raw, delimiter), is_quoted: false, has_escapes: false }, after)
        };
        match after {
            [] => {}
            [next, rest @ ..] if *next == delimiter => self.rest = Some(rest),
            _ => bail!(INCORRECT_DATA, "Expected {} or a line feed before {}", excerpt(&[delimiter]), excerpt(after)),
        }
        Ok(cell)
    }

    #[inline]
    fn tab_separated(&mut self, text: &'a [u8]) -> Cell<'a> {
        let escape = if self.syntax == Syntax::Raw { b'\t' } else { b'\\' };
        let mut start = 0;
        while let Some(found) = find_either(b'\t', escape, &text[start..]).map(|at| start + at) {
            if text[found] == b'\t' {
                self.rest = Some(&text[found + 1..]);
                return Cell { raw: &text[..found], is_quoted: false, has_escapes: start > 0 };
            }
            start = text.len().min(found + 2);
        }
        Cell { raw: text, is_quoted: false, has_escapes: start > 0 }
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Result<Cell<'a>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let text = self.rest.take()?;
        Some(match self.syntax {
            Syntax::Csv { delimiter } => self.csv(text, delimiter),
            _ => Ok(self.tab_separated(text)),
        })
    }
}
