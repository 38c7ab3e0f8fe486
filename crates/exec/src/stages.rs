//! The streaming operators.

use std::ops::Range;

use staffa_columns::{Batch, Column};
use staffa_expr::{Evaluator, Expr};
use staffa_runtime::{Context, Flow, Output, Reservation, Stage, Transform};
use staffa_types::{DataType, Result};

use crate::keys::{GroupTable, KeyCodec, KeyEncoder, Layout};

pub struct Filter {
    pub condition: Expr,
    pub on_dictionaries: bool,
}

impl Stage for Filter {
    fn open(&self) -> Box<dyn Transform + '_> {
        Box::new(Filtering(Evaluator::new(std::slice::from_ref(&self.condition), self.on_dictionaries)))
    }
}

struct Filtering(Evaluator);

impl Transform for Filtering {
    fn push(&mut self, batch: Batch, next: &mut dyn Output) -> Result<Flow> {
        let mask = self.0.evaluate(&batch)?[0].mask();
        next.push(batch.filter(&mask))
    }
}

pub struct Project {
    pub exprs: Vec<Expr>,
    pub on_dictionaries: bool,
}

impl Stage for Project {
    fn open(&self) -> Box<dyn Transform + '_> {
        Box::new(Projecting(Evaluator::new(&self.exprs, self.on_dictionaries)))
    }
}

struct Projecting(Evaluator);

impl Transform for Projecting {
    fn push(&mut self, batch: Batch, next: &mut dyn Output) -> Result<Flow> {
        next.push(Batch::new(self.0.evaluate(&batch)?, batch.rows))
    }
}

/// As a transform, it holds the rows that are still to be skipped and given.
#[derive(Clone)]
pub struct Limit {
    pub offset: u64,
    pub limit: Option<u64>,
}

impl Stage for Limit {
    fn is_serial(&self) -> bool {
        true
    }

    fn open(&self) -> Box<dyn Transform + '_> {
        Box::new(self.clone())
    }
}

impl Transform for Limit {
    fn push(&mut self, batch: Batch, next: &mut dyn Output) -> Result<Flow> {
        let skipped = self.offset.min(batch.rows as u64);
        let given = self.limit.unwrap_or(u64::MAX).min(batch.rows as u64 - skipped);
        self.offset -= skipped;
        self.limit = self.limit.map(|limit| limit - given);
        let flow = next.push(batch.slice(skipped as usize..(skipped + given) as usize))?;
        Ok(if self.limit == Some(0) { Flow::Enough } else { flow })
    }
}

pub struct LimitBy {
    context: Context,
    keys: Vec<usize>,
    codecs: Vec<KeyCodec>,
    /// Which of a key's rows are kept, counted from zero.
    kept: Range<u64>,
}

impl LimitBy {
    pub fn new(context: &Context, types: &[DataType], keys: &[usize], kept: Range<u64>) -> Self {
        let codecs = keys.iter().map(|key| KeyCodec::new(context, &types[*key])).collect();
        Self { context: context.clone(), keys: keys.to_vec(), codecs, kept }
    }
}

impl Stage for LimitBy {
    fn is_serial(&self) -> bool {
        true
    }

    fn open(&self) -> Box<dyn Transform + '_> {
        let layout = Layout::new(&self.codecs);
        let (encoders, table) = (self.codecs.iter().map(KeyEncoder::new).collect(), GroupTable::new(layout.words()));
        Box::new(LimitingBy {
            stage: self,
            encoders,
            layout,
            table,
            seen: Vec::new(),
            memory: self.context.reservation(),
        })
    }
}

struct LimitingBy<'a> {
    stage: &'a LimitBy,
    encoders: Vec<KeyEncoder<'a>>,
    layout: Layout,
    table: GroupTable,
    /// The rows so far of each key.
    seen: Vec<u64>,
    memory: Reservation,
}

impl Transform for LimitingBy<'_> {
    fn push(&mut self, batch: Batch, next: &mut dyn Output) -> Result<Flow> {
        let mut lanes: Vec<Column> = Vec::new();
        for (encoder, key) in self.encoders.iter_mut().zip(&self.stage.keys) {
            encoder.encode(&batch.columns[*key], &mut lanes)?;
        }
        let mut groups = Vec::new();
        self.table.find_or_add(&self.layout.pack(&lanes, batch.rows), &mut groups);
        self.seen.resize(self.table.len(), 0);
        self.memory.resize(self.table.byte_size() + 8 * self.seen.capacity())?;
        let keep = |group: &u32| {
            let seen = &mut self.seen[*group as usize];
            *seen += 1;
            u8::from(self.stage.kept.contains(&(*seen - 1)))
        };
        next.push(batch.filter(&groups.iter().map(keep).collect::<Vec<_>>()))
    }
}
