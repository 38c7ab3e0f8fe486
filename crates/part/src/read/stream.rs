//! Reading the frames of one stream, through the cache.

use std::ops::Range;
use std::sync::Arc;

use staffa_codecs::Chunk;
use staffa_columns::Primitive;
use staffa_disk::FileReader;
use staffa_types::{Error, Result, error};

use crate::Part;
use crate::cache::{Entry, Key};
use crate::files::{COMPACT_DATA, read_range};
use crate::marks::StreamMarks;

/// A scan reads and caches this many granules at once, unless that would be more bytes than this.
const EXTENT_GRANULES: usize = 16;
const EXTENT_BYTES: u64 = 2 << 20;
/// A read of this many rows is taken for part of a scan.
pub const MANY_ROWS: usize = 256;

pub struct Stream<'a> {
    part: &'a Part,
    column: usize,
    stream: usize,
    pub marks: &'a StreamMarks,
    /// Merges read everything once, and would only push out what queries need.
    pub cached: bool,
    file: Option<Arc<dyn FileReader>>,
    /// The first granule of the chunks at hand.
    first: usize,
    chunks: Arc<[Chunk]>,
}

impl<'a> Stream<'a> {
    pub fn new(part: &'a Part, column: usize, stream: usize, cached: bool) -> Result<Self> {
        Ok(Self {
            part,
            column,
            stream,
            marks: &part.marks(column)?[stream],
            cached,
            file: None,
            first: 0,
            chunks: Arc::default(),
        })
    }

    /// A granule's chunk, which must hold `len` values. `rows` are those that will be read from it, unless all are.
    pub fn chunk(&mut self, granule: usize, primitive: Primitive, len: usize, rows: Option<&[u32]>) -> Result<&Chunk> {
        if !(self.first..self.first + self.chunks.len()).contains(&granule) {
            let start = granule - granule % EXTENT_GRANULES;
            let extent = start..(start + EXTENT_GRANULES).min(self.marks.granules.len());
            let is_scan = self.cached && rows.is_none_or(|rows| rows.len() >= MANY_ROWS);
            let fits =
                extent.contains(&granule) && self.marks.offsets[extent.end] - self.marks.offsets[start] <= EXTENT_BYTES;
            let whole = fits && (is_scan || self.peek(start, true).is_some());
            let frames = if whole { extent } else { granule..granule + 1 };
            let parse = |bytes: &mut &[u8]| {
                frames.clone().map(|_| Chunk::read_frame(bytes, primitive)).collect::<Result<_>>().map(Entry::Chunks)
            };
            let Entry::Chunks(chunks) = self.load(frames.clone(), whole, &parse)? else { return Err(self.mismatch()) };
            (self.first, self.chunks) = (frames.start, chunks);
        }
        let index = granule - self.first;
        self.chunks.get(index + 1).inspect(|next| next.prefetch());
        self.chunks.get(index).filter(|chunk| chunk.rows() == len).ok_or_else(|| self.mismatch())
    }

    /// What `parse` makes of some frames. `whole` tells several frames from the first alone.
    pub fn load(
        &mut self,
        frames: Range<usize>,
        whole: bool,
        parse: &dyn Fn(&mut &[u8]) -> Result<Entry>,
    ) -> Result<Entry> {
        let (part, key, cached) = (self.part, self.key(frames.start, whole), self.cached);
        let mut load = || {
            let (Some(start), Some(end)) = (self.marks.offsets.get(frames.start), self.marks.offsets.get(frames.end))
            else {
                return Err(self.mismatch());
            };
            let file = match &self.file {
                Some(file) => file,
                None => self.file.insert(part.location.open(&self.file_name())?),
            };
            read_range(&**file, *start, end - start)
                .and_then(|bytes| parse(&mut &bytes[..]))
                .map_err(|error| self.blame(error))
        };
        if cached { part.cache.get_or_load(&key, load) } else { load() }
    }

    pub fn peek(&self, frame: usize, whole: bool) -> Option<Entry> {
        self.part.cache.get(&self.key(frame, whole))
    }

    fn key(&self, frame: usize, whole: bool) -> Key {
        Key { part: self.part.id, column: self.column as u32, stream: self.stream as u32, frame: frame as u32, whole }
    }

    fn file_name(&self) -> String {
        match self.part.is_compact() {
            Ok(true) => COMPACT_DATA.to_owned(),
            _ => format!("{}.bin", self.part.schema.columns[self.column].streams[self.stream]),
        }
    }

    fn blame(&self, error: Error) -> Error {
        error.context(format_args!("in {}", self.part.location.describe(&self.file_name())))
    }

    #[cold]
    pub fn mismatch(&self) -> Error {
        self.blame(error!(CORRUPTED_DATA, "A stream does not match its marks"))
    }
}
