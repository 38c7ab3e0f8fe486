//! A plan as an indented tree, with each step above its inputs.

use staffa_columns::Direction;
use staffa_expr::{AggregateCall, Expr, Kind};
use staffa_plan::{Aggregation, GroupLimit, Plan, Scan, ScanColumn, SortKey, Table};
use staffa_text::{Style, write_value};
use staffa_types::quote;

/// The text of a column is cut here, since it holds the text of those that it is computed from.
const LONGEST_TEXT: usize = 200;

pub fn explain(plan: &Plan) -> Vec<String> {
    let mut lines = Vec::new();
    describe(plan, 0, &mut lines);
    lines
}

/// Adds the lines of a step and its inputs, and returns the names of its columns.
fn describe(plan: &Plan, depth: usize, lines: &mut Vec<String>) -> Vec<String> {
    let line = lines.len();
    lines.push(String::new());
    let inputs: Vec<_> = plan.inputs().iter().map(|input| describe(input, depth + 1, lines)).collect();
    let mut names = inputs.into_iter().next().unwrap_or_default();
    let step = match plan {
        Plan::Scan(scan) => describe_scan(scan, &mut names),
        Plan::Filter { condition, .. } => format!("Filter {}", text(condition, &names)),
        Plan::Project { exprs, .. } => {
            names = texts(exprs, &names);
            format!("Project [{}]", names.join(", "))
        }
        Plan::Aggregate(aggregation) => describe_aggregation(aggregation, &mut names),
        Plan::Sort { keys, limit, .. } => {
            let keys: Vec<_> = keys.iter().map(|key| sort_key(key, &names)).collect();
            format!("Sort [{}]{}", keys.join(", "), option("limit", *limit))
        }
        Plan::Limit { offset, limit, .. } => {
            let limit = limit.map_or("all".to_owned(), |limit| limit.to_string());
            format!("Limit {limit}{}", offset_text(*offset))
        }
        Plan::LimitBy { keys, offset, limit, .. } => {
            let keys: Vec<_> = keys.iter().map(|key| names[*key].as_str()).collect();
            format!("Limit {limit}{} by [{}]", offset_text(*offset), keys.join(", "))
        }
        Plan::Union(_) => "Union".to_owned(),
        Plan::Fetch { table, columns, .. } => {
            let (stored, first) = (stored_names(&**table), names.len());
            names.extend(columns.iter().map(|column| stored[*column].clone()));
            format!("Fetch {} [{}]", table.name(), names[first..].join(", "))
        }
    };
    lines[line] = "  ".repeat(depth) + &step;
    names
}

fn describe_scan(scan: &Scan, names: &mut Vec<String>) -> String {
    let stored = stored_names(&*scan.table);
    names.extend(scan.columns.iter().map(|column| match column {
        ScanColumn::Stored(position) => stored[*position].clone(),
        ScanColumn::RowId => "#row".to_owned(),
    }));
    let filters = (!scan.filters.is_empty()).then(|| format!("[{}]", texts(&scan.filters, &stored).join(", ")));
    let top_n = scan.top_n.map(|key| sort_key(&key, &stored));
    format!(
        "Scan {} [{}]{}{}",
        scan.table.name(),
        names.join(", "),
        option("where", filters),
        option("top-N by", top_n)
    )
}

fn describe_aggregation(aggregation: &Aggregation, names: &mut Vec<String>) -> String {
    let keys = texts(&aggregation.keys, names);
    let calls: Vec<_> = aggregation.aggregates.iter().map(|call| aggregate(call, names)).collect();
    let limit = aggregation.limit.map(|limit| match limit {
        GroupLimit::Any { count } => format!("any {count}"),
        GroupLimit::Top { aggregate, direction, count, keep_ties } => {
            let ties = if keep_ties { " with ties" } else { "" };
            format!("top {count}{ties} by {}", directed(&calls[aggregate], direction))
        }
    });
    let by = (!keys.is_empty()).then(|| format!("[{}]", keys.join(", ")));
    let line = format!("Aggregate [{}]{}{}", calls.join(", "), option("by", by), option("keep", limit));
    *names = [keys, calls].concat();
    line
}

fn aggregate(call: &AggregateCall, names: &[String]) -> String {
    let list = |exprs| texts(exprs, names).join(", ");
    let parameters = if call.parameters.is_empty() { String::new() } else { format!("({})", list(&call.parameters)) };
    let distinct = if call.distinct { "DISTINCT " } else { "" };
    let filter = option("if", call.filter.as_ref().map(|filter| text(filter, names)));
    format!("{}{parameters}({distinct}{}){filter}", call.function.name, list(&call.arguments))
}

fn stored_names(table: &dyn Table) -> Vec<String> {
    table.fields().iter().map(|field| quote::identifier(&field.name)).collect()
}

fn option(label: &str, value: Option<impl std::fmt::Display>) -> String {
    value.map_or(String::new(), |value| format!(" {label} {value}"))
}

fn offset_text(offset: u64) -> String {
    option("offset", (offset > 0).then_some(offset))
}

fn sort_key(key: &SortKey, names: &[String]) -> String {
    directed(&names[key.column], key.direction)
}

fn directed(name: &str, direction: Direction) -> String {
    let descending = if direction.descending { " DESC" } else { "" };
    format!("{name}{descending}{}", if direction.nulls_first { " NULLS FIRST" } else { "" })
}

fn texts(exprs: &[Expr], names: &[String]) -> Vec<String> {
    exprs.iter().map(|expr| text(expr, names)).collect()
}

fn text(expr: &Expr, names: &[String]) -> String {
    let mut text = match expr.kind() {
        Kind::Input(position) => names[*position].clone(),
        Kind::Constant(column) => {
            let mut bytes = Vec::new();
            write_value(expr.data_type(), column, 0, Style::Quoted, &mut bytes);
            String::from_utf8_lossy(&bytes).into_owned()
        }
        Kind::Call(function, arguments) if matches!(function.name, "CAST" | "checkedCast") => {
            format!("{}({} AS {})", function.name, text(&arguments[0], names), expr.data_type())
        }
        Kind::Call(function, arguments) => format!("{}({})", function.name, texts(arguments, names).join(", ")),
    };
    if text.len() > LONGEST_TEXT {
        text.truncate(text.floor_char_boundary(LONGEST_TEXT));
        text.push_str("...");
    }
    text
}
