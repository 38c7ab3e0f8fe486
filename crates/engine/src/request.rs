//! What a caller gives with a statement, and what it learns afterwards.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use staffa_formats::Format;
use staffa_runtime::Context;

/// To keep an error's code, wrap the [`Error`](crate::Error) in [`std::io::Error::other`].
pub type Stream = Box<dyn Read + Send>;

pub struct Request<'a> {
    /// One statement. An INSERT may be followed by its data, or by the start of it.
    pub sql: &'a [u8],
    /// What follows `sql`.
    pub rest: Option<Stream>,
    /// In place of the session's database, for this statement.
    pub database: Option<&'a str>,
    /// Names and values that override the session's settings, for this statement.
    pub settings: &'a [(String, String)],
    /// For a statement without a FORMAT clause.
    pub default_format: Format,
    /// Refuses statements that change tables or files.
    pub read_only: bool,
    pub cancel: CancelHandle,
}

impl<'a> Request<'a> {
    pub fn new(sql: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self {
            sql: sql.as_ref(),
            rest: None,
            database: None,
            settings: &[],
            default_format: Format::TSV,
            read_only: false,
            cancel: CancelHandle::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// Before any filter.
    pub read_rows: u64,
    pub read_bytes: u64,
    pub written_rows: u64,
    pub result_rows: u64,
    pub elapsed: Duration,
}

/// Cancels a statement from another thread, whether or not it has begun.
#[derive(Clone, Default)]
pub struct CancelHandle(Arc<Mutex<Cancellation>>);

#[derive(Default)]
struct Cancellation {
    is_requested: bool,
    running: Option<Context>,
}

impl CancelHandle {
    pub fn cancel(&self) {
        let mut state = self.0.lock();
        state.is_requested = true;
        state.running.iter().for_each(Context::cancel);
    }

    pub(crate) fn attach(&self, context: &Context) {
        let mut state = self.0.lock();
        if state.is_requested {
            context.cancel();
        }
        state.running = Some(context.clone());
    }
}
