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

pub struct Stream<'a> {
    part: &'a Part,
    column: usize,
    stream: usize,
    pub marks: &'a StreamMarks,
    /// Merges read everything once, and would only push out what queries need.
    pub cached: bool,
    file: Option<Arc<dyn FileReader>>,
}

impl<'a> Stream<'a> {
    pub fn new(part: &'a Part, column: usize, stream: usize, cached: bool) -> Result<Self> {
        Ok(Self { part, column, stream, marks: &part.marks(column)?[stream], cached, file: None })
    }

    /// A granule's chunk, which must hold `rows` values.
    pub fn chunk(&mut self, granule: usize, primitive: Primitive, rows: usize) -> Result<Arc<Chunk>> {
        let load = |bytes: &mut &[u8]| Ok(Entry::Chunk(Arc::new(Chunk::read_frame(bytes, primitive)?)));
        match self.load(granule..granule + 1, false, &load)? {
            Entry::Chunk(chunk) if chunk.rows() == rows => Ok(chunk),
            _ => Err(self.mismatch()),
        }
    }

    /// What `parse` makes of some frames. `whole` tells a dictionary from its first page.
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
