//! Folders that are deleted once they are obsolete and nobody reads them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::background::Signal;

/// The folder of all tables, each of which has one named by its id.
pub const TABLES: &str = "data";
pub const DETACHED: &str = "detached";
/// Starts the name of a part's folder until it is committed. Recovery deletes these.
pub const UNFINISHED: &str = "tmp_";

pub struct OwnedFolder {
    path: PathBuf,
    obsolete: AtomicBool,
    signal: Arc<Signal>,
}

impl OwnedFolder {
    pub fn new(path: PathBuf, signal: &Arc<Signal>) -> Self {
        Self { path, obsolete: false.into(), signal: signal.clone() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn set_obsolete(&self, obsolete: bool) {
        self.obsolete.store(obsolete, Ordering::Relaxed);
    }
}

impl Drop for OwnedFolder {
    /// The last reader may be a query, which should not wait for the disk.
    fn drop(&mut self) {
        if *self.obsolete.get_mut() {
            self.signal.discard(std::mem::take(&mut self.path));
        }
    }
}
