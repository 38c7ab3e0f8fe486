//! One running statement's threads, memory, cancellation and progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use parking_lot::Mutex;
use staffa_types::{Error, Result, bail};

use crate::pool::Team;
use crate::{MemoryBudget, Reservation};

/// Cloning it gives another handle to the same statement.
#[derive(Clone)]
pub struct Context(Arc<Shared>);

struct Shared {
    threads: usize,
    team: Arc<Team>,
    memory: Arc<MemoryBudget>,
    cancelled: AtomicBool,
    progress: Progress,
}

/// What the statement's tables have read so far, before any filter.
#[derive(Default)]
pub struct Progress {
    pub rows: AtomicU64,
    pub bytes: AtomicU64,
}

impl Context {
    pub fn new(threads: usize, memory: Arc<MemoryBudget>) -> Self {
        let threads = threads.max(1);
        let (cancelled, progress) = Default::default();
        Self(Arc::new(Shared { threads, team: Team::new(threads), memory, cancelled, progress }))
    }

    /// With no limit on memory.
    pub fn unlimited(threads: usize) -> Self {
        Self::new(threads, MemoryBudget::new("Query", None, None))
    }

    /// The most threads that work on the statement at once.
    pub fn threads(&self) -> usize {
        self.0.threads
    }

    pub fn memory(&self) -> &Arc<MemoryBudget> {
        &self.0.memory
    }

    pub fn reservation(&self) -> Reservation {
        self.0.memory.reservation()
    }

    pub fn progress(&self) -> &Progress {
        &self.0.progress
    }

    pub fn count_read(&self, rows: usize, bytes: usize) {
        self.0.progress.rows.fetch_add(rows as u64, Relaxed);
        self.0.progress.bytes.fetch_add(bytes as u64, Relaxed);
    }

    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// An error once the statement is cancelled.
    pub fn check(&self) -> Result<()> {
        if self.0.cancelled.load(Relaxed) {
            bail!(QUERY_WAS_CANCELLED, "Query was cancelled");
        }
        Ok(())
    }

    /// Runs `task` for each of `0..count` on the statement's threads, and stops at the first error.
    pub fn for_each(&self, count: usize, task: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
        let next = AtomicUsize::new(0);
        let work = || loop {
            let index = next.fetch_add(1, Relaxed);
            if index >= count {
                return Ok(());
            }
            self.check()?;
            task(index)?;
        };
        self.share(count, true, &work, &|| next.store(count, Relaxed))
    }

    /// [`Self::for_each`] over `items`, with the results in the same order.
    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, task: impl Fn(T) -> Result<R> + Sync) -> Result<Vec<R>> {
        let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
        self.for_each(slots.len(), &|index| {
            let (item, result) = &mut *slots[index].lock();
            *result = item.take().map(&task).transpose()?;
            Ok(())
        })?;
        Ok(slots.into_iter().filter_map(|slot| slot.into_inner().1).collect())
    }

    /// [`Self::map`], but on this thread alone unless the work `is_large` enough to be worth waking another.
    pub fn map_if<T: Send, R: Send>(
        &self,
        is_large: bool,
        items: Vec<T>,
        task: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if is_large { self.map(items, task) } else { items.into_iter().map(task).collect() }
    }

    /// Runs `work` on up to `threads` threads. After an error or a panic in one, `stop` must make the others return.
    pub(crate) fn share(
        &self,
        threads: usize,
        independent: bool,
        work: &(dyn Fn() -> Result<()> + Sync),
        stop: &(dyn Fn() + Sync),
    ) -> Result<()> {
        let failure = Mutex::new(None);
        self.0.team.share(threads.clamp(1, self.0.threads) - 1, independent, &|| {
            let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(Error::from_panic(&*panic)));
            if let Err(error) = outcome {
                failure.lock().get_or_insert(error);
                stop();
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    pub(crate) fn team(&self) -> &Arc<Team> {
        &self.0.team
    }
}
