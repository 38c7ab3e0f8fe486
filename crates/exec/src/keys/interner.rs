//! Numbers for strings that mean the same on every thread.

use parking_lot::RwLock;
use staffa_columns::{StringSet, Strings, gather};
use staffa_runtime::{Context, Reservation};
use staffa_types::{Result, bail};

use super::counting_sort;

/// A string's number is its number in its shard, followed by the shard's bits.
pub struct Interner {
    shards: Vec<Shard>,
    shard_bits: u32,
}

/// Aligned so that two shards share no cache line.
#[repr(align(128))]
struct Shard(RwLock<(StringSet, Reservation)>);

impl Interner {
    pub fn new(context: &Context) -> Self {
        let count = (context.threads() * 4).next_power_of_two().min(256);
        let shards = (0..count).map(|_| Shard(RwLock::new((StringSet::default(), context.reservation())))).collect();
        Self { shards, shard_bits: count.ilog2() }
    }

    /// The numbers of the given rows. A shard that another core has used is slow to reach, so many rows at once pay best.
    pub fn intern(&self, strings: &Strings, rows: &[u32]) -> Result<Vec<u32>> {
        let hashes = strings.hashes(rows);
        let shard_of: Vec<u16> = hashes.iter().map(|hash| (hash >> (64 - self.shard_bits)) as u16).collect();
        let (starts, order) = counting_sort(&shard_of, self.shards.len());
        let (rows, hashes, mut numbers) = (gather(rows, &order), gather(&hashes, &order), vec![0; order.len()]);
        let mut pending: Vec<usize> =
            (0..self.shards.len()).filter(|shard| starts[*shard] < starts[shard + 1]).collect();
        while !pending.is_empty() {
            // A busy shard is left for later, unless all that remain are busy.
            let free =
                pending.iter().enumerate().rev().find_map(|(at, shard)| Some((at, self.shards[*shard].0.try_write()?)));
            let (at, mut guard) = free.unwrap_or_else(|| (0, self.shards[pending[0]].0.write()));
            let (shard, (set, memory)) = (pending.swap_remove(at), &mut *guard);
            let own = starts[shard] as usize..starts[shard + 1] as usize;
            if set.len() + own.len() >= (u32::MAX >> self.shard_bits) as usize {
                bail!(MEMORY_LIMIT_EXCEEDED, "A key has more than four billion distinct values");
            }
            let found = set.insert_rows(strings, &rows[own.clone()], &hashes[own.clone()]);
            for (place, number) in order[own].iter().zip(found) {
                numbers[*place as usize] = number << self.shard_bits | shard as u32;
            }
            if set.byte_size() > memory.bytes() {
                memory.resize(set.byte_size() + set.byte_size() / 8)?;
            }
        }
        Ok(numbers)
    }

    /// Calls `visit` with the string of each number in turn.
    pub fn resolve(&self, numbers: &[u32], mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let shards: Vec<_> = self.shards.iter().map(|shard| shard.0.read()).collect();
        let string = |number: u32| {
            shards[number as usize & (shards.len() - 1)].0.strings().get((number >> self.shard_bits) as usize)
        };
        numbers.iter().try_for_each(|number| visit(string(*number)))
    }
}
