//! Running a pipeline on a statement's threads.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use staffa_columns::Batch;
use staffa_types::Result;

use crate::turns::Turns;
use crate::{Context, Flow, Output, Reader, Reservation, Sink, Source, Stage, Transform, batches_source};

/// A source and the stages that its batches go through.
pub struct Pipeline {
    source: Box<dyn Source>,
    stages: Vec<Box<dyn Stage>>,
}

pub enum Target<'a> {
    /// Every thread feeds the sink.
    Parallel(&'a dyn Sink),
    /// One thread at a time feeds the sink, in source order.
    Serial(&'a dyn Sink),
    /// One thread at a time feeds the output, in source order.
    InOrder(&'a mut (dyn Output + Send)),
}

impl Pipeline {
    pub fn new(source: Box<dyn Source>) -> Self {
        Self { source, stages: Vec::new() }
    }

    pub fn then(mut self, stage: impl Stage + 'static) -> Self {
        self.stages.push(Box::new(stage));
        self
    }

    /// Sinks and outputs are never given an empty batch.
    pub fn run(&self, context: &Context, target: Target<'_>) -> Result<()> {
        match target {
            Target::InOrder(output) => self.run_in_order(context, output),
            Target::Parallel(sink) if !self.is_serial() => self.run_parallel(context, sink),
            Target::Parallel(sink) | Target::Serial(sink) => {
                let mut local = sink.local();
                self.run_in_order(context, &mut |batch| local.push(batch, 0))?;
                local.finish()
            }
        }
    }

    /// The pipeline's rows as a source. One with a serial stage is run first.
    pub fn into_source(self, context: &Context) -> Result<Box<dyn Source>> {
        if !self.is_serial() {
            return Ok(Box::new(self));
        }
        let (batches, memory) = self.collect(context)?;
        Ok(batches_source(batches, Some(memory)))
    }

    /// All the rows in order, with the reservation that covers them.
    pub fn collect(&self, context: &Context) -> Result<(Vec<Batch>, Reservation)> {
        let (mut batches, mut memory) = (Vec::new(), context.reservation());
        self.run_in_order(context, &mut |batch: Batch| {
            memory.grow(batch.byte_size())?;
            batches.push(batch);
            Ok(Flow::More)
        })?;
        Ok((batches, memory))
    }

    fn is_serial(&self) -> bool {
        self.stages.iter().any(|stage| stage.is_serial())
    }

    fn run_parallel(&self, context: &Context, sink: &dyn Sink) -> Result<()> {
        let stopped = AtomicBool::new(false);
        let work = || {
            let (mut reader, mut transforms, mut local) = (self.source.open(), open(&self.stages), sink.local());
            while !stopped.load(SeqCst)
                && let Some(morsel) = reader.claim()?
            {
                let mut output = |batch| local.push(batch, morsel);
                if drain(context, &stopped, &mut *reader, &mut transforms, &mut output)? == Flow::Enough {
                    stopped.store(true, SeqCst);
                }
            }
            local.finish()
        };
        context.share(self.source.parallelism(), false, &work, &|| stopped.store(true, SeqCst))
    }

    fn run_in_order(&self, context: &Context, output: &mut (dyn Output + Send)) -> Result<()> {
        let first_serial = self.stages.iter().position(|stage| stage.is_serial()).unwrap_or(self.stages.len());
        let (parallel, serial) = self.stages.split_at(first_serial);
        let mut serial = open(serial);
        let mut tail = |batch| push_through(&mut serial, batch, output);
        let stopped = AtomicBool::new(false);
        let turns = Turns::new(context, &stopped, &mut tail);
        let stop = || {
            stopped.store(true, SeqCst);
            context.team().wake();
        };
        let work = || {
            let (mut reader, mut transforms) = (self.source.open(), open(parallel));
            while !stopped.load(SeqCst)
                && let Some(morsel) = reader.claim()?
            {
                let outcome =
                    drain(context, &stopped, &mut *reader, &mut transforms, &mut |batch| turns.push(morsel, batch));
                if outcome == Ok(Flow::Enough) || turns.end(morsel, outcome.map(drop))? == Flow::Enough {
                    stop();
                }
            }
            Ok(())
        };
        context.share(self.source.parallelism(), false, &work, &stop)
    }
}

type Transforms<'a> = [Box<dyn Transform + 'a>];

fn open(stages: &[Box<dyn Stage>]) -> Vec<Box<dyn Transform + '_>> {
    stages.iter().map(|stage| stage.open()).collect()
}

/// Takes the claimed morsel through the transforms.
fn drain(
    context: &Context,
    stopped: &AtomicBool,
    reader: &mut dyn Reader,
    transforms: &mut Transforms<'_>,
    output: &mut dyn Output,
) -> Result<Flow> {
    loop {
        context.check()?;
        let Some(batch) = reader.read()? else { return Ok(Flow::More) };
        if stopped.load(SeqCst) || push_through(transforms, batch, output)? == Flow::Enough {
            return Ok(Flow::Enough);
        }
    }
}

fn push_through(transforms: &mut Transforms<'_>, batch: Batch, output: &mut dyn Output) -> Result<Flow> {
    match transforms.split_first_mut() {
        _ if batch.rows == 0 => Ok(Flow::More),
        Some((first, rest)) => first.push(batch, &mut |batch| push_through(rest, batch, output)),
        None => output.push(batch),
    }
}

impl Source for Pipeline {
    fn parallelism(&self) -> usize {
        self.source.parallelism()
    }

    fn open(&self) -> Box<dyn Reader + '_> {
        Box::new(Staged { reader: self.source.open(), transforms: open(&self.stages), ready: Default::default() })
    }
}

struct Staged<'a> {
    reader: Box<dyn Reader + 'a>,
    transforms: Vec<Box<dyn Transform + 'a>>,
    ready: std::collections::VecDeque<Batch>,
}

impl Reader for Staged<'_> {
    fn claim(&mut self) -> Result<Option<u64>> {
        self.reader.claim()
    }

    fn read(&mut self) -> Result<Option<Batch>> {
        if self.ready.is_empty() {
            let Some(batch) = self.reader.read()? else { return Ok(None) };
            push_through(&mut self.transforms, batch, &mut |batch| {
                self.ready.push_back(batch);
                Ok(Flow::More)
            })?;
        }
        Ok(Some(self.ready.pop_front().unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests {
    use staffa_columns::Column;
    use staffa_types::{Code, error};

    use super::*;
    use crate::{MemoryBudget, concat_sources, indexed_source};

    /// Morsel `n` holds the rows `3n..3n + 3`, a batch each, and fails from `failing` on.
    fn counting(morsels: u64, failing: u64) -> Box<dyn Source> {
        indexed_source(morsels, move |morsel| {
            Ok(Box::new((morsel * 3..morsel * 3 + 3).map(move |row| {
                if row % 7 == 0 {
                    std::thread::yield_now();
                }
                if row >= failing {
                    Err(error!(BAD_ARGUMENTS, "row {row}"))
                } else {
                    Ok(Batch::new(vec![Column::from(vec![row])], 1))
                }
            })))
        })
    }

    fn first_rows(source: Box<dyn Source>, context: &Context, limit: usize) -> Result<Vec<u64>> {
        let mut rows = Vec::new();
        let mut output = |batch: Batch| {
            rows.push(batch.columns[0].values::<u64>()[0]);
            Ok(if rows.len() == limit { Flow::Enough } else { Flow::More })
        };
        Pipeline::new(source).run(context, Target::InOrder(&mut output))?;
        Ok(rows)
    }

    #[test]
    fn rows_arrive_in_source_order_even_without_memory_to_run_ahead() {
        for limit in [None, Some(0)] {
            let context = Context::new(4, MemoryBudget::new("Query", limit, None));
            let source = concat_sources(vec![counting(2000, u64::MAX), counting(0, 0), counting(5, u64::MAX)]);
            assert_eq!(first_rows(source, &context, usize::MAX).unwrap(), (0..6000).chain(0..15).collect::<Vec<_>>());
            assert_eq!(context.memory().used(), 0);
        }
    }

    #[test]
    fn an_error_counts_only_if_its_row_is_needed() {
        for _ in 0..50 {
            let context = Context::unlimited(4);
            assert_eq!(first_rows(counting(u64::MAX / 4, 900), &context, 900).unwrap().len(), 900);
            assert_eq!(first_rows(counting(u64::MAX / 4, 900), &context, 901).unwrap_err().message(), "row 900");
        }
    }

    #[test]
    fn cancelling_stops_an_endless_source() {
        let context = Context::unlimited(2);
        let mut output = |_| {
            context.cancel();
            Ok(Flow::More)
        };
        let outcome = Pipeline::new(counting(u64::MAX / 4, u64::MAX)).run(&context, Target::InOrder(&mut output));
        assert_eq!(outcome.unwrap_err().code(), Code::QUERY_WAS_CANCELLED);
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let outcome = Context::unlimited(2).for_each(100, &|index| if index == 50 { panic!("bug") } else { Ok(()) });
        assert_eq!(outcome.unwrap_err().code(), Code::LOGICAL_ERROR);
    }
}
