//! Bounds the file descriptors that readers and writers keep.
//!
//! Together they keep at most half of the process's limit. A file beyond that is opened for each operation, which
//! costs microseconds, and keeps its descriptor as soon as there is room. Nothing is evicted, so reads take no lock.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use rustix::process::{Resource, getrlimit};

pub static PROCESS_BUDGET: LazyLock<AtomicU64> =
    LazyLock::new(|| AtomicU64::new(getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX) / 2));

pub struct Descriptor {
    pub path: PathBuf,
    pub size_at_open: u64,
    /// Device and inode, to notice another file at the same path.
    identity: (u64, u64),
    writable: bool,
    kept: OnceLock<File>,
    budget: &'static AtomicU64,
}

impl Descriptor {
    pub fn new(file: File, path: &Path, writable: bool, budget: &'static AtomicU64) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let identity = (metadata.dev(), metadata.ino());
        let descriptor =
            Self { path: path.into(), size_at_open: metadata.len(), identity, writable, kept: OnceLock::new(), budget };
        descriptor.keep_if_room(file);
        Ok(descriptor)
    }

    pub fn with(&self, operation: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        if let Some(file) = self.kept.get() {
            return operation(file);
        }
        let file = OpenOptions::new().read(!self.writable).write(self.writable).open(&self.path)?;
        let metadata = file.metadata()?;
        if (metadata.dev(), metadata.ino()) != self.identity {
            return Err(io::Error::new(io::ErrorKind::NotFound, "it was replaced while in use"));
        }
        operation(&file)?;
        self.keep_if_room(file);
        Ok(())
    }

    fn keep_if_room(&self, file: File) {
        let granted = self.budget.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(1)).is_ok();
        if granted && self.kept.set(file).is_err() {
            self.budget.fetch_add(1, Relaxed);
        }
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if self.kept.take().is_some() {
            self.budget.fetch_add(1, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_beyond_the_budget_are_opened_per_use() {
        static BUDGET: AtomicU64 = AtomicU64::new(1);
        let folder = tempfile::tempdir().unwrap();
        let [first, second, third] = ["a", "b", "c"].map(|name| {
            let path = folder.path().join(name);
            Descriptor::new(File::create(&path).unwrap(), &path, true, &BUDGET).unwrap()
        });
        second.with(File::sync_data).unwrap();
        assert!(first.kept.get().is_some() && second.kept.get().is_none());

        std::fs::rename(&first.path, &third.path).unwrap();
        assert_eq!(third.with(File::sync_data).unwrap_err().kind(), io::ErrorKind::NotFound);

        drop(first);
        second.with(File::sync_data).unwrap();
        assert!(second.kept.get().is_some());
    }
}
