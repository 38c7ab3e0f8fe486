//! One thread's way into an aggregation: it computes keys and arguments, and feeds each grouping.

use staffa_columns::Batch;
use staffa_expr::Evaluator;
use staffa_runtime::{Flow, LocalSink};
use staffa_types::Result;

use super::Aggregator;
use super::local::LocalGrouping;
use crate::keys::KeyEncoder;

pub struct Input<'a> {
    aggregator: &'a Aggregator,
    evaluator: Evaluator,
    keys: Vec<KeyEncoder<'a>>,
    main: Option<LocalGrouping<'a>>,
    /// For each DISTINCT aggregate: its arguments' encoders, and the grouping by keys and arguments.
    distinct: Vec<(Vec<KeyEncoder<'a>>, LocalGrouping<'a>)>,
}

impl<'a> Input<'a> {
    pub fn new(aggregator: &'a Aggregator) -> Self {
        let local = |grouping, feeds| LocalGrouping::new(grouping, feeds, aggregator.options);
        let distinct = aggregator.distinct.iter().map(|distinct| {
            (distinct.codecs.iter().map(KeyEncoder::new).collect(), local(&distinct.grouping, [].into()))
        });
        Self {
            aggregator,
            evaluator: Evaluator::new(&aggregator.exprs, aggregator.on_dictionaries),
            keys: aggregator.codecs.iter().map(KeyEncoder::new).collect(),
            main: aggregator.main_sees_rows.then(|| local(&aggregator.main, aggregator.feeds.clone())),
            distinct: distinct.collect(),
        }
    }
}

impl LocalSink for Input<'_> {
    fn push(&mut self, batch: Batch, _: u64) -> Result<Flow> {
        let aggregator = self.aggregator;
        let mut batch = Batch::new(self.evaluator.evaluate(&batch)?, batch.rows);
        if let Some(admission) = &aggregator.admission {
            batch = admission.filter(batch, self.keys.len());
            if batch.rows == 0 {
                return Ok(Flow::More);
            }
        }
        let (keys, arguments) = batch.columns.split_at(self.keys.len());

        for ((encoders, grouping), distinct) in self.distinct.iter_mut().zip(&aggregator.distinct) {
            let (values, rows) = distinct.feed.select(arguments);
            let mut keys = Batch::new(keys.iter().cloned().chain(values).collect(), batch.rows);
            if let Some(rows) = rows {
                keys = keys.take(&rows);
            }
            if keys.rows > 0 {
                let mut encoders: Vec<_> = self.keys.iter_mut().chain(encoders).collect();
                grouping.push(&mut encoders, &keys.columns, Batch::new(Vec::new(), keys.rows))?;
            }
        }
        if let Some(main) = &mut self.main {
            let rows = Batch::new(arguments[..aggregator.main_columns].to_vec(), batch.rows);
            main.push(&mut Vec::from_iter(&mut self.keys), keys, rows)?;
        }
        Ok(Flow::More)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let mut groupings = self.main.into_iter().chain(self.distinct.into_iter().map(|(_, grouping)| grouping));
        groupings.try_for_each(LocalGrouping::finish)
    }
}
