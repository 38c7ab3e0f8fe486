//! The bounded cache of verified, still lightly encoded data, shared by all parts.

use std::sync::Arc;

use quick_cache::sync::DefaultLifecycle;
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use staffa_codecs::Chunk;
use staffa_columns::{Dictionary, Strings};
use staffa_types::Result;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub part: u64,
    pub column: u32,
    pub stream: u32,
    pub frame: u32,
    /// Set for an entry of several frames, which is kept under the first.
    pub whole: bool,
}

#[derive(Clone)]
pub(crate) enum Entry {
    /// Of consecutive granules.
    Chunks(Arc<[Chunk]>),
    Page(Arc<Strings>),
    Dictionary(Arc<Dictionary>),
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, Entry> for ByBytes {
    fn weight(&self, _: &Key, entry: &Entry) -> u64 {
        const BOOKKEEPING: usize = 192;
        let bytes = match entry {
            Entry::Chunks(chunks) => chunks.iter().map(Chunk::byte_size).sum(),
            Entry::Page(page) => page.bytes().len() + 8 * page.len(),
            Entry::Dictionary(dictionary) => dictionary.byte_size(),
        };
        (bytes + BOOKKEEPING) as u64
    }
}

pub struct Cache(Option<quick_cache::sync::Cache<Key, Entry, ByBytes>>);

impl Cache {
    /// With a capacity of zero nothing is kept.
    pub fn new(capacity_bytes: u64) -> Arc<Self> {
        // A shard must have room for several of the largest dictionaries.
        let shards = (capacity_bytes >> 27).clamp(1, 64) as usize;
        let mut options = OptionsBuilder::new();
        let options = options.shards(shards).estimated_items_capacity(1 << 14).weight_capacity(capacity_bytes).build();
        Arc::new(Self(options.ok().filter(|_| capacity_bytes > 0).map(|options| {
            quick_cache::sync::Cache::with_options(
                options,
                ByBytes,
                DefaultHashBuilder::default(),
                DefaultLifecycle::default(),
            )
        })))
    }

    pub(crate) fn get(&self, key: &Key) -> Option<Entry> {
        self.0.as_ref()?.get(key)
    }

    /// Threads that ask for the same missing entry wait for one of them to load it.
    pub(crate) fn get_or_load(&self, key: &Key, load: impl FnOnce() -> Result<Entry>) -> Result<Entry> {
        match &self.0 {
            Some(cache) => cache.get_or_insert_with(key, load),
            None => load(),
        }
    }

    pub(crate) fn remove(&self, key: &Key) {
        self.0.as_ref().map(|cache| cache.remove(key));
    }
}
