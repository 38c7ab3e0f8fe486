//! The values of number and string tokens.

use staffa_types::Result;

use super::Parser;
use crate::ast::{Float, Literal};
use crate::lexer::{Kind, span};

const INFINITY: &[&str] = &["inf", "infinity"];

impl Parser<'_> {
    /// The literal that comes next, if one does. A sign is part of a number.
    pub fn try_literal(&mut self) -> Result<Option<Literal>> {
        let literal = match self.token.kind {
            Kind::String => return Ok(Some(Literal::String(self.string()?))),
            Kind::Word if self.at("NULL") => Literal::Null,
            Kind::Word if self.at("TRUE") => Literal::Bool(true),
            Kind::Word if self.at("FALSE") => Literal::Bool(false),
            _ if self.at_number() => self.number(false)?,
            Kind::Symbol if self.at_any(&["-", "+"]) && self.ahead().at_number() => {
                let negative = self.at("-");
                self.advance();
                self.number(negative)?
            }
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(literal))
    }

    fn at_number(&self) -> bool {
        self.token.kind == Kind::Number || (self.token.kind == Kind::Word && (self.at_any(INFINITY) || self.at("nan")))
    }

    fn number(&self, negative: bool) -> Result<Literal> {
        let literal = match self.token.kind {
            Kind::Number => number(self.text(), negative),
            _ if self.at("nan") => float("nan", false),
            _ => float("inf", negative),
        };
        literal.ok_or_else(|| self.expected("a number within the range of Float64"))
    }

    pub fn string(&mut self) -> Result<Vec<u8>> {
        if self.token.kind != Kind::String {
            return Err(self.expected("a string"));
        }
        let bytes = match self.text() {
            [b'x' | b'X', _, digits @ .., _] => pack(digits, 16, 2),
            [b'b' | b'B', _, digits @ .., _] => pack(digits, 2, 8),
            text @ [b'$', rest @ ..] => {
                let tag = 2 + span(rest, |byte| byte != b'$');
                Some(text[tag..text.len() - tag].to_vec())
            }
            text => unquote(text),
        };
        let bytes = bytes.ok_or_else(|| self.expected("a string with valid digits and escapes"))?;
        self.advance();
        Ok(bytes)
    }

    pub fn utf8_string(&mut self) -> Result<String> {
        let start = *self;
        String::from_utf8(self.string()?).map_err(|_| start.expected("a string in UTF-8"))
    }
}

fn number(text: &[u8], negative: bool) -> Option<Literal> {
    let mut text = String::from_utf8_lossy(text);
    if text.contains('_') {
        text = text.replace('_', "").into();
    }
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        _ => (&text[..], 10),
    };
    let literal = match u64::from_str_radix(digits, radix) {
        Ok(value) if !negative || value == 0 => Literal::UInt(value),
        Ok(value) if value <= 1 << 63 => Literal::Int(value.cast_signed().wrapping_neg()),
        _ if radix == 10 => float(digits, negative)?,
        _ => float(&format!("{:?}", binary_float(digits, radix)?), negative)?,
    };
    (!matches!(&literal, Literal::Float(float) if float.value.is_infinite())).then_some(literal)
}

fn float(digits: &str, negative: bool) -> Option<Literal> {
    let text = if negative { format!("-{digits}") } else { digits.to_owned() };
    Some(Literal::Float(Float { value: text.parse().ok()?, text }))
}

/// The value of `1.8p3`, as in `0x1.8p3`.
fn binary_float(digits: &str, radix: u32) -> Option<f64> {
    let (mantissa, exponent) = digits.split_once(['p', 'P']).unwrap_or((digits, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let bits = i64::from(radix.ilog2());
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - bits * fraction.len() as i64;
    let mut mantissa = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(radix)?);
        if mantissa >> 120 == 0 {
            mantissa = mantissa << bits | digit;
        } else {
            // Digits this far down only break a tie in rounding.
            mantissa |= u128::from(digit != 0);
            exponent += bits;
        }
    }
    // In two steps, because the power alone may be out of range when the product is not.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// Bytes from groups of `width` digits; the first group may be short.
fn pack(digits: &[u8], radix: u32, width: usize) -> Option<Vec<u8>> {
    digits.rchunks(width).rev().map(|group| byte(group, radix)).collect()
}

fn byte(digits: &[u8], radix: u32) -> Option<u8> {
    digits.iter().try_fold(0, |value, &digit| Some(value * radix as u8 + char::from(digit).to_digit(radix)? as u8))
}

/// The content of a closed, quoted token; `None` for a bad `\x` escape.
pub fn unquote(text: &[u8]) -> Option<Vec<u8>> {
    let quote = text[0];
    let mut rest = &text[1..text.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (plain, special) = rest.split_at(span(rest, |byte| byte != quote && byte != b'\\'));
        bytes.extend_from_slice(plain);
        rest = match special {
            [b'\\', escape @ ..] if !escape.is_empty() => staffa_types::quote::read_escape(escape, &mut bytes)?,
            [_, _, tail @ ..] => {
                bytes.push(quote);
                tail
            }
            _ => return Some(bytes),
        };
    }
}
