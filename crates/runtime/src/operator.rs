//! The roles that an operator can have.
//!
//! Row order: a source hands out *morsels*, stretches of rows numbered from zero in the source's order. One thread takes
//! a morsel through the whole pipeline, so (morsel, arrival) orders all rows. A sink that cares either keeps the numbers
//! or has the driver deliver in order.
//!
//! Memory: an operator that holds rows keeps a [`Reservation`](crate::Reservation) for them.
//!
//! Cancellation: the driver checks between batches. Work that takes longer than a batch calls
//! [`Context::check`](crate::Context::check) itself.

use staffa_columns::Batch;
use staffa_types::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    More,
    /// No further rows are needed, as after LIMIT: the source stops.
    Enough,
}

/// Read once, by one or more threads.
pub trait Source: Send + Sync {
    /// The most threads that could find work. A small source wakes none.
    fn parallelism(&self) -> usize;

    fn open(&self) -> Box<dyn Reader + '_>;
}

/// One thread's view of a source.
pub trait Reader {
    /// Takes a morsel that no other reader has, and returns its number. Morsels are taken in ascending order, without
    /// gaps, unless the source was built for a consumer that needs no order.
    fn claim(&mut self) -> Result<Option<u64>>;

    /// The next batch of the claimed morsel. It may be empty.
    fn read(&mut self) -> Result<Option<Batch>>;
}

/// Whatever comes next in a pipeline.
pub trait Output {
    fn push(&mut self, batch: Batch) -> Result<Flow>;
}

impl<F: FnMut(Batch) -> Result<Flow>> Output for F {
    fn push(&mut self, batch: Batch) -> Result<Flow> {
        self(batch)
    }
}

/// A streaming step of a pipeline.
pub trait Stage: Send + Sync {
    /// Whether one transform must see every row, in order. Everything after it then does too.
    fn is_serial(&self) -> bool {
        false
    }

    fn open(&self) -> Box<dyn Transform + '_>;
}

/// One thread's state of a stage.
pub trait Transform: Send {
    fn push(&mut self, batch: Batch, next: &mut dyn Output) -> Result<Flow>;
}

/// The end of a pipeline that takes rows from all threads at once.
pub trait Sink: Sync {
    fn local(&self) -> Box<dyn LocalSink + '_>;
}

/// One thread's state of a sink. It needs no locks until it finishes.
pub trait LocalSink: Send {
    fn push(&mut self, batch: Batch, morsel: u64) -> Result<Flow>;

    /// Hands what was gathered to the sink. Not called after an error.
    fn finish(self: Box<Self>) -> Result<()>;
}
