//! The MergeTree tables of one data folder. Knows no SQL: the engine hands it bound definitions and pipelines.
//!
//! Invariants:
//! - A part never changes once it is published.
//! - A part is published only after its commit is durable, and committed only after its folder is synced.
//! - Commits become visible in the log's order, so the visible parts of a partition never have a gap that fills later.
//! - A query reads one snapshot; a replaced part is deleted when its last reader leaves.
//! - Nothing here names `std::fs`, so tests can cut the power at any step.

mod background;
mod commit;
mod folders;
mod merges;
mod name;
mod partition;
mod recovery;
mod selector;
mod snapshot;
mod store;
#[cfg(test)]
mod tests;
mod transaction;

pub use name::PartName;
pub use snapshot::{Definition, LivePart, Snapshot, Table, TableVersion};
pub use store::{Store, StoreOptions};
pub use transaction::{BlockLimits, Transaction};
