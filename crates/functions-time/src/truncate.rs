//! Rounding a date or time down.

use staffa_columns::Column;
use staffa_expr::{Bounding, Call, Resolved, Scalar};
use staffa_text::calendar::{SECONDS_PER_DAY, civil_from_days, days_from_civil, stored_range};
use staffa_types::IntervalUnit::{self, *};
use staffa_types::{DataType, Result, bail};

use crate::fields::week_mode;
use crate::moments::{Length, Moments, out_of_range, store, unit_named, widen};

/// 1970-01-05 and 1970-01-04.
const A_MONDAY: i32 = 4;
const A_SUNDAY: i32 = 3;
/// Keeps all arithmetic on counts far from overflow.
const MOST_DAYS_OR_MONTHS: i64 = 10_000_000;

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        start_of("toStartOfYear", Year, 1)
            .doc("The first day of the year.")
            .example("toStartOfYear(toDate('2024-03-15'))", "2024-01-01"),
        start_of("toStartOfQuarter", Quarter, 1)
            .doc("The first day of the quarter.")
            .example("toStartOfQuarter(toDate('2024-05-15'))", "2024-04-01"),
        start_of("toStartOfMonth", Month, 1)
            .doc("The first day of the month.")
            .example("toStartOfMonth(toDate('2024-03-15'))", "2024-03-01"),
        start_of("toMonday", Week, 1)
            .doc("The Monday on or before a date.")
            .example("toMonday(toDate('2024-03-17'))", "2024-03-11"),
        Scalar::new("toStartOfWeek")
            .doc("The Sunday on or before a date, or the Monday if a mode is given and is odd.")
            .example("toStartOfWeek(toDate('2024-03-15'))", "2024-03-10")
            .bind(|call| {
                let origin = if week_mode(call)? & 1 == 1 { A_MONDAY } else { A_SUNDAY };
                Ok(by_calendar(Moments::bind(call, 0, 2)?, Period::Days { count: 7, origin }, DataType::Date))
            }),
        start_of("toStartOfDay", Day, 1)
            .doc("The first second of the day.")
            .example("toStartOfDay(toDateTime('2024-03-15 13:47:29'))", "2024-03-15 00:00:00")
            .example("toStartOfDay(toDateTime('2018-11-04 12:00:00', 'America/Sao_Paulo'))", "2018-11-04 01:00:00"),
        start_of("toStartOfHour", Hour, 1)
            .doc("The start of the hour.")
            .example("toStartOfHour(toDateTime('2024-03-15 13:47:29', 'Asia/Kolkata'))", "2024-03-15 13:00:00"),
        start_of("toStartOfFifteenMinutes", Minute, 15)
            .doc("Rounds down to fifteen minutes.")
            .example("toStartOfFifteenMinutes(toDateTime('2024-03-15 13:44:29'))", "2024-03-15 13:30:00"),
        start_of("toStartOfTenMinutes", Minute, 10)
            .doc("Rounds down to ten minutes.")
            .example("toStartOfTenMinutes(toDateTime('2024-03-15 13:47:29'))", "2024-03-15 13:40:00"),
        start_of("toStartOfFiveMinutes", Minute, 5)
            .alias("toStartOfFiveMinute")
            .doc("Rounds down to five minutes.")
            .example("toStartOfFiveMinutes(toDateTime('2024-03-15 13:47:29'))", "2024-03-15 13:45:00"),
        start_of("toStartOfMinute", Minute, 1)
            .doc("The start of the minute.")
            .example("toStartOfMinute(toDateTime('2024-03-15 13:47:29'))", "2024-03-15 13:47:00"),
        Scalar::new("toStartOfSecond")
            .doc("A DateTime64 without its fraction of a second.")
            .example("toStartOfSecond(toDateTime64('2024-03-15 13:47:29.125', 3))", "2024-03-15 13:47:29.000")
            .bind(|call| {
                call.expect_count(1..=2)?;
                let DataType::DateTime64 { scale, .. } = *call.data_type(0) else { return Err(call.illegal_types()) };
                let moments = Moments::bind(call, 0, 1)?;
                truncate(call, moments, Second, 1, DataType::DateTime64 { scale, zone: moments.named_zone })
            }),
        Scalar::new("toStartOfInterval")
            .alias("date_bin")
            .alias("time_bucket")
            .doc(
                "Rounds down to a multiple of an interval. Hours are counted from midnight, and weeks \
                 start on Monday.",
            )
            .example("toStartOfInterval(toDateTime('2024-03-15 13:47:29'), INTERVAL 5 HOUR)", "2024-03-15 10:00:00")
            .bind(bind_interval),
        Scalar::new("dateTrunc")
            .alias("date_trunc")
            .doc("Rounds the second argument down to the unit that the first names, from `nanosecond` to `year`.")
            .example("dateTrunc('minute', toDateTime('2024-03-15 13:47:29'))", "2024-03-15 13:47:00")
            .bind(bind_date_trunc),
    ]
}

fn start_of(name: &'static str, unit: IntervalUnit, count: i64) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(1..=2)?;
        let moments = Moments::bind(call, 0, 1)?;
        truncate(
            call,
            moments,
            unit,
            count,
            if unit > Day { DataType::Date } else { DataType::DateTime(moments.named_zone) },
        )
    })
}

fn bind_interval(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(2..=4)?;
    if call.arguments.len() > 2 && call.data_type(2).is_date_or_time() {
        bail!(NOT_IMPLEMENTED, "An origin in function {} is not implemented", call.name);
    }
    call.expect_count(2..=3)?;
    let (moments, &DataType::Interval(unit)) = (Moments::bind(call, 0, 2)?, call.data_type(1)) else {
        return Err(call.illegal_types());
    };
    let (count, zone) = (call.constant(1)?.as_int().unwrap_or(0) as i64, moments.named_zone);
    let result = match (call.data_type(0), unit.into()) {
        (DataType::DateTime64 { scale, .. }, Length::Tick(needed)) => {
            DataType::DateTime64 { scale: needed.max(*scale), zone }
        }
        (&DataType::DateTime64 { scale, .. }, _) => DataType::DateTime64 { scale, zone },
        (DataType::DateTime(_), _) => DataType::DateTime(zone),
        (date, _) => date.clone(),
    };
    truncate(call, moments, unit, count, result)
}

fn bind_date_trunc(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(2..=3)?;
    let name = call.constant_string(0)?;
    let Some(unit) = unit_named(&name) else { bail!(BAD_ARGUMENTS, "'{name}' is not a unit of time") };
    call.arguments.swap(0, 1);
    let moments = Moments::bind(call, 0, 2)?;
    let (is_wide, zone) =
        (matches!(call.data_type(0), DataType::Date32 | DataType::DateTime64 { .. }), moments.named_zone);
    let result = match (unit.into(), is_wide) {
        (Length::Tick(scale), _) => DataType::DateTime64 { scale, zone },
        (_, true) if unit > Day => DataType::Date32,
        (_, false) if unit > Day => DataType::Date,
        (_, true) => DataType::DateTime64 { scale: 0, zone },
        (_, false) => DataType::DateTime(zone),
    };
    truncate(call, moments, unit, 1, result)
}

fn truncate(call: &Call<'_>, moments: Moments, unit: IntervalUnit, count: i64, result: DataType) -> Result<Resolved> {
    let times = |length: i64, most: i64| match count.checked_mul(length) {
        Some(total) if (1..=most).contains(&total) => Ok(total),
        _ => bail!(ARGUMENT_OUT_OF_BOUND, "Cannot round to an interval of {count} times one {unit:?}"),
    };
    Ok(match unit.into() {
        Length::Months(months) => {
            // As in ClickHouse, years are counted from the year 0 and months from 1900.
            let (count, origin) =
                (times(months, MOST_DAYS_OR_MONTHS)? as i32, if unit == Year { 0 } else { 1900 * 12 });
            by_calendar(moments, Period::Months { count, origin }, result)
        }
        Length::Days(days) => {
            let (count, origin) = (times(days, MOST_DAYS_OR_MONTHS)? as i32, if unit == Week { A_MONDAY } else { 0 });
            by_calendar(moments, Period::Days { count, origin }, result)
        }
        Length::Seconds(seconds) if !moments.is_date => {
            by_clock(moments, unit, times(seconds, u32::MAX.into())?, result)
        }
        Length::Tick(scale) if matches!(call.data_type(0), DataType::DateTime64 { .. }) => {
            by_ticks(moments.scale, times(10i64.pow((result.scale() - scale).into()), i64::MAX)?, result)
        }
        _ => return Err(call.illegal_types()),
    })
}

#[derive(Clone, Copy)]
enum Period {
    Days { count: i32, origin: i32 },
    Months { count: i32, origin: i32 },
}

impl Period {
    fn first_days(self, days: &[i32]) -> Vec<i32> {
        #[inline(always)]
        fn floor(value: i32, count: i32, origin: i32) -> i32 {
            value.wrapping_sub(value.wrapping_sub(origin).rem_euclid(count))
        }
        #[inline(always)]
        fn first_of_month(day: i32, round: impl Fn(i32) -> i32) -> i32 {
            let (year, month, _) = civil_from_days(day);
            let months = round(year * 12 + month as i32 - 1);
            days_from_civil(months.div_euclid(12), months.rem_euclid(12) as u32 + 1, 1)
        }
        // The usual counts are spelt out so that no division is left.
        match self {
            Self::Days { count: 1, .. } => days.to_vec(),
            Self::Days { count: 7, origin } => days.iter().map(|day| floor(*day, 7, origin)).collect(),
            Self::Days { count, origin } => days.iter().map(|day| floor(*day, count, origin)).collect(),
            Self::Months { count: 1, .. } => {
                days.iter().map(|day| day.wrapping_sub(civil_from_days(*day).2 as i32 - 1)).collect()
            }
            Self::Months { count, origin } => {
                days.iter().map(|day| first_of_month(*day, |months| floor(months, count, origin))).collect()
            }
        }
    }
}

fn by_calendar(moments: Moments, period: Period, result: DataType) -> Resolved {
    moments.rising(result.clone(), move |column| {
        let days = period.first_days(&moments.days(column));
        if matches!(result, DataType::Date | DataType::Date32) {
            return store_nearest(days.into_iter().map(i64::from), &result);
        }
        let midnights = days.iter().map(|day| i64::from(*day) * SECONDS_PER_DAY);
        let instants: Vec<i64> = match moments.zone.fixed_offset() {
            Some(offset) => midnights.map(|local| local - i64::from(offset)).collect(),
            None => midnights.map(|local| moments.zone.first_instant(local)).collect(),
        };
        store_nearest(instants.into_iter(), &result)
    })
}

/// Rounds to `step` seconds. One hour or minute follows the zone's clocks, several hours are counted from midnight, and
/// other steps from 1970.
fn by_clock(moments: Moments, unit: IntervalUnit, step: i64, result: DataType) -> Resolved {
    let zone = moments.zone;
    let follows_clock = step == 60 || unit == Hour;
    let is_from_midnight = unit == Hour && step > 3600 || step % 60 != 0 && zone.span_at(0).offset % 3600 != 0;
    let (stored, is_narrow) = (result.clone(), matches!(result, DataType::DateTime(_)));
    let kernel = move |column: &Column| {
        if is_narrow
            && !is_from_midnight
            && let Some((seconds, offset)) = moments.narrow(column)
            && let offset = if follows_clock { (offset as i32).rem_euclid(step as i32) as u32 } else { 0 }
            && (offset == 0 || seconds.iter().all(|second| (step as u32..=u32::MAX - offset).contains(second)))
        {
            return Ok(floor_narrow(&seconds, offset, step as u32).into());
        }
        let (seconds, locals) = (moments.seconds(column), moments.local_seconds(column));
        let floor = |(second, local): (&i64, &i64)| match (is_from_midnight, follows_clock) {
            (true, true) => zone.first_instant(local.saturating_sub(local.rem_euclid(SECONDS_PER_DAY) % step)),
            (true, false) => second.saturating_sub(local.rem_euclid(SECONDS_PER_DAY) % step),
            (false, true) => second.saturating_sub(local.rem_euclid(step)),
            (false, false) => second.saturating_sub(second.rem_euclid(step)),
        };
        store_nearest(seconds.iter().zip(&locals).map(floor), &stored)
    };
    if is_from_midnight && follows_clock {
        return moments.rising(result, kernel);
    }
    let bounding = if zone.fixed_offset().is_some() || !follows_clock && !is_from_midnight {
        Bounding::Increasing
    } else {
        // A change of the clocks may not be a whole step, but no time moves forward, or back by a step.
        let stored = result.clone();
        Bounding::Custom(Box::new(move |arguments, _| {
            let (low, high) = (moments.seconds(&arguments[0].low), moments.seconds(&arguments[0].high));
            let low = low.iter().map(|low| low.saturating_sub(step));
            Ok((store_nearest(low, &stored)?, store_nearest(high.iter().copied(), &stored)?))
        }))
    };
    Resolved::new(result, move |arguments, _| kernel(&arguments[0])).bounding(bounding)
}

/// Stores days or seconds. As in ClickHouse, one that the type cannot hold becomes the nearest that it can: the default
/// Date is a Thursday, and `toMonday(toDate(0))` is 1970-01-01.
fn store_nearest(values: impl Iterator<Item = i64>, result: &DataType) -> Result<Column> {
    let (range, unit) = (stored_range(result), 10i128.pow(result.scale().into()));
    let (least, most) = ((range.start() / unit) as i64, (range.end() / unit) as i64);
    store(values.map(|value| value.clamp(least, most)).collect::<Vec<_>>().into(), result.scale(), result)
}

fn floor_narrow(seconds: &[u32], offset: u32, step: u32) -> Vec<u32> {
    // A known divisor becomes a multiplication, which vectorizes.
    macro_rules! with_known_steps {
        ($($known:literal),+) => {
            match step {
                $($known => seconds.iter().map(|second| second - (second + offset) % $known).collect(),)+
                _ => seconds.iter().map(|second| second - (second + offset) % step).collect(),
            }
        };
    }
    with_known_steps!(60, 300, 600, 900, 3600)
}

/// Rounds to `step` ticks of the result.
fn by_ticks(scale: u8, step: i64, result: DataType) -> Resolved {
    let (finer, coarser) = (
        10i64.pow(result.scale().saturating_sub(scale).into()),
        10i64.pow(scale.saturating_sub(result.scale()).into()),
    );
    Resolved::new(result.clone(), move |arguments, _| {
        let floor = |ticks: &i64| ticks.div_euclid(coarser).checked_mul(finer)?.div_euclid(step).checked_mul(step);
        let ticks: Option<Vec<_>> = widen(&arguments[0]).iter().map(floor).collect();
        store(ticks.ok_or_else(|| out_of_range(&result))?.into(), 0, &result)
    })
    .bounding(Bounding::Increasing)
}
