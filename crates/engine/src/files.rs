//! Which files SQL may name.

use std::path::{Component, Path, PathBuf};

use staffa_disk::{Disk, LocalDisk};
use staffa_types::{Result, bail, error};

#[derive(Clone, Debug, Default)]
pub enum FileAccess {
    /// Relative paths start at the current directory.
    #[default]
    Anywhere,
    /// Only inside this folder, which is created if absent. Relative paths start there, and no link leads out.
    Within(PathBuf),
}

impl FileAccess {
    pub(crate) fn prepare(self) -> Result<Self> {
        let Self::Within(folder) = self else { return Ok(self) };
        LocalDisk.create_dir_all(&folder)?;
        LocalDisk.canonicalize(&folder).map(Self::Within)
    }

    /// The absolute path without links. The file need not exist.
    pub(crate) fn resolve(&self, name: &str) -> Result<PathBuf> {
        const LONGEST_PATH: usize = 4096;
        if name.is_empty() || name.len() > LONGEST_PATH {
            bail!(BAD_ARGUMENTS, "A path must have 1 to {LONGEST_PATH} bytes");
        }
        let Self::Within(folder) = self else {
            let resolved = without_links(&Path::new(".").join(name));
            return resolved.ok_or_else(|| error!(FILE_DOESNT_EXIST, "The folder of {name} does not exist"));
        };
        let inside = without_links(&folder.join(name)).filter(|path| path.starts_with(folder));
        inside.ok_or_else(|| error!(DATABASE_ACCESS_DENIED, "File {name} is not inside {}", folder.display()))
    }
}

/// `None` if `..` follows something that does not exist, since nobody can say where that leads.
fn without_links(path: &Path) -> Option<PathBuf> {
    let (existing, real) = path.ancestors().find_map(|start| Some((start, LocalDisk.canonicalize(start).ok()?)))?;
    path.strip_prefix(existing).ok()?.components().try_fold(real, |real, component| match component {
        Component::Normal(name) => Some(real.join(name)),
        _ => None,
    })
}
