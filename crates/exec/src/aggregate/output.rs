//! From finished groups to batches.

use staffa_columns::{BATCH_ROWS, Batch, Column, Strings};
use staffa_types::Result;

use super::grouping::{Closed, Groupset};
use super::limit::TopGroups;
use super::merge::Merge;
use super::run::take_keys;
use super::texts::TextKey;
use crate::keys::KeyCodec;

pub struct Results {
    pub groups: Closed,
    pub codecs: Vec<KeyCodec>,
    pub top: Option<TopGroups>,
}

impl Results {
    pub fn part(&self, part: usize) -> Result<Vec<Batch>> {
        self.groups.take(part, self.top.as_ref(), |groups, merge| self.finish(groups, merge))
    }

    fn finish(&self, groups: &mut Groupset, merge: &Merge<'_>) -> Result<Vec<Batch>> {
        let (layout, text_key) = (&self.groups.grouping.layout, self.groups.grouping.text_key());
        if self.codecs.is_empty() && self.groups.parts == 1 {
            // Without keys there is one group, even of no rows.
            groups.table.find_or_add(&[0], &mut Vec::new());
        }
        let mut wanted = crate::all(groups.table.len());
        if let Some(top) = &self.top {
            merge.apply(top.aggregate, groups)?;
            wanted = top.candidates(&groups.states[top.aggregate].finish(&wanted)?);
        }
        let is_done =
            |aggregate: &usize| wanted.is_empty() || self.top.as_ref().is_some_and(|top| top.aggregate == *aggregate);
        (0..groups.states.len())
            .filter(|aggregate| !is_done(aggregate))
            .try_for_each(|aggregate| merge.apply(aggregate, groups))?;
        groups.reserve_memory()?;
        let batch = |wanted: &[u32]| {
            let keys = take_keys(groups.table.keys(), layout.words(), wanted);
            let texts = text_key.zip(merge.texts(wanted.iter().map(|group| *group as usize)));
            let mut columns = decode(&self.codecs, &layout.unpack(&keys, layout.lanes()), texts)?;
            for states in &groups.states {
                columns.push(states.finish(wanted)?);
            }
            Ok(Batch::new(columns, wanted.len()))
        };
        wanted.chunks(BATCH_ROWS).map(batch).collect()
    }
}

/// A column for each codec, from their lanes in turn. A text key's lane does not hold its strings, so they are given.
pub fn decode(codecs: &[KeyCodec], mut lanes: &[Column], mut texts: Option<(TextKey, Strings)>) -> Result<Vec<Column>> {
    let column = |(key, codec): (usize, &KeyCodec)| {
        let own;
        (own, lanes) = lanes.split_at(codec.widths().len());
        texts.take_if(|(text, _)| text.key == key).map_or_else(|| codec.decode(own), |(_, strings)| Ok(strings.into()))
    };
    codecs.iter().enumerate().map(column).collect()
}
