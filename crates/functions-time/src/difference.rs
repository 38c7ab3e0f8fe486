//! The distance between two dates or times.

use staffa_columns::Column;
use staffa_expr::{Call, Resolved, Scalar};
use staffa_text::calendar::civil_from_days;
use staffa_types::IntervalUnit::{self, *};
use staffa_types::{DataType, Result, bail, error};

use crate::moments::{Length, Moments, unit_named};

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("dateDiff")
            .any_case()
            .alias("date_diff")
            .alias("timestampDiff")
            .alias("timestamp_diff")
            .doc("How many boundaries of a unit lie between a start and an end. Weeks begin on Monday.")
            .example("dateDiff('month', toDate('2024-01-31'), toDate('2024-02-01'))", "1")
            .bind(bind),
    ]
}

fn unit(name: &str) -> Option<IntervalUnit> {
    Some(match name {
        "ns" => Nanosecond,
        "us" | "u" => Microsecond,
        "ms" => Millisecond,
        "ss" | "s" => Second,
        "mi" | "n" => Minute,
        "hh" | "h" => Hour,
        "dd" | "d" => Day,
        "wk" | "ww" => Week,
        "mm" | "m" => Month,
        "qq" | "q" => Quarter,
        "yyyy" | "yy" => Year,
        _ => unit_named(name.strip_suffix('s').unwrap_or(name))?,
    })
}

fn bind(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(3..=4)?;
    let name = call.constant_string(0)?;
    let Some(unit) = unit(&name.to_ascii_lowercase()) else { bail!(BAD_ARGUMENTS, "'{name}' is not a unit of time") };
    let (start, end) = (Moments::bind(call, 1, 3)?, Moments::bind(call, 2, 3)?);
    Ok(Resolved::new(DataType::Int64, move |arguments, _| {
        let (starts, ends) = (ordinals(start, &arguments[1], unit), ordinals(end, &arguments[2], unit));
        let mut distances = Vec::with_capacity(starts.len());
        for (start, end) in starts.iter().zip(&ends) {
            let too_far =
                |_| error!(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "The difference is outside the range of Int64");
            distances.push(i64::try_from(end - start).map_err(too_far)?);
        }
        Ok(distances.into())
    }))
}

/// The number of the unit in which each moment lies. Nanoseconds need more than 64 bits.
fn ordinals(moments: Moments, column: &Column, unit: IntervalUnit) -> Vec<i128> {
    match unit.into() {
        Length::Tick(scale) => {
            let (per_second, tick) = (10i128.pow(scale.into()), 10u32.pow(9 - u32::from(scale)));
            let (seconds, fractions) = (moments.seconds(column), moments.nanoseconds(column));
            seconds
                .iter()
                .zip(fractions)
                .map(|(second, n)| i128::from(*second) * per_second + i128::from(n / tick))
                .collect()
        }
        Length::Seconds(1) => moments.seconds(column).iter().map(|second| i128::from(*second)).collect(),
        Length::Seconds(60) => moments.seconds(column).iter().map(|second| second.div_euclid(60).into()).collect(),
        Length::Seconds(_) => {
            // ClickHouse subtracts each zone's offset of 1970, so one instant in UTC and in Tokyo is -9 hours apart.
            let offset = i64::from(moments.zone.span_at(0).offset);
            moments.seconds(column).iter().map(|second| second.saturating_sub(offset).div_euclid(3600).into()).collect()
        }
        Length::Days(1) => moments.days(column).iter().map(|day| i128::from(*day)).collect(),
        Length::Days(_) => moments.days(column).iter().map(|day| (i64::from(*day) + 3).div_euclid(7).into()).collect(),
        Length::Months(months) => {
            let dates = moments.days(column);
            let ordinal =
                |(year, month, _): (i32, u32, u32)| (year * 12 + month as i32 - 1).div_euclid(months as i32).into();
            dates.iter().map(|day| ordinal(civil_from_days(*day))).collect()
        }
    }
}
