//! INSERT: where its rows come from.

use staffa_columns::Batch;
use staffa_expr::Environment;
use staffa_formats::{Evaluator, Format, Input, ReadRequest};
use staffa_mergetree::BlockLimits;
use staffa_runtime::Pipeline;
use staffa_sql::ast::{Expr, Insert, InsertSource, InsertTarget, Query, TableSource};
use staffa_types::{DataType, Field, Result, error};

use super::insert_columns::{Columns, Rows};
use super::insert_file;
use crate::Stream;
use crate::definition::bind_standalone;
use crate::engine::registry;
use crate::execution::Execution;
use crate::tables::file::CountRead;

/// Returns the number of rows written.
pub fn run(execution: &Execution<'_>, insert: &Insert, data: Option<Stream>) -> Result<u64> {
    let table = match &insert.target {
        InsertTarget::Table(name) => &execution.stored(name)?.table,
        InsertTarget::Function(call) => return insert_file::run(execution, call, insert, data),
    };
    let pipeline = pipeline(execution, &Columns::of_table(table, &insert.columns)?, &insert.source, data)?;
    let mut transaction = execution.begin();
    let rows = transaction.insert(table, block_limits(execution), &pipeline)?;
    transaction.commit().map(|()| rows)
}

pub fn block_limits(execution: &Execution<'_>) -> BlockLimits {
    let settings = &execution.settings;
    BlockLimits {
        rows: settings.min_insert_block_size_rows,
        bytes: settings.min_insert_block_size_bytes,
        partitions: settings.max_partitions_per_insert_block,
    }
}

/// The source's rows, with all of the target's columns.
pub fn pipeline(
    execution: &Execution<'_>,
    columns: &Columns<'_>,
    source: &InsertSource,
    data: Option<Stream>,
) -> Result<Pipeline> {
    let rows = match source {
        InsertSource::Data { format, .. } => {
            let data = data.ok_or_else(|| error!(NO_DATA_TO_INSERT, "No data to insert"))?;
            read(execution, columns, Format::from_name(format)?, data)?
        }
        InsertSource::Query(query) => {
            if selects_whole_file(query) {
                // NULL then stands for an omitted cell, and becomes the column's DEFAULT.
                let mut fields: Vec<Field> = columns.given_fields();
                columns
                    .given_with_default()
                    .for_each(|index| fields[index].data_type = fields[index].data_type.nullable());
                execution.structure_hint.set(Some(fields));
            }
            Rows::planned(execution, execution.plan(query)?)?
        }
    };
    columns.complete(execution, rows)
}

fn selects_whole_file(query: &Query) -> bool {
    let Query::Select(select) = query else { return false };
    let reads_file = select.from.as_ref().is_some_and(|table| match &table.source {
        TableSource::Function(call) => call.name == "file",
        source => matches!(source, TableSource::File(_)),
    });
    let selects_all = matches!(&select.columns[..], [Expr::Asterisk { except, .. }] if except.is_empty());
    reads_file && selects_all && select.joins.is_empty()
}

fn read(execution: &Execution<'_>, columns: &Columns<'_>, format: Format, data: Stream) -> Result<Rows> {
    let request = ReadRequest {
        with_default: columns.given_with_default().collect(),
        evaluator: Some(evaluator(execution)),
        ..ReadRequest::new(&columns.given_fields())
    };
    let opened = staffa_formats::reader(format, Input::Stream(data), request, &execution.settings.formats)?;
    let pipeline = Pipeline::new(opened.source).then(CountRead(execution.context.clone()));
    Ok(Rows { pipeline, fields: opened.fields, masks: opened.masks })
}

/// Computes the cells of VALUES that are not plain literals.
fn evaluator(execution: &Execution<'_>) -> Evaluator {
    let (now, database) = (execution.now, execution.database.clone());
    Box::new(move |text: &[u8], data_type: &DataType| {
        let environment = Environment { registry: registry(), now, database: &database };
        let (expr, length) = staffa_sql::parse_expression(text, 0)?;
        let value = bind_standalone(&environment, &expr, &[])?;
        let target = if value.data_type().is_nullable() { data_type.nullable() } else { data_type.clone() };
        let cast = [environment.checked_cast(value, &target)?];
        let columns = staffa_expr::Evaluator::new(&cast, false).evaluate(&Batch::new(Vec::new(), 1))?;
        Ok((columns[0].flatten(), length))
    })
}
