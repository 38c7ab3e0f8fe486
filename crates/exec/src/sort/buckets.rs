//! The final sort, in parallel: the rows are split into ranges of the first key, and each is sorted by the thread that reads it.

use std::sync::Arc;

use staffa_columns::{BATCH_ROWS, Batch, Column, counting_sort, gather, sort_permutation, sort_prefixes};
use staffa_runtime::{Context, Reservation, Source, indexed_source};
use staffa_types::{Result, bail};

use super::Keys;

/// A bucket's prefixes and row numbers fit in the second-level cache.
const BUCKET_ROWS: usize = 1 << 15;
const MAX_BUCKETS: usize = 1 << 12;
const SAMPLES_PER_BUCKET: usize = 16;

/// The first `limit` rows, in their first `width` columns.
pub fn sorted(
    context: &Context,
    keys: Keys,
    batches: Vec<Batch>,
    limit: usize,
    width: usize,
    mut memory: Reservation,
) -> Result<Box<dyn Source>> {
    let rows: usize = batches.iter().map(|batch| batch.rows).sum();
    if u32::try_from(rows).is_err() {
        bail!(MEMORY_LIMIT_EXCEEDED, "Cannot sort more than four billion rows in memory");
    }
    memory.grow(8 * rows)?;
    let prefixes = |column: &Column| sort_prefixes(column, keys.directions[0]).0;
    let first_keys: Vec<&Column> = batches.iter().map(|batch| &batch.columns[keys.columns[0]]).collect();
    let step = (rows / (rows / BUCKET_ROWS).clamp(1, MAX_BUCKETS) / SAMPLES_PER_BUCKET).max(1);
    let (mut samples, mut next) = (Vec::new(), 0);
    for key in first_keys.iter().filter(|_| rows >= 2 * BUCKET_ROWS) {
        let picked: Vec<u32> = (next..key.len()).step_by(step).map(|row| row as u32).collect();
        next = next + picked.len() * step - key.len();
        samples.extend(prefixes(&key.take(&picked)));
    }
    samples.sort_unstable();
    let mut bars: Vec<u64> = samples.into_iter().step_by(SAMPLES_PER_BUCKET).skip(1).collect();
    bars.dedup();
    let bucket_of = |prefix: &u64| bars.partition_point(|bar| bar <= prefix) as u16;
    let buckets = context
        .map_if(rows > BUCKET_ROWS, first_keys, |key| Ok(prefixes(key).iter().map(bucket_of).collect::<Vec<_>>()))?;
    let (starts, by_bucket) = counting_sort(&buckets.concat(), bars.len() + 1);

    let mut pieces = vec![Vec::new(); batches[0].columns.len()];
    for batch in batches {
        pieces.iter_mut().zip(batch.columns).for_each(|(pieces, piece)| pieces.push(piece));
    }
    let mut all = Batch::new(context.map_if(rows > BUCKET_ROWS, pieces, |pieces| Ok(Column::concat(&pieces)))?, rows);
    let key_columns = keys.of(&all);
    all.columns.truncate(width);
    let (all, needed) = (Arc::new(all), starts[..=bars.len()].partition_point(|start| (*start as usize) < limit));
    Ok(indexed_source(needed as u64, move |bucket| {
        let _held = &memory;
        let start = starts[bucket as usize] as usize;
        let rows = &by_bucket[start..starts[bucket as usize + 1] as usize];
        let own_keys: Vec<_> = key_columns.iter().map(|key| key.take(rows)).collect();
        let order = sort_permutation(&own_keys, &keys.directions, rows.len());
        let (rows, all) = (gather(rows, &order[..order.len().min(limit - start)]), all.clone());
        let starts = (0..rows.len()).step_by(BATCH_ROWS);
        Ok(Box::new(starts.map(move |start| Ok(all.take(&rows[start..rows.len().min(start + BATCH_ROWS)])))))
    }))
}
