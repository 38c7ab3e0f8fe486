//! Group keys of any type as a few machine words, and the hash table over them.
//!
//! A key column becomes one or more *lanes* of fixed width; a string becomes its number in a set that all threads share.
//! The lanes of a row are then packed into words, so one table serves every combination of types.

mod codec;
mod interner;
mod layout;
mod table;

use parking_lot::Mutex;
use staffa_types::Result;

pub use codec::{KeyCodec, KeyEncoder};
pub use layout::Layout;

pub use table::{GroupTable, map_hashes};

/// Calls `visit` on the `pending` items, each under its lock. A busy one is left for later, unless all that remain are.
pub fn lock_each<T>(
    items: &[Mutex<T>],
    mut pending: Vec<usize>,
    mut visit: impl FnMut(usize, &mut T) -> Result<()>,
) -> Result<()> {
    while !pending.is_empty() {
        let free = pending.iter().enumerate().rev().find_map(|(at, index)| Some((at, items[*index].try_lock()?)));
        let (at, mut item) = free.unwrap_or_else(|| (0, items[pending[0]].lock()));
        visit(pending.swap_remove(at), &mut item)?;
    }
    Ok(())
}
