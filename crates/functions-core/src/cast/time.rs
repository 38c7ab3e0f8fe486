//! Conversions to dates and times. One that does not fit is an error in every mode.

use staffa_columns::{Column, Primitive};
use staffa_expr::numeric::{limits, rescale, wrap};
use staffa_text::calendar::{SECONDS_PER_DAY, stored_range};
use staffa_text::decimal::pow10;
use staffa_types::{DataType, Result, Zone};

use super::number::to_scaled;
use super::or_out_of_range;

pub(crate) fn is_date(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Date | DataType::Date32)
}

pub(crate) fn is_instant(data_type: &DataType) -> bool {
    matches!(data_type, DataType::DateTime(_) | DataType::DateTime64 { .. })
}

pub(super) fn convert(column: &Column, from: &DataType, to: &DataType, zone: Option<Zone>) -> Result<Column> {
    let (target, allowed) = (to.primitive().expect("the target is a date or time"), stored_range(to));
    // The shortest decimal form of a Float32 timestamp can be a minute away from its value.
    let column = &if *from == DataType::Float32 { wrap(column, Primitive::F64) } else { column.clone() };
    let from = if *from == DataType::Float32 { &DataType::Float64 } else { from };
    or_out_of_range(column, from, to, &|column| match (is_date(from), is_date(to)) {
        (true, true) => rescale(column, 0, target, &allowed),
        (false, false) => to_scaled(column, from.scale(), to.scale(), target, &allowed),
        (true, false) => {
            let zone = to.zone();
            let midnights = each(column, |day| zone.first_instant(day * SECONDS_PER_DAY));
            rescale(&midnights, to.scale().into(), target, &allowed)
        }
        (false, true) => {
            let zone = zone.unwrap_or(from.zone());
            let days = if is_instant(from) {
                // West of Greenwich the default DateTime is in 1969, and its Date is the default Date.
                let least = if matches!((from, to), (DataType::DateTime(_), DataType::Date)) { 0 } else { i64::MIN };
                local_days(&seconds(column, from.scale()), zone, least)
            } else {
                let numbers = to_scaled(column, from.scale(), 0, Primitive::I64, &limits(Primitive::I64))?;
                let is_day = |number: i64| i128::from(number) <= *allowed.end();
                each(&numbers, |n| if is_day(n) { n } else { zone.to_local(n).div_euclid(SECONDS_PER_DAY) })
            };
            rescale(&days, 0, target, &allowed)
        }
    })
}

fn each(column: &Column, function: impl FnMut(i64) -> i64) -> Column {
    wrap(column, Primitive::I64).values::<i64>().iter().copied().map(function).collect::<Vec<_>>().into()
}

fn seconds(instants: &Column, scale: u8) -> Column {
    let unit = pow10(scale) as i64;
    if scale == 0 { instants.clone() } else { each(instants, |ticks| ticks.div_euclid(unit)) }
}

fn local_days(seconds: &Column, zone: Zone, least: i64) -> Column {
    if zone.fixed_offset() == Some(0) && seconds.numbers().primitive() == Primitive::U32 {
        return seconds.values::<u32>().iter().map(|second| second / SECONDS_PER_DAY as u32).collect::<Vec<_>>().into();
    }
    let mut span = zone.span_at(0);
    each(seconds, |second| {
        if !(span.start..span.end).contains(&second) {
            span = zone.span_at(second);
        }
        second.saturating_add(span.offset.into()).div_euclid(SECONDS_PER_DAY).max(least)
    })
}

/// [`Zone::extremes_on_the_clock`] for each range of instants.
pub(super) fn extremes_on_the_clock(low: &Column, high: &Column, scale: u8, zone: Zone) -> (Column, Column) {
    let (unit, stored) = (pow10(scale) as i64, low.numbers().primitive());
    let (low, high) = (wrap(&seconds(low, scale), Primitive::I64), wrap(&seconds(high, scale), Primitive::I64));
    let extremes = low.values::<i64>().iter().zip(high.values::<i64>()).map(|(&low, &high)| {
        let (earliest, latest) = zone.extremes_on_the_clock(low, high);
        (earliest.saturating_mul(unit), latest.saturating_mul(unit))
    });
    let (earliest, latest): (Vec<_>, Vec<_>) = extremes.unzip();
    (wrap(&earliest.into(), stored), wrap(&latest.into(), stored))
}
