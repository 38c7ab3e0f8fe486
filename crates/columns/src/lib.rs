//! Columns in memory, and what every operator does to them: pick, join, compare and sort.
//!
//! Invariants:
//! - A column never changes; cloning or slicing it copies no values.
//! - Only a whole column is constant or dictionary-coded. Everything inside another column is flat.
//! - A column knows its memory layout, not its logical type or its name.

mod batch;
mod buffer;
mod builder;
mod code_map;
mod column;
mod native;
mod nested;
mod numbers;
mod order;
pub mod plain;
mod sort;
mod string_set;
mod strings;
mod total;

pub use batch::{BATCH_ROWS, Batch};
pub use buffer::Buffer;
pub use builder::Builder;
pub use code_map::CodeMap;
pub use column::Column;
pub use native::{Bits, Native};
pub use nested::{Array, Coded, Constant, Dictionary, Nullable, Tuple, present_rows, slice_range};
pub use numbers::{Numbers, NumbersBuilder};
pub use order::{Direction, compare, compare_rows, sort_prefixes};
pub use sort::{counting_sort, sort_permutation};
pub use staffa_simd::{expand_runs, gather, mask_to_bits, positions, prefetch_start};
pub use staffa_types::Primitive;
pub use string_set::{StringSet, hash_bytes};
pub use strings::{Strings, StringsBuilder};
pub use total::{narrow_total, wide_total};
