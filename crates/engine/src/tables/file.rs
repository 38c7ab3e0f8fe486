//! `file(path[, format[, structure]])`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use staffa_columns::Batch;
use staffa_disk::{Disk, FileReader, LocalDisk};
use staffa_expr::{Environment, Expr};
use staffa_formats::{Format, Input, ReadRequest, infer_schema};
use staffa_plan::{Storage, Table};
use staffa_planner::resolve_type;
use staffa_runtime::{Context, Flow, Output, Pipeline, Source, Stage, Transform};
use staffa_sql::parse_type;
use staffa_types::{Field, Result, bail, error};

use crate::convert::{Convert, in_column};
use crate::definition::parse_structure;
use crate::engine::registry;
use crate::execution::Execution;
use crate::settings::Settings;

const COMPRESSED: &[&str] = &["br", "bz2", "deflate", "gz", "gzip", "lz4", "lzma", "snappy", "xz", "zst", "zstd"];

pub struct Arguments {
    pub path: PathBuf,
    pub format: Format,
    pub structure: Option<Vec<Field>>,
}

impl Arguments {
    pub fn new(execution: &Execution<'_>, arguments: &[Expr]) -> Result<Self> {
        let text = |argument: &Expr| {
            let text = argument.as_value().and_then(|value| value.as_str().map(String::from));
            text.ok_or_else(|| error!(BAD_ARGUMENTS, "The arguments of file must be constant strings"))
        };
        let texts = arguments.iter().map(text).collect::<Result<Vec<_>>>()?;
        match texts.len() {
            1..=3 => {}
            4 => bail!(NOT_IMPLEMENTED, "A compression method for file is not supported"),
            _ => bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Table function file takes a path, a format and a structure"),
        }
        let (name, given) = (&texts[0], |index: usize| texts.get(index).filter(|text| *text != "auto"));
        let path = execution.engine.files.resolve(name)?;
        if name.contains(['*', '?', '{']) && !path.exists() {
            bail!(NOT_IMPLEMENTED, "Patterns in a path are not supported: {name}");
        }
        if name.rsplit_once('.').is_some_and(|(_, extension)| COMPRESSED.contains(&extension)) {
            bail!(NOT_IMPLEMENTED, "Compressed files are not supported: {name}");
        }
        // A pipe has no size, and would read as empty.
        if path.exists() && !path.is_file() {
            bail!(CANNOT_OPEN_FILE, "{name} is not a regular file");
        }
        let format = match given(1) {
            Some(format) => Format::from_name(format)?,
            None => Format::from_path(name.as_ref())
                .ok_or_else(|| error!(CANNOT_DETECT_FORMAT, "The extension of {name} names no format: give one"))?,
        };
        let structure = given(2).map(|text| parse_structure(&execution.environment(), text)).transpose()?;
        Ok(Self { path, format, structure })
    }
}

struct File {
    path: PathBuf,
    reader: Arc<dyn FileReader>,
    format: Format,
    fields: Vec<Field>,
    settings: Arc<Settings>,
}

pub fn function(execution: &Execution<'_>, arguments: &[Expr]) -> Result<Arc<dyn Table>> {
    let hint = execution.structure_hint.take();
    let Arguments { path, format, structure } = Arguments::new(execution, arguments)?;
    let (reader, settings) = (LocalDisk.open(&path)?, execution.settings.clone());
    let infer = || {
        let parse = |name: &str| resolve_type(&parse_type(name.as_bytes())?);
        infer_schema(format, &mut Input::File(reader.clone()), &settings.formats, &parse)
    };
    let fields = match (structure, hint) {
        (Some(fields), _) => fields,
        (None, None) => infer()?,
        (None, Some(wanted)) if format == Format::Parquet => {
            // Columns are matched by name, unless no name matches: then their order is all there is to go by.
            let own = infer()?;
            if own.iter().any(|own| wanted.iter().any(|field| field.name == own.name)) { wanted } else { own }
        }
        (None, Some(wanted)) => wanted,
    };
    Ok(Arc::new(File { path, reader, format, fields, settings }))
}

impl File {
    fn open(&self, context: &Context, wanted: &[usize]) -> Result<Box<dyn Source>> {
        let request = ReadRequest { wanted: wanted.to_vec(), ..ReadRequest::new(&self.fields) };
        let input = Input::File(self.reader.clone());
        let opened = staffa_formats::reader(self.format, input, request, &self.settings.formats)?;
        let environment = Environment { registry: registry(), now: SystemTime::now(), database: "" };
        let casts = opened.fields.into_iter().zip(wanted).enumerate().map(|(index, (read, position))| {
            let cast = environment.checked_cast(Expr::input(index, read.data_type), &self.fields[*position].data_type);
            cast.map_err(|error| in_column(error, &self.fields[*position]))
        });
        let exprs = casts.collect::<Result<_>>()?;
        let fields = wanted.iter().map(|position| self.fields[*position].clone()).collect();
        let casts = Convert { exprs, fields, on_dictionaries: self.settings.fast_paths.evaluate_on_dictionaries };
        Pipeline::new(opened.source).then(CountRead(context.clone())).then(casts).into_source(context)
    }
}

impl Table for File {
    fn name(&self) -> String {
        format!("file({})", self.path.display())
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn storage(&self) -> Storage<'_> {
        Storage::Stream(Box::new(|context, wanted| self.open(context, wanted)))
    }
}

/// Adds the batches that pass to the statement's progress.
#[derive(Clone)]
pub struct CountRead(pub Context);

impl Stage for CountRead {
    fn open(&self) -> Box<dyn Transform + '_> {
        Box::new(self.clone())
    }
}

impl Transform for CountRead {
    fn push(&mut self, batch: Batch, next: &mut dyn Output) -> Result<Flow> {
        self.0.count_read(batch.rows, batch.byte_size());
        next.push(batch)
    }
}
