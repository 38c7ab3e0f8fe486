//! The proleptic Gregorian calendar, by Neri and Schneider's Euclidean affine functions. Exact for a million years on
//! each side of 1970, and free of panics beyond.

use std::ops::RangeInclusive;

use staffa_types::DataType;

use crate::decimal::pow10;

pub const SECONDS_PER_DAY: i64 = 86_400;
/// 0000-01-01 to 9999-12-31, as days since 1970.
pub const FOUR_DIGIT_YEARS: RangeInclusive<i32> = -719_528..=2_932_896;
/// The days that a Date32 may hold.
pub const DATE32_DAYS: RangeInclusive<i32> = FOUR_DIGIT_YEARS;

/// Whole 400-year eras that are added so that the arithmetic is unsigned.
const ERAS: u32 = 3670;
const YEAR_SHIFT: u32 = 400 * ERAS;
const DAY_SHIFT: u32 = 719_468 + 146_097 * ERAS;

/// The year, month (from 1) and day (from 1) of a day since 1970.
#[inline]
pub fn civil_from_days(days: i32) -> (i32, u32, u32) {
    let quarters = (days as u32).wrapping_add(DAY_SHIFT).wrapping_mul(4) | 3;
    let century = quarters / 146_097;
    let product = 2_939_745 * u64::from((quarters % 146_097) | 3);
    // Years start in March here, which puts the leap day last.
    let day_of_year = product as u32 / (4 * 2_939_745);
    let month_and_day = 2141 * day_of_year + 197_913;
    let next_year = u32::from(day_of_year >= 306);
    let year = (100 * century + (product >> 32) as u32 + next_year).wrapping_sub(YEAR_SHIFT);
    (year as i32, (month_and_day >> 16) - 12 * next_year, (month_and_day & 0xffff) / 2141 + 1)
}

/// Days since 1970. The month must be 1 to 12; a day past its end counts on into the next.
#[inline]
pub fn days_from_civil(year: i32, month: u32, day: u32) -> i32 {
    let early = u32::from(month <= 2);
    let year = (year as u32).wrapping_add(YEAR_SHIFT).wrapping_sub(early);
    let century = year / 100;
    let before_year = (year.wrapping_mul(1461) / 4).wrapping_sub(century).wrapping_add(century / 4);
    let before_month = (979 * (month + 12 * early) - 2919) / 32;
    before_year.wrapping_add(before_month).wrapping_add(day).wrapping_sub(DAY_SHIFT + 1) as i32
}

#[inline]
pub fn is_leap_year(year: i32) -> bool {
    year & if year % 25 == 0 { 15 } else { 3 } == 0
}

#[inline]
pub fn days_in_month(year: i32, month: u32) -> u32 {
    if month == 2 { 28 + u32::from(is_leap_year(year)) } else { 30 | (month ^ (month >> 3)) }
}

/// The stored integers that are values of a date or time type.
pub fn stored_range(data_type: &DataType) -> RangeInclusive<i128> {
    let (first, last) = (i128::from(*DATE32_DAYS.start()), i128::from(*DATE32_DAYS.end()));
    match data_type {
        DataType::Date => 0..=u16::MAX.into(),
        DataType::Date32 => first..=last,
        DataType::DateTime(_) => 0..=u32::MAX.into(),
        _ => {
            let day = i128::from(SECONDS_PER_DAY) * pow10(data_type.scale());
            (first * day).max(i64::MIN.into())..=((last + 1) * day - 1).min(i64::MAX.into())
        }
    }
}
