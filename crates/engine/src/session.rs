//! A current database and settings, and running statements under them.

use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use staffa_formats::Format;
use staffa_sql::ast::{Insert, InsertSource, Statement, StatementKind};
use staffa_sql::parse_statement;
use staffa_types::{Error, Result, bail, error};

use crate::engine::DEFAULT_DATABASE;
use crate::execution::Execution;
use crate::settings::Settings;
use crate::statements::{self, Output};
use crate::{Collected, Engine, Request, Results, Stream, Summary};

#[derive(Clone)]
pub struct Session {
    engine: Engine,
    pub(crate) database: String,
    pub(crate) settings: Arc<Settings>,
}

impl Session {
    pub(crate) fn new(engine: Engine) -> Self {
        Self { database: DEFAULT_DATABASE.into(), settings: engine.0.default_settings.clone(), engine }
    }

    pub fn database(&self) -> &str {
        &self.database
    }

    /// Runs one statement, and keeps its whole result.
    pub fn query(&mut self, sql: &str) -> Result<Collected> {
        let mut collected = Collected::default();
        self.execute(Request::new(sql), &mut collected).map(|_| collected)
    }

    /// Runs one statement.
    pub fn execute(&mut self, mut request: Request<'_>, results: &mut dyn Results) -> Result<Summary> {
        catching_panics(|| {
            let started = Instant::now();
            let mut settings = self.settings.clone();
            for (name, value) in request.settings {
                Arc::make_mut(&mut settings).set(name, value)?;
            }
            let statement = parse(&mut request, settings.max_query_size)?;
            let summary = self.run(&statement, settings, request, results)?;
            Ok(Summary { elapsed: started.elapsed(), ..summary })
        })
    }

    /// The request's text has been parsed, and its `rest` is all the data of an INSERT.
    pub(crate) fn run(
        &mut self,
        statement: &Statement,
        mut settings: Arc<Settings>,
        request: Request<'_>,
        results: &mut dyn Results,
    ) -> Result<Summary> {
        let started = Instant::now();
        if request.read_only && !statements::is_read_only(&statement.kind) {
            bail!(READONLY, "Cannot execute this statement in readonly mode. Over HTTP, send it with POST");
        }
        for setting in statements::settings(statement) {
            Arc::make_mut(&mut settings).apply(setting)?;
        }
        let format = statement.format.as_deref().map_or(Ok(request.default_format), Format::from_name)?;
        let engine = self.engine.clone();
        let execution = Execution::new(&engine.0, request.database.unwrap_or(&self.database).into(), settings);
        request.database.map(|name| execution.check_database(name)).transpose()?;
        request.cancel.attach(&execution.context);
        execution.context.check()?;

        let mut output = Output::new(&execution, format, results);
        let written_rows = statements::run(&execution, self, &statement.kind, request.rest, &mut output)?;
        let progress = execution.context.progress();
        Ok(Summary {
            read_rows: progress.rows.load(Relaxed),
            read_bytes: progress.bytes.load(Relaxed),
            written_rows,
            result_rows: output.rows,
            elapsed: started.elapsed(),
        })
    }
}

pub(crate) fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(Error::from_panic(&*panic)))
}

/// The format of the data that follows the statement, if any does.
pub(crate) fn data_format(statement: &Statement) -> Option<&str> {
    match &statement.kind {
        StatementKind::Insert(Insert { source: InsertSource::Data { format, .. }, .. }) => Some(format),
        _ => None,
    }
}

/// Leaves the data of an INSERT in the request's `rest`.
fn parse(request: &mut Request<'_>, max_query_size: u64) -> Result<Statement> {
    let limit = usize::try_from(max_query_size).ok().filter(|limit| *limit > 0).unwrap_or(usize::MAX - 1);
    let mut text = Cow::Borrowed(request.sql);
    if let Some(rest) = request.rest.as_mut().filter(|_| text.len() <= limit) {
        let wanted = (limit + 1 - text.len()) as u64;
        rest.take(wanted).read_to_end(text.to_mut()).map_err(|cause| {
            cause.downcast().unwrap_or_else(|cause| error!(CANNOT_READ_ALL_DATA, "Cannot read the query: {cause}"))
        })?;
    }
    match parse_statement(&text[..text.len().min(limit + 1)], 0) {
        Ok(Some((statement, end))) if data_format(&statement).is_some() && end <= limit => {
            let inline = Cursor::new(text[end..].to_vec());
            request.rest = Some(match request.rest.take() {
                Some(rest) => Box::new(inline.chain(rest)) as Stream,
                None => Box::new(inline),
            });
            Ok(statement)
        }
        parsed if text.len() > limit => {
            let problem = format!("Max query size exceeded: max_query_size allows {limit} bytes of SQL");
            Err(match parsed {
                Err(error) => error.context(format_args!("or else: {problem}")),
                Ok(_) => error!(SYNTAX_ERROR, "{problem}"),
            })
        }
        Ok(Some((statement, end))) => match parse_statement(&text, end) {
            Ok(None) => Ok(statement),
            _ => bail!(SYNTAX_ERROR, "Syntax error: Multi-statements are not allowed"),
        },
        Ok(None) => bail!(SYNTAX_ERROR, "Empty query"),
        Err(error) => Err(error),
    }
}
