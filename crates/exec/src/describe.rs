//! The pipelines of a plan as text, for EXPLAIN PIPELINE.

use staffa_plan::{Plan, Storage};

use crate::executor::needs_order;

/// A heading for each pipeline in the order they run, and a line for each operator with the most threads it may use.
pub fn describe_pipelines(plan: &Plan, threads: usize) -> Vec<String> {
    let mut description = Description { threads, lines: Vec::new(), pipelines: 0 };
    let last = description.steps(plan);
    description.end(last, "Output", true);
    description.lines
}

struct Description {
    threads: usize,
    lines: Vec<String>,
    pipelines: usize,
}

/// An operator's name, and whether it takes rows one thread at a time, in order.
type Step = (String, bool);

impl Description {
    fn steps(&mut self, plan: &Plan) -> Vec<Step> {
        let then = |this: &mut Self, input: &Plan, name: &str, serial: bool| {
            let mut steps = this.steps(input);
            steps.push((name.to_owned(), serial));
            steps
        };
        let source = match plan {
            Plan::Filter { input, .. } => return then(self, input, "Filter", false),
            Plan::Project { input, .. } => return then(self, input, "Project", false),
            Plan::Fetch { input, .. } => return then(self, input, "Fetch", false),
            Plan::Limit { input, .. } => return then(self, input, "Limit", true),
            Plan::LimitBy { input, .. } => return then(self, input, "LimitBy", true),
            Plan::Scan(scan) if matches!(scan.table.storage(), Storage::Segments(_)) => {
                format!("ScanGranules {}", scan.table.name())
            }
            Plan::Scan(scan) => format!("Read {}", scan.table.name()),
            Plan::Union(inputs) => {
                let end = |input| {
                    let steps = self.steps(input);
                    self.end(steps, "Union", false).to_string()
                };
                format!("Union of pipelines {}", inputs.iter().map(end).collect::<Vec<_>>().join(", "))
            }
            Plan::Sort { input, limit, .. } => {
                let steps = self.steps(input);
                format!(
                    "SortBuckets of pipeline {}",
                    self.end(steps, if limit.is_some() { "KeepTopN" } else { "Collect" }, false)
                )
            }
            Plan::Aggregate(aggregation) => {
                let steps = self.steps(&aggregation.input);
                format!("MergeGroups of pipeline {}", self.end(steps, "Aggregate", needs_order(aggregation)))
            }
        };
        vec![(source, false)]
    }

    /// Lists a pipeline, and returns its number.
    fn end(&mut self, mut steps: Vec<Step>, sink: &str, serial: bool) -> usize {
        steps.push((sink.to_owned(), serial));
        self.pipelines += 1;
        self.lines.push(format!("Pipeline {}", self.pipelines));
        let mut in_order = false;
        for (name, serial) in steps {
            in_order |= serial;
            self.lines.push(if in_order {
                format!("  {name}, in order")
            } else {
                format!("  {name} × {}", self.threads)
            });
        }
        self.pipelines
    }
}
