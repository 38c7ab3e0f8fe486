//! Adding an interval to a date or time. Days and longer units keep the time on the clock; shorter ones count seconds.

use staffa_expr::{Bounding, Call, Resolved, Scalar};
use staffa_text::calendar::{SECONDS_PER_DAY, civil_from_days, days_from_civil, days_in_month};
use staffa_types::{DataType, IntervalUnit, Result};

use crate::moments::{Length, Moments, out_of_range, store, widen};

/// Both functions for each unit, with an example's date and what one unit later and earlier is.
macro_rules! shifts {
    ($($unit:ident: $start:literal => $later:literal, $earlier:literal;)+) => {
        vec![$(
            shifts!("add", 1, $unit, $start, $later)
                .doc(concat!("Adds a number of `", stringify!($unit), "` intervals.")),
            shifts!("subtract", -1, $unit, $start, $earlier)
                .doc(concat!("Subtracts a number of `", stringify!($unit), "` intervals.")),
        )+]
    };
    ($verb:literal, $sign:literal, $unit:ident, $start:literal, $result:literal) => {
        Scalar::new(concat!($verb, stringify!($unit), "s"))
            .example(concat!($verb, stringify!($unit), "s(", $start, ", 1)"), $result)
            .bind(|call| bind(call, IntervalUnit::$unit.into(), $sign))
    };
}

pub(crate) fn functions() -> Vec<Scalar> {
    shifts! {
        Nanosecond: "toDateTime('2024-03-15 13:47:29')"
            => "2024-03-15 13:47:29.000000001", "2024-03-15 13:47:28.999999999";
        Microsecond: "toDateTime('2024-03-15 13:47:29')" => "2024-03-15 13:47:29.000001", "2024-03-15 13:47:28.999999";
        Millisecond: "toDateTime('2024-03-15 13:47:29')" => "2024-03-15 13:47:29.001", "2024-03-15 13:47:28.999";
        Second: "toDateTime('2024-03-15 13:47:29')" => "2024-03-15 13:47:30", "2024-03-15 13:47:28";
        Minute: "toDateTime('2024-03-15 13:47:29')" => "2024-03-15 13:48:29", "2024-03-15 13:46:29";
        Hour: "toDate('2024-03-31')" => "2024-03-31 01:00:00", "2024-03-30 23:00:00";
        Day: "toDate('2024-03-31')" => "2024-04-01", "2024-03-30";
        Week: "toDate('2024-03-31')" => "2024-04-07", "2024-03-24";
        Month: "toDate('2024-03-31')" => "2024-04-30", "2024-02-29";
        Quarter: "toDate('2024-03-31')" => "2024-06-30", "2023-12-31";
        Year: "toDate('2024-03-31')" => "2025-03-31", "2023-03-31";
    }
}

fn bind(call: &mut Call<'_>, length: Length, sign: i64) -> Result<Resolved> {
    use DataType::*;
    call.expect_count(2..=3)?;
    let zone = crate::moments::zone_argument(call, 2)?.or(call.data_type(0).explicit_zone());
    let result = match (call.data_type(0), length) {
        (Date | Date32, _) if zone.is_some() => return Err(call.illegal_types()),
        (Date, Length::Seconds(_)) => DateTime(None),
        (Date32, Length::Seconds(_)) => DateTime64 { scale: 3, zone },
        (date @ (Date | Date32), Length::Days(_) | Length::Months(_)) => date.clone(),
        (time @ (DateTime(_) | DateTime64 { .. } | String), Length::Tick(scale)) => {
            DateTime64 { scale: scale.max(time.scale()), zone }
        }
        (DateTime(_), _) => DateTime(zone),
        (&DateTime64 { scale, .. }, _) => DateTime64 { scale, zone },
        (String, _) => DateTime64 { scale: 3, zone },
        _ => return Err(call.illegal_types()),
    };
    call.convert(0, &result)?;
    match call.data_type(1) {
        // Wrapping would turn a huge amount into a small negative one.
        UInt64 | UInt128 | Int128 => {
            let to = if call.arguments[1].data_type().is_nullable() { Int64.nullable() } else { Int64 };
            call.arguments[1] = call.environment.checked_cast(call.arguments[1].clone(), &to)?;
        }
        number if number.is_integer() || number.is_float() => call.convert(1, &Int64)?,
        _ => return Err(call.illegal_types()),
    }
    let moments = Moments::bind(call, 0, 2)?;
    let second = moments.ticks_per_second();
    // What one unit adds to the stored value, if that is always the same.
    let step = match length {
        Length::Tick(scale) => Some(10i64.pow((moments.scale - scale).into())),
        Length::Seconds(seconds) => Some(seconds * second),
        Length::Days(days) if moments.is_date => Some(days),
        Length::Days(days) => moments.zone.fixed_offset().map(|_| days * SECONDS_PER_DAY * second),
        Length::Months(_) => None,
    };
    // With months the last days of one month fall on one day, so their times of day can change order.
    let keeps_order = call.arguments[1].as_constant().is_some() && (step.is_some() || moments.is_date);
    Ok(Resolved::new(result.clone(), move |arguments, _| {
        let (values, amounts) = (widen(&arguments[0]), widen(&arguments[1]));
        let pairs = values.iter().zip(amounts.iter());
        let shifted: Option<Vec<i64>> = match step {
            Some(step) => pairs.map(|(value, amount)| value.checked_add(amount.checked_mul(sign * step)?)).collect(),
            None => {
                pairs.map(|(value, amount)| by_calendar(moments, length, *value, amount.checked_mul(sign)?)).collect()
            }
        };
        store(shifted.ok_or_else(|| out_of_range(&result))?.into(), 0, &result)
    })
    .bounding(if keeps_order { Bounding::Increasing } else { Bounding::Unknown }))
}

fn by_calendar(moments: Moments, length: Length, value: i64, amount: i64) -> Option<i64> {
    let shift = |day: i64| match length {
        Length::Days(days) => day.checked_add(amount.checked_mul(days)?),
        Length::Months(months) => add_months(day, amount.checked_mul(months)?),
        Length::Tick(_) | Length::Seconds(_) => None,
    };
    if moments.is_date {
        return shift(value);
    }
    let second = moments.ticks_per_second();
    let local = moments.zone.to_local(value.div_euclid(second));
    let midnight = shift(local.div_euclid(SECONDS_PER_DAY))?.checked_mul(SECONDS_PER_DAY)?;
    let instant = moments.zone.to_instant(midnight.checked_add(local.rem_euclid(SECONDS_PER_DAY))?);
    instant.checked_mul(second)?.checked_add(value.rem_euclid(second))
}

/// A day that the new month lacks becomes its last.
fn add_months(day: i64, months: i64) -> Option<i64> {
    let (year, month, day) = civil_from_days(day.try_into().ok()?);
    let months = months.checked_add(i64::from(year) * 12 + i64::from(month) - 1)?;
    let (year, month) = (i16::try_from(months.div_euclid(12)).ok()?.into(), months.rem_euclid(12) as u32 + 1);
    Some(days_from_civil(year, month, day.min(days_in_month(year, month))).into())
}
