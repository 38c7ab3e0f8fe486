//! The time at which the statement began, and the zone in which a time is shown.

use std::time::{Duration, UNIX_EPOCH};

use staffa_expr::{Bounding, Call, Expr, Resolved, Scalar};
use staffa_text::calendar::SECONDS_PER_DAY;
use staffa_types::{DataType, Result, Value, Zone, bail};

use crate::moments::{Moments, zone_argument};

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("now")
            .any_case()
            .alias("current_timestamp")
            .alias("localtimestamp")
            .doc("The time at which the statement began, in a zone if one is given.")
            .example("now() > toDateTime('2020-01-01 00:00:00')", "1")
            .bind(|call| {
                call.expect_count(0..=1)?;
                Ok(constant(elapsed(call).as_secs().into(), DataType::DateTime(zone_argument(call, 0)?)))
            }),
        Scalar::new("now64")
            .any_case()
            .doc("`now` with three digits after the point, or as many as given, and then optionally a zone.")
            .example("toTypeName(now64(6))", "DateTime64(6)")
            .bind(bind_now64),
        date("today", 0)
            .any_case()
            .alias("curdate")
            .alias("current_date")
            .doc("The date on which the statement began.")
            .example("today() > toDate('2020-01-01')", "1"),
        date("yesterday", 1).doc("The day before `today`.").example("yesterday() < today()", "1"),
        Scalar::new("toTimezone")
            .alias("toTimeZone")
            .doc("The same instant, shown in another zone.")
            .example("toTimeZone(toDateTime('2024-03-15 12:00:00', 'UTC'), 'Asia/Tokyo')", "2024-03-15 21:00:00")
            .bind(|call| {
                call.expect_count(2..=2)?;
                let zone = Moments::bind(call, 0, 1)?.named_zone;
                let result = match *call.data_type(0) {
                    DataType::DateTime(_) => DataType::DateTime(zone),
                    DataType::DateTime64 { scale, .. } => DataType::DateTime64 { scale, zone },
                    _ => return Err(call.illegal_types()),
                };
                Ok(Resolved::new(result, |arguments, _| Ok(arguments[0].clone())).bounding(Bounding::Increasing))
            }),
    ]
}

fn elapsed(call: &Call<'_>) -> Duration {
    call.environment.now.duration_since(UNIX_EPOCH).unwrap_or_default()
}

fn constant(value: i128, data_type: DataType) -> Resolved {
    Resolved::Rewrite(Expr::literal(Value::Int(value), data_type))
}

fn date(name: &'static str, days_ago: i64) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(0..=0)?;
        let today = Zone::system().to_local(elapsed(call).as_secs() as i64) / SECONDS_PER_DAY;
        Ok(constant((today - days_ago).into(), DataType::Date))
    })
}

fn bind_now64(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(0..=2)?;
    let scale = if call.arguments.is_empty() { Some(3) } else { call.constant(0)?.as_int() };
    let scale @ 0..=9 = scale.ok_or_else(|| call.illegal_types())? else {
        bail!(ARGUMENT_OUT_OF_BOUND, "A time has 0 to 9 digits after the point");
    };
    let ticks = elapsed(call).as_nanos() as i128 / 10i128.pow(9 - scale as u32);
    Ok(constant(ticks, DataType::DateTime64 { scale: scale as u8, zone: zone_argument(call, 1)? }))
}
