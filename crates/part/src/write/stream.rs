//! Appending the frames of one stream.

use staffa_codecs::hash::FileHasher;
use staffa_codecs::{Chunk, Compression, write_string_page};
use staffa_columns::Numbers;
use staffa_disk::FileWriter;
use staffa_types::Result;

use crate::Folder;
use crate::marks::StreamMarks;

const BUFFER_BYTES: usize = 1 << 20;

pub struct StreamWriter {
    compression: Compression,
    marks: StreamMarks,
    buffer: Vec<u8>,
    /// The streams of a Compact part have no file of their own, and stay in `buffer`.
    file: Option<(Box<dyn FileWriter>, FileHasher)>,
}

pub struct WrittenStream {
    pub marks: StreamMarks,
    pub content: Content,
}

pub enum Content {
    InMemory(Vec<u8>),
    InFile { hash: [u8; 16] },
}

impl StreamWriter {
    pub fn new(folder: Option<&Folder>, name: &str, compression: Compression) -> Result<Self> {
        let file = folder.map(|folder| folder.disk.create(&folder.path.join(format!("{name}.bin")))).transpose()?;
        let file = file.map(|file| (file, FileHasher::default()));
        Ok(Self { compression, marks: StreamMarks::default(), buffer: Vec::new(), file })
    }

    pub fn frames(&self) -> usize {
        self.marks.granules.len()
    }

    /// Writes the next granule's values.
    pub fn write_numbers(&mut self, values: &Numbers) -> Result<()> {
        let start = self.buffer.len();
        Chunk::encode(values).write_frame(self.compression, &mut self.buffer)?;
        self.end_frame(start, values.len(), self.frames())
    }

    pub fn write_page(&mut self, offsets: &[u64], bytes: &[u8], first_granule: usize) -> Result<()> {
        let start = self.buffer.len();
        write_string_page(offsets, bytes, self.compression, &mut self.buffer)?;
        self.end_frame(start, offsets.len() - 1, first_granule)
    }

    fn end_frame(&mut self, start: usize, values: usize, granule: usize) -> Result<()> {
        self.marks.push(self.buffer.len() - start, values, granule);
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        if let Some((file, hasher)) = &mut self.file {
            hasher.update(&self.buffer);
            file.append(&self.buffer)?;
            file.start_flush();
            self.buffer.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<WrittenStream> {
        self.flush()?;
        let content = match self.file {
            Some((_, hasher)) => Content::InFile { hash: hasher.finish() },
            None => Content::InMemory(self.buffer),
        };
        Ok(WrittenStream { marks: self.marks, content })
    }
}
