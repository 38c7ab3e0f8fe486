//! The commit log: one per data folder, and the truth about which databases, tables and parts are live.
//! It knows no SQL and no part format.
//!
//! Invariants:
//! - A commit is checked first, is all or nothing, and is durable before it is acknowledged or visible.
//! - A failed commit stays failed after a restart, unless its code is `UNKNOWN_STATUS_OF_TRANSACTION`.
//! - Recovery drops only what was never known to be synced. Other damage is an error that names the file.
//! - Nothing here names `std::fs`, so tests can cut the power at any step.

mod change;
mod encoding;
mod folder;
mod frame;
mod journal;
mod log;
mod state;
#[cfg(test)]
mod tests;

pub use change::{Change, Decision, PartRecord};
pub use journal::{Journal, Sequence};
pub use state::{State, TableState};
