//! Ordering commits, and sharing syncs between them.
//!
//! There is no thread of its own. A waiter that finds the log free takes it and writes all that is queued; whatever
//! arrives meanwhile forms the next group.

use std::mem;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};
use staffa_disk::{Disk, LockGuard};
use staffa_types::{Error, Result, bail};

use crate::change::{Change, Decision, Record};
use crate::log::Log;
use crate::state::State;
use crate::{encoding, folder, frame};

/// A commit's place in the log's order. It counts from 1 each time the journal is opened.
pub type Sequence = u64;

/// Dropping it without [`Journal::close`] is an unclean stop, which loses nothing acknowledged.
pub struct Journal {
    queue: Mutex<Queue>,
    log_returned: Condvar,
}

struct Queue {
    /// `None` while a thread is writing it.
    log: Option<Log>,
    /// `None` once closed.
    folder_lock: Option<LockGuard>,
    accepts_commits: bool,
    wants_checkpoint: bool,
    durable: State,
    /// `durable` and all that was appended since.
    latest: State,
    /// The frame that the next group will write.
    frame: Vec<u8>,
    appended: Sequence,
    /// Every commit up to this one is durable, or is among `failures`.
    settled: Sequence,
    failures: Vec<(RangeInclusive<Sequence>, Error)>,
}

type Guard<'a> = MutexGuard<'a, Queue>;

impl Journal {
    /// Locks `folder`, creating it if need be, and recovers its state.
    pub fn open(disk: Arc<dyn Disk>, folder: &Path) -> Result<Self> {
        let (folder_lock, log, state) = folder::open(disk, folder)?;
        let queue = Queue {
            wants_checkpoint: log.wants_checkpoint(),
            log: Some(log),
            folder_lock: Some(folder_lock),
            accepts_commits: true,
            durable: state.clone(),
            latest: state,
            frame: frame::begin(),
            appended: 0,
            settled: 0,
            failures: Vec::new(),
        };
        Ok(Self { queue: Mutex::new(queue), log_returned: Condvar::new() })
    }

    /// A snapshot of what is durable. It is cheap, and never waits for the disk.
    pub fn state(&self) -> State {
        self.queue.lock().durable.clone()
    }

    /// Applies all of `changes`, in order, or none. They are durable on return.
    ///
    /// After `UNKNOWN_STATUS_OF_TRANSACTION` a restart may still find the commit, so keep the folders that it names.
    pub fn commit(&self, changes: Vec<Change>) -> Result<()> {
        self.wait_durable(self.append(changes)?)
    }

    /// Checks a commit against all before it and gives it its place, without touching the disk.
    /// Nothing is written until someone calls [`Self::wait_durable`].
    pub fn append(&self, changes: Vec<Change>) -> Result<Sequence> {
        self.enqueue(&Record::Commit(changes))
    }

    /// A failed write fails every commit that was appended and not yet durable, since it may build on the lost ones.
    /// Later commits start again from the durable state.
    pub fn wait_durable(&self, sequence: Sequence) -> Result<()> {
        let mut queue = self.queue.lock();
        if sequence > queue.appended {
            bail!(LOGICAL_ERROR, "Commit {sequence} was never appended");
        }
        while queue.settled < sequence {
            match queue.log.take() {
                Some(mut log) => {
                    write_group(&mut queue, &mut log);
                    self.return_log(&mut queue, log);
                }
                None => self.log_returned.wait(&mut queue),
            }
        }
        match queue.failures.get(queue.failures.partition_point(|(range, _)| *range.end() < sequence)) {
            Some((range, error)) if range.contains(&sequence) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// Makes additions and removals of parts durable but not visible, and holds those parts until [`Self::decide`].
    /// [`State::undecided`] lists what is waiting.
    pub fn prepare(&self, id: &str, changes: Vec<Change>) -> Result<()> {
        self.wait_durable(self.enqueue(&Record::Prepare { id: id.into(), changes })?)
    }

    pub fn decide(&self, id: &str, decision: Decision) -> Result<()> {
        self.wait_durable(self.append_decision(id, decision)?)
    }

    /// Is to [`Self::decide`] what [`Self::append`] is to [`Self::commit`].
    pub fn append_decision(&self, id: &str, decision: Decision) -> Result<Sequence> {
        self.enqueue(&Record::Decide { id: id.into(), decision })
    }

    pub fn wants_checkpoint(&self) -> bool {
        self.queue.lock().wants_checkpoint
    }

    /// Replaces the log by its outcome, unless nothing has changed. A failure loses nothing.
    pub fn checkpoint(&self) -> Result<()> {
        self.checkpoint_locked(&mut self.queue.lock())
    }

    /// Settles what was appended, refuses further commits, writes a checkpoint and unlocks the folder.
    pub fn close(&self) -> Result<()> {
        let mut queue = self.queue.lock();
        queue.accepts_commits = false;
        let result = self.checkpoint_locked(&mut queue);
        queue.folder_lock = None;
        result
    }

    fn enqueue(&self, record: &Record) -> Result<Sequence> {
        let mut queue = self.queue.lock();
        if !queue.accepts_commits {
            bail!(ABORTED, "Cannot commit: the database is closed");
        }
        let mut next = queue.latest.clone();
        next.apply(record)?;
        queue.latest = next;
        encoding::encode(record, &mut queue.frame);
        queue.appended += 1;
        Ok(queue.appended)
    }

    fn checkpoint_locked(&self, queue: &mut Guard<'_>) -> Result<()> {
        let mut log = loop {
            if queue.folder_lock.is_none() {
                return Ok(());
            }
            match queue.log.take() {
                Some(log) => break log,
                None => self.log_returned.wait(queue),
            }
        };
        if queue.settled < queue.appended {
            write_group(queue, &mut log);
        }
        let state = queue.durable.clone();
        let result =
            if log.is_only_a_checkpoint() { Ok(()) } else { Guard::unlocked(queue, || log.checkpoint(&state)) };
        self.return_log(queue, log);
        result
    }

    fn return_log(&self, queue: &mut Queue, log: Log) {
        queue.wants_checkpoint = log.wants_checkpoint();
        queue.log = Some(log);
        self.log_returned.notify_all();
    }
}

fn write_group(queue: &mut Guard<'_>, log: &mut Log) {
    let mut frame = mem::replace(&mut queue.frame, frame::begin());
    let (before, after, last) = (queue.durable.clone(), queue.latest.clone(), queue.appended);
    match Guard::unlocked(queue, || log.write(&mut frame, &before)) {
        Ok(()) => (queue.durable, queue.settled) = (after, last),
        Err(error) => queue.fail_unsettled(error),
    }
}

impl Queue {
    fn fail_unsettled(&mut self, error: Error) {
        match self.failures.last_mut() {
            // A disk that stays full costs one entry.
            Some((range, earlier)) if *range.end() == self.settled && *earlier == error => {
                *range = *range.start()..=self.appended;
            }
            _ => self.failures.push((self.settled + 1..=self.appended, error)),
        }
        self.settled = self.appended;
        self.latest = self.durable.clone();
        self.frame = frame::begin();
    }
}
