//! A text format as a source: threads take turns to cut a chunk, and parse it on their own.

use parking_lot::Mutex;
use staffa_columns::{BATCH_ROWS, Batch};
use staffa_runtime::{Reader, Source};
use staffa_types::Result;

use super::columns::{Columns, Targets};
use super::cutter::{Chunk, Cutter};

pub trait RowParser: Send + Sync {
    /// Adds a value to each wanted column, and says whether it did: a blank line may be no row.
    fn parse_row(&self, text: &[u8], columns: &mut Columns<'_>) -> Result<bool>;
}

pub struct TextSource {
    /// With the number of the next morsel. Gone after the end or an error.
    cutter: Mutex<Option<(Cutter<'static>, u64)>>,
    parser: Box<dyn RowParser>,
    targets: Targets,
    is_small: bool,
}

impl TextSource {
    pub fn new(mut cutter: Cutter<'static>, parser: Box<dyn RowParser>, targets: Targets) -> Result<Self> {
        Ok(Self { is_small: cutter.is_small()?, cutter: Mutex::new(Some((cutter, 0))), parser, targets })
    }

    fn parse(&self, chunk: &Chunk) -> Result<Batch> {
        let mut columns = Columns::new(&self.targets, chunk.len());
        for (number, text) in chunk.rows() {
            let added = self.parser.parse_row(text, &mut columns);
            columns.rows += usize::from(added.map_err(|error| error.context(format_args!("in row {number}")))?);
        }
        Ok(columns.finish())
    }
}

impl Source for TextSource {
    fn parallelism(&self) -> usize {
        if self.is_small { 1 } else { usize::MAX }
    }

    fn open(&self) -> Box<dyn Reader + '_> {
        Box::new(TextReader { source: self, chunk: Chunk::default(), claimed: None })
    }
}

struct TextReader<'a> {
    source: &'a TextSource,
    chunk: Chunk,
    /// How cutting went. An error waits for `read`, so that it takes its place in the order of the rows.
    claimed: Option<Result<()>>,
}

impl Reader for TextReader<'_> {
    fn claim(&mut self) -> Result<Option<u64>> {
        let mut shared = self.source.cutter.lock();
        let Some((mut cutter, morsel)) = shared.take() else { return Ok(None) };
        let outcome = cutter.cut(BATCH_ROWS, &mut self.chunk);
        match outcome {
            Ok(()) if self.chunk.len() == 0 => return Ok(None),
            Ok(()) => *shared = Some((cutter, morsel + 1)),
            Err(_) => {}
        }
        self.claimed = Some(outcome);
        Ok(Some(morsel))
    }

    fn read(&mut self) -> Result<Option<Batch>> {
        self.claimed.take().map(|cut| cut.and_then(|()| self.source.parse(&self.chunk))).transpose()
    }
}
