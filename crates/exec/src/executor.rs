//! From a plan to a pipeline.

use std::sync::Arc;

use staffa_columns::Batch;
use staffa_expr::{AggregateCall, Summary};
use staffa_plan::{Aggregation, FastPaths, Plan, Storage};
use staffa_runtime::{Context, Pipeline, Target, concat_sources};
use staffa_types::Result;

use crate::aggregate::Aggregator;
use crate::scan::{self, Demand, Fetch};
use crate::sort::{Cutoff, Sorter};
use crate::stages::{Filter, Limit, LimitBy, Project};

#[derive(Clone)]
pub struct Executor {
    pub context: Context,
    pub fast_paths: FastPaths,
}

impl Executor {
    /// Runs every step that must see all its input, and returns the pipeline that gives the plan's rows.
    pub fn pipeline(&self, plan: &Plan) -> Result<Pipeline> {
        self.build(plan, &Demand::InOrder)
    }

    /// All the plan's rows, in order.
    pub fn collect(&self, plan: &Plan) -> Result<Vec<Batch>> {
        Ok(self.pipeline(plan)?.collect(&self.context)?.0)
    }

    fn build(&self, plan: &Plan, demand: &Demand) -> Result<Pipeline> {
        // Only a scan can stand in for its rows, and only if they reach the aggregates as they are.
        let demand =
            if matches!(demand, Demand::Totals) && !matches!(plan, Plan::Scan(_)) { &Demand::AnyOrder } else { demand };
        let on_dictionaries = self.fast_paths.evaluate_on_dictionaries;
        Ok(match plan {
            Plan::Scan(scan) => scan::pipeline(self, scan, demand)?,
            Plan::Filter { input, condition } => {
                self.build(input, demand)?.then(Filter { condition: condition.clone(), on_dictionaries })
            }
            Plan::Project { input, exprs } => {
                self.build(input, demand)?.then(Project { exprs: exprs.clone(), on_dictionaries })
            }
            Plan::Limit { limit: Some(0), .. } => Pipeline::new(concat_sources(Vec::new())),
            Plan::Limit { input, offset, limit } => {
                self.pipeline(input)?.then(Limit { offset: *offset, limit: *limit })
            }
            Plan::LimitBy { input, keys, offset, limit } => {
                let kept = *offset..offset.saturating_add(*limit);
                self.pipeline(input)?.then(LimitBy::new(&self.context, &input.types(), keys, kept))
            }
            Plan::Fetch { input, table, row_id, columns } => {
                self.build(input, demand)?.then(Fetch::new(&self.context, &**table, *row_id, columns))
            }
            Plan::Union(inputs) => {
                let demand = if matches!(demand, Demand::AnyOrder) { demand } else { &Demand::InOrder };
                let sources = inputs.iter().map(|input| self.build(input, demand)?.into_source(&self.context));
                Pipeline::new(concat_sources(sources.collect::<Result<_>>()?))
            }
            Plan::Sort { input, keys, limit } => {
                let cutoff = Arc::new(Cutoff::default());
                let sorter = Sorter::new(&self.context, keys, *limit, cutoff.clone());
                self.build(input, &Demand::Sort(cutoff))?.run(&self.context, Target::Parallel(&sorter))?;
                Pipeline::new(sorter.finish()?)
            }
            Plan::Aggregate(aggregation) => {
                let in_order = needs_order(aggregation);
                let aggregator = Aggregator::new(self, aggregation, in_order);
                let (demand, target) = match in_order {
                    true => (Demand::InOrder, Target::Serial(&aggregator)),
                    false if self.fast_paths.use_totals && needs_only_totals(aggregation) => {
                        (Demand::Totals, Target::Parallel(&aggregator))
                    }
                    false => (Demand::AnyOrder, Target::Parallel(&aggregator)),
                };
                self.build(&aggregation.input, &demand)?.run(&self.context, target)?;
                Pipeline::new(aggregator.finish()?)
            }
        })
    }
}

fn needs_only_totals(aggregation: &Aggregation) -> bool {
    let is_plain = |call: &AggregateCall| {
        !call.distinct && call.filter.is_none() && call.arguments.iter().all(|argument| argument.as_input().is_some())
    };
    aggregation.keys.is_empty()
        && aggregation.aggregates.iter().all(|call| call.function.summary != Summary::Other && is_plain(call))
}

/// Whether an aggregate such as `groupArray` must see the rows in order, because they have one that a user can rely on.
pub(crate) fn needs_order(aggregation: &Aggregation) -> bool {
    fn has_order(plan: &Plan) -> bool {
        match plan {
            Plan::Scan(scan) => matches!(scan.table.storage(), Storage::Stream(_)),
            Plan::Sort { .. } => true,
            Plan::Aggregate(_) => false,
            _ => plan.inputs().iter().any(has_order),
        }
    }
    aggregation.aggregates.iter().any(|call| call.function.ordered) && has_order(&aggregation.input)
}
