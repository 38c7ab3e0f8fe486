//! From finished groups to batches.

use staffa_columns::{BATCH_ROWS, Batch, Column};
use staffa_types::Result;

use super::grouping::Closed;
use super::limit::TopGroups;
use super::run::take_keys;
use crate::keys::KeyCodec;

pub struct Results {
    pub groups: Closed,
    pub codecs: Vec<KeyCodec>,
    pub top: Option<TopGroups>,
}

impl Results {
    pub fn part(&self, part: usize) -> Result<Vec<Batch>> {
        let layout = &self.groups.grouping.layout;
        let (mut groups, merge) = self.groups.take(part);
        if self.codecs.is_empty() && self.groups.parts == 1 {
            // Without keys there is one group, even of no rows.
            groups.table.find_or_add(&[0], &mut Vec::new());
        }
        let mut wanted = crate::all(groups.table.len());
        if let Some(top) = &self.top {
            merge.apply(top.aggregate, &mut groups)?;
            wanted = top.candidates(&groups.states[top.aggregate].finish(&wanted)?);
        }
        let is_done =
            |aggregate: &usize| wanted.is_empty() || self.top.as_ref().is_some_and(|top| top.aggregate == *aggregate);
        (0..groups.states.len())
            .filter(|aggregate| !is_done(aggregate))
            .try_for_each(|aggregate| merge.apply(aggregate, &mut groups))?;
        groups.reserve_memory()?;
        let batch = |wanted: &[u32]| {
            let keys = take_keys(groups.table.keys(), layout.words(), wanted);
            let mut columns = decode(&self.codecs, &layout.unpack(&keys, layout.lanes()))?;
            for states in &groups.states {
                columns.push(states.finish(wanted)?);
            }
            Ok(Batch::new(columns, wanted.len()))
        };
        wanted.chunks(BATCH_ROWS).map(batch).collect()
    }
}

/// A column for each codec, from their lanes in turn.
pub fn decode(codecs: &[KeyCodec], mut lanes: &[Column]) -> Result<Vec<Column>> {
    let column = |codec: &KeyCodec| {
        let own;
        (own, lanes) = lanes.split_at(codec.widths().len());
        codec.decode(own)
    };
    codecs.iter().map(column).collect()
}
