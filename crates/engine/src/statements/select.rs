//! SELECT, and the way out for every statement's rows.

use staffa_columns::{Batch, Column};
use staffa_formats::{Format, FormatSettings};
use staffa_runtime::{Context, Flow, Pipeline, Target, batches_source};
use staffa_sql::ast::Query;
use staffa_types::{Field, Result, Value};

use crate::execution::Execution;
use crate::{Header, Results};

pub fn run(execution: &Execution<'_>, query: &Query, output: &mut Output<'_>) -> Result<()> {
    let planned = execution.plan(query)?;
    output.send(&planned.fields, &execution.pipeline(&planned.plan)?)
}

pub struct Output<'a> {
    context: &'a Context,
    settings: &'a FormatSettings,
    format: Format,
    results: &'a mut dyn Results,
    pub rows: u64,
}

impl<'a> Output<'a> {
    pub fn new(execution: &'a Execution<'_>, format: Format, results: &'a mut dyn Results) -> Self {
        Self { context: &execution.context, settings: &execution.settings.formats, format, results, rows: 0 }
    }

    pub fn send(&mut self, fields: &[Field], pipeline: &Pipeline) -> Result<()> {
        self.results.begin(Header { fields, format: self.format, settings: self.settings })?;
        let mut push = |batch: Batch| {
            self.rows += batch.rows as u64;
            self.results.push(batch).map(|()| Flow::More)
        };
        pipeline.run(self.context, Target::InOrder(&mut push))?;
        self.results.finish()
    }

    pub fn send_rows<const N: usize>(&mut self, fields: [Field; N], rows: Vec<[Value; N]>) -> Result<()> {
        let column = |(index, field): (usize, &Field)| {
            Column::from_values(&field.data_type, &rows.iter().map(|row| row[index].clone()).collect::<Vec<_>>())
        };
        let batch = Batch::new(fields.iter().enumerate().map(column).collect(), rows.len());
        self.send(&fields, &Pipeline::new(batches_source(vec![batch], None)))
    }
}
