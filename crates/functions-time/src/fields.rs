//! The numbers that make up a date or time.

use staffa_columns::{Column, Native};
use staffa_expr::{Call, Resolved, Scalar};
use staffa_text::calendar::{SECONDS_PER_DAY, civil_from_days, days_from_civil};
use staffa_types::{DataType, Result};

use crate::moments::{Moments, weekday};

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        of_day("toYear", true, |day| civil_from_days(day).0.max(0) as u16)
            .alias("year")
            .doc(
                "The year. Like the other fields, it is read in the zone that a last argument names, if \
                 there is one.",
            )
            .example("toYear(toDate('2024-03-15'))", "2024"),
        of_day("toQuarter", false, |day| civil_from_days(day).1.div_ceil(3) as u8)
            .alias("quarter")
            .doc("The quarter, from 1 to 4.")
            .example("toQuarter(toDate('2024-04-01'))", "2"),
        of_day("toMonth", false, |day| civil_from_days(day).1 as u8)
            .alias("month")
            .doc("The month, from 1 to 12.")
            .example("toMonth(toDate('2024-03-15'))", "3"),
        of_day("toDayOfMonth", false, |day| civil_from_days(day).2 as u8)
            .alias("day")
            .alias("dayofmonth")
            .alias("day_of_month")
            .doc("The day of the month, from 1.")
            .example("toDayOfMonth(toDate('2024-03-15'))", "15"),
        of_day("toDayOfYear", false, day_of_year)
            .alias("dayofyear")
            .alias("day_of_year")
            .doc("The day of the year, from 1.")
            .example("toDayOfYear(toDate('2024-03-15'))", "75"),
        Scalar::new("toDayOfWeek")
            .alias("dayofweek")
            .alias("day_of_week")
            .doc(
                "The day of the week. Modes 0 (the default) and 1 give Monday 1 and 0; modes 2 and 3 give \
                 Sunday 0 and 1.",
            )
            .example("toDayOfWeek(toDate('2024-03-17'))", "7")
            .example("toDayOfWeek(toDate('2024-03-17'), 2)", "0")
            .bind(bind_day_of_week),
        of_day("toISOYear", true, iso_year)
            .doc("The year to which the ISO 8601 week belongs.")
            .example("toISOYear(toDate('2024-12-30'))", "2025"),
        of_day("toISOWeek", false, iso_week)
            .doc("The ISO 8601 week, from 1 to 53.")
            .example("toISOWeek(toDate('2021-01-03'))", "53"),
        of_day("toYYYYMM", true, |day| date_digits(day) / 100)
            .doc("The year and month as one number.")
            .example("toYYYYMM(toDate('2024-03-15'))", "202403"),
        of_day("toYYYYMMDD", true, date_digits)
            .doc("The date as one number.")
            .example("toYYYYMMDD(toDate('2024-03-15'))", "20240315"),
        Scalar::new("toYYYYMMDDhhmmss")
            .doc("The date and time as one number.")
            .example("toYYYYMMDDhhmmss(toDateTime('2024-03-15 13:47:29'))", "20240315134729")
            .bind(|call| {
                call.expect_count(1..=2)?;
                let moments = Moments::bind(call, 0, 1)?;
                Ok(moments.rising(DataType::UInt64, move |column| Ok(map(&moments.local_seconds(column), time_digits))))
            }),
        of_time(
            "toHour",
            |moments, column| map(&moments.clock(column), |second| (second / 3600 % 24) as u8),
            DataType::UInt8,
        )
        .alias("hour")
        .doc("The hour, from 0 to 23.")
        .example("toHour(toDateTime('2024-03-15 13:47:29'), 'Asia/Tokyo')", "22"),
        of_time(
            "toMinute",
            |moments, column| map(&moments.clock(column), |second| (second / 60 % 60) as u8),
            DataType::UInt8,
        )
        .alias("minute")
        .doc("The minute, from 0 to 59.")
        .example("toMinute(toDateTime('2024-03-15 13:47:29'))", "47"),
        of_time(
            "toSecond",
            |moments, column| map(&moments.clock(column), |second| (second % 60) as u8),
            DataType::UInt8,
        )
        .alias("second")
        .doc("The second, from 0 to 59.")
        .example("toSecond(toDateTime('2024-03-15 13:47:29'))", "29"),
        of_time(
            "toMillisecond",
            |moments, column| map(&moments.nanoseconds(column), |n| (n / 1_000_000) as u16),
            DataType::UInt16,
        )
        .alias("millisecond")
        .doc("The milliseconds past the second.")
        .example("toMillisecond(toDateTime64('2024-03-15 13:47:29.125', 3))", "125"),
        of_time("toMicrosecond", |moments, column| map(&moments.nanoseconds(column), |n| n / 1_000), DataType::UInt32)
            .alias("microsecond")
            .doc("The microseconds past the second.")
            .example("toMicrosecond(toDateTime64('2024-03-15 13:47:29.125', 3))", "125000"),
        of_time("toNanosecond", |moments, column| moments.nanoseconds(column).into(), DataType::UInt32)
            .alias("nanosecond")
            .doc("The nanoseconds past the second.")
            .example("toNanosecond(toDateTime64('2024-03-15 13:47:29.125', 3))", "125000000"),
    ]
}

#[inline]
fn map<A: Copy, T: Native>(values: &[A], function: impl Fn(A) -> T) -> Column {
    values.iter().map(|value| function(*value)).collect::<Vec<_>>().into()
}

fn of_day<T: Native>(
    name: &'static str,
    is_rising: bool,
    field: impl Fn(i32) -> T + Copy + Send + Sync + 'static,
) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(1..=2)?;
        let (moments, result) = (Moments::bind(call, 0, 1)?, T::PRIMITIVE.into());
        let kernel = move |column: &Column| Ok(map(&moments.days(column), field));
        Ok(if is_rising {
            moments.rising(result, kernel)
        } else {
            Resolved::new(result, move |arguments, _| kernel(&arguments[0]))
        })
    })
}

fn of_time(name: &'static str, field: fn(Moments, &Column) -> Column, result: DataType) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(1..=2)?;
        let moments =
            Some(Moments::bind(call, 0, 1)?).filter(|moments| !moments.is_date).ok_or_else(|| call.illegal_types())?;
        Ok(Resolved::new(result.clone(), move |arguments, _| Ok(field(moments, &arguments[0]))))
    })
}

/// The mode that may follow the date in a function of weeks.
pub(crate) fn week_mode(call: &Call<'_>) -> Result<i128> {
    call.expect_count(1..=3)?;
    if call.arguments.len() == 1 { Ok(0) } else { call.constant(1)?.as_int().ok_or_else(|| call.illegal_types()) }
}

fn bind_day_of_week(call: &mut Call<'_>) -> Result<Resolved> {
    let mode = week_mode(call)? & 3;
    if *call.data_type(0) == DataType::String {
        call.convert(0, &DataType::DateTime64 { scale: 3, zone: crate::moments::zone_argument(call, 2)? })?;
    }
    let (moments, shift, first) = (Moments::bind(call, 0, 2)?, i32::from(mode >= 2), u8::from(mode % 3 == 0));
    Ok(Resolved::new(DataType::UInt8, move |arguments, _| {
        Ok(map(&moments.days(&arguments[0]), |day| weekday(day.wrapping_add(shift)) as u8 + first))
    }))
}

#[inline]
pub(crate) fn day_of_year(day: i32) -> u16 {
    day.wrapping_sub(days_from_civil(civil_from_days(day).0, 1, 0)) as u16
}

/// An ISO week belongs to the year that has its Thursday.
#[inline]
fn thursday(day: i32) -> i32 {
    day.wrapping_add(3 - weekday(day))
}

#[inline]
pub(crate) fn iso_year(day: i32) -> u16 {
    civil_from_days(thursday(day)).0.max(0) as u16
}

#[inline]
pub(crate) fn iso_week(day: i32) -> u8 {
    day_of_year(thursday(day)).div_ceil(7) as u8
}

#[inline]
fn date_digits(day: i32) -> u32 {
    let (year, month, day) = civil_from_days(day);
    (year.max(0) as u32).wrapping_mul(10_000).wrapping_add(month * 100 + day) * u32::from(year >= 0)
}

fn time_digits(local: i64) -> u64 {
    let (day, time) = (local.div_euclid(SECONDS_PER_DAY), local.rem_euclid(SECONDS_PER_DAY) as u64);
    u64::from(date_digits(day as i32)) * 1_000_000 + time / 3600 * 10_000 + time / 60 % 60 * 100 + time % 60
}
