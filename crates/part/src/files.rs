//! Where a part's files are: in a folder, or packed into one string of bytes that a commit can carry.

use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use staffa_columns::plain::{read_string, write_string};
use staffa_disk::{Disk, FileReader};
use staffa_types::{Result, error};

pub const CHECKSUMS: &str = "checksums.txt";
pub const COLUMNS: &str = "columns.txt";
pub const COUNT: &str = "count.txt";
pub const COMPACT_DATA: &str = "data.bin";
/// ClickHouse knows no marks with this extension, so it refuses to attach a part that it could not decode.
pub const MARKS: &str = "data.amrk";
pub const PRIMARY_INDEX: &str = "primary.cidx";
pub const BOUNDS: &str = "bounds.aidx";

#[derive(Clone)]
pub struct Folder {
    pub disk: Arc<dyn Disk>,
    pub path: PathBuf,
}

/// All the files of a Compact part: for each, its name and its content, both after a varint length.
#[derive(Clone)]
pub struct Packed(pub Bytes);

#[derive(Clone)]
pub enum Location {
    Folder(Folder),
    Packed(Packed),
}

impl Packed {
    pub(crate) fn new(files: &[(&str, Vec<u8>)]) -> Self {
        let mut bytes = Vec::with_capacity(files.iter().map(|(name, content)| name.len() + content.len() + 12).sum());
        for (name, content) in files {
            write_string(name.as_bytes(), &mut bytes);
            write_string(content, &mut bytes);
        }
        Self(bytes.into())
    }

    fn files(&self) -> Result<Vec<(&str, &[u8])>> {
        let (mut rest, mut files) = (&self.0[..], Vec::new());
        while !rest.is_empty() {
            let name = read_string(&mut rest)?;
            let known = [CHECKSUMS, COLUMNS, COUNT, COMPACT_DATA, MARKS, PRIMARY_INDEX, BOUNDS];
            let name = known.into_iter().find(|known| known.as_bytes() == name);
            files.push((
                name.ok_or_else(|| error!(CORRUPTED_DATA, "A packed part holds an unknown file"))?,
                read_string(&mut rest)?,
            ));
        }
        Ok(files)
    }

    /// Writes the files into a new folder and syncs it. The caller syncs the folder above.
    pub fn store(&self, folder: &Folder) -> Result<()> {
        let files = self.files()?;
        folder.disk.create_dir_all(&folder.path)?;
        for (name, content) in &files {
            folder.disk.write(&folder.path.join(name), content)?;
        }
        files.iter().try_for_each(|(name, _)| folder.disk.sync_file(&folder.path.join(name)))?;
        folder.disk.sync_dir(&folder.path)
    }
}

impl Location {
    pub(crate) fn open(&self, name: &str) -> Result<Arc<dyn FileReader>> {
        match self {
            Self::Folder(folder) => folder.disk.open(&folder.path.join(name)),
            Self::Packed(packed) => {
                let found = packed.files()?.into_iter().find(|(other, _)| *other == name);
                let (_, content) =
                    found.ok_or_else(|| error!(NO_FILE_IN_DATA_PART, "No file {}", self.describe(name)))?;
                Ok(Arc::new(InMemory(packed.0.slice_ref(content))))
            }
        }
    }

    /// Runs `read` on a file, and names the file in any error.
    pub(crate) fn with_file<T>(&self, name: &str, read: impl FnOnce(&dyn FileReader) -> Result<T>) -> Result<T> {
        read(&*self.open(name)?).map_err(|error| error.context(format_args!("in {}", self.describe(name))))
    }

    pub(crate) fn describe(&self, name: &str) -> String {
        match self {
            Self::Folder(folder) => folder.path.join(name).display().to_string(),
            Self::Packed(_) => format!("{name} of a part in the commit log"),
        }
    }
}

pub(crate) struct InMemory(pub Bytes);

impl FileReader for InMemory {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let bytes = self.0.get(offset as usize..).and_then(|rest| rest.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or_else(|| error!(CANNOT_READ_ALL_DATA, "The file is too short"))?);
        Ok(())
    }
}

/// Checks the range before allocating for it.
pub(crate) fn read_range(file: &dyn FileReader, offset: u64, length: u64) -> Result<Vec<u8>> {
    if offset.checked_add(length).is_none_or(|end| end > file.size()) {
        return Err(error!(CANNOT_READ_ALL_DATA, "The file is shorter than its marks say"));
    }
    let mut bytes = vec![0; length as usize];
    file.read_at(offset, &mut bytes)?;
    Ok(bytes)
}
