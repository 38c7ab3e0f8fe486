//! Merging sorted parts into one, in memory that does not depend on their size.
//!
//! The keys are merged first, noting which part each row comes from. The columns then follow that note one by one, in
//! parallel. Equal keys keep the order of their parts.

use std::sync::Arc;

use staffa_columns::{Batch, Column, Direction, compare_rows, sort_permutation};
use staffa_disk::FileReader;
use staffa_expr::Evaluator;
use staffa_plan::ColumnReader;
use staffa_runtime::Context;
use staffa_types::Result;

use crate::files::{InMemory, read_range};
use crate::read::Reader;
use crate::write::{ColumnWriter, Index, WrittenColumn, assemble, write_columns};
use crate::{Folder, Part, Schema, Written};

/// Each source holds a dictionary for every column that is being merged, so this bounds a merge's memory.
pub const MAX_MERGE_SOURCES: usize = 64;
/// Beyond this many rows, the note of their sources goes to a file.
const SOURCES_IN_MEMORY: usize = 4 << 20;
const SOURCES_FILE: &str = "sources.tmp";

/// Writes the rows of `parts`, given oldest first, as one part. `folder` is used as in [`write_part`](crate::write_part).
pub fn merge_parts(context: &Context, schema: &Schema, parts: &[&Part], folder: &Folder) -> Result<Written> {
    assert!((1..=MAX_MERGE_SOURCES).contains(&parts.len()));
    let (mut rows, mut column_bytes) = (0, vec![0; schema.fields.len()]);
    for part in parts {
        let overview = part.overview()?;
        rows += overview.granule_starts[overview.granules()];
        column_bytes.iter_mut().zip(&overview.uncompressed_bytes).for_each(|(total, bytes)| *total += bytes);
    }
    let mut index = Index::new(schema, rows);
    let mut note = Note { folder, pending: Vec::new(), file: None };
    merge_keys(context, schema, parts, &mut index, &mut note)?;
    let (sources, spilled) = note.finish()?;

    // The largest go first, so that no thread is left alone with one at the end.
    let mut columns: Vec<usize> = (0..schema.fields.len()).collect();
    columns.sort_by_key(|column| std::cmp::Reverse(column_bytes[*column]));
    let written =
        write_columns(context, schema, column_bytes.iter().sum(), folder, columns.clone(), |column, folder| {
            let writer = ColumnWriter::new(schema, column, folder)?;
            merge_column(context, parts, column, &index, &*sources, writer)?.finish(column_bytes[column])
        })?;
    let mut by_position: Vec<(usize, WrittenColumn)> = columns.into_iter().zip(written.columns).collect();
    by_position.sort_by_key(|(position, _)| *position);
    match (spilled, written.folder) {
        (true, Some(_)) => folder.disk.remove_file(&folder.path.join(SOURCES_FILE))?,
        (true, None) => folder.disk.remove_dir_all(&folder.path)?,
        (false, _) => {}
    }
    assemble(context, schema, index, by_position.into_iter().map(|(_, column)| column).collect(), written.folder)
}

/// A byte for each merged row: the part that it comes from.
struct Note<'a> {
    folder: &'a Folder,
    pending: Vec<u8>,
    file: Option<Box<dyn staffa_disk::FileWriter>>,
}

impl Note<'_> {
    fn extend(&mut self, sources: impl Iterator<Item = u8>) -> Result<()> {
        self.pending.extend(sources);
        if self.pending.len() >= SOURCES_IN_MEMORY {
            let Folder { disk, path } = self.folder;
            let file = match &mut self.file {
                Some(file) => file,
                missing => {
                    missing.insert(disk.create_dir_all(path).and_then(|()| disk.create(&path.join(SOURCES_FILE)))?)
                }
            };
            file.append(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }

    /// The note, and whether it is in a file.
    fn finish(self) -> Result<(Arc<dyn FileReader>, bool)> {
        let Some(mut file) = self.file else { return Ok((Arc::new(InMemory(self.pending.into())), false)) };
        file.append(&self.pending)?;
        Ok((self.folder.disk.open(&self.folder.path.join(SOURCES_FILE))?, true))
    }
}

/// The keys of one part that are not merged yet, a granule at a time.
struct KeyCursor<'a> {
    part: &'a Part,
    readers: Vec<(usize, Reader<'a>)>,
    next_granule: usize,
    keys: Batch,
}

impl KeyCursor<'_> {
    fn refill(&mut self, evaluator: &mut Evaluator) -> Result<()> {
        let overview = self.part.overview()?;
        if self.keys.rows == 0 && self.next_granule < overview.granules() {
            let rows = overview.granule_rows(self.next_granule);
            let columns = self.readers.iter_mut().map(|(_, reader)| reader.read(self.next_granule, None));
            let columns = columns.collect::<Result<Vec<_>>>()?;
            let input = |position| columns[self.readers.partition_point(|(other, _)| *other < position)].clone();
            self.keys = Batch::new(evaluator.evaluate_with(&input, rows)?, rows);
            self.next_granule += 1;
        }
        Ok(())
    }
}

/// Each round takes, from every part, the rows up to the granule end that comes first, and sorts them together.
fn merge_keys(
    context: &Context,
    schema: &Schema,
    parts: &[&Part],
    index: &mut Index,
    note: &mut Note<'_>,
) -> Result<()> {
    let mut inputs: Vec<usize> = schema.sorting_key.iter().flat_map(|key| key.inputs()).copied().collect();
    inputs.sort_unstable();
    inputs.dedup();
    let mut cursors = Vec::new();
    for part in parts {
        let readers = inputs.iter().map(|column| Ok((*column, Reader::new(part, *column, false)?)));
        cursors.push(KeyCursor {
            part,
            readers: readers.collect::<Result<_>>()?,
            next_granule: 0,
            keys: Batch::default(),
        });
    }
    let directions = vec![Direction::default(); schema.sorting_key.len()];
    let compare = |a: &Batch, i, b: &Batch, j| compare_rows(&a.columns, i, &b.columns, j, directions.iter().copied());
    let (mut evaluator, mut merged) = (Evaluator::new(&schema.sorting_key, true), 0);
    loop {
        context.check()?;
        cursors.iter_mut().try_for_each(|cursor| cursor.refill(&mut evaluator))?;
        let live = cursors.iter().map(|cursor| &cursor.keys).enumerate().filter(|(_, keys)| keys.rows > 0);
        let Some((first, fence)) = live.min_by(|(_, a), (_, b)| compare(a, a.rows - 1, b, b.rows - 1)) else {
            return Ok(());
        };
        let (fence, mut pieces, mut sources) = (fence.clone(), Vec::new(), Vec::new());
        for (source, KeyCursor { keys, .. }) in cursors.iter_mut().enumerate() {
            // A later part's rows that equal the fence must wait for any more of them in the fence's own part.
            let is_due = |row| compare(keys, row, &fence, fence.rows - 1).then(source.cmp(&first)).is_le();
            let count = partition_point(keys.rows, is_due);
            if count > 0 {
                pieces.push(keys.slice(0..count));
                sources.resize(sources.len() + count, source as u8);
                *keys = keys.slice(count..keys.rows);
            }
        }
        let keys = Batch::concat(&pieces);
        let unsorted = if pieces.len() > 1 { &keys.columns[..] } else { &[] };
        let order = sort_permutation(unsorted, &directions, keys.rows);
        index.add_keys(&keys.columns, &order, merged);
        note.extend(order.iter().map(|row| sources[*row as usize]))?;
        merged += keys.rows as u64;
    }
}

fn partition_point(len: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, len);
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { low = middle + 1 } else { high = middle }
    }
    low
}

fn merge_column<'a>(
    context: &Context,
    parts: &[&Part],
    column: usize,
    index: &Index,
    sources: &dyn FileReader,
    mut writer: ColumnWriter<'a>,
) -> Result<ColumnWriter<'a>> {
    // Each source's next granule, and what is left of the one before.
    let mut cursors = vec![(0, Column::from(Vec::<u8>::new())); parts.len()];
    let mut readers = parts.iter().map(|part| Reader::new(part, column, false)).collect::<Result<Vec<_>>>()?;
    let mut memory = context.reservation();
    for ends in index.granule_starts.windows(2) {
        context.check()?;
        let sources = read_range(sources, ends[0], ends[1] - ends[0])?;
        let (counts, order) = interleaving(&sources);
        let mut pieces = Vec::new();
        for ((reader, (next_granule, rest)), mut wanted) in readers.iter_mut().zip(&mut cursors).zip(counts) {
            while wanted > 0 {
                if rest.is_empty() {
                    *rest = reader.read(*next_granule, None)?;
                    *next_granule += 1;
                }
                let count = wanted.min(rest.len());
                pieces.push(rest.slice(0..count));
                *rest = rest.slice(count..rest.len());
                wanted -= count;
            }
        }
        writer.write_granule(&pieces, order.as_deref())?;
        memory.resize(writer.byte_size() + readers.iter().map(Reader::byte_size).sum::<usize>())?;
    }
    Ok(writer)
}

/// How many rows each source gives, and where each row is once they are laid out source after source.
fn interleaving(sources: &[u8]) -> ([usize; MAX_MERGE_SOURCES], Option<Vec<u32>>) {
    let runs: Vec<&[u8]> = sources.chunk_by(|a, b| a == b).collect();
    let mut counts = [0; MAX_MERGE_SOURCES];
    runs.iter().for_each(|run| counts[usize::from(run[0])] += run.len());
    if runs.is_sorted_by_key(|run| run[0]) {
        return (counts, None);
    }
    let mut total = 0;
    let mut next = counts.map(|count| {
        total += count as u32;
        total - count as u32
    });
    let mut order = Vec::with_capacity(sources.len());
    for run in runs {
        let next = &mut next[usize::from(run[0])];
        order.extend(*next..*next + run.len() as u32);
        *next += run.len() as u32;
    }
    (counts, Some(order))
}
