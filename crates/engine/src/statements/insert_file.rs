//! INSERT INTO FUNCTION file(). The file appears whole or not at all.

use std::fs::Permissions;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use staffa_disk::{Disk, LocalDisk};
use staffa_runtime::Pipeline;
use staffa_sql::ast::{self, Call, Insert, InsertSource};
use staffa_types::{Error, Field, Result, bail, error};

use super::insert_columns::Columns;
use super::{Output, insert};
use crate::definition::bind_standalone;
use crate::execution::Execution;
use crate::results::cannot_write;
use crate::tables::file::Arguments;
use crate::{Formatted, Stream};

pub fn run(execution: &Execution<'_>, call: &Call, insert: &Insert, data: Option<Stream>) -> Result<u64> {
    if call.name != "file" {
        bail!(NOT_IMPLEMENTED, "INSERT INTO FUNCTION {} is not supported", call.name);
    }
    let bind = |argument: &ast::Expr| {
        let word = argument.as_name().map(ast::Expr::string);
        bind_standalone(&execution.environment(), word.as_ref().unwrap_or(argument), &[])
    };
    let file = Arguments::new(execution, &call.arguments.iter().map(bind).collect::<Result<Vec<_>>>()?)?;
    if !execution.settings.engine_file_truncate_on_insert && file.path.exists() {
        return Err(already_exists(&file.path));
    }
    match (&file.structure, &insert.source) {
        (Some(fields), source) => {
            let pipeline = insert::pipeline(execution, &Columns::new(fields, &insert.columns)?, source, data)?;
            write(execution, &file, fields, &pipeline)
        }
        (None, InsertSource::Query(query)) if insert.columns.is_empty() => {
            let planned = execution.plan(query)?;
            write(execution, &file, &planned.fields, &execution.pipeline(&planned.plan)?)
        }
        (None, _) => bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "Give the structure as the third argument of file"),
    }
}

fn write(execution: &Execution<'_>, file: &Arguments, fields: &[Field], pipeline: &Pipeline) -> Result<u64> {
    let (path, folder) = (&file.path, file.path.parent().unwrap_or(&file.path));
    LocalDisk.create_dir_all(folder)?;
    let permissions = path.metadata().map_or_else(|_| Permissions::from_mode(0o666), |old| old.permissions());
    let temporary = tempfile::Builder::new().prefix(".staffa-").permissions(permissions).tempfile_in(folder);
    let mut temporary = temporary.map_err(cannot_write)?;

    let mut formatted = Formatted::new(&mut temporary);
    let mut output = Output::new(execution, file.format, &mut formatted);
    output.send(fields, pipeline)?;
    let rows = output.rows;
    temporary.as_file().sync_all().map_err(cannot_write)?;
    execution.context.check()?;
    let renamed = match execution.settings.engine_file_truncate_on_insert {
        true => temporary.persist(path),
        false => temporary.persist_noclobber(path),
    };
    renamed.map_err(|failure| match failure.error.kind() {
        ErrorKind::AlreadyExists => already_exists(path),
        _ => cannot_write(failure.error),
    })?;
    LocalDisk.sync_dir(folder).map(|()| rows)
}

fn already_exists(path: &Path) -> Error {
    error!(FILE_ALREADY_EXISTS, "File {} exists. Set engine_file_truncate_on_insert = 1 to replace it", path.display())
}
