//! Values: rows of SQL literals, or of expressions that the caller evaluates.

use memchr::{memchr, memchr2, memmem};
use staffa_columns::Builder;
use staffa_text::excerpt;
use staffa_types::{Result, bail};

use super::Evaluator;
use super::columns::Columns;
use super::cutter::Framing;
use super::source::RowParser;

/// Without the spaces and comments at the front. An unfinished `/*` stays.
fn skip_space(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text.trim_ascii_start() {
            [b'-', b'-', rest @ ..] => &rest[memchr(b'\n', rest).unwrap_or(rest.len())..],
            [b'/', b'*', rest @ ..] if let Some(end) = memmem::find(rest, b"*/") => &rest[end + 2..],
            rest => return rest,
        }
    }
}

/// Without the punctuation that may come between rows and after the last.
fn row_start(mut text: &[u8]) -> &[u8] {
    loop {
        match skip_space(text) {
            [b',' | b';', rest @ ..] => text = rest,
            rest => return rest,
        }
    }
}

pub struct Tuples;

impl Framing for Tuples {
    fn row_length(&mut self, text: &[u8]) -> Option<usize> {
        let (mut rest, mut depth) = (row_start(text), 0_usize);
        if !matches!(rest.first()?, b'(' | b'/' | b'-') {
            // The parser will say what is wrong.
            return Some(text.len());
        }
        loop {
            let found = rest.iter().position(|byte| matches!(byte, b'(' | b')' | b'\'' | b'"' | b'`' | b'-' | b'/'))?;
            let byte = rest[found];
            rest = &rest[found + 1..];
            match (byte, rest) {
                (b'(', _) => depth += 1,
                (b')', _) if depth <= 1 => return Some(text.len() - rest.len()),
                (b')', _) => depth -= 1,
                (b'-', [b'-', comment @ ..]) => rest = &comment[memchr(b'\n', comment)?..],
                (b'/', [b'*', comment @ ..]) => rest = &comment[memmem::find(comment, b"*/")? + 2..],
                (b'-' | b'/', _) => {}
                (quote, _) => rest = after_string(rest, quote)?,
            }
        }
    }

    fn is_last_row(&mut self, rest: &[u8]) -> Result<bool> {
        Ok(!row_start(rest).is_empty())
    }
}

fn after_string(mut inside: &[u8], quote: u8) -> Option<&[u8]> {
    loop {
        let found = memchr2(quote, b'\\', inside)?;
        if inside[found] == quote {
            return Some(&inside[found + 1..]);
        }
        inside = inside.get(found + 2..)?;
    }
}

/// What follows the first `length` bytes, if they are a whole cell.
fn after_cell(text: &[u8], length: usize) -> Option<&[u8]> {
    Some(skip_space(&text[length..])).filter(|rest| matches!(rest.first(), Some(b',' | b')')))
}

fn after_keyword<'a>(text: &'a [u8], keyword: &str) -> Option<&'a [u8]> {
    text.get(..keyword.len()).filter(|word| word.eq_ignore_ascii_case(keyword.as_bytes()))?;
    after_cell(text, keyword.len())
}

pub struct Parser(pub Option<Evaluator>);

impl Parser {
    /// Returns what follows the cell. A column that is not wanted is parsed too, since that finds its end.
    fn parse_cell<'a>(&self, text: &'a [u8], index: usize, columns: &mut Columns<'_>) -> Result<&'a [u8]> {
        if let Some(rest) = after_keyword(text, "NULL") {
            columns.push_null(index);
            return Ok(rest);
        }
        if let Some(rest) = after_keyword(text, "DEFAULT") {
            columns.omit(index);
            return Ok(rest);
        }
        let (target, builder) = (&columns.targets[index], &mut columns.builders[index]);
        let rows = builder.len();
        let literal = target.parser.parse_quoted(text, builder);
        let evaluate = match (literal, &self.0) {
            (Ok(length), _) if let Some(rest) = after_cell(text, length) => return Ok(rest),
            (literal, None) => return Ok(skip_space(&text[literal?..])),
            (_, Some(evaluate)) => evaluate,
        };
        builder.truncate(rows);
        let (value, length) = evaluate(text, &target.field.data_type)?;
        match (value.split_nulls(), builder) {
            ((Some(nulls), _), _) if nulls[0] != 0 => columns.push_null(index),
            ((_, value), Builder::Nullable { nulls, values }) => {
                nulls.push(0);
                values.append(&value);
            }
            ((_, value), builder) => builder.append(&value),
        }
        Ok(skip_space(&text[length..]))
    }
}

impl RowParser for Parser {
    fn parse_row(&self, text: &[u8], columns: &mut Columns<'_>) -> Result<bool> {
        let (row, targets) = (row_start(text), columns.targets);
        let Some(mut rest) = row.strip_prefix(b"(").map(skip_space) else {
            bail!(CANNOT_PARSE_INPUT_ASSERTION_FAILED, "Expected '(' before {}", excerpt(row));
        };
        for (index, target) in targets.iter().enumerate() {
            if rest.starts_with(b")") {
                bail!(SYNTAX_ERROR, "Expected {} values, but found {index} in {}", targets.len(), excerpt(row));
            }
            rest = match self.parse_cell(rest, index, columns).map_err(|error| target.locate(error))? {
                [b',', rest @ ..] => skip_space(rest),
                rest @ [b')', ..] => rest,
                rest => bail!(SYNTAX_ERROR, "Expected ',' or ')' before {}", excerpt(rest)),
            };
        }
        if rest != b")" {
            bail!(SYNTAX_ERROR, "Expected ')' after {} values, before {}", targets.len(), excerpt(rest));
        }
        Ok(true)
    }
}
