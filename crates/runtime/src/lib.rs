//! What a running statement stands on: the thread pool, memory limits, cancellation, the operator interface and the
//! driver that pushes batches through it. Knows no particular operator.

mod context;
mod driver;
mod memory;
mod operator;
mod pool;
mod sources;
mod turns;

pub use context::{Context, Progress};
pub use driver::{Pipeline, Target};
pub use memory::{MemoryBudget, Reservation};
pub use operator::{Flow, LocalSink, Output, Reader, Sink, Source, Stage, Transform};
pub use pool::{STACK_BYTES, cores};
pub use sources::{Batches, batches_source, concat_sources, indexed_source};
