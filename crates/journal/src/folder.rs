//! Opening a data folder: its lock, its format version, and whether it is new.
//!
//! `format_version` holds a decimal number and a newline. It is written after the log is durable, so a folder that
//! has it and no log has lost its log.

use std::path::Path;
use std::sync::Arc;

use staffa_disk::{Disk, LockGuard};
use staffa_types::{Result, bail};

use crate::log::{self, Log};
use crate::state::State;

const FORMAT_VERSION: u32 = 1;
const VERSION_FILE_NAME: &str = "format_version";
/// Where Staffa or ClickHouse keeps tables.
const TABLE_FOLDERS: [&str; 3] = ["data", "store", "metadata"];

pub fn open(disk: Arc<dyn Disk>, folder: &Path) -> Result<(LockGuard, Log, State)> {
    if !disk.exists(folder)? {
        disk.create_dir_all(folder)?;
    }
    let folder = &disk.canonicalize(folder)?;
    let lock = disk.lock(&folder.join("lock"))?;

    let (version_file, log_file) = (folder.join(VERSION_FILE_NAME), folder.join(log::FILE_NAME));
    let has_version = disk.exists(&version_file)?;
    if has_version {
        check_version(&*disk, &version_file)?;
    }
    let (log, state) = if disk.exists(&log_file)? {
        Log::recover(disk.clone(), folder)?
    } else if has_version || has_tables(&*disk, folder)? {
        bail!(
            FILE_DOESNT_EXIST,
            "The commit log {} is missing from a folder that is not new. Restore it, or use an empty folder",
            log_file.display()
        );
    } else {
        Log::create(disk.clone(), folder)?
    };
    if !has_version {
        // The rename needs no sync: if it is lost, the next start does it again.
        let unfinished = version_file.with_extension("tmp");
        disk.write(&unfinished, format!("{FORMAT_VERSION}\n").as_bytes())?;
        disk.sync_file(&unfinished)?;
        disk.rename(&unfinished, &version_file)?;
    }
    Ok((lock, log, state))
}

fn check_version(disk: &dyn Disk, path: &Path) -> Result<()> {
    match String::from_utf8_lossy(&disk.read(path)?).trim().parse() {
        Ok(FORMAT_VERSION) => Ok(()),
        Ok(version) if version > FORMAT_VERSION => bail!(
            UNKNOWN_FORMAT_VERSION,
            "{} says format {version}, which needs a newer Staffa: this one reads format {FORMAT_VERSION}",
            path.display()
        ),
        _ => bail!(CORRUPTED_DATA, "{} does not hold a format version", path.display()),
    }
}

fn has_tables(disk: &dyn Disk, folder: &Path) -> Result<bool> {
    for path in TABLE_FOLDERS.map(|name| folder.join(name)) {
        if disk.exists(&path)? && !disk.list(&path)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
