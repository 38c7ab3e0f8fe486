//! Reading a table: skip granules, filter what is left, and only then read the other columns.

mod fetch;
mod filters;
mod granule;
mod prune;
mod schedule;
mod totals;

use std::ops::Range;
use std::sync::Arc;

use staffa_columns::{Batch, Column};
use staffa_expr::Expr;
use staffa_plan::{Scan, ScanColumn, Segment, SortKey, Storage};
use staffa_runtime::{Pipeline, Reader, Source, batches_source, concat_sources};
use staffa_types::Result;

pub use self::fetch::Fetch;
use self::filters::Filters;
use self::granule::GranuleReader;
use self::prune::Granule;
use self::schedule::Schedule;
use self::totals::Totals;
use crate::Executor;
use crate::sort::Cutoff;
use crate::stages::{Filter, Project};

const GRANULES_PER_MORSEL: usize = 4;
/// Another thread is worth waking for about this many rows.
const ROWS_PER_THREAD: u64 = 1 << 15;

/// What the consumer of a scan needs of it.
pub enum Demand {
    InOrder,
    AnyOrder,
    /// Any rows that have the same count and, in each column, the same sum, minimum and maximum.
    Totals,
    /// Any order, with true morsel numbers.
    Sort(Arc<Cutoff>),
}

pub fn pipeline(executor: &Executor, scan: &Scan, demand: &Demand) -> Result<Pipeline> {
    let open = match scan.table.storage() {
        Storage::Segments(segments) => return Ok(Pipeline::new(granule_source(executor, scan, segments, demand)?)),
        Storage::Stream(open) => open,
    };
    let stored = |column: &ScanColumn| {
        if let ScanColumn::Stored(position) = column { *position } else { panic!("a stream has no row ids") }
    };
    let given: Vec<usize> = scan.columns.iter().map(stored).collect();
    let mut read: Vec<usize> = given.iter().chain(scan.filters.iter().flat_map(Expr::inputs)).copied().collect();
    read.sort_unstable();
    read.dedup();
    let place = |column: usize| read.partition_point(|other| *other < column);
    let (mut pipeline, on_dictionaries) =
        (Pipeline::new(open(&executor.context, &read)?), executor.fast_paths.evaluate_on_dictionaries);
    for filter in &scan.filters {
        pipeline = pipeline.then(Filter { condition: filter.renumber(place), on_dictionaries });
    }
    let exprs = given.iter().map(|column| Expr::input(place(*column), scan.table.fields()[*column].data_type.clone()));
    Ok(if given == read { pipeline } else { pipeline.then(Project { exprs: exprs.collect(), on_dictionaries }) })
}

fn granule_source(
    executor: &Executor,
    scan: &Scan,
    segments: &[Arc<dyn Segment>],
    demand: &Demand,
) -> Result<Box<dyn Source>> {
    const SEGMENTS_PER_TASK: usize = 16;
    let (filters, key) =
        if executor.fast_paths.skip_granules { (&scan.filters[..], scan.top_n) } else { (&[][..], None) };
    let numbered: Vec<_> = segments.iter().enumerate().collect();
    let pruned = executor.context.map(numbered.chunks(SEGMENTS_PER_TASK).collect(), |segments| {
        segments
            .iter()
            .map(|(number, segment)| prune::granules(&***segment, *number, filters, key))
            .collect::<Result<Vec<_>>>()
    })?;
    let mut pruned: Vec<_> = pruned.into_iter().flatten().collect();
    let Some(mut totals) = matches!(demand, Demand::Totals).then(|| Totals::new(scan)).flatten() else {
        return Ok(Box::new(GranuleScan::new(executor, scan, segments, &pruned, demand)?));
    };
    for (segment, granules) in segments.iter().zip(&mut pruned) {
        totals.absorb(&**segment, granules, scan.filters.len())?;
    }
    let rest = Box::new(GranuleScan::new(executor, scan, segments, &pruned, demand)?);
    Ok(concat_sources(vec![batches_source(totals.stand_ins(), None), rest]))
}

struct GranuleScan {
    executor: Executor,
    plan: Scan,
    segments: Vec<Arc<dyn Segment>>,
    top_n: Option<(SortKey, Arc<Cutoff>)>,
    granules: Vec<Granule>,
    /// Ranges of `granules`, in the order they are handed out, each with its number in source order.
    morsels: Vec<(u64, Range<usize>)>,
    schedule: Schedule,
    rows: u64,
}

impl GranuleScan {
    fn new(
        executor: &Executor,
        plan: &Scan,
        segments: &[Arc<dyn Segment>],
        pruned: &[Vec<Granule>],
        demand: &Demand,
    ) -> Result<Self> {
        let top_n = if let Demand::Sort(cutoff) = demand { plan.top_n.map(|key| (key, cutoff.clone())) } else { None };
        let (mut granules, mut morsels, mut rows) = (Vec::new(), Vec::new(), 0);
        for (own, segment) in pruned.iter().zip(segments) {
            let starts = segment.granule_starts()?;
            rows += own
                .iter()
                .map(|granule| starts[granule.index as usize + 1] - starts[granule.index as usize])
                .sum::<u64>();
            for morsel in own.chunks(if top_n.is_some() { 1 } else { GRANULES_PER_MORSEL }) {
                morsels.push((morsels.len() as u64, granules.len()..granules.len() + morsel.len()));
                granules.extend_from_slice(morsel);
            }
        }
        // The most promising go first, so that the cutoff soon rules out the rest. If most promise the same, the bounds
        // cannot rule them out, and the threads are better kept apart.
        let mut in_order = matches!(demand, Demand::InOrder);
        if top_n.is_some() && !morsels.is_empty() {
            let promise = |(_, morsel): &(u64, Range<usize>)| granules[morsel.start].promise;
            morsels.sort_by_key(promise);
            in_order = promise(&morsels[0]) != promise(&morsels[morsels.len() / 2]);
        }
        let (executor, plan, segments, schedule) =
            (executor.clone(), plan.clone(), segments.to_vec(), Schedule::new(morsels.len(), in_order));
        Ok(Self { executor, plan, segments, top_n, granules, morsels, schedule, rows })
    }
}

impl Source for GranuleScan {
    fn parallelism(&self) -> usize {
        self.morsels.len().min(1 + (self.rows / ROWS_PER_THREAD) as usize)
    }

    fn open(&self) -> Box<dyn Reader + '_> {
        let filters =
            Filters::new(self.plan.table.fields(), &self.plan.filters, self.top_n.clone(), self.executor.fast_paths);
        Box::new(ScanReader {
            scan: self,
            filters,
            reader: GranuleReader::new(&self.segments),
            stretch: None,
            pending: &[],
        })
    }
}

struct ScanReader<'a> {
    scan: &'a GranuleScan,
    filters: Filters,
    reader: GranuleReader<'a>,
    stretch: Option<usize>,
    pending: &'a [Granule],
}

impl Reader for ScanReader<'_> {
    fn claim(&mut self) -> Result<Option<u64>> {
        Ok(self.scan.schedule.claim(&mut self.stretch).map(|index| {
            let (number, granules) = &self.scan.morsels[index];
            self.pending = &self.scan.granules[granules.clone()];
            *number
        }))
    }

    fn read(&mut self) -> Result<Option<Batch>> {
        let is_ruled_out =
            |granule: &Granule| self.scan.top_n.as_ref().is_some_and(|(_, cutoff)| granule.promise > cutoff.prefix());
        let Some(granule) = self.pending.split_off_first().filter(|granule| !is_ruled_out(granule)) else {
            return Ok(None);
        };
        let reader = &mut self.reader;
        reader.seek(granule.segment as usize, granule.index as usize)?;
        let rows = self.filters.select(reader, granule.passed)?;
        let count = rows.as_ref().map_or(reader.rows(), Vec::len);
        let read = |column: &ScanColumn| match column {
            ScanColumn::Stored(position) => reader.read(*position, rows.as_deref()),
            ScanColumn::RowId => {
                let first = u64::from(granule.segment) << fetch::ROW_BITS | reader.first_row();
                let rows = rows.clone().unwrap_or_else(|| crate::all(count));
                Ok(Column::from(rows.into_iter().map(|row| first + u64::from(row)).collect::<Vec<_>>()))
            }
        };
        let batch = if count == 0 {
            Batch::default()
        } else {
            Batch::new(self.scan.plan.columns.iter().map(read).collect::<Result<_>>()?, count)
        };
        self.scan.executor.context.count_read(reader.rows(), reader.bytes);
        Ok(Some(batch))
    }
}
