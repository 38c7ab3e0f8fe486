//! The common shapes of a source.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use staffa_columns::Batch;
use staffa_types::Result;

use crate::{Reader, Reservation, Source};

/// The batches of one morsel.
pub type Batches = Box<dyn Iterator<Item = Result<Batch>>>;

/// A source of `count` morsels, each of which `open` can produce from its number.
pub fn indexed_source(count: u64, open: impl Fn(u64) -> Result<Batches> + Send + Sync + 'static) -> Box<dyn Source> {
    let parallelism = usize::try_from(count).unwrap_or(usize::MAX);
    Box::new(Indexed { count, parallelism, next: 0.into(), open: Box::new(open) })
}

/// Batches that are already in memory, with the reservation that covers them, if any.
pub fn batches_source(batches: Vec<Batch>, memory: Option<Reservation>) -> Box<dyn Source> {
    /// Another thread is worth waking for about this much.
    const BYTES_PER_THREAD: usize = 64 << 10;
    let count = batches.len() as u64;
    let bytes: usize = batches.iter().map(Batch::byte_size).sum();
    let batches: Vec<_> = batches.into_iter().map(|batch| Mutex::new(Some(batch))).collect();
    let open = move |index: u64| -> Result<Batches> {
        let _held = &memory;
        Ok(Box::new(batches[index as usize].lock().take().into_iter().map(Ok)))
    };
    Box::new(Indexed {
        count,
        parallelism: (count as usize).min(bytes.div_ceil(BYTES_PER_THREAD)),
        next: 0.into(),
        open: Box::new(open),
    })
}

/// The rows of each source in turn.
pub fn concat_sources(sources: Vec<Box<dyn Source>>) -> Box<dyn Source> {
    Box::new(Concat { sources, next: Mutex::new((0, 0)) })
}

struct Indexed {
    count: u64,
    parallelism: usize,
    next: AtomicU64,
    open: Box<dyn Fn(u64) -> Result<Batches> + Send + Sync>,
}

impl Source for Indexed {
    fn parallelism(&self) -> usize {
        self.parallelism
    }

    fn open(&self) -> Box<dyn Reader + '_> {
        Box::new(IndexedReader { source: self, morsel: 0, batches: None })
    }
}

struct IndexedReader<'a> {
    source: &'a Indexed,
    morsel: u64,
    batches: Option<Batches>,
}

impl Reader for IndexedReader<'_> {
    fn claim(&mut self) -> Result<Option<u64>> {
        self.morsel = self.source.next.fetch_add(1, Relaxed);
        self.batches = None;
        Ok((self.morsel < self.source.count).then_some(self.morsel))
    }

    fn read(&mut self) -> Result<Option<Batch>> {
        match &mut self.batches {
            Some(batches) => batches.next().transpose(),
            None => self.batches.insert((self.source.open)(self.morsel)?).next().transpose(),
        }
    }
}

struct Concat {
    sources: Vec<Box<dyn Source>>,
    /// The first source that may have morsels left, and the next morsel's number.
    next: Mutex<(usize, u64)>,
}

impl Source for Concat {
    fn parallelism(&self) -> usize {
        self.sources.iter().fold(0, |sum, source| sum.saturating_add(source.parallelism()))
    }

    fn open(&self) -> Box<dyn Reader + '_> {
        Box::new(ConcatReader { concat: self, current: None })
    }
}

struct ConcatReader<'a> {
    concat: &'a Concat,
    current: Option<(usize, Box<dyn Reader + 'a>)>,
}

impl Reader for ConcatReader<'_> {
    fn claim(&mut self) -> Result<Option<u64>> {
        let (index, morsel) = &mut *self.concat.next.lock();
        while let Some(source) = self.concat.sources.get(*index) {
            self.current.take_if(|(open, _)| open != index);
            if self.current.get_or_insert_with(|| (*index, source.open())).1.claim()?.is_some() {
                *morsel += 1;
                return Ok(Some(*morsel - 1));
            }
            *index += 1;
        }
        Ok(None)
    }

    fn read(&mut self) -> Result<Option<Batch>> {
        self.current.as_mut().map_or(Ok(None), |(_, reader)| reader.read())
    }
}
