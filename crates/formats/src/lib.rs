//! Rows as files and streams, in ClickHouse's formats. Knows no SQL and no tables.
//!
//! Invariants:
//! - Text is read in bounded memory, and a value that does not fit its column is an error naming the row.
//! - Arrow and Parquet types stay inside the `parquet` module.

mod format;
mod input;
mod output;
mod parquet;
mod settings;
#[cfg(test)]
mod tests;
mod tuples;

pub use format::{Format, Header};
pub use input::{Evaluator, Input, Opened, ReadRequest, TypeParser, infer_schema, reader};
pub use output::{FormatWriter, writer};
pub use settings::FormatSettings;
