//! Several statements in one text.

use std::io::Cursor;

use staffa_formats::Format;
use staffa_sql::ast::Statement;
use staffa_sql::{find_values_end, parse_statement};
use staffa_types::{Result, bail};

use crate::session::{catching_panics, data_format};
use crate::{CancelHandle, Request, Results, Session, Stream, Summary};

/// Statements end at a semicolon. So does the data of `INSERT ... VALUES`; that of any other format ends at an empty
/// line, as in ClickHouse.
pub struct Script<'a> {
    text: &'a [u8],
    position: usize,
    input: Option<Stream>,
    default_format: Format,
}

/// One statement of a script.
pub struct Step<'a> {
    statement: Statement,
    request: Request<'a>,
}

impl<'a> Script<'a> {
    /// `input` is the data of the first INSERT that has none of its own.
    pub fn new(text: &'a [u8], input: Option<Stream>, default_format: Format) -> Self {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        Self { text, position: 0, input, default_format }
    }

    /// Runs the statements up to the first that fails.
    pub fn run(mut self, session: &mut Session, results: &mut dyn Results) -> Result<()> {
        while let Some(step) = self.next_step()? {
            step.run(session, results)?;
        }
        Ok(())
    }

    pub fn next_step(&mut self) -> Result<Option<Step<'a>>> {
        let Some((statement, end)) = catching_panics(|| parse_statement(self.text, self.position))? else {
            return Ok(None);
        };
        let sql = self.text[self.position..end].trim_ascii();
        self.position = end;
        let rest = data_format(&statement).map(|format| self.data(format)).transpose()?;
        let request = Request { rest, default_format: self.default_format, ..Request::new(sql) };
        Ok(Some(Step { statement, request }))
    }

    fn data(&mut self, format: &str) -> Result<Stream> {
        let rest = &self.text[self.position..];
        let is_absent = rest.trim_ascii().is_empty() || (rest[0] == b';' && self.text[self.position - 1] != b'\n');
        let length = match Format::from_name(format)? {
            _ if is_absent => 0,
            Format::Values => find_values_end(self.text, self.position) - self.position,
            _ => memchr::memchr_iter(b'\n', rest)
                .map(|line_end| line_end + 1)
                .find(|next| matches!(rest[*next..], [b'\n', ..] | [b'\r', b'\n', ..]))
                .unwrap_or(rest.len()),
        };
        self.position = (self.position + length + usize::from(rest.get(length) == Some(&b';'))).min(self.text.len());
        match length {
            1.. => Ok(Box::new(Cursor::new(rest[..length].to_vec()))),
            0 if let Some(input) = self.input.take() => Ok(input),
            0 => bail!(NO_DATA_TO_INSERT, "No data to insert"),
        }
    }
}

impl<'a> Step<'a> {
    /// As written, with the comments before it and without its data.
    pub fn text(&self) -> &'a [u8] {
        self.request.sql
    }

    pub fn cancel_handle(&self) -> CancelHandle {
        self.request.cancel.clone()
    }

    pub fn run(self, session: &mut Session, results: &mut dyn Results) -> Result<Summary> {
        catching_panics(|| session.run(&self.statement, session.settings.clone(), self.request, results))
    }
}
