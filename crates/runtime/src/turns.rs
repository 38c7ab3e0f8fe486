//! Putting batches back in source order.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use parking_lot::Mutex;
use staffa_columns::Batch;
use staffa_types::Result;

use crate::{Context, Flow, Output, Reservation};

/// How many bytes each thread may run ahead of the morsel whose turn it is.
const BYTES_AHEAD: usize = 64 << 20;
/// Bounds the work that is wasted when the consumer stops early and the batches are small or filtered away.
const MORSELS_AHEAD: u64 = 16;

/// The thread whose morsel is next feeds the output directly; the others leave their batches to wait.
pub(crate) struct Turns<'a> {
    context: &'a Context,
    stopped: &'a AtomicBool,
    output: Mutex<&'a mut (dyn Output + Send)>,
    turn: AtomicU64,
    waiting_bytes: AtomicUsize,
    waiting: Mutex<Waiting>,
}

struct Waiting {
    morsels: BTreeMap<u64, Morsel>,
    memory: Reservation,
}

#[derive(Default)]
struct Morsel {
    batches: Vec<(Batch, usize)>,
    /// How it ended, if it has. An error counts only if its turn comes, so that LIMIT is not failed by a later row.
    end: Option<Result<()>>,
}

impl<'a> Turns<'a> {
    pub fn new(context: &'a Context, stopped: &'a AtomicBool, output: &'a mut (dyn Output + Send)) -> Self {
        let waiting = Mutex::new(Waiting { morsels: BTreeMap::new(), memory: context.reservation() });
        Self { context, stopped, output: Mutex::new(output), turn: 0.into(), waiting_bytes: 0.into(), waiting }
    }

    pub fn push(&self, morsel: u64, batch: Batch) -> Result<Flow> {
        self.wait_for_room(morsel);
        let mut waiting = self.waiting.lock();
        let bytes = if self.turn.load(SeqCst) == morsel { 0 } else { batch.byte_size() };
        if waiting.memory.grow(bytes).is_err() {
            // Running ahead is optional, so it is never the reason for an error.
            drop(waiting);
            self.context.team().help_until(&|| self.stopped.load(SeqCst) || self.turn.load(SeqCst) == morsel);
            return if self.stopped.load(SeqCst) { Ok(Flow::Enough) } else { self.push(morsel, batch) };
        }
        self.waiting_bytes.fetch_add(bytes, SeqCst);
        waiting.morsels.entry(morsel).or_default().batches.push((batch, bytes));
        let my_turn = self.turn.load(SeqCst) == morsel;
        drop(waiting);
        if my_turn { self.deliver(morsel) } else { Ok(Flow::More) }
    }

    pub fn end(&self, morsel: u64, outcome: Result<()>) -> Result<Flow> {
        let mut waiting = self.waiting.lock();
        waiting.morsels.entry(morsel).or_default().end = Some(outcome);
        let my_turn = self.turn.load(SeqCst) == morsel;
        drop(waiting);
        if my_turn {
            return self.deliver(morsel);
        }
        self.wait_for_room(morsel);
        Ok(Flow::More)
    }

    fn wait_for_room(&self, morsel: u64) {
        let threads = self.context.threads();
        let has_room = || {
            let ahead = morsel.saturating_sub(self.turn.load(SeqCst));
            let within_limits =
                ahead < MORSELS_AHEAD * threads as u64 && self.waiting_bytes.load(SeqCst) < BYTES_AHEAD * threads;
            ahead == 0 || within_limits || self.stopped.load(SeqCst)
        };
        if !has_room() {
            self.context.team().help_until(&has_room);
        }
    }

    /// Feeds the output what `morsel` has, and goes on through the later morsels that have ended. A morsel that has not
    /// ended is left to its own thread, so only one thread is ever in here.
    fn deliver(&self, mut morsel: u64) -> Result<Flow> {
        let mut output = self.output.lock();
        loop {
            let Morsel { batches, end } = self.waiting.lock().morsels.remove(&morsel).unwrap_or_default();
            for (batch, bytes) in batches {
                if bytes > 0 {
                    let memory = &mut self.waiting.lock().memory;
                    memory.resize(memory.bytes() - bytes)?;
                    self.waiting_bytes.fetch_sub(bytes, SeqCst);
                    self.context.team().wake();
                }
                if self.stopped.load(SeqCst) || output.push(batch)? == Flow::Enough {
                    self.stopped.store(true, SeqCst);
                    return Ok(Flow::Enough);
                }
            }
            let Some(outcome) = end else { return Ok(Flow::More) };
            outcome?;
            morsel += 1;
            let waiting = self.waiting.lock();
            self.turn.store(morsel, SeqCst);
            let has_ended = waiting.morsels.get(&morsel).is_some_and(|next| next.end.is_some());
            drop(waiting);
            self.context.team().wake();
            if !has_ended {
                return Ok(Flow::More);
            }
        }
    }
}
