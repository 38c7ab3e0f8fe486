//! INSERT INTO FUNCTION file(). The file appears whole or not at all.

use staffa_disk::Draft;
use staffa_runtime::Pipeline;
use staffa_sql::ast::{self, Call, Insert, InsertSource};
use staffa_types::{Code, Field, Result, bail};

use super::insert_columns::Columns;
use super::{Output, insert};
use crate::definition::bind_standalone;
use crate::execution::Execution;

use crate::tables::file::Arguments;
use crate::{Format, Formatted, Stream};

pub fn run(execution: &Execution<'_>, call: &Call, insert: &Insert, data: Option<Stream>) -> Result<u64> {
    if call.name != "file" {
        bail!(NOT_IMPLEMENTED, "INSERT INTO FUNCTION {} is not supported", call.name);
    }
    let bind = |argument: &ast::Expr| {
        let word = argument.as_name().map(ast::Expr::string);
        bind_standalone(&execution.environment(), word.as_ref().unwrap_or(argument), &[])
    };
    let file = Arguments::new(execution, &call.arguments.iter().map(bind).collect::<Result<Vec<_>>>()?)?;
    let draft =
        Draft::new(&file.path, execution.settings.engine_file_truncate_on_insert).map_err(|error| {
            match error.code() {
                Code::FILE_ALREADY_EXISTS => error.context("set engine_file_truncate_on_insert = 1 to replace it"),
                _ => error,
            }
        })?;
    match (&file.structure, &insert.source) {
        (Some(fields), source) => {
            let pipeline = insert::pipeline(execution, &Columns::new(fields, &insert.columns)?, source, data)?;
            write(execution, file.format, draft, fields, &pipeline)
        }
        (None, InsertSource::Query(query)) if insert.columns.is_empty() => {
            let planned = execution.plan(query)?;
            write(execution, file.format, draft, &planned.fields, &execution.pipeline(&planned.plan)?)
        }
        (None, _) => bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "Give the structure as the third argument of file"),
    }
}

fn write(
    execution: &Execution<'_>,
    format: Format,
    mut draft: Draft,
    fields: &[Field],
    pipeline: &Pipeline,
) -> Result<u64> {
    let mut formatted = Formatted::new(&mut draft);
    let mut output = Output::new(execution, format, &mut formatted);
    output.send(fields, pipeline)?;
    let rows = output.rows;
    execution.context.check()?;
    draft.publish().map(|()| rows)
}
