//! A string key with many values, which is compared only inside the partitions.
//!
//! Interning it would cost a cache miss or three for each distinct string. Instead a thread uses the codes that the strings
//! come with, and a run holds 32 bits of each string's hash in the key's lane, with a reference to the string beside it.
//! A merge then finds groups by that lane, and checks the strings of the entries that it took for equal.

use std::sync::Arc;

use staffa_columns::{CodeMap, Column, Dictionary, StringSet, Strings, StringsBuilder};
use staffa_simd::prefetch;
use staffa_types::{DataType, Result};

use crate::keys::KeyCodec;

/// A smaller dictionary is cheap to intern or to copy from, and not worth a run of its own.
const LARGE_DICTIONARY: usize = 1 << 14;

/// A String key's position among the keys, and among their lanes.
#[derive(Clone, Copy)]
pub struct TextKey {
    pub key: usize,
    pub lane: usize,
}

impl TextKey {
    /// The String keys from position `first` on.
    pub fn all_from<'a>(first: usize, codecs: impl IntoIterator<Item = &'a KeyCodec>) -> Vec<Self> {
        let (mut found, mut lane) = (Vec::new(), 0);
        for (key, codec) in codecs.into_iter().enumerate() {
            if key >= first && matches!(codec, KeyCodec::Interned { data_type: DataType::String, .. }) {
                found.push(Self { key, lane });
            }
            lane += codec.widths().len();
        }
        found
    }
}

/// The candidate that seems to have the most values, if that is many.
pub fn most_varied(candidates: &[TextKey], keys: &[Column]) -> Option<TextKey> {
    let variety = |text: &TextKey| match &keys[text.key] {
        Column::Coded(coded) => coded.dictionary.values().len(),
        Column::Strings(_) => LARGE_DICTIONARY,
        _ => 0,
    };
    candidates.iter().copied().filter(|text| variety(text) >= LARGE_DICTIONARY).max_by_key(variety)
}

/// One thread's codes for the key: those of one large dictionary, or else numbers in a set of its own.
#[derive(Default)]
pub struct TextCodes {
    borrowed: Option<Arc<Dictionary>>,
    own: StringSet,
    own_by_code: CodeMap,
}

fn large_dictionary(column: &Column) -> Option<&Arc<Dictionary>> {
    let Column::Coded(coded) = column else { return None };
    Some(&coded.dictionary).filter(|dictionary| dictionary.values().len() >= LARGE_DICTIONARY)
}

impl TextCodes {
    pub fn new(column: &Column) -> Self {
        Self { borrowed: large_dictionary(column).cloned(), ..Self::default() }
    }

    /// Whether the column's codes would mean the same as those given so far.
    pub fn suits(&self, column: &Column) -> bool {
        large_dictionary(column).map(|dictionary| dictionary.id())
            == self.borrowed.as_ref().map(|dictionary| dictionary.id())
    }

    /// The lane for a column that suits.
    pub fn encode(&mut self, column: &Column) -> Result<Column> {
        Ok(match column {
            Column::Coded(coded) if self.borrowed.is_some() => coded.codes.clone().into(),
            Column::Coded(coded) => {
                let entries = coded.dictionary.values().strings();
                let mut find = |codes: Vec<u32>| Ok(self.own.insert_rows(entries, &codes, &entries.hashes(&codes)));
                self.own_by_code.translate(coded, &mut find)?.into()
            }
            Column::Constant(constant) => self.encode(&constant.value)?.repeat(constant.rows),
            _ => self.own.insert_all(column.strings()).into(),
        })
    }

    pub fn own_bytes(&self) -> usize {
        self.own.strings().byte_size()
    }

    pub fn borrowed_bytes(&self) -> usize {
        self.borrowed.as_ref().map_or(0, |dictionary| dictionary.byte_size())
    }

    /// The strings by code, if there are any. Those of its own are forgotten.
    pub fn take(&mut self) -> Option<Arc<Dictionary>> {
        self.own_by_code.forget();
        if self.own.is_empty() {
            self.borrowed.clone()
        } else {
            Some(Dictionary::new(std::mem::take(&mut self.own).into_strings().into()))
        }
    }
}

/// The string of each group of a merge, left where it is.
pub struct GroupTexts<'a> {
    /// Offsets and bytes. The first is what the table held before the merge, and the others are the runs'.
    sources: Vec<(&'a [u64], &'a [u8])>,
    places: Vec<Place>,
}

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub source: u32,
    pub code: u32,
}

impl<'a> GroupTexts<'a> {
    pub fn new(before: &'a StringsBuilder, runs: impl Iterator<Item = &'a Strings>) -> Self {
        let runs = runs.map(|strings| (&**strings.offsets(), &**strings.bytes()));
        let sources = std::iter::once((before.offsets(), before.bytes())).chain(runs).collect();
        Self { sources, places: (0..before.len() as u32).map(|code| Place { source: 0, code }).collect() }
    }

    /// Takes the entries of a merge, each with the group that its lanes led to, and returns the positions of those whose
    /// string is not their group's. New groups are numbered in order of their first entry, which gives them their string.
    pub fn check(&mut self, entries: &[Place], groups: &[u32]) -> Vec<u32> {
        /// Enough reads from memory under way at once to hide their latency.
        const STEP: usize = 64;
        let (mut known, mut repeats, mut count) = (self.places.len(), vec![0; entries.len()], 0);
        self.places.resize(known + entries.len() + 1, Place::default());
        for (position, (entry, group)) in entries.iter().zip(groups).enumerate() {
            (self.places[known], repeats[count]) = (*entry, position);
            let is_new = *group as usize == known;
            (known, count) = (known + usize::from(is_new), count + usize::from(!is_new));
        }
        self.places.truncate(known);
        let (mut mismatches, mut places, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
        for repeats in repeats[..count].chunks(STEP) {
            places.clear();
            places.extend(repeats.iter().map(|position| [entries[*position], self.places[groups[*position] as usize]]));
            for place in places.as_flattened() {
                prefetch(self.sources[place.source as usize].0, place.code as usize);
            }
            pairs.clear();
            pairs.extend(places.iter().map(|[a, b]| [self.at(*a), self.at(*b)]));
            for text in pairs.as_flattened() {
                prefetch(text, 0);
                prefetch(text, text.len().saturating_sub(1));
            }
            mismatches
                .extend(repeats.iter().zip(&pairs).filter(|(_, [a, b])| a != b).map(|(position, _)| *position as u32));
        }
        mismatches
    }

    pub fn of_groups(&self, groups: impl Iterator<Item = usize>) -> Strings {
        groups.map(|group| self.at(self.places[group])).collect::<Vec<_>>().into_iter().collect()
    }

    #[inline]
    fn at(&self, Place { source, code }: Place) -> &'a [u8] {
        let (offsets, bytes) = self.sources[source as usize];
        &bytes[offsets[code as usize] as usize..offsets[code as usize + 1] as usize]
    }
}
