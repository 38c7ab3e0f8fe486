//! GROUP BY, in two levels: a small table for each thread, and then hash partitions that are finished in parallel.

mod accumulator;
mod distinct;
mod frequent;
mod grouping;
mod input;
mod limit;
mod local;
mod merge;
mod output;
mod run;
mod texts;

use std::sync::Arc;

use staffa_expr::{AggregateCall, Expr, Nulls, Summary};
use staffa_plan::{Aggregation, GroupLimit};
use staffa_runtime::{LocalSink, Sink, Source, indexed_source};
use staffa_types::Result;

use self::accumulator::Feed;
use self::distinct::Distinct;
use self::grouping::Grouping;
use self::input::Input;
use self::limit::{Admission, TopGroups};
use self::local::Options;
use self::output::Results;
use self::texts::TextKey;
use crate::Executor;
use crate::keys::{KeyCodec, Layout};

pub struct Aggregator {
    /// The keys, and then the columns that the feeds read: first those of `feeds`, then those of the DISTINCT aggregates.
    exprs: Vec<Expr>,
    main_columns: usize,
    codecs: Vec<KeyCodec>,
    main: Grouping,
    /// For the aggregates without DISTINCT.
    feeds: Arc<[Feed]>,
    /// False if a DISTINCT aggregate finds every group, and there is nothing else to compute.
    main_sees_rows: bool,
    distinct: Vec<Distinct>,
    admission: Option<Admission>,
    top: Option<TopGroups>,
    options: Options,
    on_dictionaries: bool,
}

impl Aggregator {
    pub fn new(executor: &Executor, plan: &Aggregation, in_order: bool) -> Self {
        let Executor { context, fast_paths } = executor;
        let codecs: Vec<_> = plan.keys.iter().map(|key| KeyCodec::new(context, key.data_type())).collect();
        let calls =
            |distinct: bool| plan.aggregates.iter().enumerate().filter(move |(_, call)| call.distinct == distinct);
        let mut columns = Vec::new();
        let feeds: Arc<[Feed]> = calls(false).map(|(index, call)| feed(index, call, &mut columns)).collect();
        let main_columns = columns.len();
        let text_keys = |first: usize, more: &[KeyCodec]| {
            if fast_paths.specialize_keys { TextKey::all_from(first, codecs.iter().chain(more)) } else { Vec::new() }
        };
        let distinct = calls(true).map(|(index, call)| {
            let skips_nulls = call.function.nulls == Nulls::Propagate;
            let types =
                call.arguments.iter().map(Expr::data_type).map(|full| if skips_nulls { full.base() } else { full });
            let own: Vec<_> = types.map(|data_type| KeyCodec::new(context, data_type)).collect();
            let needs_values = call.function.summary != Summary::Count;
            let texts = if needs_values { Vec::new() } else { text_keys(codecs.len(), &own) };
            let grouping = Grouping::new(context, Layout::new(codecs.iter().chain(&own)), Vec::new(), texts);
            Distinct { feed: feed(index, call, &mut columns), codecs: own, grouping, needs_values }
        });
        let distinct: Vec<_> = distinct.collect();
        // With DISTINCT, the keys' lanes pass from one grouping to another.
        let texts = if distinct.is_empty() { text_keys(0, &[]) } else { Vec::new() };
        let sees_all_rows = |call: &AggregateCall| {
            call.filter.is_none() && call.arguments.iter().all(|value| !value.data_type().is_nullable())
        };
        let functions = plan.aggregates.iter().map(|call| call.function.clone()).collect();
        let (admission, top) = match plan.limit.filter(|_| !plan.keys.is_empty()) {
            Some(GroupLimit::Any { count }) => (Some(Admission::new(count)), None),
            Some(GroupLimit::Top { aggregate, direction, count, keep_ties }) => (
                None,
                Some(TopGroups::new(
                    aggregate,
                    plan.aggregates[aggregate].function.summary,
                    direction,
                    count,
                    keep_ties,
                )),
            ),
            None => (None, None),
        };
        Self {
            exprs: plan.keys.iter().cloned().chain(columns).collect(),
            main_columns,
            main: Grouping::new(context, Layout::new(&codecs), functions, texts),
            codecs,
            main_sees_rows: !feeds.is_empty() || !plan.aggregates.iter().any(sees_all_rows),
            feeds,
            distinct,
            admission,
            top,
            options: Options { specialize_keys: fast_paths.specialize_keys, in_order },
            on_dictionaries: fast_paths.evaluate_on_dictionaries,
        }
    }

    /// The groups. Each partition is finished by the thread that reads it.
    pub fn finish(self) -> Result<Box<dyn Source>> {
        for distinct in self.distinct {
            distinct.feed_into(&self.main, self.options)?;
        }
        let results = Results { groups: self.main.close()?, codecs: self.codecs, top: self.top };
        Ok(indexed_source(results.groups.parts as u64, move |part| {
            Ok(Box::new(results.part(part as usize)?.into_iter().map(Ok)))
        }))
    }
}

/// Adds the call's expressions to `columns`, unless they are there.
fn feed(aggregate: usize, call: &AggregateCall, columns: &mut Vec<Expr>) -> Feed {
    let mut position = |expr: &Expr| {
        columns.iter().position(|other| other == expr).unwrap_or_else(|| {
            columns.push(expr.clone());
            columns.len() - 1
        })
    };
    let (arguments, filter) = (call.arguments.iter().map(&mut position).collect(), call.filter.as_ref().map(position));
    Feed { aggregate, arguments, filter, nulls: call.function.nulls }
}

impl Sink for Aggregator {
    fn local(&self) -> Box<dyn LocalSink + '_> {
        Box::new(Input::new(self))
    }
}
