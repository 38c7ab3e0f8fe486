//! Replacing a string or a regular expression.

use memchr::memmem::Finder;
use staffa_columns::{Column, Strings};
use staffa_expr::{Resolved, Scalar};
use staffa_types::{DataType, Result, bail, error};

use crate::arguments::{Texts, accept_strings, build, check_growth, with_patterns};
use crate::regex::Regex;

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        replacer("replaceOne", false, Plain::new, Plain::apply)
            .doc("Replaces the first occurrence of a string.")
            .example("replaceOne('staffa', 'a', 'o')", "stoffa"),
        replacer("replaceAll", true, Plain::new, Plain::apply)
            .alias("replace")
            .doc("Replaces every occurrence of a string.")
            .example("replaceAll('staffa', 'a', 'o')", "stoffo"),
        replacer("replaceRegexpOne", false, Template::new, Template::apply)
            .doc(
                "Replaces the first match of a regular expression. `\\0` stands for the match, `\\1` to \
                 `\\9` for groups.",
            )
            .example(r"replaceRegexpOne('a=1 b=2', '(.)=(.)', '\\2=\\1')", "1=a b=2"),
        replacer("replaceRegexpAll", true, Template::new, Template::apply)
            .alias("regexp_replace")
            .doc("`replaceRegexpOne` for every match.")
            .example(r"replaceRegexpAll('a=1 b=2', '(.)=(.)', '\\2=\\1')", "1=a 2=b")
            .example("replaceRegexpAll('abc', 'b*', '-')", "-a--c-"),
    ]
}

fn replacer<P: Send + Sync + 'static>(
    name: &'static str,
    all: bool,
    prepare: fn(&[u8], &[u8], bool) -> Result<P>,
    apply: fn(&P, &Strings) -> Result<Column>,
) -> Scalar {
    Scalar::new(name).bind(move |call| {
        accept_strings(call, 3)?;
        let kernel = with_patterns(call, move |patterns| prepare(patterns[0], patterns[1], all), apply)?;
        Ok(Resolved::new(DataType::String, kernel))
    })
}

struct Plain {
    needle: Finder<'static>,
    replacement: Vec<u8>,
    most: usize,
}

impl Plain {
    fn new(needle: &[u8], replacement: &[u8], all: bool) -> Result<Self> {
        let most = if all { usize::MAX } else { 1 };
        Ok(Self { needle: Finder::new(needle).into_owned(), replacement: replacement.to_vec(), most })
    }

    fn apply(&self, texts: &Strings) -> Result<Column> {
        let (length, size) = (self.needle.needle().len(), texts.byte_range().len());
        if length == 0 {
            return Ok(texts.clone().into());
        }
        build(texts.len(), |row, out| {
            let mut rest = texts.get(row);
            for _ in 0..self.most {
                let Some(at) = self.needle.find(rest) else { break };
                out.extend_from_slice(&rest[..at]);
                out.extend_from_slice(&self.replacement);
                check_growth(out.len().saturating_sub(size))?;
                rest = &rest[at + length..];
            }
            out.extend_from_slice(rest);
            Ok(())
        })
    }
}

struct Template {
    /// An empty pattern replaces nothing.
    regex: Option<Regex>,
    pieces: Vec<Piece>,
    all: bool,
}

enum Piece {
    Text(Vec<u8>),
    Group(usize),
}

impl Template {
    fn new(pattern: &[u8], mut replacement: &[u8], all: bool) -> Result<Self> {
        let regex = Regex::new(pattern).map_err(|problem| error!(BAD_ARGUMENTS, "{}", problem.message()))?;
        let mut pieces = Vec::new();
        while let [byte, rest @ ..] = replacement {
            replacement = rest;
            if let (b'\\', [digit @ b'0'..=b'9', rest @ ..]) = (byte, rest) {
                let group = usize::from(digit - b'0');
                if group >= regex.group_count() {
                    bail!(BAD_ARGUMENTS, "The replacement names group {group}, which the pattern does not have");
                }
                pieces.push(Piece::Group(group));
                replacement = rest;
                continue;
            }
            if let (b'\\', [b'\\', rest @ ..]) = (byte, rest) {
                replacement = rest;
            }
            match pieces.last_mut() {
                Some(Piece::Text(text)) => text.push(*byte),
                _ => pieces.push(Piece::Text(vec![*byte])),
            }
        }
        let all = all && !regex.is_anchored();
        Ok(Self { regex: (!pattern.is_empty()).then_some(regex), pieces, all })
    }

    fn apply(&self, texts: &Strings) -> Result<Column> {
        let Some(regex) = &self.regex else { return Ok(texts.clone().into()) };
        let (mut searcher, size) = (regex.searcher_of(texts), texts.byte_range().len());
        let rows = Texts::flat(texts);
        build(texts.len(), |row, out| {
            let text = rows.get(row);
            let (mut copied, mut found) = (0, searcher.first(text));
            while let Some(groups) = found {
                let whole = groups.range(0);
                append(&text[copied..whole.start], out);
                for piece in &self.pieces {
                    out.extend_from_slice(match piece {
                        Piece::Text(text) => text,
                        Piece::Group(group) => &text[groups.range(*group)],
                    });
                    check_growth(out.len().saturating_sub(size))?;
                }
                copied = whole.end;
                // After an empty match ClickHouse moves on by a byte, not by a character.
                let from = whole.end + usize::from(whole.is_empty());
                found = if self.all && from <= text.len() { searcher.next(text, from) } else { None };
            }
            append(&text[copied..], out);
            Ok(())
        })
    }
}

/// A pattern often covers the whole text, and copying nothing still costs a call.
#[inline]
fn append(bytes: &[u8], out: &mut Vec<u8>) {
    if !bytes.is_empty() {
        out.extend_from_slice(bytes);
    }
}
