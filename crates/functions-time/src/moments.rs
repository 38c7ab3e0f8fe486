//! Reading a column of any date or time type on the clocks of a zone, and storing results.

use std::sync::Arc;

use staffa_columns::{Buffer, Column, Primitive};
use staffa_expr::numeric::{extremes, rescale, wrap};
use staffa_expr::{Bounding, Call, Resolved};
use staffa_text::calendar::{SECONDS_PER_DAY, stored_range};
use staffa_types::{DataType, Error, IntervalUnit, Result, Zone, error};

const DAY: u32 = SECONDS_PER_DAY as u32;

type Unary = dyn Fn(&Column) -> Result<Column> + Send + Sync;

/// How to read an argument.
#[derive(Clone, Copy)]
pub(crate) struct Moments {
    pub is_date: bool,
    pub scale: u8,
    /// The zone that a result's type names.
    pub named_zone: Option<Zone>,
    pub zone: Zone,
}

impl Moments {
    /// For the argument at `index`, in the zone that the argument at `zone_index` names if there is one.
    pub fn bind(call: &Call<'_>, index: usize, zone_index: usize) -> Result<Self> {
        let data_type = call.data_type(index);
        if !data_type.is_date_or_time() {
            return Err(call.illegal_types());
        }
        let named_zone = zone_argument(call, zone_index)?.or(data_type.explicit_zone());
        let is_date = matches!(data_type, DataType::Date | DataType::Date32);
        Ok(Self { is_date, scale: data_type.scale(), named_zone, zone: named_zone.unwrap_or_else(Zone::system) })
    }

    pub fn ticks_per_second(self) -> i64 {
        10i64.pow(self.scale.into())
    }

    /// Seconds since 1970. A date stands for its first.
    pub fn seconds(self, column: &Column) -> Buffer<i64> {
        let (values, unit) = (widen(column), self.ticks_per_second());
        match self.scale {
            _ if self.is_date => values.iter().map(|day| self.zone.first_instant(day * SECONDS_PER_DAY)).collect(),
            0 => values,
            3 => values.iter().map(|ticks| ticks.div_euclid(1_000)).collect(),
            6 => values.iter().map(|ticks| ticks.div_euclid(1_000_000)).collect(),
            _ => values.iter().map(|ticks| ticks.div_euclid(unit)).collect(),
        }
    }

    /// Seconds since 1970-01-01 00:00:00 on the zone's clocks.
    pub fn local_seconds(self, column: &Column) -> Vec<i64> {
        if self.is_date {
            return widen(column).iter().map(|day| day * SECONDS_PER_DAY).collect();
        }
        let mut span = self.zone.span_at(0);
        let local = |second: &i64| {
            if !(span.start..span.end).contains(second) {
                span = self.zone.span_at(*second);
            }
            second.saturating_add(span.offset.into())
        };
        self.seconds(column).iter().map(local).collect()
    }

    /// A DateTime column's values, and one offset whose wrapping addition turns them all into local seconds.
    pub fn narrow(self, column: &Column) -> Option<(Buffer<u32>, u32)> {
        let column = column.flatten();
        if column.numbers().primitive() != Primitive::U32 {
            return None;
        }
        let mut offset = 0;
        if self.zone.fixed_offset() != Some(0) {
            let (low, high) = extremes(&column)?;
            let span = self.zone.span_at(low as i64);
            let fits = |second: i128| u32::try_from(second + i128::from(span.offset)).is_ok();
            offset = (high < span.end.into() && fits(low) && fits(high)).then_some(span.offset as u32)?;
        }
        Some((column.numbers().buffer(), offset))
    }

    /// Days since 1970.
    pub fn days(self, column: &Column) -> Buffer<i32> {
        if self.is_date {
            return wrap(column, Primitive::I32).flatten().numbers().buffer();
        }
        match self.narrow(column) {
            Some((seconds, offset)) => {
                seconds.iter().map(|second| (second.wrapping_add(offset) / DAY) as i32).collect()
            }
            None => self.local_seconds(column).iter().map(|local| local.div_euclid(SECONDS_PER_DAY) as i32).collect(),
        }
    }

    /// For each row, a number that is its time of day in seconds plus some whole days.
    pub fn clock(self, column: &Column) -> Buffer<u32> {
        match self.narrow(column) {
            Some((seconds, 0)) => seconds,
            Some((seconds, offset)) => seconds.iter().map(|second| second.wrapping_add(offset)).collect(),
            None => self.local_seconds(column).iter().map(|local| local.rem_euclid(SECONDS_PER_DAY) as u32).collect(),
        }
    }

    /// The nanoseconds past the second.
    pub fn nanoseconds(self, column: &Column) -> Vec<u32> {
        let (unit, tick) = (self.ticks_per_second(), 10u32.pow(9 - u32::from(self.scale)));
        widen(column).iter().map(|ticks| ticks.rem_euclid(unit) as u32 * tick).collect()
    }

    /// A function of the first argument that never falls as the time on the zone's clocks rises.
    pub fn rising(
        self,
        result: DataType,
        kernel: impl Fn(&Column) -> Result<Column> + Send + Sync + 'static,
    ) -> Resolved {
        let kernel: Arc<Unary> = Arc::new(kernel);
        let at_end = kernel.clone();
        let bounding = if self.is_date || self.zone.fixed_offset().is_some() {
            Bounding::Increasing
        } else {
            Bounding::Custom(Box::new(move |arguments, _| {
                let (low, high) = (self.seconds(&arguments[0].low), self.seconds(&arguments[0].high));
                let ticks = |second: i64| second.saturating_mul(self.ticks_per_second());
                let ends = low.iter().zip(high.iter()).map(|(low, high)| self.zone.extremes_on_the_clock(*low, *high));
                let (earliest, latest): (Vec<_>, Vec<_>) = ends.map(|(low, high)| (ticks(low), ticks(high))).unzip();
                Ok((at_end(&earliest.into())?, at_end(&latest.into())?))
            }))
        };
        Resolved::new(result, move |arguments, _| kernel(&arguments[0])).bounding(bounding)
    }
}

pub(crate) fn zone_argument(call: &Call<'_>, index: usize) -> Result<Option<Zone>> {
    (index < call.arguments.len()).then(|| Zone::named(&call.constant_string(index)?)).transpose()
}

pub(crate) fn widen(column: &Column) -> Buffer<i64> {
    wrap(column, Primitive::I64).flatten().numbers().buffer()
}

/// Stores days or seconds as a date or time type, after multiplying them by `10^shift`.
pub(crate) fn store(values: Column, shift: u8, result: &DataType) -> Result<Column> {
    let stored = result.primitive().and_then(|to| rescale(&values, shift.into(), to, &stored_range(result)));
    stored.ok_or_else(|| out_of_range(result))
}

pub(crate) fn out_of_range(result: &DataType) -> Error {
    error!(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "The result is outside the range of {result}")
}

/// How long a unit is.
#[derive(Clone, Copy)]
pub(crate) enum Length {
    /// One tick at this scale.
    Tick(u8),
    Seconds(i64),
    Days(i64),
    Months(i64),
}

impl From<IntervalUnit> for Length {
    fn from(unit: IntervalUnit) -> Self {
        match unit {
            IntervalUnit::Nanosecond => Self::Tick(9),
            IntervalUnit::Microsecond => Self::Tick(6),
            IntervalUnit::Millisecond => Self::Tick(3),
            IntervalUnit::Second => Self::Seconds(1),
            IntervalUnit::Minute => Self::Seconds(60),
            IntervalUnit::Hour => Self::Seconds(3600),
            IntervalUnit::Day => Self::Days(1),
            IntervalUnit::Week => Self::Days(7),
            IntervalUnit::Month => Self::Months(1),
            IntervalUnit::Quarter => Self::Months(3),
            IntervalUnit::Year => Self::Months(12),
        }
    }
}

pub(crate) fn unit_named(name: &str) -> Option<IntervalUnit> {
    IntervalUnit::ALL.into_iter().find(|unit| format!("{unit:?}").eq_ignore_ascii_case(name))
}

/// 0 for Monday.
#[inline]
pub(crate) fn weekday(day: i32) -> i32 {
    day.wrapping_add(3).rem_euclid(7)
}
