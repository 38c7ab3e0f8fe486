//! Walks JSON without building a tree. Numbers stay text, so that decimals and wide integers are exact, and strings may
//! hold any bytes, as ClickHouse writes them.

use memchr::{memchr, memchr2};
use staffa_text::excerpt;
use staffa_text::number::parse_float;
use staffa_types::{Error, Result, bail, error};

const DEEPEST: usize = 128;

pub struct Cursor<'a> {
    rest: &'a [u8],
    depth: usize,
}

/// The length of a string's contents, given the text after its opening quote.
#[inline]
pub fn string_length(inside: &[u8]) -> Option<usize> {
    let mut start = 0;
    loop {
        let found = start + memchr2(b'"', b'\\', inside.get(start..)?)?;
        if inside[found] == b'"' {
            return Some(found);
        }
        start = found + 2;
    }
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text, depth: 0 }
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.first().copied()
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.unexpected(&excerpt(&[byte]))) }
    }

    #[cold]
    pub fn unexpected(&self, expected: &str) -> Error {
        error!(
            CANNOT_PARSE_INPUT_ASSERTION_FAILED,
            "Cannot parse JSON: expected {expected} before {}",
            excerpt(self.rest)
        )
    }

    #[inline]
    pub fn eat_null(&mut self) -> bool {
        self.peek() == Some(b'n') && self.rest.strip_prefix(b"null").map(|rest| self.rest = rest).is_some()
    }

    /// A number, `true`, `false` or `null`, unchecked.
    #[inline]
    pub fn word(&mut self) -> Result<&'a [u8]> {
        self.peek();
        let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
        let (word, rest) = self.rest.split_at(self.rest.iter().take_while(in_word).count());
        self.rest = rest;
        if word.is_empty() { Err(self.unexpected("a value")) } else { Ok(word) }
    }

    /// A string's contents, still escaped.
    #[inline]
    pub fn string(&mut self) -> Result<&'a [u8]> {
        self.expect(b'"')?;
        let length = string_length(self.rest).ok_or_else(|| self.unexpected("a string with a closing quote"))?;
        let contents = &self.rest[..length];
        self.rest = &self.rest[length + 1..];
        Ok(contents)
    }

    /// Calls `element`, which must consume a value, for each one in an array.
    pub fn array(&mut self, element: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.list(b'[', b']', element)
    }

    /// Calls `member`, which must consume the value, with each unescaped key of an object.
    pub fn object(&mut self, member: &mut dyn FnMut(&[u8], &mut Self) -> Result<()>) -> Result<()> {
        let mut scratch = Vec::new();
        self.list(b'{', b'}', &mut |cursor| {
            let key = unescape(cursor.string()?, &mut scratch)?;
            cursor.expect(b':')?;
            member(key, cursor)
        })
    }

    fn list(&mut self, open: u8, close: u8, item: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(open)?;
        self.depth += 1;
        if self.depth > DEEPEST {
            bail!(TOO_DEEP_RECURSION, "JSON is nested more than {DEEPEST} levels deep");
        }
        while self.peek() != Some(close) {
            item(self)?;
            if !self.eat(b',') {
                break;
            }
        }
        self.depth -= 1;
        self.expect(close)
    }

    /// Passes over any value, and returns its text.
    pub fn value(&mut self) -> Result<&'a [u8]> {
        let first = self.peek();
        let start = self.rest;
        match first {
            Some(b'"') => _ = self.string()?,
            Some(b'[') => self.array(&mut |cursor| cursor.value().map(drop))?,
            Some(b'{') => self.object(&mut |_, cursor| cursor.value().map(drop))?,
            _ => match self.word()? {
                b"true" | b"false" | b"null" => {}
                number if parse_float::<f64>(number).is_ok() => {}
                _ => return Err(Self::new(start).unexpected("a value")),
            },
        }
        Ok(&start[..start.len() - self.rest.len()])
    }
}

/// The text itself if it has no escapes, and otherwise a copy in `scratch`.
#[inline]
pub fn unescape<'a>(mut text: &'a [u8], scratch: &'a mut Vec<u8>) -> Result<&'a [u8]> {
    scratch.clear();
    while let Some(at) = memchr(b'\\', text) {
        scratch.extend_from_slice(&text[..at]);
        let escape = &text[at..];
        let broken = || error!(CANNOT_PARSE_ESCAPE_SEQUENCE, "Cannot parse the escape sequence at {}", excerpt(escape));
        let (character, length) = decode_escape(escape).ok_or_else(broken)?;
        scratch.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        text = &escape[length..];
    }
    if scratch.is_empty() {
        return Ok(text);
    }
    scratch.extend_from_slice(text);
    Ok(scratch)
}

fn decode_escape(text: &[u8]) -> Option<(char, usize)> {
    let unit = |text: &[u8]| {
        let digits = text.strip_prefix(b"\\u")?.get(..4)?;
        digits.iter().try_fold(0, |unit, digit| Some(unit * 16 + char::from(*digit).to_digit(16)? as u16))
    };
    let character = match *text.get(1)? {
        b'u' => {
            let units = [unit(text)?, unit(&text[6..]).unwrap_or(0)];
            let character = char::decode_utf16(units).next()?.ok()?;
            return Some((character, 6 * character.len_utf16()));
        }
        b'b' => '\x08',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        byte @ (b'"' | b'\\' | b'/') => byte.into(),
        _ => return None,
    };
    Some((character, 2))
}
