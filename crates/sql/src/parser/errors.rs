//! Errors that point into the source.

use staffa_types::{Error, Result, bail, error};

use super::Parser;
use crate::lexer::{Kind, span};

/// How many characters are shown on either side of the place.
const CONTEXT: usize = 60;

impl Parser<'_> {
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let found = match self.token.kind {
            Kind::End => "the end of the input".to_owned(),
            Kind::UnclosedQuote => "a quote that is never closed".to_owned(),
            Kind::UnclosedComment => "a comment that is never closed".to_owned(),
            Kind::String | Kind::QuotedName => head(self.text()),
            _ => format!("'{}'", head(self.text())),
        };
        self.invalid(&format!("expected {what}, found {found}"))
    }

    /// A syntax error at the current token.
    #[cold]
    pub fn invalid(&self, problem: &str) -> Error {
        let place = if self.token.kind == Kind::End { self.previous_end.min(self.sql.len()) } else { self.token.start };
        let (before, after) = self.sql.split_at(place);
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        let before = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let column = 1 + characters(before).count();
        let left: String = match (column - 1).saturating_sub(CONTEXT) {
            0 => characters(before).collect(),
            hidden => "...".chars().chain(characters(before).skip(hidden)).collect(),
        };
        let right = head(&after[..span(after, |byte| byte != b'\n' && byte != b'\r')]);
        let indent = " ".repeat(left.chars().count());
        error!(SYNTAX_ERROR, "Syntax error at line {line}, column {column}: {problem}\n{left}{right}\n{indent}^\n")
    }

    /// Fails if one of `phrases`, which are valid in ClickHouse, comes next.
    pub fn refuse(&self, phrases: &[&str]) -> Result<()> {
        self.refuse_in("", phrases)
    }

    /// Like [`Self::refuse`], naming the phrase after `prefix`.
    pub fn refuse_in(&self, prefix: &str, phrases: &[&str]) -> Result<()> {
        match phrases.iter().find(|phrase| self.at(phrase)) {
            Some(phrase) => unsupported(&format!("{prefix}{phrase}")),
            None => Ok(()),
        }
    }
}

#[cold]
pub fn unsupported<T>(what: &str) -> Result<T> {
    bail!(NOT_IMPLEMENTED, "{what} is not implemented")
}

/// The start of `bytes`, safe to show.
pub fn head(bytes: &[u8]) -> String {
    let mut characters = characters(&bytes[..bytes.len().min(4 * (CONTEXT + 1))]);
    let head: String = characters.by_ref().take(CONTEXT).collect();
    if characters.next().is_some() { head + "..." } else { head }
}

/// Replaces whatever could command a terminal or reorder the line.
fn characters(bytes: &[u8]) -> impl Iterator<Item = char> {
    let decoded = bytes.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().chain((!chunk.invalid().is_empty()).then_some(char::REPLACEMENT_CHARACTER))
    });
    decoded.map(|character| match character {
        '\t' => ' ',
        '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => character,
    })
}
