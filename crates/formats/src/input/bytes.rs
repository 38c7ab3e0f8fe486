//! Where input comes from. Text wants a stream and Parquet a file, so each can stand in for the other.

use std::io::{self, Read};
use std::sync::Arc;

use staffa_disk::FileReader;
use staffa_types::{Error, Result, error};

pub enum Input {
    /// To keep an error's code, wrap the [`Error`] in [`io::Error::other`].
    Stream(Box<dyn Read + Send>),
    File(Arc<dyn FileReader>),
}

impl Input {
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self::File(Arc::new(InMemory(bytes)))
    }

    pub(super) fn into_stream(self) -> Box<dyn Read + Send> {
        match self {
            Self::Stream(stream) => stream,
            Self::File(file) => Box::new(FileStream { file, offset: 0 }),
        }
    }

    pub(super) fn into_file(mut self) -> Result<Arc<dyn FileReader>> {
        self.file()
    }

    /// A stream is first read into memory.
    pub(super) fn file(&mut self) -> Result<Arc<dyn FileReader>> {
        match self {
            Self::File(file) => Ok(file.clone()),
            Self::Stream(stream) => {
                let mut bytes = Vec::new();
                stream.read_to_end(&mut bytes).map_err(read_error)?;
                *self = Self::from_bytes(bytes);
                self.file()
            }
        }
    }

    /// Lets `look` read from the start, and leaves the input as it was.
    pub(super) fn preview<T>(&mut self, look: impl FnOnce(Box<dyn Read + Send + '_>) -> T) -> T {
        match self {
            Self::File(file) => look(Self::File(file.clone()).into_stream()),
            Self::Stream(stream) => {
                let mut seen = Vec::new();
                let outcome = look(Box::new(Recorder { stream, seen: &mut seen }));
                let rest = std::mem::replace(stream, Box::new(io::empty()));
                *stream = Box::new(io::Cursor::new(seen).chain(rest));
                outcome
            }
        }
    }
}

pub(super) fn read_error(cause: io::Error) -> Error {
    cause.downcast().unwrap_or_else(|cause| error!(CANNOT_READ_ALL_DATA, "Cannot read the input: {cause}"))
}

pub struct FileStream {
    pub file: Arc<dyn FileReader>,
    pub offset: u64,
}

impl Read for FileStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.size().saturating_sub(self.offset).min(buffer.len() as u64) as usize;
        if length > 0 {
            self.file.read_at(self.offset, &mut buffer[..length]).map_err(io::Error::other)?;
        }
        self.offset += length as u64;
        Ok(length)
    }
}

struct InMemory(Vec<u8>);

impl FileReader for InMemory {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.0.get(offset as usize..).unwrap_or_default().read_exact(buffer).map_err(read_error)
    }
}

struct Recorder<'a> {
    stream: &'a mut Box<dyn Read + Send>,
    seen: &'a mut Vec<u8>,
}

impl Read for Recorder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|length| self.seen.extend_from_slice(&buffer[..*length]))
    }
}
