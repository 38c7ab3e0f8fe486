//! Numbers for strings that mean the same on every thread.

use parking_lot::Mutex;
use staffa_columns::{StringSet, Strings, StringsBuilder, counting_sort, gather};
use staffa_runtime::{Context, Reservation};
use staffa_types::{Result, bail};

use super::lock_each;

/// A string's number is its number in its shard, followed by the shard's bits.
pub struct Interner {
    shards: Vec<Mutex<Shard>>,
    shard_bits: u32,
}

/// Aligned so that two shards share no cache line.
#[repr(align(128))]
struct Shard(StringSet, Reservation);

impl Interner {
    pub fn new(context: &Context) -> Self {
        let count = (context.threads() * 4).next_power_of_two().min(256);
        let shards = (0..count).map(|_| Mutex::new(Shard(StringSet::default(), context.reservation()))).collect();
        Self { shards, shard_bits: count.ilog2() }
    }

    /// The numbers of the given rows. A shard that another core has used is slow to reach, so many rows at once pay best.
    pub fn intern(&self, strings: &Strings, rows: &[u32]) -> Result<Vec<u32>> {
        let hashes = strings.hashes(rows);
        let shard_of: Vec<u16> = hashes.iter().map(|hash| (hash >> (64 - self.shard_bits)) as u16).collect();
        let (starts, order) = counting_sort(&shard_of, self.shards.len());
        let (rows, hashes, mut numbers) = (gather(rows, &order), gather(&hashes, &order), vec![0; order.len()]);
        lock_each(&self.shards, used_shards(&starts), |shard, Shard(set, memory)| {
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
            Ok(())
        })?;
        Ok(numbers)
    }

    /// The string of each number.
    pub fn resolve(&self, numbers: &[u32]) -> Result<Strings> {
        let shard_of: Vec<u16> = numbers.iter().map(|number| (*number as usize % self.shards.len()) as u16).collect();
        let (starts, order) = counting_sort(&shard_of, self.shards.len());
        let (mut strings, mut places) = (StringsBuilder::default(), vec![0; numbers.len()]);
        lock_each(&self.shards, used_shards(&starts), |shard, Shard(set, _)| {
            let own = &order[starts[shard] as usize..starts[shard + 1] as usize];
            own.iter().zip(strings.len() as u32..).for_each(|(row, place)| places[*row as usize] = place);
            let found = set
                .strings()
                .take(&own.iter().map(|row| numbers[*row as usize] >> self.shard_bits).collect::<Vec<_>>());
            strings.append(&found, 0..found.len());
            Ok(())
        })?;
        Ok(strings.take(&places))
    }
}

fn used_shards(starts: &[u32]) -> Vec<usize> {
    (0..starts.len() - 1).filter(|shard| starts[*shard] < starts[shard + 1]).collect()
}
