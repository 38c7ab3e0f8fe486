//! The files and directories of a memory disk, each with what a power cut would leave of it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;
use parking_lot::RwLock;

pub type Shared<T> = Arc<RwLock<T>>;

#[derive(Clone)]
pub enum Node {
    File(Shared<File>),
    Directory(Shared<Directory>),
}

#[derive(Default)]
pub struct File {
    pub bytes: Vec<u8>,
    pub locked: bool,
    synced: usize,
    /// The synced contents, while a truncation into them is not synced itself.
    before_truncation: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct Directory {
    pub entries: BTreeMap<OsString, Node>,
    synced: BTreeMap<OsString, Node>,
}

impl File {
    pub fn truncate(&mut self, length: usize) {
        if length < self.synced {
            self.before_truncation.get_or_insert_with(|| self.bytes[..self.synced].to_vec());
            self.synced = length;
        }
        self.bytes.truncate(length);
    }

    pub fn sync(&mut self) {
        self.synced = self.bytes.len();
        self.before_truncation = None;
    }

    fn after_power_cut(&self, luck: &mut Option<Rng>) -> Self {
        let bytes = match luck.as_mut().and_then(|rng| (rng.u8(..4) > 0).then_some(rng)) {
            None => self.before_truncation.as_deref().unwrap_or(&self.bytes[..self.synced]).to_vec(),
            Some(rng) => {
                let end = if rng.bool() { self.bytes.len() } else { rng.usize(self.synced..=self.bytes.len()) };
                let mut bytes = self.bytes[..end].to_vec();
                // Write-back keeps no order, so later bytes can arrive while earlier ones do not.
                if rng.bool() {
                    let start = rng.usize(self.synced..=end);
                    bytes[start..rng.usize(start..=end)].fill(0);
                }
                bytes
            }
        };
        Self { synced: bytes.len(), bytes, ..Self::default() }
    }
}

impl Directory {
    pub fn sync(&mut self) {
        self.synced = self.entries.clone();
    }
}

impl Node {
    pub fn new_directory() -> Self {
        Self::Directory(Shared::default())
    }

    pub fn file(self) -> io::Result<Shared<File>> {
        match self {
            Self::File(file) => Ok(file),
            Self::Directory(_) => Err(ErrorKind::IsADirectory.into()),
        }
    }

    pub fn directory(self) -> io::Result<Shared<Directory>> {
        match self {
            Self::Directory(directory) => Ok(directory),
            Self::File(_) => Err(ErrorKind::NotADirectory.into()),
        }
    }

    pub fn find(&self, path: &Path) -> io::Result<Node> {
        let mut node = self.clone();
        for name in absolute(path).iter().skip(1) {
            node = node.directory()?.read().entries.get(name).cloned().ok_or(ErrorKind::NotFound)?;
        }
        Ok(node)
    }

    /// The directory that holds `path`, and its name there.
    pub fn parent(&self, path: &Path) -> io::Result<(Shared<Directory>, OsString)> {
        let path = absolute(path);
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::IsADirectory)?;
        Ok((self.find(parent)?.directory()?, name.into()))
    }

    /// Without `luck` only what is synced survives; with it, some of the rest does too.
    pub fn after_power_cut(&self, luck: &mut Option<Rng>) -> Self {
        match self {
            Self::File(file) => Self::File(Arc::new(RwLock::new(file.read().after_power_cut(luck)))),
            Self::Directory(directory) => {
                let directory = directory.read();
                let kept = if luck.as_mut().is_some_and(Rng::bool) { &directory.entries } else { &directory.synced };
                let entries: BTreeMap<_, _> =
                    kept.iter().map(|(name, node)| (name.clone(), node.after_power_cut(luck))).collect();
                Self::Directory(Arc::new(RwLock::new(Directory { synced: entries.clone(), entries })))
            }
        }
    }
}

/// There are no links, and the working directory is the root.
pub fn absolute(path: &Path) -> PathBuf {
    let mut result = PathBuf::from("/");
    for component in path.components() {
        match component {
            Component::Normal(name) => result.push(name),
            Component::ParentDir => _ = result.pop(),
            _ => {}
        }
    }
    result
}
