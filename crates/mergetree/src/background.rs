//! The threads that merge, checkpoint and delete. They sleep until a commit gives them something to look at.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use staffa_runtime::{STACK_BYTES, cores};
use staffa_types::{Result, error};

use crate::store::Shared;

/// The first thread takes only merges this small, so that new parts never wait behind a long merge.
const SMALL_MERGE_BYTES: u64 = 32 << 20;
const RETRY_AFTER: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Signal {
    state: Mutex<State>,
    raised: Condvar,
}

#[derive(Default)]
struct State {
    /// Counts the times it was raised.
    round: u64,
    stopped: bool,
    discarded: Vec<PathBuf>,
}

impl Signal {
    pub fn raise(&self) {
        self.state.lock().round += 1;
        self.raised.notify_all();
    }

    pub fn stop(&self) {
        self.state.lock().stopped = true;
        self.raise();
    }

    pub fn discard(&self, folder: PathBuf) {
        self.state.lock().discarded.push(folder);
        self.raise();
    }

    pub fn take_discarded(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.state.lock().discarded)
    }

    /// `None` once stopped.
    fn round(&self) -> Option<u64> {
        let state = self.state.lock();
        (!state.stopped).then_some(state.round)
    }

    fn wait_past(&self, round: u64, deadline: Option<Instant>) {
        let (mut state, unchanged) = (self.state.lock(), |state: &mut State| state.round == round);
        match deadline {
            Some(deadline) => _ = self.raised.wait_while_until(&mut state, unchanged, deadline),
            None => self.raised.wait_while(&mut state, unchanged),
        }
    }
}

pub fn start(shared: &Arc<Shared>, threads: &mut Vec<JoinHandle<()>>) -> Result<()> {
    for index in 0..(cores() / 4).max(2) {
        let (shared, builder) =
            (shared.clone(), std::thread::Builder::new().name("background".into()).stack_size(STACK_BYTES));
        let thread = builder.spawn(move || work(&shared, index == 0));
        threads.push(thread.map_err(|cause| error!(SYSTEM_ERROR, "Cannot start a thread: {cause}"))?);
    }
    Ok(())
}

fn work(shared: &Shared, is_first: bool) {
    let (mut retry_at, mut checkpoint_failed) = (None, false);
    while let Some(round) = shared.signal.round() {
        if retry_at.take_if(|time| *time <= Instant::now()).is_some() {
            shared.merges.forget_failures();
            checkpoint_failed = false;
        }
        if is_first {
            shared.delete_discarded();
            if shared.journal.wants_checkpoint()
                && !checkpoint_failed
                && let Err(error) = shared.store_logged_parts().and_then(|()| shared.journal.checkpoint())
            {
                tracing::error!("A checkpoint failed and will be tried again: {error}");
                checkpoint_failed = true;
            }
        }
        if !shared.merge_in_background(if is_first { SMALL_MERGE_BYTES } else { u64::MAX }) {
            if checkpoint_failed || shared.merges.has_failures() {
                retry_at.get_or_insert_with(|| Instant::now() + RETRY_AFTER);
            }
            shared.signal.wait_past(round, retry_at);
        }
    }
}
