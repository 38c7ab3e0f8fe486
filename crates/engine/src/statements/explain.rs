//! EXPLAIN.

use staffa_sql::ast::{ExplainKind, Query, Setting};
use staffa_types::{DataType, Field, Result, bail};

use super::Output;
use crate::execution::Execution;

pub fn run(
    execution: &Execution<'_>,
    kind: ExplainKind,
    options: &[Setting],
    query: &Query,
    output: &mut Output<'_>,
) -> Result<()> {
    if let Some(option) = options.first() {
        bail!(NOT_IMPLEMENTED, "Option {} of EXPLAIN is not supported", option.name);
    }
    let lines = match kind {
        ExplainKind::Syntax => vec![query.to_string()],
        ExplainKind::Plan => staffa_planner::explain(&execution.plan(query)?.plan),
        ExplainKind::Pipeline => {
            staffa_exec::describe_pipelines(&execution.plan(query)?.plan, execution.context.threads())
        }
    };
    output
        .send_rows([Field::new("explain", DataType::String)], lines.iter().map(|line| [line.as_str().into()]).collect())
}
