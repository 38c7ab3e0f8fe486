//! Cuts a stream of text into chunks of whole rows, which can then be parsed in parallel.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use staffa_types::{Result, bail};

use super::bytes::read_error;

/// A chunk ends with the row that passes this size.
const CHUNK_BYTES: usize = 8 << 20;
const READ_BYTES: usize = 128 << 10;
/// An unclosed quote would otherwise make one row of all the remaining input.
const LONGEST_ROW: usize = 512 << 20;

/// Knows where a format's rows end.
pub trait Framing: Send {
    /// The length of the row at the front of `text`, if all of it is there.
    fn row_length(&mut self, text: &[u8]) -> Option<usize>;

    /// Whether what is left at the end of the input is a row.
    fn is_last_row(&mut self, rest: &[u8]) -> Result<bool>;
}

#[derive(Default)]
pub struct Chunk {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    rows_before: u64,
}

impl Chunk {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Each row with its number in the input, from 1.
    pub fn rows(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let starts = [0].iter().chain(&self.ends);
        (self.rows_before + 1..).zip(starts.zip(&self.ends).map(|(start, end)| &self.bytes[*start..*end]))
    }
}

pub struct Cutter<'a> {
    /// Gone once it has ended.
    stream: Option<Box<dyn Read + Send + 'a>>,
    framing: Box<dyn Framing>,
    buffer: Vec<u8>,
    /// The buffer before this has been handed out.
    start: usize,
    rows: u64,
}

impl<'a> Cutter<'a> {
    pub fn new(stream: Box<dyn Read + Send + 'a>, framing: Box<dyn Framing>) -> Self {
        // Only a byte order mark causes decoding, so strings may hold any bytes.
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
        Self { stream: Some(Box::new(decoded)), framing, buffer: Vec::new(), start: 0, rows: 0 }
    }

    /// Whether the rest of the input is known to be too little to share between threads.
    pub fn is_small(&mut self) -> Result<bool> {
        self.read_more(0)?;
        Ok(self.stream.is_none())
    }

    pub fn peek_row(&mut self) -> Result<Option<&[u8]>> {
        Ok(self.find_row(0)?.map(|length| &self.buffer[self.start..][..length]))
    }

    /// Drops a row without counting it.
    pub fn skip_row(&mut self) -> Result<bool> {
        Ok(self.find_row(0)?.map(|length| self.start += length).is_some())
    }

    /// Replaces the chunk's rows with the next ones, which are none at the end of the input.
    pub fn cut(&mut self, most_rows: usize, chunk: &mut Chunk) -> Result<()> {
        chunk.ends.clear();
        chunk.rows_before = self.rows;
        self.buffer.drain(..std::mem::take(&mut self.start));
        let mut end = 0;
        while chunk.len() < most_rows
            && end < CHUNK_BYTES
            && let Some(length) = self.find_row(end)?
        {
            end += length;
            chunk.ends.push(end);
            self.rows += 1;
        }
        // The buffers trade places, so only the little that was read ahead is copied.
        chunk.bytes.clear();
        chunk.bytes.extend_from_slice(&self.buffer[end..]);
        std::mem::swap(&mut chunk.bytes, &mut self.buffer);
        Ok(())
    }

    fn find_row(&mut self, offset: usize) -> Result<Option<usize>> {
        loop {
            let text = &self.buffer[self.start + offset..];
            if let Some(length) = self.framing.row_length(text) {
                return Ok(Some(length));
            }
            if self.stream.is_none() {
                return Ok(self.framing.is_last_row(text)?.then_some(text.len()));
            }
            if text.len() >= LONGEST_ROW {
                let (row, limit) = (self.rows + 1, LONGEST_ROW >> 20);
                bail!(INCORRECT_DATA, "Row {row} is longer than {limit} MiB. Is a closing quote missing?");
            }
            // Doubling keeps the time spent searching a long row again linear.
            self.read_more(text.len().min(LONGEST_ROW - text.len()))?;
        }
    }

    fn read_more(&mut self, at_least: usize) -> Result<()> {
        let Some(stream) = &mut self.stream else { return Ok(()) };
        let wanted = at_least.max(READ_BYTES);
        if stream.take(wanted as u64).read_to_end(&mut self.buffer).map_err(read_error)? < wanted {
            self.stream = None;
        }
        Ok(())
    }
}
