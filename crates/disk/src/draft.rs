//! A user's file on the local disk that appears whole or not at all.

use std::fs::Permissions;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use staffa_types::{Result, bail};
use tempfile::NamedTempFile;

use crate::{Describe, Disk, LocalDisk};

/// Written beside its target under a hidden name. Dropping it deletes it.
pub struct Draft {
    target: PathBuf,
    may_replace: bool,
    file: NamedTempFile,
}

impl Draft {
    /// A file that is replaced keeps its permissions.
    pub fn new(target: &Path, may_replace: bool) -> Result<Self> {
        let old = target.metadata().ok();
        if old.is_some() && !may_replace {
            bail!(FILE_ALREADY_EXISTS, "File {} exists", target.display());
        }
        LocalDisk.create_dir_all(folder_of(target))?;
        let permissions = old.map_or_else(|| Permissions::from_mode(0o666), |old| old.permissions());
        let file = tempfile::Builder::new().prefix(".staffa-").permissions(permissions).tempfile_in(folder_of(target));
        Ok(Self { target: target.to_owned(), may_replace, file: file.opening(target)? })
    }

    /// Gives the file its name, durably.
    pub fn publish(self) -> Result<()> {
        let Self { target, may_replace, file } = self;
        file.as_file().sync_all().syncing(&target)?;
        let renamed = if may_replace { file.persist(&target) } else { file.persist_noclobber(&target) };
        match renamed.map_err(|failure| failure.error) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                bail!(FILE_ALREADY_EXISTS, "File {} exists", target.display())
            }
            renamed => renamed.changing("write", &target)?,
        };
        LocalDisk.sync_dir(folder_of(&target))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
