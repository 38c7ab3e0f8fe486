//! Strings inside other text.

use memchr::{memchr, memchr_iter, memchr2};
use staffa_types::{Result, bail, error};

const HEX: &[u8; 16] = b"0123456789ABCDEF";

/// The letter that follows the backslash for each byte, or zero if the byte stands for itself.
const SQL_ESCAPES: [u8; 256] = {
    let mut table = [0; 256];
    (table[0], table[8], table[9], table[10], table[12], table[13]) = (b'0', b'b', b't', b'n', b'f', b'r');
    (table[b'\\' as usize], table[b'\'' as usize]) = (b'\\', b'\'');
    table
};

/// With backslash escapes, as in TabSeparated.
pub fn write_escaped(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = text.iter().position(|byte| SQL_ESCAPES[usize::from(*byte)] != 0) {
        out.extend_from_slice(&text[..at]);
        out.extend_from_slice(&[b'\\', SQL_ESCAPES[usize::from(text[at])]]);
        text = &text[at + 1..];
    }
    out.extend_from_slice(text);
}

/// As a SQL literal.
pub fn write_quoted(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'\'');
    write_escaped(text, out);
    out.push(b'\'');
}

pub fn write_csv(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    let mut start = 0;
    for quote in memchr_iter(b'"', text) {
        out.extend_from_slice(&text[start..=quote]);
        start = quote;
    }
    out.extend_from_slice(&text[start..]);
    out.push(b'"');
}

/// Like ClickHouse, this escapes `/` and the two line separators that end a JavaScript string.
pub fn write_json(mut text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    while let Some(at) = text.iter().position(|byte| matches!(byte, ..0x20 | b'"' | b'\\' | b'/' | 0xe2)) {
        out.extend_from_slice(&text[..at]);
        let byte = text[at];
        text = &text[at + 1..];
        match (byte, text) {
            (0xe2, [0x80, last @ (0xa8 | 0xa9), rest @ ..]) => {
                out.extend_from_slice(if *last == 0xa8 { b"\\u2028" } else { b"\\u2029" });
                text = rest;
            }
            (0xe2, _) => out.push(byte),
            (b'"' | b'\\' | b'/', _) => out.extend_from_slice(&[b'\\', byte]),
            (8..=10 | 12 | 13, _) => out.extend_from_slice(&[b'\\', SQL_ESCAPES[usize::from(byte)]]),
            _ => out.extend_from_slice(&[b'\\', b'u', b'0', b'0', b'0' + (byte >> 4), HEX[usize::from(byte & 15)]]),
        }
    }
    out.extend_from_slice(text);
    out.push(b'"');
}

/// Undoes backslash escapes.
pub fn unescape(mut text: &[u8], out: &mut Vec<u8>) -> Result<()> {
    while let Some(at) = memchr(b'\\', text) {
        out.extend_from_slice(&text[..at]);
        text = read_escape(&text[at + 1..], out)?;
    }
    out.extend_from_slice(text);
    Ok(())
}

/// Reads a single-quoted string from the front of `text`, and returns what follows it.
pub fn read_quoted<'a>(text: &'a [u8], out: &mut Vec<u8>) -> Result<&'a [u8]> {
    let Some(mut text) = text.strip_prefix(b"'") else {
        bail!(CANNOT_PARSE_QUOTED_STRING, "Expected a string in single quotes at {}", crate::excerpt(text));
    };
    while let Some(at) = memchr2(b'\\', b'\'', text) {
        out.extend_from_slice(&text[..at]);
        text = match (text[at], &text[at + 1..]) {
            (b'\\', rest) => read_escape(rest, out)?,
            (_, [b'\'', rest @ ..]) => {
                out.push(b'\'');
                rest
            }
            (_, rest) => return Ok(rest),
        };
    }
    bail!(CANNOT_PARSE_QUOTED_STRING, "A string has no closing quote")
}

/// `text` starts after the backslash.
fn read_escape<'a>(text: &'a [u8], out: &mut Vec<u8>) -> Result<&'a [u8]> {
    staffa_types::quote::read_escape(text, out).ok_or_else(|| {
        error!(CANNOT_PARSE_ESCAPE_SEQUENCE, "Cannot parse the escape sequence at {}", crate::excerpt(text))
    })
}

/// Makes a CSV field of `out[start..]`.
pub(crate) fn quote_csv_in_place(start: usize, out: &mut Vec<u8>) {
    let end = out.len();
    out.resize(end + memchr_iter(b'"', &out[start..]).count() + 2, b'"');
    let mut target = out.len() - 1;
    for source in (start..end).rev() {
        let byte = std::mem::replace(&mut out[source], b'"');
        target -= 1 + usize::from(byte == b'"');
        out[target] = byte;
    }
}
