//! Staffa as a library: open an [`Engine`], start a [`Session`], and give it SQL.
//!
//! Invariants:
//! - A statement reads one snapshot, and changes everything it was asked to or nothing.
//! - A panic ends its statement with `LOGICAL_ERROR`, not the process.
//! - A thread that runs statements needs a stack of [`STACK_BYTES`].

mod convert;
mod definition;
mod engine;
mod execution;
mod files;
mod request;
mod results;
mod script;
mod session;
mod settings;
mod statements;
mod tables;
#[cfg(test)]
mod tests;

pub use engine::{Engine, Options, registry};
pub use files::FileAccess;
pub use request::{CancelHandle, Request, Stream, Summary};
pub use results::{Collected, Formatted, Header, Results};
pub use script::{Script, Step};
pub use session::Session;
pub use staffa_columns::{Batch, Column};
pub use staffa_formats::{Format, FormatWriter};
pub use staffa_runtime::{MemoryBudget, Reservation, STACK_BYTES};
pub use staffa_types::{Code, DataType, Error, Field, Result, Value};
