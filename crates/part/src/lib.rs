//! One MergeTree part: sorted rows in granules, a stream of frames for each column, marks, bounds and a primary index.
//!
//! Invariants:
//! - A part never changes once it is written.
//! - A folder is synced, with all its files, before the call that wrote it returns.
//! - Nothing is read until it is needed, and everything that is read is checked. An error names the file.
//! - Nothing here knows tables, part names, commits or SQL.

mod cache;
mod files;
mod marks;
mod merge;
mod read;
mod schema;
mod sections;
mod statistics;
#[cfg(test)]
mod tests;
mod write;

pub use cache::Cache;
pub use files::{Folder, Location, Packed};
pub use merge::{MAX_MERGE_SOURCES, merge_parts};
pub use read::{ColumnSize, Part};
pub use schema::{Schema, SchemaSettings};
pub use staffa_codecs::Compression;
pub use write::{Written, write_part};
