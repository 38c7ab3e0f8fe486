//! Counting the memory that operators hold.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use staffa_types::{Result, error};

/// A limit on memory. A query's budget draws on the server's.
pub struct MemoryBudget {
    owner: &'static str,
    limit: usize,
    used: AtomicUsize,

    parent: Option<Arc<MemoryBudget>>,
}

impl MemoryBudget {
    /// `owner` names the limit in errors.
    pub fn new(owner: &'static str, limit: Option<usize>, parent: Option<Arc<Self>>) -> Arc<Self> {
        Arc::new(Self { owner, limit: limit.unwrap_or(usize::MAX), used: 0.into(), parent })
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// How much more could be reserved now.
    pub fn available(&self) -> usize {
        self.limit.saturating_sub(self.used()).min(self.parent.as_ref().map_or(usize::MAX, |parent| parent.available()))
    }

    pub fn reservation(self: &Arc<Self>) -> Reservation {
        Reservation { budget: self.clone(), bytes: 0 }
    }

    fn acquire(&self, bytes: usize) -> Result<()> {
        let within_limit = |used: usize| used.checked_add(bytes).filter(|total| *total <= self.limit);
        self.used.fetch_update(Relaxed, Relaxed, within_limit).map_err(|used| {
            let mebibytes = |bytes: usize| bytes as f64 / f64::from(1 << 20);
            let (owner, wanted, limit) = (self.owner, mebibytes(used) + mebibytes(bytes), mebibytes(self.limit));
            error!(
                MEMORY_LIMIT_EXCEEDED,
                "{owner} memory limit exceeded: would use {wanted:.2} MiB, maximum: {limit:.2} MiB"
            )
        })?;
        if let Some(Err(error)) = self.parent.as_ref().map(|parent| parent.acquire(bytes)) {
            self.used.fetch_sub(bytes, Relaxed);
            return Err(error);
        }

        Ok(())
    }

    fn release(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
        if let Some(parent) = &self.parent {
            parent.release(bytes);
        }
    }
}

/// One operator's share of a budget, given back when it is dropped.
///
/// A refusal changes nothing, so an operator that can write its state out may do that and ask again. Any other passes
/// the error on.
pub struct Reservation {
    budget: Arc<MemoryBudget>,
    bytes: usize,
}

impl Reservation {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        self.resize(self.bytes.saturating_add(bytes))
    }

    pub fn resize(&mut self, bytes: usize) -> Result<()> {
        if bytes > self.bytes {
            self.budget.acquire(bytes - self.bytes)?;
        } else if bytes < self.bytes {
            self.budget.release(self.bytes - bytes);
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.release(self.bytes);
    }
}
