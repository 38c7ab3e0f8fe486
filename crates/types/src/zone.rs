//! Time zones, flattened once into a table of offsets so that kernels never call the time-zone library.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::{Result, error};

/// 1899-01-01 and 2301-01-01: a year beyond the range of DateTime64 on each side.
const FIRST_SECOND: i64 = -2_240_524_800;
const LAST_SECOND: i64 = 10_445_328_000;
const DAY: i64 = 86_400;

#[derive(Clone, Copy)]
pub struct Zone(&'static Offsets);

struct Offsets {
    name: String,
    /// `offsets[i]` holds from `changes[i - 1]` until `changes[i]`.
    changes: Vec<i64>,
    offsets: Vec<i32>,
}

/// A stretch of time, `start..end` in seconds since 1970, during which the clocks did not change.
#[derive(Clone, Copy, Debug)]
pub struct OffsetSpan {
    pub start: i64,
    pub end: i64,
    pub offset: i32,
}

impl Zone {
    pub fn named(name: &str) -> Result<Self> {
        let rules = TimeZone::get(name).ok().filter(|rules| rules.iana_name() == Some(name));
        rules
            .map(|rules| Self::intern(name, &rules))
            .ok_or_else(|| error!(BAD_ARGUMENTS, "Cannot load time zone {name}"))
    }

    pub fn utc() -> Self {
        Self::intern("UTC", &TimeZone::UTC)
    }

    /// The machine's zone, or `$TZ`.
    pub fn system() -> Self {
        static SYSTEM: LazyLock<Zone> = LazyLock::new(|| {
            let rules = TimeZone::try_system().unwrap_or(TimeZone::UTC);
            Zone::intern(rules.iana_name().unwrap_or("localtime"), &rules)
        });
        *SYSTEM
    }

    /// Zones are never freed: there are a few hundred at most.
    fn intern(name: &str, rules: &TimeZone) -> Self {
        static LOADED: Mutex<Vec<Zone>> = Mutex::new(Vec::new());
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(zone) = loaded.iter().find(|zone| zone.name() == name) {
            return *zone;
        }
        let first = Timestamp::constant(FIRST_SECOND, 0);
        let mut table =
            Offsets { name: name.to_owned(), changes: Vec::new(), offsets: vec![rules.to_offset(first).seconds()] };
        for change in rules.following(first).take_while(|change| change.timestamp().as_second() < LAST_SECOND) {
            table.changes.push(change.timestamp().as_second());
            table.offsets.push(change.offset().seconds());
        }
        let zone = Self(Box::leak(Box::new(table)));
        loaded.push(zone);
        zone
    }

    pub fn name(self) -> &'static str {
        &self.0.name
    }

    /// The offset from UTC in seconds, if it has never changed.
    #[inline]
    pub fn fixed_offset(self) -> Option<i32> {
        self.0.changes.is_empty().then(|| self.0.offsets[0])
    }

    /// Kernels keep the span of the last row, since neighbouring rows are usually in it too.
    #[inline]
    pub fn span_at(self, second: i64) -> OffsetSpan {
        let Offsets { changes, offsets, .. } = self.0;
        let index = changes.partition_point(|change| *change <= second);
        OffsetSpan {
            start: index.checked_sub(1).map_or(i64::MIN, |before| changes[before]),
            end: changes.get(index).copied().unwrap_or(i64::MAX),
            offset: offsets[index],
        }
    }

    /// The wall-clock time at an instant, as seconds since 1970-01-01 00:00:00 on that clock.
    #[inline]
    pub fn to_local(self, second: i64) -> i64 {
        second.saturating_add(self.span_at(second).offset.into())
    }

    /// The instant at a wall-clock time. As in ClickHouse, a repeated time means the earlier instant, and a skipped
    /// time is read with the offset that follows the change.
    #[inline]
    pub fn to_instant(self, local: i64) -> i64 {
        let mut span = self.span_at(local.saturating_sub(DAY));
        while span.end != i64::MAX && local.saturating_sub(span.offset.into()) >= span.end {
            span = self.span_at(span.end);
        }
        local.saturating_sub(span.offset.into())
    }

    /// The first instant at which the clocks showed this time or a later one. A day whose midnight was skipped starts
    /// at the change.
    #[inline]
    pub fn first_instant(self, local: i64) -> i64 {
        let instant = self.to_instant(local);
        let span = self.span_at(instant);
        if instant.saturating_add(span.offset.into()) < local { span.end } else { instant }
    }

    /// The instants in `low..=high` at which the clocks showed the earliest and the latest time. They are its ends
    /// unless the clocks went back inside it, which in some zones took them back to the day before.
    pub fn extremes_on_the_clock(self, low: i64, high: i64) -> (i64, i64) {
        let after_change = self.span_at(low).end.min(high);
        let before_change = self.span_at(high).start.saturating_sub(1).max(low);
        let earliest = std::cmp::min_by_key(low, after_change, |second| self.to_local(*second));
        (earliest, std::cmp::max_by_key(before_change, high, |second| self.to_local(*second)))
    }
}

impl PartialEq for Zone {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Zone {}

impl Hash for Zone {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Debug for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
