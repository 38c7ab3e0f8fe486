//! JSONEachRow: objects one after another, or in one array.

use std::collections::HashMap;

use staffa_columns::Builder;
use staffa_text::number::parse_integer;
use staffa_text::{ColumnParser, decimal, excerpt};
use staffa_types::{DataType, Field, Result, Value, bail, error};

use super::columns::{Columns, Targets, check_unknown_field};
use super::cutter::Framing;
use super::json_cursor::{Cursor, string_length, unescape};
use super::source::RowParser;
use crate::{FormatSettings, tuples};

/// Without the punctuation that may come before an object.
pub fn row_start(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| byte.is_ascii_whitespace() || b",[];".contains(byte)).count()..]
}

#[derive(Default)]
pub struct Objects {
    in_array: bool,
}

impl Objects {
    /// Returns where the object starts.
    fn follow_brackets(&mut self, text: &[u8]) -> usize {
        let start = text.len() - row_start(text).len();
        if let Some(bracket) = text[..start].iter().rfind(|byte| matches!(byte, b'[' | b']')) {
            self.in_array = *bracket == b'[';
        }
        start
    }
}

impl Framing for Objects {
    fn row_length(&mut self, text: &[u8]) -> Option<usize> {
        let mut position = self.follow_brackets(text);
        if *text.get(position)? != b'{' {
            // The parser will say what is wrong.
            return Some(text.len());
        }
        let mut depth = 0_usize;
        loop {
            position += text[position..].iter().position(|byte| matches!(byte, b'"' | b'{' | b'}'))? + 1;
            match text[position - 1] {
                b'"' => position += string_length(&text[position..])? + 1,
                b'{' => depth += 1,
                _ if depth == 1 => return Some(position),
                _ => depth -= 1,
            }
        }
    }

    fn is_last_row(&mut self, rest: &[u8]) -> Result<bool> {
        let is_row = self.follow_brackets(rest) < rest.len();
        if !is_row && self.in_array {
            bail!(CANNOT_READ_ALL_DATA, "The input ends before the ']' that closes the array of rows");
        }
        Ok(is_row)
    }
}

/// Reads the values of one type.
struct Node {
    base: DataType,
    parser: ColumnParser,
    /// An array's element, or a tuple's.
    children: Vec<Node>,
    keys: Keys,
}

/// The keys that an object may have.
struct Keys {
    /// With whether the value is needed.
    names: Vec<(String, bool)>,
    positions: HashMap<Vec<u8>, usize>,
    skip_unknown: Option<bool>,
}

impl Keys {
    fn new(names: Vec<(String, bool)>, skip_unknown: Option<bool>) -> Self {
        Self {
            positions: names.iter().map(|(name, _)| name.clone().into_bytes()).zip(0..).collect(),
            names,
            skip_unknown,
        }
    }

    /// Calls `member` for each known key, and leaves in `seen` which those were.
    fn read(
        &self,
        cursor: &mut Cursor<'_>,
        seen: &mut [bool],
        member: &mut dyn FnMut(usize, &mut Cursor<'_>) -> Result<()>,
    ) -> Result<()> {
        seen.fill(false);
        let (mut next, mut unknown) = (0, None);
        cursor.object(&mut |key, cursor| {
            // Keys usually come in the order of the columns.
            let is_next = self.names.get(next).is_some_and(|(name, _)| name.as_bytes() == key);
            let Some(index) = (if is_next { Some(next) } else { self.positions.get(key).copied() }) else {
                unknown.get_or_insert_with(|| key.to_vec());
                return cursor.value().map(drop);
            };
            if std::mem::replace(&mut seen[index], true) {
                bail!(INCORRECT_DATA, "Duplicate field {}", excerpt(key));
            }
            next = index + 1;
            member(index, cursor)
        })?;
        let Some(unknown) = unknown else { return Ok(()) };
        let unfilled = self.names.iter().zip(seen).find(|((_, needed), seen)| *needed && !**seen);
        check_unknown_field(self.skip_unknown, &unknown, unfilled.map(|((name, _), _)| name.as_str()))
    }
}

impl Node {
    fn new(data_type: &DataType, skip_unknown: Option<bool>) -> Self {
        let elements = match data_type {
            DataType::Array(element) => &[Field::new("", (**element).clone())],
            DataType::Tuple(elements) => &elements[..],
            _ => &[],
        };
        let key = |(index, element): (usize, &Field)| {
            (tuples::element_name(index, element), !element.data_type.is_nullable())
        };
        Self {
            base: data_type.base().clone(),
            parser: ColumnParser::new(data_type),
            children: elements.iter().map(|element| Self::new(&element.data_type, skip_unknown)).collect(),
            keys: Keys::new(elements.iter().enumerate().map(key).collect(), skip_unknown),
        }
    }

    fn read(&self, cursor: &mut Cursor<'_>, builder: &mut Builder, scratch: &mut Vec<u8>) -> Result<()> {
        if cursor.eat_null() {
            builder.push_default();
            return Ok(());
        }
        match (cursor.peek(), builder) {
            (Some(b'"'), builder) => self.parser.parse(unescape(cursor.string()?, scratch)?, builder)?,
            (_, Builder::Nullable { nulls, values }) => {
                self.read(cursor, values, scratch)?;
                nulls.push(0);
            }
            (_, Builder::Strings(strings)) => strings.push(cursor.value()?),
            (_, builder @ Builder::Numbers(_)) => self.read_word(cursor.word()?, builder)?,
            (_, Builder::Array { offsets, elements }) => {
                cursor.array(&mut |cursor| self.children[0].read(cursor, elements, scratch))?;
                offsets.push(elements.len() as u64);
            }
            (Some(b'['), Builder::Tuple { rows, fields }) => {
                let mismatch =
                    || error!(INCORRECT_DATA, "Expected an array with one value for each element of {}", self.base);
                let mut elements = self.children.iter().zip(fields);
                cursor.array(&mut |cursor| {
                    let (node, builder) = elements.next().ok_or_else(mismatch)?;
                    node.read(cursor, builder, scratch)
                })?;
                if elements.next().is_some() {
                    return Err(mismatch());
                }
                *rows += 1;
            }
            (_, Builder::Tuple { rows, fields }) => {
                let mut seen = vec![false; fields.len()];
                self.keys.read(cursor, &mut seen, &mut |at, cursor| {
                    self.children[at].read(cursor, &mut fields[at], scratch)
                })?;
                fields.iter_mut().zip(seen).filter(|(_, seen)| !seen).for_each(|(field, _)| field.push_default());
                *rows += 1;
            }
        }
        Ok(())
    }

    #[inline]
    fn read_word(&self, word: &[u8], builder: &mut Builder) -> Result<()> {
        // A bare number is a count of seconds, even if it looks like a date.
        let ticks = match self.base {
            DataType::DateTime(_) => parse_integer::<u32>(word).ok().map(i128::from),
            DataType::DateTime64 { scale, .. } if word.len() < 9 => decimal::parse(word, 18, scale).ok(),
            _ => None,
        };
        match (ticks, word) {
            (Some(ticks), _) => builder.push_value(&Value::Int(ticks)),
            (_, b"true") => self.parser.parse(b"1", builder)?,
            (_, b"false") => self.parser.parse(b"0", builder)?,
            _ => self.parser.parse(word, builder)?,
        }
        Ok(())
    }
}

pub struct Parser {
    nodes: Vec<Node>,
    keys: Keys,
}

impl Parser {
    pub fn new(targets: &Targets, settings: &FormatSettings) -> Self {
        let skip_unknown = settings.input_format_skip_unknown_fields;
        let names = targets.all.iter().map(|target| (target.field.name.clone(), target.needs_value));
        Self {
            nodes: targets.all.iter().map(|target| Node::new(&target.field.data_type, skip_unknown)).collect(),
            keys: Keys::new(names.collect(), skip_unknown),
        }
    }
}

impl RowParser for Parser {
    fn parse_row(&self, text: &[u8], columns: &mut Columns<'_>) -> Result<bool> {
        let mut seen = std::mem::take(&mut columns.seen);
        self.keys.read(&mut Cursor::new(row_start(text)), &mut seen, &mut |index, cursor| {
            let target = &columns.targets[index];
            if !target.is_wanted {
                return cursor.value().map(drop);
            }
            if cursor.eat_null() {
                columns.push_null(index);
                return Ok(());
            }
            let outcome = self.nodes[index].read(cursor, &mut columns.builders[index], &mut columns.scratch);
            outcome.map_err(|error| target.locate(error))
        })?;
        (0..seen.len()).filter(|index| !seen[*index]).for_each(|index| columns.omit(index));
        columns.seen = seen;
        Ok(true)
    }
}
