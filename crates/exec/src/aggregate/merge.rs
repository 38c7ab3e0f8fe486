//! Merging some partitions of many runs into one table.

use std::ops::Range;
use std::sync::Arc;

use staffa_columns::{Builder, Column, Strings, StringsBuilder, gather, prefetch_start};
use staffa_expr::Groups;
use staffa_types::Result;

use super::accumulator::Feed;
use super::grouping::{Grouping, Groupset};
use super::run::{Payload, Run, take_keys};
use super::texts::{GroupTexts, Place, TextKey};
use crate::keys::{GroupTable, Layout};

/// A run's share of a partition is too short for the processor to see it coming, so it is asked for this many runs ahead.
const AHEAD: usize = 2;

/// The keys are found first. The states follow one aggregate at a time, so that those that turn out not to be needed are
/// never computed.
pub struct Merge<'a> {
    /// Each run with its entries in these partitions.
    shares: Vec<(&'a Run, Range<usize>)>,
    /// The group of each entry, run after run.
    groups: Vec<u32>,
    texts: Option<GroupTexts<'a>>,
}

impl<'a> Merge<'a> {
    /// `texts` are the text key's strings of the groups that `into` has already.
    pub fn new(
        grouping: &Grouping,
        runs: &'a [Run],
        partitions: Range<usize>,
        into: &mut Groupset,
        texts: &'a StringsBuilder,
    ) -> Self {
        let words = grouping.layout.words();
        let shares: Vec<_> = runs.iter().map(|run| (run, run.entries(&partitions))).collect();
        let keys = |(run, entries): &(&'a Run, Range<usize>)| run.keys_of(entries, words);
        let entries: usize = shares.iter().map(|(_, entries)| entries.len()).sum();

        let mut groups = Vec::with_capacity(entries);
        for (index, share) in shares.iter().enumerate() {
            prefetch_start(shares.get(index + AHEAD).map(keys).unwrap_or_default());
            into.table.find_or_add(keys(share), &mut groups);
        }
        let mut merge = Self { shares, groups, texts: None };
        if let Some(text) = grouping.text_key() {
            merge.texts = Some(merge.check_texts(&grouping.layout, text, &mut into.table, texts));
        }
        merge
    }

    /// An entry whose string is not its group's tries the next hash value, until it finds its own group or makes one.
    fn check_texts(
        &mut self,
        layout: &Layout,
        text: TextKey,
        table: &mut GroupTable,
        before: &'a StringsBuilder,
    ) -> GroupTexts<'a> {
        let shares = || {
            self.shares.iter().filter_map(|(run, entries)| {
                run.texts.as_ref().map(|texts| (texts.dictionary.values().strings(), &texts.codes[entries.clone()]))
            })
        };
        shares().for_each(|(_, codes)| prefetch_start(codes));
        let (mut texts, mut places) =
            (GroupTexts::new(before, shares().map(|(strings, _)| strings)), Vec::with_capacity(self.groups.len()));
        for (source, (_, codes)) in (1..).zip(shares()) {
            places.extend(codes.iter().map(|code| Place { source, code: *code }));
        }
        let mut misplaced = texts.check(&places, &self.groups);
        while !misplaced.is_empty() {
            let (mut keys, mut groups) =
                (take_keys(table.keys(), layout.words(), &gather(&self.groups, &misplaced)), Vec::new());
            let hashes = layout.unpack_lane(&keys, text.lane);
            layout.overwrite(&mut keys, text.lane, hashes.values::<u32>().iter().map(|hash| hash.wrapping_add(1)));
            table.find_or_add(&keys, &mut groups);
            misplaced.iter().zip(&groups).for_each(|(entry, group)| self.groups[*entry as usize] = *group);
            misplaced = gather(&misplaced, &texts.check(&gather(&places, &misplaced), &groups));
        }
        texts
    }

    /// The text key's strings for these groups, if there is such a key.
    pub fn texts(&self, groups: impl Iterator<Item = usize>) -> Option<Strings> {
        self.texts.as_ref().map(|texts| texts.of_groups(groups))
    }

    pub fn apply(&self, aggregate: usize, into: &mut Groupset) -> Result<()> {
        let states = &mut into.states[aggregate];
        states.resize(into.table.len());
        let (mut rest, mut from, mut done) = (&self.groups[..], Vec::new(), 0);
        let same_feeds = |(a, _): &(&Run, _), (b, _): &(&Run, _)| match (&a.payload, &b.payload) {
            (Payload::Rows { feeds: a, .. }, Payload::Rows { feeds: b, .. }) => Arc::ptr_eq(a, b),
            _ => false,
        };
        for shares in self.shares.chunk_by(same_feeds) {
            if let Some((Run { payload: Payload::States(later), .. }, entries)) = self.shares.get(done + AHEAD) {
                later[aggregate].prefetch(entries.clone());
            }
            done += shares.len();
            let groups;
            (groups, rest) = rest.split_at(shares.iter().map(|(_, entries)| entries.len()).sum());
            match (&shares[0].0.payload, &shares[0].1) {
                _ if groups.is_empty() => {}
                (Payload::States(theirs), entries) => {
                    from.clear();
                    from.extend(entries.start as u32..entries.end as u32);
                    states.merge(groups, &theirs[aggregate], &from)?;
                }
                (Payload::Rows { feeds, columns }, _) => {
                    if let Some(feed) = feeds.iter().find(|feed| feed.aggregate == aggregate) {
                        states.update(Groups::Each(groups), feed, &join(shares, feed, columns, groups.len()))?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// The rows of all the shares, in the columns that `feed` reads. The other columns are only placeholders.
fn join(shares: &[(&Run, Range<usize>)], feed: &Feed, first: &[Column], rows: usize) -> Vec<Column> {
    let mut joined = first.to_vec();
    for position in feed.arguments.iter().chain(&feed.filter) {
        let pieces = || {
            shares.iter().filter_map(|(run, entries)| match &run.payload {
                Payload::Rows { columns, .. } => Some((&columns[*position], entries.clone())),
                Payload::States(_) => None,
            })
        };
        for (column, entries) in pieces() {
            if let Column::Numbers(numbers) = column {
                let width = numbers.primitive().width();
                prefetch_start(&numbers.bytes()[entries.start * width..entries.end * width]);
            }
        }
        let mut builder = Builder::like(&first[*position]);
        builder.reserve(rows);
        pieces().for_each(|(column, entries)| builder.append_range(column, entries));
        joined[*position] = builder.finish();
    }
    joined
}
