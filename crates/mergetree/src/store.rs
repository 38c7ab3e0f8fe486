//! An open data folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::JoinHandle;

use parking_lot::Mutex;
use staffa_disk::Disk;
use staffa_journal::Journal;
use staffa_part::Cache;
use staffa_runtime::{Context, MemoryBudget};
use staffa_types::Result;

use crate::background::{self, Signal};
use crate::commit::Commits;
use crate::folders::{OwnedFolder, TABLES};
use crate::merges::Merges;
use crate::{Definition, Snapshot, Table, Transaction, recovery};

pub struct StoreOptions {
    pub cache_bytes: u64,
    /// What background merges draw on.
    pub memory: Arc<MemoryBudget>,
}

/// Dropping it without [`Store::close`] is an unclean stop, which loses nothing acknowledged.
pub struct Store {
    shared: Arc<Shared>,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

pub(crate) struct Shared {
    pub disk: Arc<dyn Disk>,
    pub root: PathBuf,
    pub journal: Journal,
    pub cache: Arc<Cache>,
    pub memory: Arc<MemoryBudget>,
    pub commits: Commits,
    pub merges: Merges,
    pub signal: Arc<Signal>,
    last_table_id: AtomicU64,
    last_unfinished: AtomicU64,
}

impl Store {
    /// Locks the folder and recovers it. `bind` turns each stored definition back into a bound one.
    pub fn open(
        disk: Arc<dyn Disk>,
        path: &Path,
        options: StoreOptions,
        bind: &dyn Fn(&str) -> Result<Definition>,
    ) -> Result<Self> {
        let journal = Journal::open(disk.clone(), path)?;
        let shared = Arc::new(Shared {
            disk,
            root: path.to_owned(),
            last_table_id: journal.state().highest_table_id().into(),
            last_unfinished: 0.into(),
            journal,
            cache: Cache::new(options.cache_bytes),
            memory: options.memory,
            commits: Commits::default(),
            merges: Merges::default(),
            signal: Arc::default(),
        });
        recovery::recover(&shared, bind)?;
        let store = Self { shared, threads: Mutex::default() };
        if store.snapshot().tables().next().is_some() {
            store.start_background()?;
        }
        Ok(store)
    }

    pub fn snapshot(&self) -> Snapshot {
        self.shared.commits.snapshot()
    }

    pub fn begin(&self, context: &Context) -> Transaction<'_> {
        Transaction::new(self, context)
    }

    /// Merges the parts of each partition into one. With `rewrite_single`, as for FINAL, even a part that is alone.
    pub fn optimize(&self, context: &Context, table: &Table, rewrite_single: bool) -> Result<()> {
        self.shared.optimize(context, table, rewrite_single)
    }

    /// For one table, or for all that exist. Running background merges are cancelled.
    pub fn allow_merges(&self, table: Option<&Table>, allowed: bool) {
        let all = || self.snapshot().tables().map(|version| version.table.id).collect();
        self.shared.merges.allow(&table.map_or_else(all, |table| vec![table.id]), allowed);
        self.shared.signal.raise();
    }

    /// Gives every part a folder, ends the log with a checkpoint, and unlocks the data folder.
    pub fn close(&self) -> Result<()> {
        self.stop_background();
        let stored = self.shared.store_logged_parts();
        self.shared.delete_discarded();
        self.shared.journal.close().and(stored)
    }

    pub(crate) fn shared(&self) -> &Shared {
        &self.shared
    }

    /// A folder without tables needs no threads.
    pub(crate) fn start_background(&self) -> Result<()> {
        let mut threads = self.threads.lock();
        if threads.is_empty() { background::start(&self.shared, &mut threads) } else { Ok(()) }
    }

    fn stop_background(&self) {
        self.shared.signal.stop();
        self.shared.merges.cancel_all();
        // A thread that panicked has already said so.
        self.threads.lock().drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.stop_background();
    }
}

impl Shared {
    pub fn table(&self, id: Option<u64>, database: &str, name: &str, definition: Definition) -> Arc<Table> {
        let id = id.unwrap_or_else(|| self.last_table_id.fetch_add(1, Ordering::Relaxed) + 1);
        let folder = OwnedFolder::new(self.root.join(TABLES).join(id.to_string()), &self.signal);
        Arc::new(Table { id, database: database.to_owned(), name: name.to_owned(), definition, folder })
    }

    pub fn unfinished_number(&self) -> u64 {
        self.last_unfinished.fetch_add(1, Ordering::Relaxed)
    }

    pub fn delete_discarded(&self) {
        for path in self.signal.take_discarded() {
            // Recovery finds whatever is left.
            if let Err(error) = self.disk.remove_dir_all(&path) {
                tracing::warn!("{error}");
            }
        }
    }
}
