//! Splits bytes into tokens, one at a time and without allocating. Bad input is a token too, so looking ahead never fails.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or a bare name.
    Word,
    /// `` `name` `` or `"name"`.
    QuotedName,
    Number,
    /// `'text'`, `x'41'`, `b'01'` or `$tag$text$tag$`.
    String,
    Symbol,
    UnclosedQuote,
    UnclosedComment,
    Unknown,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    /// The first token at or after `offset`.
    pub fn first(sql: &[u8], offset: usize) -> Self {
        let offset = offset.min(sql.len());
        Self { kind: Kind::Unknown, start: offset, end: offset }.next(sql)
    }

    pub fn text(self, sql: &[u8]) -> &[u8] {
        &sql[self.start..self.end]
    }

    pub fn next(self, sql: &[u8]) -> Self {
        let mut start = self.end;
        loop {
            let rest = &sql[start..];
            start += match rest {
                [b' ' | b'\t'..=b'\r', ..] => 1,
                [b'-', b'-', ..] | [b'/', b'/', ..] | [b'#', b' ' | b'!', ..] => span(rest, |byte| byte != b'\n'),
                [b'/', b'*', ..] => match block_comment(rest) {
                    Some(length) => length,
                    None => return Self { kind: Kind::UnclosedComment, start, end: sql.len() },
                },
                // Unicode's blanks and the byte order mark, which come with pasted text.
                [0xc2, 0x85 | 0xa0, ..] => 2,
                [0xe2, 0x80, 0x80..=0x8d | 0xa8 | 0xa9 | 0xaf, ..]
                | [0xe2, 0x81, 0x9f | 0xa0, ..]
                | [0xe3, 0x80, 0x80, ..]
                | [0xef, 0xbb, 0xbf, ..] => 3,
                _ => break,
            };
        }
        let rest = &sql[start..];
        let previous = self.text(sql);
        let touches_operand = || {
            start == self.end
                && (matches!(self.kind, Kind::Word | Kind::QuotedName | Kind::Number)
                    || matches!(previous, b")" | b"]"))
        };
        let (kind, length) = match rest {
            [] => (Kind::End, 0),
            [b'\'', ..] => quoted(rest, 0, Kind::String),
            [b'x' | b'X' | b'b' | b'B', b'\'', ..] => quoted(rest, 1, Kind::String),
            [b'`' | b'"', ..] => quoted(rest, 0, Kind::QuotedName),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Kind::Word, span(rest, is_word_byte)),
            [b'$', ..] => heredoc(rest),
            // `t.1.2` holds no float.
            [b'0'..=b'9', ..] if previous == b"." => number_or_word(rest, span(rest, |byte| byte.is_ascii_digit())),
            [b'0'..=b'9', ..] => number_or_word(rest, number(rest)),
            [b'.', b'0'..=b'9', ..] if !touches_operand() => number_or_word(rest, number(rest)),
            [b'<', b'=', b'>', ..] => (Kind::Symbol, 3),
            [b'<' | b'>' | b'=' | b'!', b'=', ..] | [b'<' | b'-', b'>', ..] | [b'|', b'|', ..] | [b':', b':', ..] => {
                (Kind::Symbol, 2)
            }
            [byte, ..] if byte.is_ascii_punctuation() => (Kind::Symbol, 1),
            [_, tail @ ..] => (Kind::Unknown, 1 + span(tail, |byte| byte & 0xc0 == 0x80)),
        };
        Self { kind, start, end: start + length }
    }
}

/// Where `VALUES` data that begins at `start` ends: the first `;` outside quotes and comments, or the end of `sql`.
pub fn find_values_end(sql: &[u8], start: usize) -> usize {
    let mut token = Token::first(sql, start);
    while token.kind != Kind::End && token.text(sql) != b";" {
        token = token.next(sql);
    }
    token.start
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

pub fn span(bytes: &[u8], accept: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !accept(byte)).unwrap_or(bytes.len())
}

/// Block comments nest.
fn block_comment(rest: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1usize, 2);
    while depth > 0 {
        match rest.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

fn quoted(rest: &[u8], opening: usize, kind: Kind) -> (Kind, usize) {
    let quote = rest[opening];
    let mut at = opening + 1;
    while let Some(&byte) = rest.get(at) {
        if byte == quote && rest.get(at + 1) != Some(&quote) {
            return (kind, at + 1);
        }
        at += if byte == quote || byte == b'\\' { 2 } else { 1 };
    }
    (Kind::UnclosedQuote, rest.len())
}

fn heredoc(rest: &[u8]) -> (Kind, usize) {
    let length = 2 + span(&rest[1..], |byte| byte != b'$' && is_word_byte(byte));
    let Some(tag) = rest.get(..length).filter(|tag| tag.ends_with(b"$")) else {
        return (Kind::Word, length - 1);
    };
    match rest[length..].windows(length).position(|window| window[0] == b'$' && window == tag) {
        Some(text) => (Kind::String, text + 2 * length),
        None => (Kind::UnclosedQuote, rest.len()),
    }
}

/// The end of the digits from `start`, which single underscores may separate.
fn digits(rest: &[u8], start: usize, radix: u32) -> usize {
    let is_digit = |at: usize| rest.get(at).is_some_and(|&byte| char::from(byte).is_digit(radix));
    let mut at = start;
    while is_digit(at) || (at > start && rest.get(at) == Some(&b'_') && is_digit(at + 1)) {
        at += 1;
    }
    at
}

fn number(rest: &[u8]) -> usize {
    let (start, radix, exponent) = match rest {
        [b'0', b'b' | b'B', b'0' | b'1', ..] => return digits(rest, 2, 2),
        [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => (2, 16, b'p'),
        _ => (0, 10, b'e'),
    };
    let mut at = digits(rest, start, radix);
    if rest.get(at) == Some(&b'.') {
        at = digits(rest, at + 1, radix);
    }
    if rest.get(at).is_some_and(|byte| byte.eq_ignore_ascii_case(&exponent)) {
        let first = at + 1 + usize::from(matches!(rest.get(at + 1), Some(b'+' | b'-')));
        let end = digits(rest, first, 10);
        if end > first {
            at = end;
        }
    }
    at
}

/// A name may begin with digits: `1st`.
fn number_or_word(rest: &[u8], number: usize) -> (Kind, usize) {
    match number + span(&rest[number..], is_word_byte) {
        length if length == number => (Kind::Number, length),
        length if rest[..number].iter().all(|&byte| is_word_byte(byte)) => (Kind::Word, length),
        length => (Kind::Unknown, length),
    }
}
