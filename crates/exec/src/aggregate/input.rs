//! One thread's way into an aggregation: it computes keys and arguments, and feeds each grouping.

use staffa_columns::{Batch, CodeMap, Coded, Column};
use staffa_expr::{Evaluator, Groups};
use staffa_runtime::{Flow, LocalSink};
use staffa_types::Result;

use super::Aggregator;
use super::local::LocalGrouping;
use crate::keys::KeyEncoder;

pub struct Input<'a> {
    aggregator: &'a Aggregator,
    evaluator: Evaluator,
    keys: Vec<KeyEncoder<'a>>,
    main: Option<KeyedGrouping<'a>>,
    /// For each DISTINCT aggregate: its arguments' encoders, and the grouping by keys and arguments.
    distinct: Vec<(Vec<KeyEncoder<'a>>, KeyedGrouping<'a>)>,
}

impl<'a> Input<'a> {
    pub fn new(aggregator: &'a Aggregator) -> Self {
        let keyed = |grouping, feeds| KeyedGrouping {
            grouping: LocalGrouping::new(grouping, feeds, aggregator.options),
            generation: 0,
            by_code: CodeMap::default(),
        };
        let distinct = aggregator.distinct.iter().map(|distinct| {
            (distinct.codecs.iter().map(KeyEncoder::new).collect(), keyed(&distinct.grouping, [].into()))
        });
        Self {
            aggregator,
            evaluator: Evaluator::new(&aggregator.exprs, aggregator.on_dictionaries),
            keys: aggregator.codecs.iter().map(KeyEncoder::new).collect(),
            main: aggregator.main_sees_rows.then(|| keyed(&aggregator.main, aggregator.feeds.clone())),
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
        let by_code = aggregator.options.specialize_keys;
        for ((encoders, grouping), distinct) in self.distinct.iter_mut().zip(&aggregator.distinct) {
            let (values, rows) = distinct.feed.select(arguments);
            let mut keys = Batch::new(keys.iter().cloned().chain(values).collect(), batch.rows);
            if let Some(rows) = rows {
                keys = keys.take(&rows);
            }
            if keys.rows > 0 {
                let encoders = self.keys.iter_mut().chain(encoders).collect();
                grouping.push(encoders, &keys.columns, Batch::new(Vec::new(), keys.rows), by_code)?;
            }
        }
        if let Some(main) = &mut self.main {
            let rows = Batch::new(arguments[..aggregator.main_columns].to_vec(), batch.rows);
            main.push(self.keys.iter_mut().collect(), keys, rows, by_code)?;
        }
        Ok(Flow::More)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let mut groupings = self.main.into_iter().chain(self.distinct.into_iter().map(|(_, grouping)| grouping));
        groupings.try_for_each(|keyed| keyed.grouping.finish())
    }
}

struct KeyedGrouping<'a> {
    grouping: LocalGrouping<'a>,
    /// The grouping's generation that `by_code` is for.
    generation: u64,
    /// When the only key is dictionary-coded: each code's group.
    by_code: CodeMap,
}

impl KeyedGrouping<'_> {
    fn push(
        &mut self,
        mut encoders: Vec<&mut KeyEncoder<'_>>,
        keys: &[Column],
        rows: Batch,
        by_code: bool,
    ) -> Result<()> {
        if let ([Column::Coded(coded)], true) = (keys, by_code) {
            let groups = self.groups_by_code(encoders[0], coded)?;
            return self.grouping.update(Groups::Each(&groups), &rows);
        }
        let mut lanes = Vec::new();
        encoders.iter_mut().zip(keys).try_for_each(|(encoder, key)| encoder.encode(key, &mut lanes))?;
        self.grouping.push(&lanes, rows)
    }

    fn groups_by_code(&mut self, encoder: &mut KeyEncoder<'_>, coded: &Coded) -> Result<Vec<u32>> {
        // Emptying the table forgets every code's group, so it waits for the dictionary to end.
        if !self.by_code.is_for(&coded.dictionary) {
            self.grouping.make_room()?;
        }
        if std::mem::replace(&mut self.generation, self.grouping.generation()) != self.generation {
            self.by_code.forget();
        }
        self.by_code.translate(coded, &mut |missing| {
            let (count, mut lanes) = (missing.len(), Vec::new());
            encoder.encode(&Column::coded(missing.into(), coded.dictionary.clone()), &mut lanes)?;
            Ok(self.grouping.groups_of(&lanes, count))
        })
    }
}
