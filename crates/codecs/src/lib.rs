//! How bytes and numbers are stored: ClickHouse's checksummed frames, general-purpose compression, and Staffa's own
//! `Auto` codec. Knows nothing of files, parts or tables.
//!
//! Whatever is read is validated first, so damaged input gives an error and decoding can trust what it holds.

mod auto;
mod compression;
pub mod frame;
pub mod hash;

pub use auto::{Chunk, read_string_page, write_string_page};
pub use compression::Compression;
