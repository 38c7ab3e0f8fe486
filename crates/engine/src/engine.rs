//! An open data folder, and what all its sessions share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use staffa_disk::{Disk, LocalDisk, MemoryDisk};
use staffa_expr::Registry;
use staffa_mergetree::{Store, StoreOptions};
use staffa_runtime::{Context, MemoryBudget, cores};
use staffa_types::Result;
use sysinfo::{MemoryRefreshKind, System};

use crate::settings::Settings;
use crate::{FileAccess, Session, definition};

pub(crate) const DEFAULT_DATABASE: &str = "default";

#[derive(Default)]
pub struct Options {
    /// The data folder. Without one, tables live in memory.
    pub path: Option<PathBuf>,
    pub files: FileAccess,
}

/// Cloning it gives another handle to the same engine.
#[derive(Clone)]
pub struct Engine(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub store: Store,
    pub files: FileAccess,
    pub memory: Arc<MemoryBudget>,
    pub default_settings: Arc<Settings>,
    /// Asking the system takes longer than a short query.
    pub cores: usize,
}

impl Engine {
    pub fn open(options: Options) -> Result<Self> {
        let (disk, path): (Arc<dyn Disk>, _) = match &options.path {
            Some(path) => (Arc::new(LocalDisk), path.as_path()),
            None => (Arc::new(MemoryDisk::new()), Path::new("/memory")),
        };
        let total = total_memory();
        let memory = MemoryBudget::new("Server", total.and_then(|total| usize::try_from(total / 10 * 7).ok()), None);
        let store_options = StoreOptions { cache_bytes: total.unwrap_or_default() / 5, memory: memory.clone() };
        let store = Store::open(disk, path, store_options, &definition::from_stored)?;
        if !store.snapshot().has_database(DEFAULT_DATABASE) {
            let mut transaction = store.begin(&Context::unlimited(1));
            transaction.create_database(DEFAULT_DATABASE);
            transaction.commit()?;
        }
        let files = options.files.prepare()?;
        Ok(Self(Arc::new(Shared { store, files, memory, default_settings: Arc::default(), cores: cores() })))
    }

    pub fn session(&self) -> Session {
        Session::new(self.clone())
    }

    /// The budget that all statements and merges draw on.
    pub fn memory(&self) -> &Arc<MemoryBudget> {
        &self.0.memory
    }

    /// Stops merges and unlocks the folder. An engine that is only dropped loses nothing, but opens more slowly.
    pub fn close(&self) -> Result<()> {
        self.0.store.close()
    }
}

/// Every function.
pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
        let families = [
            staffa_functions_core::functions(),
            staffa_functions_math::functions(),
            staffa_functions_nested::functions(),
            staffa_functions_string::functions(),
            staffa_functions_time::functions(),
        ];
        Registry::new(families.into_iter().flatten().collect(), staffa_aggregates::functions())
    });
    &REGISTRY
}

/// The machine's memory, or the cgroup's if that is less.
fn total_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let machine = Some(system.total_memory()).filter(|bytes| *bytes > 0)?;
    Some(system.cgroup_limits().map_or(machine, |limits| limits.total_memory.min(machine)))
}
