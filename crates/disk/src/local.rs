//! The machine's own file system.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use staffa_types::Result;

use crate::descriptor::{Descriptor, PROCESS_BUDGET};
use crate::{Describe, Disk, FileReader, FileWriter, LockGuard, already_locked};

#[derive(Clone, Copy, Debug, Default)]
pub struct LocalDisk;

impl Disk for LocalDisk {
    fn create(&self, path: &Path) -> Result<Box<dyn FileWriter>> {
        Writer::at(File::create(path).opening(path)?, path, 0)
    }

    fn resume(&self, path: &Path, length: u64) -> Result<Box<dyn FileWriter>> {
        let file = OpenOptions::new().write(true).open(path).opening(path)?;
        match file.metadata().opening(path)?.len().checked_sub(length) {
            None => Err(ErrorKind::UnexpectedEof.into()),
            Some(0) => Ok(()),
            Some(_) => file.set_len(length),
        }
        .changing("truncate", path)?;
        Writer::at(file, path, length)
    }

    fn open(&self, path: &Path) -> Result<Arc<dyn FileReader>> {
        let file = File::open(path).opening(path)?;
        Ok(Arc::new(Descriptor::new(file, path, false, &PROCESS_BUDGET).opening(path)?))
    }

    fn create_dir_all(&self, path: &Path) -> Result<()> {
        fs::create_dir_all(path).changing("create", path)
    }

    fn list(&self, path: &Path) -> Result<Vec<String>> {
        let entries = fs::read_dir(path).opening(path)?;
        let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        let mut names = names.collect::<io::Result<Vec<_>>>().reading(path)?;
        names.sort_unstable();
        Ok(names)
    }

    fn exists(&self, path: &Path) -> Result<bool> {
        fs::exists(path).opening(path)
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        fs::rename(from, to).changing(&format!("rename {} to", from.display()), to)
    }

    fn remove_file(&self, path: &Path) -> Result<()> {
        fs::remove_file(path).changing("remove", path)
    }

    fn remove_dir_all(&self, path: &Path) -> Result<()> {
        match fs::remove_dir_all(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            result => result.changing("remove", path),
        }
    }

    fn sync_file(&self, path: &Path) -> Result<()> {
        File::open(path).opening(path)?.sync_data().syncing(path)
    }

    fn sync_dir(&self, path: &Path) -> Result<()> {
        match File::open(path).opening(path)?.sync_all() {
            // How a file system says that it has no such operation for directories.
            Err(cause) if cause.kind() == ErrorKind::InvalidInput => Ok(()),
            result => result.syncing(path),
        }
    }

    fn lock(&self, path: &Path) -> Result<LockGuard> {
        let file = OpenOptions::new().write(true).create(true).truncate(false).open(path).opening(path)?;
        match file.try_lock() {
            Ok(()) => Ok(LockGuard::new(Box::new(file))),
            Err(TryLockError::WouldBlock) => Err(already_locked(path)),
            Err(TryLockError::Error(cause)) => Err(cause).changing("lock", path),
        }
    }

    fn canonicalize(&self, path: &Path) -> Result<PathBuf> {
        fs::canonicalize(path).opening(path)
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }
}

impl FileReader for Descriptor {
    fn size(&self) -> u64 {
        self.size_at_open
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.with(|file| file.read_exact_at(buffer, offset)).reading(&self.path)
    }
}

struct Writer {
    file: Descriptor,
    length: u64,
    /// Where the bytes begin that nobody has asked to write back.
    unflushed: u64,
}

impl Writer {
    fn at(file: File, path: &Path, length: u64) -> Result<Box<dyn FileWriter>> {
        let file = Descriptor::new(file, path, true, &PROCESS_BUDGET).opening(path)?;
        Ok(Box::new(Self { file, length, unflushed: length }))
    }
}

impl FileWriter for Writer {
    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.with(|file| file.write_all_at(bytes, self.length)).changing("write", &self.file.path)?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    fn sync(&mut self) -> Result<()> {
        self.unflushed = self.length;
        self.file.with(File::sync_data).syncing(&self.file.path)
    }

    /// `DontNeed` starts write-back and evicts only clean pages. Given just the dirty range, it leaves the data cached.
    #[cfg(target_os = "linux")]
    fn start_flush(&mut self) {
        let start = std::mem::replace(&mut self.unflushed, self.length);
        if start < self.length {
            // A failure that matters is reported by the sync.
            let _ = self.file.with(|file| Ok(rustix::fs::fadvise(file, start, None, rustix::fs::Advice::DontNeed)?));
        }
    }
}
