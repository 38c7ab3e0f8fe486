//! An open part.

mod column;
mod stream;
mod strings;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use staffa_codecs::frame;
use staffa_columns::{Builder, Column, plain};
use staffa_plan::{ColumnReader, GranuleBounds, Segment};
use staffa_types::{Result, bail};

pub(crate) use self::column::Reader;
use crate::cache::Key;
use crate::files::{self, read_range};
use crate::marks::{Overview, StreamMarks};
use crate::sections::Directory;
use crate::statistics::{StoredBounds, has_bounds};
use crate::{Cache, Location, Schema};

/// Opening one reads nothing. Its metadata is read a column at a time, and then stays in memory.
pub struct Part {
    /// Tells its cache entries from those of every other part, past or present.
    id: u64,
    schema: Arc<Schema>,
    location: Location,
    cache: Arc<Cache>,
    overview: OnceLock<(Overview, Directory)>,
    first_key: OnceLock<Column>,
    columns: OnceLock<Box<[ColumnMetadata]>>,
}

#[derive(Default)]
struct ColumnMetadata {
    marks: OnceLock<Vec<StreamMarks>>,
    bounds: OnceLock<StoredBounds>,
}

pub struct ColumnSize {
    pub compressed: u64,
    pub uncompressed: u64,
}

/// A failure is not remembered, so a file that is repaired can be read.
fn load<T>(cell: &OnceLock<T>, read: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => read().map(|value| cell.get_or_init(|| value)),
    }
}

impl Part {
    pub fn new(schema: Arc<Schema>, location: Location, cache: Arc<Cache>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let (overview, first_key, columns) = Default::default();
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), schema, location, cache, overview, first_key, columns }
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn is_compact(&self) -> Result<bool> {
        Ok(self.overview()?.compact)
    }

    pub fn granules(&self) -> Result<usize> {
        Ok(self.overview()?.granules())
    }

    pub fn uncompressed_bytes(&self) -> Result<u64> {
        Ok(self.overview()?.uncompressed_bytes.iter().sum())
    }

    pub fn column_size(&self, column: usize) -> Result<ColumnSize> {
        let compressed = self.marks(column)?.iter().map(StreamMarks::bytes).sum();
        Ok(ColumnSize { compressed, uncompressed: self.overview()?.uncompressed_bytes[column] })
    }

    pub(crate) fn overview(&self) -> Result<&Overview> {
        Ok(&self.marks_directory()?.0)
    }

    fn marks_directory(&self) -> Result<&(Overview, Directory)> {
        load(&self.overview, || {
            self.location.with_file(files::COLUMNS, |file| {
                if read_range(file, 0, file.size())? != self.schema.columns_text().as_bytes() {
                    bail!(CORRUPTED_DATA, "The part's columns are not those of its table");
                }
                Ok(())
            })?;
            self.location.with_file(files::MARKS, |file| {
                let directory = Directory::read(file)?;
                let overview = Overview::read(&directory.header)?;
                if overview.uncompressed_bytes.len() != self.schema.fields.len() {
                    bail!(CORRUPTED_DATA, "The marks are for another number of columns");
                }
                Ok((overview, directory))
            })
        })
    }

    fn column(&self, column: usize) -> &ColumnMetadata {
        &self.columns.get_or_init(|| self.schema.fields.iter().map(|_| ColumnMetadata::default()).collect())[column]
    }

    fn marks(&self, column: usize) -> Result<&[StreamMarks]> {
        let marks = load(&self.column(column).marks, || {
            let (_, directory) = self.marks_directory()?;
            self.location.with_file(files::MARKS, |file| {
                let mut rest = &directory.section(file, column)?[..];
                self.schema.columns[column].streams.iter().map(|_| StreamMarks::read(&mut rest)).collect()
            })
        });
        marks.map(Vec::as_slice)
    }

    fn read_first_key(&self) -> Result<Column> {
        let marks = self.granules()? + 1;
        self.location.with_file(files::PRIMARY_INDEX, |file| {
            let (mut frames, mut content) = (&read_range(file, 0, file.size())?[..], Vec::new());
            while !frames.is_empty() {
                content.extend_from_slice(&frame::read(&mut frames)?);
            }
            let mut keys: Vec<_> = self.schema.sorting_key.iter().map(|key| Builder::new(key.data_type())).collect();
            let mut rest = &content[..];
            (0..marks).try_for_each(|_| keys.iter_mut().try_for_each(|key| plain::read(&mut rest, key)))?;
            Ok(keys.swap_remove(0).finish())
        })
    }
}

impl Segment for Part {
    fn granule_starts(&self) -> Result<&[u64]> {
        Ok(&self.overview()?.granule_starts)
    }

    fn sorted_by(&self) -> Result<Option<(usize, Column)>> {
        let Some(column) = self.schema.sorting_key.first().and_then(|key| key.as_input()) else { return Ok(None) };
        Ok(Some((column, load(&self.first_key, || self.read_first_key())?.clone())))
    }

    fn bounds(&self, column: usize, granules: Range<usize>) -> Result<Option<GranuleBounds>> {
        let data_type = &self.schema.fields[column].data_type;
        if !has_bounds(data_type) {
            return Ok(None);
        }
        let bounds = load(&self.column(column).bounds, || {
            let count = self.granules()?;
            self.location.with_file(files::BOUNDS, |file| {
                StoredBounds::read(&Directory::read(file)?.section(file, column)?, data_type, count)
            })
        });
        Ok(Some(bounds?.slice(granules)))
    }

    fn reader(&self, column: usize) -> Result<Box<dyn ColumnReader + '_>> {
        Ok(Box::new(Reader::new(self, column, true)?))
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        for (column, metadata) in self.columns.get().into_iter().flatten().enumerate() {
            for (stream, marks) in metadata.marks.get().into_iter().flatten().enumerate() {
                for (frame, whole) in (0..marks.granules.len() as u32).flat_map(|frame| [(frame, false), (frame, true)])
                {
                    self.cache.remove(&Key {
                        part: self.id,
                        column: column as u32,
                        stream: stream as u32,
                        frame,
                        whole,
                    });
                }
            }
        }
    }
}
