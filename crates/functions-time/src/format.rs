//! Writing a date or time by a MySQL-style format.

use staffa_columns::StringsBuilder;
use staffa_expr::{Call, Resolved, Scalar};
use staffa_text::calendar::{SECONDS_PER_DAY, civil_from_days};
use staffa_text::number::write_integer;
use staffa_types::{DataType, Result, bail};

use crate::fields::{day_of_year, iso_week, iso_year};
use crate::moments::{Moments, weekday};

const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
];

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("formatDateTime")
            .alias("date_format")
            .doc(
                "Writes a date or time by a MySQL-style format, in which `%i` is the minute and `%M` the \
                 month's name.",
            )
            .example("formatDateTime(toDateTime('2024-03-15 13:47:29'), '%d %M %Y, %H:%i')", "15 March 2024, 13:47")
            .bind(bind_format),
        Scalar::new("fromUnixTimestamp")
            .alias("from_unixtime")
            .doc(
                "The time that is a number of seconds after 1970. With a format, it is written as by \
                 `formatDateTime`.",
            )
            .example("fromUnixTimestamp(86400)", "1970-01-02 00:00:00")
            .example("fromUnixTimestamp(0, '%F %T', 'Asia/Tokyo')", "1970-01-01 09:00:00")
            .bind(|call| {
                call.expect_count(1..=3)?;
                match (call.data_type(0).is_integer(), call.arguments.len()) {
                    (true, 1) => {
                        return call.environment.call("toDateTime", call.arguments.clone()).map(Resolved::Rewrite);
                    }
                    (true, _) => call.convert(0, &DataType::DateTime64 { scale: 0, zone: None })?,
                    (false, 1) => return Err(call.illegal_types()),
                    (false, _) => {}
                }
                bind_format(call)
            }),
    ]
}

struct Time {
    days: i32,
    year: u32,
    month: u32,
    day: u32,
    /// Since midnight.
    seconds: u32,
    nanoseconds: u32,
    offset: i64,
}

enum Piece {
    Byte(u8),
    /// A number, filled with zeros to a width.
    Number(u32, fn(&Time) -> u32),
    Name(fn(&Time) -> &'static str),
}

fn bind_format(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(2..=3)?;
    let (moments, mut pieces) = (Moments::bind(call, 0, 2)?, Vec::new());
    parse(call.constant_string(1)?.as_bytes(), &mut pieces)?;
    Ok(Resolved::new(DataType::String, move |arguments, rows| {
        let column = &arguments[0];
        let (instants, locals, fractions) =
            (moments.seconds(column), moments.local_seconds(column), moments.nanoseconds(column));
        let mut texts = StringsBuilder::with_capacity(rows, 2 * pieces.len() * rows);
        for ((instant, local), nanoseconds) in instants.iter().zip(locals).zip(fractions) {
            let (days, seconds) = (local.div_euclid(SECONDS_PER_DAY) as i32, local.rem_euclid(SECONDS_PER_DAY) as u32);
            let (year, month, day) = civil_from_days(days);
            let time =
                Time { days, year: year.max(0) as u32, month, day, seconds, nanoseconds, offset: local - instant };
            pieces.iter().for_each(|piece| piece.write(&time, texts.writer()));
            texts.end_row();
        }
        Ok(texts.finish().into())
    }))
}

impl Piece {
    fn write(&self, time: &Time, out: &mut Vec<u8>) {
        match self {
            Self::Byte(byte) => out.push(*byte),
            Self::Name(name) => out.extend_from_slice(name(time).as_bytes()),
            Self::Number(width, number) => {
                let number = number(time);
                out.extend((number.max(1).ilog10() + 1..*width).map(|_| b'0'));
                write_integer(number, out);
            }
        }
    }
}

fn parse(format: &[u8], pieces: &mut Vec<Piece>) -> Result<()> {
    let mut bytes = format.iter().copied();
    while let Some(byte) = bytes.next() {
        if byte != b'%' {
            pieces.push(Piece::Byte(byte));
            continue;
        }
        match bytes.next() {
            Some(b'D') => parse(b"%m/%d/%y", pieces)?,
            Some(b'F') => parse(b"%Y-%m-%d", pieces)?,
            Some(b'r') => parse(b"%I:%i %p", pieces)?,
            Some(b'R') => parse(b"%H:%i", pieces)?,
            Some(b'T') => parse(b"%H:%i:%S", pieces)?,
            Some(b'z') => {
                let minutes = |time: &Time| {
                    (time.offset.unsigned_abs() / 3600 * 100 + time.offset.unsigned_abs() / 60 % 60) as u32
                };
                pieces.extend([Piece::Name(|time| if time.offset < 0 { "-" } else { "+" }), Piece::Number(4, minutes)]);
            }
            Some(letter) => pieces.push(piece(letter)?),
            None => bail!(BAD_ARGUMENTS, "A format cannot end with a single %"),
        }
    }
    Ok(())
}

fn piece(letter: u8) -> Result<Piece> {
    use Piece::*;
    Ok(match letter {
        b'%' => Byte(b'%'),
        b'n' => Byte(b'\n'),
        b't' => Byte(b'\t'),
        b'Y' => Number(4, |time| time.year),
        b'y' => Number(2, |time| time.year % 100),
        b'C' => Number(2, |time| time.year / 100),
        b'G' => Number(4, |time| iso_year(time.days).into()),
        b'g' => Number(2, |time| (iso_year(time.days) % 100).into()),
        b'Q' => Number(1, |time| time.month.div_ceil(3)),
        b'm' | b'c' => Number(2, |time| time.month),
        b'M' => Name(|time| MONTHS[time.month as usize - 1]),
        b'b' => Name(|time| &MONTHS[time.month as usize - 1][..3]),
        b'V' => Number(2, |time| iso_week(time.days).into()),
        b'j' => Number(3, |time| day_of_year(time.days).into()),
        b'd' => Number(2, |time| time.day),
        b'e' => Number(1, |time| time.day),
        b'u' => Number(1, |time| weekday(time.days) as u32 + 1),
        b'w' => Number(1, |time| (weekday(time.days) as u32 + 1) % 7),
        b'W' => Name(|time| WEEKDAYS[weekday(time.days) as usize]),
        b'a' => Name(|time| &WEEKDAYS[weekday(time.days) as usize][..3]),
        b'H' | b'k' => Number(2, |time| time.seconds / 3600),
        b'h' | b'I' | b'l' => Number(2, |time| (time.seconds / 3600 + 11) % 12 + 1),
        b'p' => Name(|time| if time.seconds < 12 * 3600 { "AM" } else { "PM" }),
        b'i' => Number(2, |time| time.seconds / 60 % 60),
        b's' | b'S' => Number(2, |time| time.seconds % 60),
        b'f' => Number(6, |time| time.nanoseconds / 1000),
        b'U' | b'v' | b'x' | b'X' => bail!(NOT_IMPLEMENTED, "%{} in a format is not implemented", char::from(letter)),
        _ => bail!(BAD_ARGUMENTS, "%{} has no meaning in a format", letter.escape_ascii()),
    })
}
