//! Integers, floats and truth values.

/// Why text is not a value. It costs nothing to make, for callers that only try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Malformed,
    OutOfRange,
}

#[inline]
pub(crate) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

#[inline]
pub fn parse_integer<T: TryFrom<i64> + TryFrom<i128> + TryFrom<u128>>(text: &[u8]) -> Result<T, Refusal> {
    let (negative, digits) = split_sign(text);
    if !(1..=18).contains(&digits.len()) {
        let value = match long_magnitude(digits)? {
            magnitude if negative => 0i128.checked_sub_unsigned(magnitude).and_then(|value| T::try_from(value).ok()),
            magnitude => T::try_from(magnitude).ok(),
        };
        return value.ok_or(Refusal::OutOfRange);
    }
    let mut value = 0;
    for byte in digits {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            return Err(Refusal::Malformed);
        }
        value = value * 10 + i64::from(digit);
    }
    T::try_from(if negative { -value } else { value }).map_err(|_| Refusal::OutOfRange)
}

fn long_magnitude(digits: &[u8]) -> Result<u128, Refusal> {
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Err(Refusal::Malformed);
    }
    // Nineteen digits cannot overflow 64 bits.
    let (head, tail) = digits.split_at(digits.len().min(19));
    let head = head.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
    let step = |value: u128, digit: &u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
    tail.iter().try_fold(head.into(), step).ok_or(Refusal::OutOfRange)
}

#[inline]
pub fn parse_float<T: fast_float2::FastFloat>(text: &[u8]) -> Result<T, Refusal> {
    fast_float2::parse(text).map_err(|_| Refusal::Malformed)
}

pub fn parse_bool(text: &[u8]) -> Result<bool, Refusal> {
    let among = |words: [&str; 8]| words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
    if among(["true", "1", "t", "y", "yes", "on", "enable", "enabled"]) {
        Ok(true)
    } else if among(["false", "0", "f", "n", "no", "off", "disable", "disabled"]) {
        Ok(false)
    } else {
        Err(Refusal::Malformed)
    }
}

#[inline]
pub fn write_integer(value: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// The shortest text that reads back as the same float.
#[inline]
pub fn write_float(value: impl ryu::Float, out: &mut Vec<u8>) {
    respell_float(ryu::Buffer::new().format(value), out);
}

/// ClickHouse writes no `.0`, and an exponent only outside `1e-6..1e21`.
fn respell_float(text: &str, out: &mut Vec<u8>) {
    let exponent = text.split_once('e').and_then(|(mantissa, power)| Some((mantissa, power.parse::<i32>().ok()?)));
    let Some((mantissa, power @ -6..=20)) = exponent else {
        let text = if text == "NaN" { "nan" } else { text.strip_suffix(".0").unwrap_or(text) };
        return out.extend_from_slice(text.as_bytes());
    };
    if mantissa.starts_with('-') {
        out.push(b'-');
    }
    let digits = mantissa.bytes().filter(u8::is_ascii_digit);
    if power < 0 {
        out.extend_from_slice(&b"0.00000"[..=power.unsigned_abs() as usize]);
        out.extend(digits);
    } else {
        // Ryu turns to exponents only where every digit is before the point.
        out.extend(digits.chain(std::iter::repeat(b'0')).take(power as usize + 1));
    }
}
