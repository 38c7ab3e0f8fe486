//! A disk in memory, which can also lose power and fail on request.

mod tree;

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::RwLock;
use staffa_types::Result;

use self::tree::{File, Node, Shared, absolute};
use crate::{Describe, Disk, FileReader, FileWriter, LockGuard, already_locked};

/// Clones share the same files.
#[derive(Clone)]
pub struct MemoryDisk(Shared<Volume>);

struct Volume {
    root: Node,
    operations: u64,
    failing: Range<u64>,
}

impl Default for MemoryDisk {
    fn default() -> Self {
        Self::new()
    }
}

impl MemoryDisk {
    pub fn new() -> Self {
        Self::with_root(Node::new_directory())
    }

    fn with_root(root: Node) -> Self {
        Self(Arc::new(RwLock::new(Volume { root, operations: 0, failing: 0..0 })))
    }

    /// A separate disk that holds only what was synced.
    pub fn power_cut(&self) -> Self {
        Self::with_root(self.0.read().root.after_power_cut(&mut None))
    }

    /// Like [`Self::power_cut`], but some unsynced directories and appends survive: whole, cut short or with holes.
    pub fn torn_power_cut(&self, seed: u64) -> Self {
        Self::with_root(self.0.read().root.after_power_cut(&mut Some(fastrand::Rng::with_seed(seed))))
    }

    /// How many operations have been tried. Those that change or sync something count; reads do not, and never fail.
    pub fn operations(&self) -> u64 {
        self.0.read().operations
    }

    /// Lets `successes` more operations through, and fails all after them as a full disk would.
    pub fn fail_after(&self, successes: u64) {
        self.fail_some(successes, u64::MAX);
    }

    /// Lets `successes` more operations through, fails the next `failures`, and then works again.
    pub fn fail_some(&self, successes: u64, failures: u64) {
        let mut volume = self.0.write();
        let start = volume.operations.saturating_add(successes);
        volume.failing = start..start.saturating_add(failures);
    }

    pub fn stop_failing(&self) {
        self.fail_some(0, 0);
    }

    fn find(&self, path: &Path) -> io::Result<Node> {
        self.0.read().root.find(path)
    }

    /// Runs one counted operation on the root, atomically.
    fn change<T>(&self, operation: impl FnOnce(&Node) -> io::Result<T>) -> io::Result<T> {
        let mut volume = self.0.write();
        volume.operations += 1;
        if volume.failing.contains(&(volume.operations - 1)) {
            return Err(ErrorKind::StorageFull.into());
        }
        operation(&volume.root)
    }

    fn handle(&self, path: &Path, file: Shared<File>) -> Handle {
        let size_at_open = file.read().bytes.len() as u64;
        Handle { disk: self.clone(), path: path.into(), file, size_at_open }
    }
}

fn find_or_create(root: &Node, path: &Path) -> io::Result<Shared<File>> {
    let (parent, name) = root.parent(path)?;
    parent.write().entries.entry(name).or_insert_with(|| Node::File(Shared::default())).clone().file()
}

fn unlink(root: &Node, path: &Path) -> io::Result<()> {
    let (parent, name) = root.parent(path)?;
    parent.write().entries.remove(&name);
    Ok(())
}

fn rename(root: &Node, from: &Path, to: &Path) -> io::Result<()> {
    let node = root.find(from)?;
    let (parent, name) = root.parent(to)?;
    if let Ok(rest) = absolute(to).strip_prefix(absolute(from)) {
        return if rest.as_os_str().is_empty() { Ok(()) } else { Err(ErrorKind::InvalidInput.into()) };
    }
    match (&node, root.find(to)) {
        (_, Err(_)) => {}
        (Node::File(_), Ok(target)) => _ = target.file()?,
        (Node::Directory(_), Ok(target)) => {
            if !target.directory()?.read().entries.is_empty() {
                return Err(ErrorKind::DirectoryNotEmpty.into());
            }
        }
    }
    unlink(root, from)?;
    parent.write().entries.insert(name, node);
    Ok(())
}

impl Disk for MemoryDisk {
    fn create(&self, path: &Path) -> Result<Box<dyn FileWriter>> {
        let file = self.change(|root| find_or_create(root, path)).opening(path)?;
        file.write().truncate(0);
        Ok(Box::new(self.handle(path, file)))
    }

    fn resume(&self, path: &Path, length: u64) -> Result<Box<dyn FileWriter>> {
        let file = self.change(|root| root.find(path)?.file()).opening(path)?;
        if length > file.read().bytes.len() as u64 {
            return Err(io::Error::from(ErrorKind::UnexpectedEof)).changing("truncate", path);
        }
        file.write().truncate(length as usize);
        Ok(Box::new(self.handle(path, file)))
    }

    fn open(&self, path: &Path) -> Result<Arc<dyn FileReader>> {
        Ok(Arc::new(self.handle(path, self.find(path).and_then(Node::file).opening(path)?)))
    }

    fn create_dir_all(&self, path: &Path) -> Result<()> {
        self.change(|root| {
            let mut directory = root.clone().directory()?;
            for name in absolute(path).iter().skip(1) {
                let child = directory.write().entries.entry(name.into()).or_insert_with(Node::new_directory).clone();
                directory = child.directory()?;
            }
            Ok(())
        })
        .changing("create", path)
    }

    fn list(&self, path: &Path) -> Result<Vec<String>> {
        let directory = self.find(path).and_then(Node::directory).opening(path)?;
        Ok(directory.read().entries.keys().map(|name| name.to_string_lossy().into_owned()).collect())
    }

    fn exists(&self, path: &Path) -> Result<bool> {
        match self.find(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(false),
            result => result.map(|_| true).opening(path),
        }
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        self.change(|root| rename(root, from, to)).changing(&format!("rename {} to", from.display()), to)
    }

    fn remove_file(&self, path: &Path) -> Result<()> {
        self.change(|root| root.find(path)?.file().and_then(|_| unlink(root, path))).changing("remove", path)
    }

    fn remove_dir_all(&self, path: &Path) -> Result<()> {
        match self.change(|root| root.find(path)?.directory().and_then(|_| unlink(root, path))) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            result => result.changing("remove", path),
        }
    }

    fn sync_file(&self, path: &Path) -> Result<()> {
        self.change(|root| root.find(path)?.file().map(|file| file.write().sync())).syncing(path)
    }

    fn sync_dir(&self, path: &Path) -> Result<()> {
        self.change(|root| root.find(path)?.directory().map(|directory| directory.write().sync())).syncing(path)
    }

    fn lock(&self, path: &Path) -> Result<LockGuard> {
        struct Held(Shared<File>);
        impl Drop for Held {
            fn drop(&mut self) {
                self.0.write().locked = false;
            }
        }
        let existing = self.find(path).and_then(Node::file);
        let file = existing.or_else(|_| self.change(|root| find_or_create(root, path))).opening(path)?;
        if std::mem::replace(&mut file.write().locked, true) {
            return Err(already_locked(path));
        }
        Ok(LockGuard::new(Box::new(Held(file))))
    }

    fn canonicalize(&self, path: &Path) -> Result<PathBuf> {
        self.find(path).map(|_| absolute(path)).opening(path)
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }
}

struct Handle {
    disk: MemoryDisk,
    path: PathBuf,
    file: Shared<File>,
    size_at_open: u64,
}

impl Handle {
    /// The local disk loses a moved file only when descriptors run short. Here it always fails, so tests find the misuse.
    fn in_place(&self) -> io::Result<&Shared<File>> {
        match self.disk.find(&self.path) {
            Ok(Node::File(file)) if Arc::ptr_eq(&file, &self.file) => Ok(&self.file),
            _ => Err(io::Error::new(ErrorKind::NotFound, "it was moved or removed while in use")),
        }
    }
}

impl FileReader for Handle {
    fn size(&self) -> u64 {
        self.size_at_open
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let file = self.in_place().reading(&self.path)?.read();
        io::Read::read_exact(&mut file.bytes.get(offset as usize..).unwrap_or_default(), buffer).reading(&self.path)
    }
}

impl FileWriter for Handle {
    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let file = self.in_place().changing("write", &self.path)?;
        let result = self.disk.change(|_| Ok(()));
        // A disk that fills up takes part of the write.
        let taken = if result.is_ok() { bytes.len() } else { bytes.len() / 2 };
        file.write().bytes.extend_from_slice(&bytes[..taken]);
        result.changing("write", &self.path)
    }

    fn sync(&mut self) -> Result<()> {
        self.in_place().syncing(&self.path)?;
        self.disk.sync_file(&self.path)
    }
}
