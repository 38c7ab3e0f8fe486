//! Writing a part from rows in memory.

mod assemble;
mod column;
mod dictionary;
mod stream;

use staffa_columns::{Batch, Column, Direction, sort_permutation};
use staffa_expr::Evaluator;
use staffa_runtime::Context;
use staffa_types::{Result, bail};

pub use self::assemble::Written;
pub(crate) use self::assemble::{Index, assemble};
pub(crate) use self::column::{ColumnWriter, WrittenColumn};
use crate::{Folder, Schema};

/// Sorts the rows, of which there must be some, and writes them as one part. Rows with equal keys keep their order.
///
/// `folder` is created only for a Wide part. After an error it may hold anything, and the caller removes it.
pub fn write_part(context: &Context, schema: &Schema, batches: Vec<Batch>, folder: &Folder) -> Result<Written> {
    let rows: usize = batches.iter().map(|batch| batch.rows).sum();
    if u32::try_from(rows).is_err() {
        bail!(BAD_ARGUMENTS, "One block of an insert cannot have {rows} rows");
    }
    let mut index = Index::new(schema, rows as u64);
    let order = sort(schema, &batches, &mut index)?;
    let mut columns: Vec<_> = (0..schema.fields.len()).map(|position| (position, 0, Vec::new())).collect();
    for batch in batches {
        for ((_, bytes, pieces), piece) in columns.iter_mut().zip(batch.columns) {
            *bytes += flat_bytes(&piece);
            pieces.push(piece);
        }
    }
    let bytes = columns.iter().map(|(_, bytes, _)| bytes).sum();
    let written = write_columns(context, schema, bytes, folder, columns, |(position, bytes, pieces), folder| {
        let mut memory = context.reservation();
        memory.grow(bytes as usize)?;
        let mut writer = ColumnWriter::new(schema, position, folder)?;
        let column = join(pieces);
        for ends in index.granule_starts.windows(2) {
            context.check()?;
            let rows = ends[0] as usize..ends[1] as usize;
            let granule =
                order.as_ref().map_or_else(|| column.slice(rows.clone()), |order| column.take(&order[rows.clone()]));
            writer.write_granule(&[granule], None)?;
        }
        writer.finish(bytes)
    })?;
    assemble(context, schema, index, written.columns, written.folder)
}

/// Fills the index, and returns the rows in key order unless they are in it already.
fn sort(schema: &Schema, batches: &[Batch], index: &mut Index) -> Result<Option<Vec<u32>>> {
    if schema.sorting_key.is_empty() {
        return Ok(None);
    }
    let mut evaluator = Evaluator::new(&schema.sorting_key, true);
    let keys = batches.iter().map(|batch| Ok(Batch::new(evaluator.evaluate(batch)?, batch.rows)));
    let keys = Batch::concat(&keys.collect::<Result<Vec<_>>>()?);
    let order = sort_permutation(&keys.columns, &vec![Direction::default(); keys.columns.len()], keys.rows);
    index.add_keys(&keys.columns, &order, 0);
    Ok(Some(order).filter(|order| !order.is_sorted()))
}

/// One column of all the pieces. Strings stay coded if they all are, so that only their codes are moved.
fn join(pieces: Vec<Column>) -> Column {
    let (mut dictionaries, mut codes) = (Vec::<&staffa_columns::Dictionary>::new(), Vec::new());
    let mut entries_before = 0;
    for piece in &pieces {
        let Column::Coded(coded) = piece else { return Column::concat(&pieces) };
        if dictionaries.last().is_none_or(|last| last.id() != coded.dictionary.id()) {
            entries_before += dictionaries.last().map_or(0, |last| last.values().len());
            dictionaries.push(&coded.dictionary);
        }
        codes.extend(coded.codes.iter().map(|code| code.wrapping_add(entries_before as u32)));
    }
    if dictionaries.iter().map(|dictionary| dictionary.values().len()).sum::<usize>() > codes.len() {
        return Column::concat(&pieces);
    }
    let entries = Column::concat(dictionaries.iter().map(|dictionary| dictionary.values()));
    Column::coded(codes.into(), staffa_columns::Dictionary::new(entries))
}

/// What the column would take if it were flat. For a coded one, as if all entries were used equally.
fn flat_bytes(column: &Column) -> u64 {
    let values = match column {
        Column::Constant(constant) => &constant.value,
        Column::Coded(coded) => coded.dictionary.values(),
        _ => return column.byte_size() as u64,
    };
    (values.byte_size() as u128 * column.len() as u128 / values.len().max(1) as u128) as u64
}

pub(crate) struct WrittenColumns<'a> {
    pub columns: Vec<WrittenColumn>,
    /// Given for a Wide part.
    pub folder: Option<&'a Folder>,
}

/// Decides between Wide and Compact by the uncompressed `bytes`, and runs `write` for each column.
pub(crate) fn write_columns<'a, T: Send>(
    context: &Context,
    schema: &Schema,
    bytes: u64,
    folder: &'a Folder,
    columns: Vec<T>,
    write: impl Fn(T, Option<&Folder>) -> Result<WrittenColumn> + Sync,
) -> Result<WrittenColumns<'a>> {
    /// Below this, waking another thread costs more than it saves.
    const PARALLEL_BYTES: u64 = 256 << 10;
    let folder = (bytes >= schema.settings.min_bytes_for_wide_part).then_some(folder);
    folder.map_or(Ok(()), |folder| folder.disk.create_dir_all(&folder.path))?;
    let columns = context.map_if(bytes >= PARALLEL_BYTES, columns, |column| write(column, folder));
    Ok(WrittenColumns { columns: columns?, folder })
}
