//! Where a statement's rows go.

use std::io::Write;

use staffa_columns::Batch;
use staffa_formats::{Format, FormatSettings, FormatWriter};
use staffa_types::{Error, Field, Result, error};

/// A statement with a result calls `begin`, then `push` for its batches in order, then `finish` unless it fails. Any
/// other calls nothing.
pub trait Results: Send {
    fn begin(&mut self, header: Header<'_>) -> Result<()>;

    fn push(&mut self, batch: Batch) -> Result<()>;

    fn finish(&mut self) -> Result<()>;
}

pub struct Header<'a> {
    pub fields: &'a [Field],
    /// The format that was asked for.
    pub format: Format,
    pub(crate) settings: &'a FormatSettings,
}

impl Header<'_> {
    pub fn writer(&self) -> Result<Box<dyn FormatWriter + Send>> {
        staffa_formats::writer(self.format, self.fields, self.settings)
    }
}

/// Keeps the last result in memory, as columns.
#[derive(Default)]
pub struct Collected {
    pub fields: Vec<Field>,
    pub batches: Vec<Batch>,
}

impl Results for Collected {
    fn begin(&mut self, header: Header<'_>) -> Result<()> {
        *self = Self { fields: header.fields.to_vec(), batches: Vec::new() };
        Ok(())
    }

    fn push(&mut self, batch: Batch) -> Result<()> {
        self.batches.push(batch);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Writes results in their format, a batch at a time.
pub struct Formatted<W> {
    output: W,
    writer: Option<Box<dyn FormatWriter + Send>>,
    buffer: Vec<u8>,
}

impl<W: Write> Formatted<W> {
    pub fn new(output: W) -> Self {
        Self { output, writer: None, buffer: Vec::new() }
    }

    /// Writes text between results.
    pub fn write_line(&mut self, text: &[u8]) -> Result<()> {
        self.buffer.extend(text.iter().chain(b"\n"));
        self.drain()
    }

    fn drain(&mut self) -> Result<()> {
        let outcome = self.output.write_all(&self.buffer).and_then(|()| self.output.flush());
        self.buffer.clear();
        outcome.map_err(cannot_write)
    }
}

impl<W: Write + Send> Results for Formatted<W> {
    fn begin(&mut self, header: Header<'_>) -> Result<()> {
        self.buffer.clear();
        self.writer = Some(header.writer()?);
        Ok(())
    }

    fn push(&mut self, batch: Batch) -> Result<()> {
        self.writer.as_mut().map(|writer| writer.write(&batch, &mut self.buffer)).transpose()?;
        self.drain()
    }

    fn finish(&mut self) -> Result<()> {
        self.writer.take().map(|mut writer| writer.finish(&mut self.buffer)).transpose()?;
        self.drain()
    }
}

fn cannot_write(cause: std::io::Error) -> Error {
    error!(CANNOT_WRITE_TO_FILE_DESCRIPTOR, "Cannot write the result: {cause}")
}
