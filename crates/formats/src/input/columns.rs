//! The columns that a text format fills, and the cells that it left out.

use std::ops::Range;

use staffa_columns::{Batch, Builder, Column};
use staffa_text::{ColumnParser, excerpt};
use staffa_types::{DataType, Error, Field, Result, bail, quote};

use crate::{ReadRequest, tuples};

/// Decides whether a field that matches no column may be skipped. `unfilled` names a column that needed a value and got
/// none, which suggests that the field was misspelt.
pub fn check_unknown_field(skip: Option<bool>, unknown: &[u8], unfilled: Option<&str>) -> Result<()> {
    match (skip, unfilled) {
        (Some(true), _) | (None, None) => Ok(()),
        (Some(false), _) => bail!(INCORRECT_DATA, "Unknown field {}", excerpt(unknown)),
        (None, Some(column)) => bail!(
            INCORRECT_DATA,
            "Unknown field {}, while column {} has no value (SET input_format_skip_unknown_fields = 1 to allow this)",
            excerpt(unknown),
            quote::identifier(column)
        ),
    }
}

/// Where one field of the input goes.
pub struct Target {
    pub field: Field,
    pub parser: ColumnParser,
    pub is_wanted: bool,
    pub needs_value: bool,
}

impl Target {
    #[cold]
    pub fn locate(&self, error: Error) -> Error {
        error.context(format_args!("in column {}", quote::identifier(&self.field.name)))
    }
}

pub struct Targets {
    pub all: Vec<Target>,
    /// Each wanted column, and its targets: one, unless it is a spread tuple.
    outputs: Vec<(DataType, Range<usize>)>,
    masked: Vec<usize>,
    spread_tuples: bool,
}

impl Targets {
    pub fn new(request: &ReadRequest, spread_tuples: bool) -> Self {
        let (mut all, mut ranges) = (Vec::new(), Vec::new());
        for (position, field) in request.fields.iter().enumerate() {
            let start = all.len();
            let (is_wanted, needs_value) = (request.wanted.contains(&position), request.needs_value(position));
            for field in if spread_tuples { tuples::spread_field(field) } else { vec![field.clone()] } {
                all.push(Target { parser: ColumnParser::new(&field.data_type), field, is_wanted, needs_value });
            }
            ranges.push(start..all.len());
        }
        let output = |position: &usize| (request.fields[*position].data_type.clone(), ranges[*position].clone());
        Self { all, outputs: request.wanted.iter().map(output).collect(), masked: request.masked(), spread_tuples }
    }
}

/// One batch in the making. Everything is indexed like the targets.
pub struct Columns<'a> {
    pub targets: &'a [Target],
    pub builders: Vec<Builder>,
    pub rows: usize,
    /// Room for a parser's work on one value, and on one row.
    pub scratch: Vec<u8>,
    pub seen: Vec<bool>,
    omitted: Vec<Vec<u32>>,
    plan: &'a Targets,
}

impl<'a> Columns<'a> {
    pub fn new(plan: &'a Targets, expected_rows: usize) -> Self {
        let builder = |target: &Target| {
            let mut builder = Builder::new(&target.field.data_type);
            builder.reserve(if target.is_wanted { expected_rows } else { 0 });
            builder
        };
        let (targets, omitted) = (&plan.all, vec![Vec::new(); plan.all.len()]);
        let builders = targets.iter().map(builder).collect();
        Self { targets, builders, rows: 0, scratch: Vec::new(), seen: vec![false; targets.len()], omitted, plan }
    }

    pub fn omit(&mut self, index: usize) {
        if self.targets[index].is_wanted {
            self.builders[index].push_default();
            self.omitted[index].push(self.rows as u32);
        }
    }

    /// NULL counts as omitted if the type has none.
    pub fn push_null(&mut self, index: usize) {
        match &mut self.builders[index] {
            builder @ Builder::Nullable { .. } => builder.push_default(),
            _ => self.omit(index),
        }
    }

    pub fn finish(self) -> Batch {
        let Self { builders, rows, omitted, plan, .. } = self;
        let built: Vec<_> = builders.into_iter().map(Builder::finish).collect();
        let values = plan.outputs.iter().map(|(data_type, targets)| match plan.spread_tuples {
            true => tuples::gather_column(data_type, rows, &mut &built[targets.clone()]),
            false => built[targets.start].clone(),
        });
        let masks = plan.masked.iter().map(|output| {
            // A spread tuple is omitted if all its elements are.
            let omitted = &omitted[plan.outputs[*output].1.clone()];
            let mut counts = vec![0; rows];
            omitted.iter().flatten().for_each(|row| counts[*row as usize] += 1);
            Column::from(counts.into_iter().map(|count| u8::from(count == omitted.len())).collect::<Vec<_>>())
        });
        Batch::new(values.chain(masks).collect(), rows)
    }
}
