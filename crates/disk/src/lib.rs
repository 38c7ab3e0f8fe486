//! The layer that all file access goes through, so that it can be replaced and tests can cut the power.
//!
//! Invariants:
//! - A file's bytes are durable only after it is synced, and its name only after its directory is.
//! - Readers and writers may be held in any number and for any time, because they need not own a descriptor.
//!   In return, a file stays at its path while it is in use: open it again after renaming it or a folder above it.
//! - Every error names its file.

mod descriptor;
mod draft;
mod local;
mod memory;
#[cfg(test)]
mod tests;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

pub use draft::Draft;
pub use local::LocalDisk;
pub use memory::MemoryDisk;
use staffa_types::{Code, Error, Result, error};

pub trait Disk: Send + Sync {
    /// Creates a file, or empties the one that is there. Its directory must exist.
    fn create(&self, path: &Path) -> Result<Box<dyn FileWriter>>;

    /// Cuts an existing file to `length` bytes and appends from there.
    fn resume(&self, path: &Path, length: u64) -> Result<Box<dyn FileWriter>>;

    fn open(&self, path: &Path) -> Result<Arc<dyn FileReader>>;

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let file = self.open(path)?;
        let mut bytes = vec![0; file.size() as usize];
        file.read_at(0, &mut bytes)?;
        Ok(bytes)
    }

    /// Writes a whole file, without syncing it.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.create(path)?.append(bytes)
    }

    fn create_dir_all(&self, path: &Path) -> Result<()>;

    /// The names in a directory, sorted.
    fn list(&self, path: &Path) -> Result<Vec<String>>;

    /// Fails when it cannot tell, so that an unreadable file is never taken for an absent one.
    fn exists(&self, path: &Path) -> Result<bool>;

    /// Atomically moves a file over any other file, or a directory over an empty one.
    fn rename(&self, from: &Path, to: &Path) -> Result<()>;

    fn remove_file(&self, path: &Path) -> Result<()>;

    /// Removes a directory with all it holds. One that is absent already is no error.
    fn remove_dir_all(&self, path: &Path) -> Result<()>;

    fn sync_file(&self, path: &Path) -> Result<()>;

    /// Makes the creations, renames and removals directly inside a directory durable.
    fn sync_dir(&self, path: &Path) -> Result<()>;

    /// Locks a file, which is created if absent, against every other holder in this process or another. Never waits.
    fn lock(&self, path: &Path) -> Result<LockGuard>;

    /// The absolute path of something that exists, with links and `..` resolved.
    fn canonicalize(&self, path: &Path) -> Result<PathBuf>;

    fn now(&self) -> SystemTime;
}

/// Unbuffered: append large pieces.
pub trait FileWriter: Send {
    /// After an error, any part of `bytes` may be in the file.
    fn append(&mut self, bytes: &[u8]) -> Result<()>;

    fn sync(&mut self) -> Result<()>;

    /// A hint to begin writing back what was just appended, so that a later sync is short.
    fn start_flush(&mut self) {}
}

pub trait FileReader: Send + Sync {
    /// The size when the file was opened.
    fn size(&self) -> u64;

    /// Fills all of `buffer`, or fails.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()>;
}

/// Holds a lock until it is dropped.
#[must_use]
pub struct LockGuard {
    _held: Box<dyn Send + Sync>,
}

impl LockGuard {
    pub fn new(held: Box<dyn Send + Sync>) -> Self {
        Self { _held: held }
    }
}

#[cold]
fn already_locked(path: &Path) -> Error {
    error!(CANNOT_OPEN_FILE, "Cannot lock {}: another Staffa instance is using this folder", path.display())
}

#[cold]
fn io_error(action: &str, otherwise: Code, path: &Path, cause: io::Error) -> Error {
    let code = match cause.kind() {
        ErrorKind::NotFound => Code::FILE_DOESNT_EXIST,
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Code::NOT_ENOUGH_SPACE,
        ErrorKind::PermissionDenied => Code::PATH_ACCESS_DENIED,
        ErrorKind::UnexpectedEof => Code::CANNOT_READ_ALL_DATA,
        _ => otherwise,
    };
    Error::new(code, format_args!("Cannot {action} {}: {cause}", path.display()))
}

/// Gives an I/O error its file and its code.
trait Describe<T>: Sized {
    fn describe(self, action: &str, otherwise: Code, path: &Path) -> Result<T>;

    fn opening(self, path: &Path) -> Result<T> {
        self.describe("open", Code::CANNOT_OPEN_FILE, path)
    }

    fn reading(self, path: &Path) -> Result<T> {
        self.describe("read", Code::CANNOT_READ_FROM_FILE_DESCRIPTOR, path)
    }

    fn changing(self, action: &str, path: &Path) -> Result<T> {
        self.describe(action, Code::CANNOT_WRITE_TO_FILE_DESCRIPTOR, path)
    }

    fn syncing(self, path: &Path) -> Result<T> {
        self.describe("sync", Code::CANNOT_FSYNC, path)
    }
}

impl<T> Describe<T> for io::Result<T> {
    fn describe(self, action: &str, otherwise: Code, path: &Path) -> Result<T> {
        self.map_err(|cause| io_error(action, otherwise, path, cause))
    }
}
