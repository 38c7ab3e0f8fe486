//! Dates and times of day.

use staffa_types::Zone;

use crate::calendar::{FOUR_DIGIT_YEARS, SECONDS_PER_DAY, civil_from_days, days_from_civil, days_in_month};
use crate::decimal::{self, pow10, split_digits};
use crate::number::Refusal::{self, Malformed, OutOfRange};
use crate::number::{parse_integer, split_sign, write_integer};

#[inline]
fn pair(value: u32) -> [u8; 2] {
    [b'0' + (value / 10) as u8, b'0' + (value % 10) as u8]
}

pub fn write_date(days: i32, out: &mut Vec<u8>) {
    let (year, month, day) = civil_from_days(days);
    if FOUR_DIGIT_YEARS.contains(&days) {
        out.extend_from_slice([pair(year as u32 / 100), pair(year as u32 % 100)].as_flattened());
    } else {
        write_integer(year, out);
    }
    let (month, day) = (pair(month), pair(day));
    out.extend_from_slice(&[b'-', month[0], month[1], b'-', day[0], day[1]]);
}

/// Writes an instant, given in units of `10^-scale` seconds, as the zone's clocks show it.
pub fn write_date_time(ticks: i64, scale: u8, zone: Zone, out: &mut Vec<u8>) {
    let unit = pow10(scale) as i64;
    let local = zone.to_local(if scale == 0 { ticks } else { ticks.div_euclid(unit) });
    write_date(local.div_euclid(SECONDS_PER_DAY) as i32, out);
    let time = local.rem_euclid(SECONDS_PER_DAY) as u32;
    let (hour, minute, second) = (pair(time / 3600), pair(time / 60 % 60), pair(time % 60));
    out.extend_from_slice(&[b' ', hour[0], hour[1], b':', minute[0], minute[1], b':', second[0], second[1]]);
    if scale > 0 {
        // The leading 1 keeps the zeros, and then makes way for the point.
        let point = out.len();
        write_integer(unit + ticks.rem_euclid(unit), out);
        out[point] = b'.';
    }
}

/// Reads `2020-01-02`, `2020/1/2` or `20200102` as days since 1970. A time of day after it is checked and dropped.
pub fn parse_date(mut text: &[u8]) -> Result<i32, Refusal> {
    let days = take_date(&mut text)?;
    parse_clock(text, 0)?;
    Ok(days.unwrap_or(0))
}

/// Reads a date with an optional time and offset, or a Unix time, as units of `10^-scale` seconds since 1970.
pub fn parse_date_time(mut text: &[u8], scale: u8, zone: Zone) -> Result<i64, Refusal> {
    let (digits, rest) = split_digits(split_sign(text).1);
    let unit = pow10(scale);
    let ticks = match (digits.len(), rest) {
        (5..=7 | 9..=12, [] | [b'.', ..]) | (8, [b'.', ..]) => decimal::parse(text, 38, scale)?,
        // Milliseconds, microseconds and nanoseconds.
        (length @ (13 | 16 | 19), []) => (parse_integer::<i128>(text)? * unit).div_euclid(pow10(length as u8 - 10)),
        _ => {
            let days = take_date(&mut text)?;
            let clock = parse_clock(text, scale)?;
            let local = i64::from(days.unwrap_or(0)) * SECONDS_PER_DAY + clock.seconds;
            let instant = match (days, clock.offset) {
                (None, _) if clock.seconds != 0 => return Err(Malformed),
                (None, _) => 0,
                (_, Some(offset)) => local - offset,
                (_, None) => zone.to_instant(local),
            };
            i128::from(instant) * unit + clock.fraction
        }
    };
    i64::try_from(ticks).map_err(|_| OutOfRange)
}

/// `None` stands for `0000-00-00`, which means the type's zero.
#[inline]
fn take_date(text: &mut &[u8]) -> Result<Option<i32>, Refusal> {
    let year = take_number(text, 4, 4)?;
    let (month, day) = if skip(text, b"-/.") {
        let month = take_number(text, 1, 2)?;
        if !skip(text, b"-/.") {
            return Err(Malformed);
        }
        (month, take_number(text, 1, 2)?)
    } else {
        (take_number(text, 2, 2)?, take_number(text, 2, 2)?)
    };
    match (year as i32, month, day) {
        (0, 0, 0) => Ok(None),
        (year, 1..=12, 1..) if day <= days_in_month(year, month) => Ok(Some(days_from_civil(year, month, day))),
        _ => Err(Malformed),
    }
}

#[derive(Default)]
struct Clock {
    seconds: i64,
    fraction: i128,
    offset: Option<i64>,
}

/// Whatever follows the date.
fn parse_clock(mut text: &[u8], scale: u8) -> Result<Clock, Refusal> {
    let mut clock = Clock::default();
    if text.is_empty() {
        return Ok(clock);
    }
    let text = &mut text;
    let separated = skip(text, b" T_");
    let hour = take_number(text, 1, 2)?;
    let colon = skip(text, b":-");
    let minute = take_number(text, 2, 2)?;
    let has_second = if colon { skip(text, b":") } else { text.first().is_some_and(u8::is_ascii_digit) };
    let second = if has_second { take_number(text, 2, 2)? } else { 0 };
    if hour > 23 || minute > 59 || second > 59 || (!separated && (colon || !has_second)) {
        return Err(Malformed);
    }
    clock.seconds = (hour * 3600 + minute * 60 + second).into();
    if has_second && let Some(after_point) = text.strip_prefix(b".") {
        let (fraction, rest) = text.split_at(1 + split_digits(after_point).0.len());
        clock.fraction = decimal::parse(fraction, 38, scale)?;
        *text = rest;
    }
    clock.offset = match text.trim_ascii_start() {
        [] => None,
        b"Z" | b"UTC" | b"GMT" => Some(0),
        [sign @ (b'+' | b'-'), rest @ ..] => Some(parse_offset(rest)? * if *sign == b'-' { -1 } else { 1 }),
        _ => return Err(Malformed),
    };
    Ok(clock)
}

fn parse_offset(mut text: &[u8]) -> Result<i64, Refusal> {
    let hours = take_number(&mut text, 1, 2)?;
    let minutes = if skip(&mut text, b":") || !text.is_empty() { take_number(&mut text, 2, 2)? } else { 0 };
    if text.is_empty() && hours < 24 && minutes < 60 {
        Ok((hours * 3600 + minutes * 60).into())
    } else {
        Err(Malformed)
    }
}

#[inline]
fn skip(text: &mut &[u8], any_of: &[u8]) -> bool {
    let found = text.first().is_some_and(|byte| any_of.iter().any(|other| other == byte));
    *text = &text[usize::from(found)..];
    found
}

#[inline]
fn take_number(text: &mut &[u8], fewest_digits: usize, most_digits: usize) -> Result<u32, Refusal> {
    let (mut value, mut length) = (0, 0);
    while length < most_digits
        && let Some(digit @ b'0'..=b'9') = text.get(length)
    {
        value = value * 10 + u32::from(digit - b'0');
        length += 1;
    }
    *text = &text[length..];
    if length < fewest_digits { Err(Malformed) } else { Ok(value) }
}
