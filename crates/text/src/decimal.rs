//! Decimals: integers that count units of `10^-scale`.

use crate::number::{Refusal, split_sign, write_integer};

const POWERS: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// Panics above 38.
#[inline]
pub const fn pow10(exponent: u8) -> i128 {
    POWERS[exponent as usize]
}

/// Whether a scaled integer has at most `precision` digits.
#[inline]
pub fn fits(value: i128, precision: u8) -> bool {
    value.unsigned_abs() < pow10(precision) as u128
}

/// Scales the float's shortest decimal form, so that 19.99 is 1999 hundredths. Further digits are dropped. `None` if
/// the float is not finite or the result needs more than 38 digits.
pub fn from_f64(value: f64, scale: u8) -> Option<i128> {
    parse(ryu::Buffer::new().format(value).as_bytes(), 38, scale).ok()
}

/// As [`from_f64`], by the shortest form that names this 32-bit float.
pub fn from_f32(value: f32, scale: u8) -> Option<i128> {
    parse(ryu::Buffer::new().format(value).as_bytes(), 38, scale).ok()
}

/// Reads `-12.5` or `1.25e1`. Digits past the scale are dropped, as ClickHouse documents.
pub fn parse(text: &[u8], precision: u8, scale: u8) -> Result<i128, Refusal> {
    let (negative, text) = split_sign(text);
    let (whole, rest) = split_digits(text);
    let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
    let exponent = match rest {
        _ if whole.is_empty() && fraction.is_empty() => return Err(Refusal::Malformed),
        [] => 0,
        [b'e' | b'E', exponent @ ..] => crate::number::parse_integer::<i32>(exponent)?,
        _ => return Err(Refusal::Malformed),
    };
    let kept = (whole.len() as i64 + i64::from(exponent) + i64::from(scale)).max(0) as usize;
    let mut value = 0;
    for digit in whole.iter().chain(fraction).take(kept) {
        if value >= pow10(precision - 1) {
            return Err(Refusal::OutOfRange);
        }
        value = value * 10 + i128::from(digit - b'0');
    }
    let zeros = kept.saturating_sub(whole.len() + fraction.len());
    if value != 0 && zeros != 0 {
        if zeros >= precision.into() || value >= pow10(precision - zeros as u8) {
            return Err(Refusal::OutOfRange);
        }
        value *= pow10(zeros as u8);
    }
    Ok(if negative { -value } else { value })
}

pub(crate) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// Writes without trailing zeros.
pub fn write(value: i128, scale: u8, out: &mut Vec<u8>) {
    if scale == 0 || value == 0 {
        return write_integer(value, out);
    }
    if value < 0 {
        out.push(b'-');
    }
    let mut buffer = itoa::Buffer::new();
    let digits = match u64::try_from(value.unsigned_abs()) {
        Ok(small) => buffer.format(small),
        Err(_) => buffer.format(value.unsigned_abs()),
    };
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale.into()));
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole.as_bytes() });
    let significant = fraction.trim_end_matches('0');
    if !significant.is_empty() {
        out.push(b'.');
        out.resize(out.len() + usize::from(scale) - fraction.len(), b'0');
        out.extend_from_slice(significant.as_bytes());
    }
}
