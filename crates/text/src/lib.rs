//! The one place where values become text and text becomes values: for formats, casts and printed plans.
//!
//! Invariants:
//! - Values are spelt as ClickHouse spells them.
//! - Text that names a value outside the type is an error. It is never wrapped, clamped or rolled over.

pub mod calendar;
pub mod decimal;
pub mod escape;
pub mod number;
mod parse;
#[cfg(test)]
mod tests;
pub mod time;
mod write;

pub use parse::{ColumnParser, excerpt, parse_quoted, parse_value};
pub use write::{ColumnWriter, Style, to_strings, write_value};
