//! Quoting and backslash escapes, which SQL, type names, text formats and part metadata share.

use std::fmt::{self, Formatter, Write};

pub fn is_word(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Writes the bytes between two of `quote`, with backslash escapes.
pub fn quote(f: &mut Formatter<'_>, bytes: &[u8], quote: char) -> fmt::Result {
    f.write_char(quote)?;
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\0' => f.write_str("\\0")?,
                '\x08' => f.write_str("\\b")?,
                '\x0c' => f.write_str("\\f")?,
                '\n' => f.write_str("\\n")?,
                '\r' => f.write_str("\\r")?,
                '\t' => f.write_str("\\t")?,
                _ if character == quote || character == '\\' => write!(f, "\\{character}")?,
                _ => f.write_char(character)?,
            }
        }
        for byte in chunk.invalid() {
            write!(f, "\\x{byte:02X}")?;
        }
    }
    f.write_char(quote)
}

pub fn backquoted(name: &str) -> String {
    fmt::from_fn(|f| quote(f, name.as_bytes(), '`')).to_string()
}

/// The name, in backquotes unless it is a plain word.
pub fn identifier(name: &str) -> String {
    if is_word(name) { name.to_owned() } else { backquoted(name) }
}

/// Appends what an escape stands for and returns the text after it, or `None` if it is broken. `text` starts after the
/// backslash.
pub fn read_escape<'a>(text: &'a [u8], out: &mut Vec<u8>) -> Option<&'a [u8]> {
    let (&letter, mut rest) = text.split_first()?;
    let byte = match letter {
        b'x' => {
            let digit = |index: usize| rest.get(index).and_then(|byte| char::from(*byte).to_digit(16));
            let (high, low) = digit(0).zip(digit(1))?;
            rest = &rest[2..];
            (high * 16 + low) as u8
        }
        b'N' => return Some(rest),
        b'0' => 0,
        b'a' => 7,
        b'b' => 8,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 11,
        b'f' => 12,
        b'r' => b'\r',
        b'e' => 27,
        b'\\' | b'\'' | b'"' | b'`' | b'/' | b'=' | ..0x20 => letter,
        // The backslash stays, so that `\%` and `\d` reach LIKE and regular expressions.
        _ => {
            out.push(b'\\');
            letter
        }
    };
    out.push(byte);
    Some(rest)
}

/// The name as one harmless path component: every byte outside `A-Za-z0-9_` becomes `%XX`.
pub fn file_name(name: &str) -> String {
    let escape = |byte: u8| match byte {
        b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    name.bytes().map(escape).collect()
}
