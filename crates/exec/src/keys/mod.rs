//! Group keys of any type as a few machine words, and the hash table over them.
//!
//! A key column becomes one or more *lanes* of fixed width; a string becomes its number in a set that all threads share.
//! The lanes of a row are then packed into words, so one table serves every combination of types.

mod codec;
mod interner;
mod layout;
mod table;

pub use codec::{KeyCodec, KeyEncoder};
pub use layout::Layout;
pub(crate) use table::with_words;
pub use table::{GroupTable, hash_key};

/// Where the rows of each bucket start, followed by their end, and the rows in bucket order. It keeps their order.
pub fn counting_sort(buckets: &[u16], count: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0u32; count + 1];
    buckets.iter().for_each(|bucket| starts[usize::from(*bucket) + 1] += 1);
    for bucket in 0..count {
        starts[bucket + 1] += starts[bucket];
    }
    let (mut next, mut rows) = (starts.clone(), vec![0; buckets.len()]);
    for (row, bucket) in buckets.iter().enumerate() {
        let next = &mut next[usize::from(*bucket)];
        rows[*next as usize] = row as u32;
        *next += 1;
    }
    (starts, rows)
}
