//! A DISTINCT aggregate: a second grouping, by the keys and its arguments, whose groups are fed to the main one as rows.

use std::sync::Arc;

use staffa_columns::Batch;
use staffa_runtime::{Flow, LocalSink, Pipeline, Sink, Target, indexed_source};
use staffa_types::Result;

use super::accumulator::Feed;
use super::grouping::{Grouping, Groupset};
use super::local::{LocalGrouping, Options};
use super::output::decode;
use crate::keys::KeyCodec;

pub struct Distinct {
    pub feed: Feed,
    /// For the arguments.
    pub codecs: Vec<KeyCodec>,
    pub grouping: Grouping,
    /// A count does not look at the values, so they are not decoded for it.
    pub needs_values: bool,
}

impl Distinct {
    pub fn feed_into(self, main: &Grouping, options: Options) -> Result<()> {
        let (groups, key_lanes) = (self.grouping.close()?, main.layout.lanes());
        let codecs = if self.needs_values { self.codecs } else { Vec::new() };
        let feed = Feed { arguments: (0..codecs.len()).collect(), filter: None, ..self.feed };
        let source = indexed_source(groups.parts as u64, move |part| {
            let layout = &groups.grouping.layout;
            let batch = groups.take(part as usize, None, |Groupset { table, .. }, _| {
                let mut columns =
                    layout.unpack(table.keys(), if codecs.is_empty() { key_lanes } else { layout.lanes() });
                let values = decode(&codecs, &columns.split_off(key_lanes), None)?;
                columns.extend(values);
                Ok(Batch::new(columns, table.len()))
            });
            Ok(Box::new(std::iter::once(batch)))
        });
        Pipeline::new(source)
            .run(&main.context, Target::Parallel(&DistinctRows { main, feeds: [feed].into(), options }))
    }
}

/// Takes batches of key lanes followed by one DISTINCT aggregate's arguments.
struct DistinctRows<'a> {
    main: &'a Grouping,
    feeds: Arc<[Feed]>,
    options: Options,
}

impl Sink for DistinctRows<'_> {
    fn local(&self) -> Box<dyn LocalSink + '_> {
        Box::new(DistinctInput {
            lanes: self.main.layout.lanes(),
            grouping: LocalGrouping::new(self.main, self.feeds.clone(), self.options),
        })
    }
}

struct DistinctInput<'a> {
    lanes: usize,
    grouping: LocalGrouping<'a>,
}

impl LocalSink for DistinctInput<'_> {
    fn push(&mut self, mut batch: Batch, _: u64) -> Result<Flow> {
        let arguments = Batch::new(batch.columns.split_off(self.lanes), batch.rows);
        self.grouping.push_lanes(&batch.columns, arguments).map(|()| Flow::More)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.grouping.finish()
    }
}
