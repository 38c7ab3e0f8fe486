//! What the values seen so far say about a column's type.

use std::collections::BTreeMap;

use staffa_text::number::{Refusal, parse_float, parse_integer};
use staffa_text::{escape, time};
use staffa_types::{DataType, Field, Result, Zone};

use super::json_cursor::{Cursor, unescape};

const DEEPEST_LITERAL: usize = 32;

#[derive(Clone, Default, PartialEq)]
pub enum Guess {
    /// Only NULLs.
    #[default]
    Unknown,
    Bool,
    /// The least and the greatest.
    Integer(i128, i128),
    Float,
    Time(TimeKind),
    String,
    /// Values of different kinds, which only their text can hold.
    Mixed,
    Array(Box<Guess>),
    Tuple(Vec<Guess>),
    Object(BTreeMap<String, Guess>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimeKind {
    Date,
    Seconds,
    Nanoseconds,
}

impl Guess {
    /// In JSON, truth values mix with numbers.
    pub fn add(&mut self, other: Self, is_json: bool) {
        use Guess::*;
        *self = match (std::mem::take(self), other) {
            (Unknown, known) | (known, Unknown) => known,
            (Bool, Bool) => Bool,
            (Integer(least, greatest), Integer(low, high)) => Integer(least.min(low), greatest.max(high)),
            (Integer(..) | Float, Integer(..) | Float) => Float,
            (Bool, number @ (Integer(..) | Float)) | (number @ (Integer(..) | Float), Bool) if is_json => number,
            (Time(first), Time(second)) => Time(first.max(second)),
            (Time(_) | String, Time(_) | String) => String,
            (Array(mut element), Array(other)) => {
                element.add(*other, is_json);
                Array(element)
            }
            (Tuple(mut elements), Tuple(others)) if elements.len() == others.len() => {
                elements.iter_mut().zip(others).for_each(|(element, other)| element.add(other, is_json));
                Tuple(elements)
            }
            (Object(mut members), Object(others)) => {
                others.into_iter().for_each(|(key, other)| members.entry(key).or_default().add(other, is_json));
                Object(members)
            }
            _ => Mixed,
        };
    }

    /// The type for SQL literals. Unlike JSON, they cannot be read as strings only in part.
    pub fn literal_type(&self) -> DataType {
        if self.has_mixed() { Self::String.data_type() } else { self.data_type() }
    }

    fn has_mixed(&self) -> bool {
        match self {
            Self::Array(element) => element.has_mixed(),
            Self::Tuple(elements) => elements.iter().any(Self::has_mixed),
            _ => *self == Self::Mixed,
        }
    }

    pub fn data_type(&self) -> DataType {
        let base = match self {
            Self::Bool => DataType::Bool,
            Self::Integer(_, greatest) if *greatest <= i64::MAX.into() => DataType::Int64,
            Self::Integer(0.., _) => DataType::UInt64,
            Self::Integer(..) => DataType::Int128,
            Self::Float => DataType::Float64,
            Self::Time(TimeKind::Date) => DataType::Date,
            Self::Time(TimeKind::Seconds) => DataType::DateTime(None),
            Self::Time(TimeKind::Nanoseconds) => DataType::DateTime64 { scale: 9, zone: None },
            Self::Array(element) => DataType::array(element.data_type()),
            Self::Tuple(elements) => DataType::tuple(elements.iter().map(Self::data_type)),
            Self::Object(members) if !members.is_empty() && !members.contains_key("") => {
                DataType::Tuple(members.iter().map(|(key, guess)| Field::new(key, guess.data_type())).collect())
            }
            Self::Unknown | Self::String | Self::Mixed | Self::Object(_) => DataType::String,
        };
        base.nullable()
    }

    /// Text that is not in quotes. `00501`, and an integer too long for 64 bits, would lose digits as numbers.
    pub fn of_word(word: &[u8], allow_exponent: bool) -> Option<Self> {
        let unsigned = word.strip_prefix(b"-").or(word.strip_prefix(b"+")).unwrap_or(word);
        if matches!(unsigned, [b'0', b'0'..=b'9', ..]) {
            return Some(Self::Mixed);
        }
        // `12E4` may well be a code, but `1.2E+05` and `1e-05` are how spreadsheets and programs write numbers.
        let could_be_code =
            unsigned.iter().any(|byte| matches!(byte, b'e' | b'E')) && unsigned.iter().all(u8::is_ascii_alphanumeric);
        let is_float = || (allow_exponent || !could_be_code) && parse_float::<f64>(word).is_ok();
        match parse_integer::<i128>(word) {
            Ok(value) if (i64::MIN.into()..=u64::MAX.into()).contains(&value) => Some(Self::Integer(value, value)),
            Ok(_) | Err(Refusal::OutOfRange) => Some(Self::Mixed),
            _ if word.eq_ignore_ascii_case(b"true") || word.eq_ignore_ascii_case(b"false") => Some(Self::Bool),
            _ => is_float().then_some(Self::Float),
        }
    }

    pub fn of_string(text: &[u8]) -> Self {
        if text.len() < 10 || !matches!(text[4], b'-' | b'/') || text.starts_with(b"0000") {
            return Self::String;
        }
        let Ok(nanoseconds) = time::parse_date_time(text, 9, Zone::system()) else { return Self::String };
        Self::Time(match text.len() {
            10 if time::parse_date(text).is_ok_and(|days| u16::try_from(days).is_ok()) => TimeKind::Date,
            11.. if !text.contains(&b'.') && u32::try_from(nanoseconds / 1_000_000_000).is_ok() => TimeKind::Seconds,
            _ => TimeKind::Nanoseconds,
        })
    }

    /// An array or a tuple that is all of `text`.
    pub fn of_composite(mut text: &[u8]) -> Option<Self> {
        text.first().filter(|first| matches!(first, b'[' | b'('))?;
        Self::of_literal(&mut text, 0).filter(|_| text.is_empty())
    }

    fn of_literal(text: &mut &[u8], depth: usize) -> Option<Self> {
        *text = text.trim_ascii_start();
        let close = match text.first()? {
            b'[' if depth < DEEPEST_LITERAL => b"]",
            b'(' if depth < DEEPEST_LITERAL => b")",
            b'\'' => {
                let mut string = Vec::new();
                *text = escape::read_quoted(text, &mut string).ok()?;
                return Some(Self::of_string(&string));
            }
            _ => {
                let word = text.split_off(..text.iter().position(|byte| b",]) ".contains(byte))?)?;
                return if word.eq_ignore_ascii_case(b"NULL") {
                    Some(Self::Unknown)
                } else {
                    Self::of_word(word, true)
                };
            }
        };
        let (mut element, mut elements) = (Self::Unknown, Vec::new());
        *text = text[1..].trim_ascii_start();
        while !text.starts_with(close) {
            let next = Self::of_literal(text, depth + 1)?;
            if close == b"]" {
                element.add(next, false)
            } else {
                elements.push(next)
            }
            *text = text.trim_ascii_start();
            if !text.starts_with(close) {
                *text = text.strip_prefix(b",")?.trim_ascii_start();
            }
        }
        *text = &text[1..];
        if close == b"]" {
            Some(Self::Array(element.into()))
        } else {
            (elements.len() > 1).then_some(Self::Tuple(elements))
        }
    }

    pub fn of_json(cursor: &mut Cursor<'_>) -> Result<Self> {
        Ok(match cursor.peek() {
            _ if cursor.eat_null() => Self::Unknown,
            Some(b'"') => Self::of_string(unescape(cursor.string()?, &mut Vec::new())?),
            Some(b'[') => {
                let mut element = Self::Unknown;
                cursor.array(&mut |cursor| Self::of_json(cursor).map(|next| element.add(next, true)))?;
                Self::Array(element.into())
            }
            Some(b'{') => {
                let mut members = BTreeMap::new();
                cursor.object(&mut |key, cursor| {
                    members.insert(String::from_utf8_lossy(key).into_owned(), Self::of_json(cursor)?);
                    Ok(())
                })?;
                Self::Object(members)
            }
            _ => Self::of_word(cursor.value()?, true).unwrap_or(Self::Mixed),
        })
    }
}
