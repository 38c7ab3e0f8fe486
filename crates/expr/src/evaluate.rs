//! Evaluating expressions over batches. NULLs, constants and dictionaries are handled here, once, for all functions.
//!
//! Every call first runs on all rows. Only if that fails is it tried again on the rows that count, without those that
//! are NULL or in a branch not taken. So the common case pays nothing for the guards that queries rely on.

use std::sync::Arc;

use hashbrown::HashMap;
use staffa_columns::{Batch, Buffer, Column, positions, present_rows};
use staffa_types::{DataType, Result};

use crate::memo::Memo;
use crate::{Expr, Function, Kind, Nulls, ShortCircuit};

/// Belongs to one thread: it remembers results for the dictionaries that it has met.
pub struct Evaluator {
    program: Program,
    outputs: Vec<usize>,
    /// By step. Empty when dictionaries are not used.
    memos: Vec<Memo>,
}

/// The expressions with each common part listed once, arguments first.
struct Program {
    steps: Vec<Step>,
}

struct Step {
    expr: Expr,
    arguments: Vec<usize>,
}

/// The columns of some rows, and the steps already computed for them.
struct Frame<'a> {
    input: &'a dyn Fn(usize) -> Column,
    rows: usize,
    done: Vec<Option<Column>>,
    memos: &'a mut [Memo],
}

impl Evaluator {
    /// With `on_dictionaries`, whatever depends on one dictionary-coded column is computed once for each entry.
    pub fn new(exprs: &[Expr], on_dictionaries: bool) -> Self {
        let (mut program, mut seen) = (Program { steps: Vec::new() }, HashMap::new());
        let outputs = exprs.iter().map(|expr| program.add(expr, &mut seen)).collect();
        let memos = program.steps.iter().filter(|_| on_dictionaries).map(|_| Memo::default()).collect();
        Self { program, outputs, memos }
    }

    pub fn evaluate(&mut self, batch: &Batch) -> Result<Vec<Column>> {
        self.evaluate_with(&|position| batch.columns[position].clone(), batch.rows)
    }

    /// Asks `input` for each column that the expressions read.
    pub fn evaluate_with(&mut self, input: &dyn Fn(usize) -> Column, rows: usize) -> Result<Vec<Column>> {
        let Self { program, outputs, memos } = self;
        let mut frame = program.frame(input, rows, memos);
        outputs.iter().map(|step| program.value(*step, &mut frame)).collect()
    }
}

impl Program {
    fn add(&mut self, expr: &Expr, seen: &mut HashMap<Expr, usize>) -> usize {
        if let Some(step) = seen.get(expr) {
            return *step;
        }
        let arguments = expr.as_call().map_or(&[][..], |(_, arguments)| arguments);
        let arguments = arguments.iter().map(|argument| self.add(argument, seen)).collect();
        self.steps.push(Step { expr: expr.clone(), arguments });
        seen.insert(expr.clone(), self.steps.len() - 1);
        self.steps.len() - 1
    }

    fn frame<'a>(&self, input: &'a dyn Fn(usize) -> Column, rows: usize, memos: &'a mut [Memo]) -> Frame<'a> {
        Frame { input, rows, done: vec![None; self.steps.len()], memos }
    }

    fn value(&self, step: usize, frame: &mut Frame<'_>) -> Result<Column> {
        if let Some(column) = &frame.done[step] {
            return Ok(column.clone());
        }
        let expr = &self.steps[step].expr;
        let column = match expr.kind() {
            _ if frame.rows == 0 => Column::from_values(expr.data_type(), &[]),
            Kind::Input(position) => (frame.input)(*position),
            Kind::Constant(column) => column.repeat(frame.rows),
            Kind::Call(function, _) => match self.on_dictionary(step, frame) {
                Some(column) => column,
                None => self.call(step, function, frame)?,
            },
        };
        frame.done[step] = Some(column.clone());
        Ok(column)
    }

    fn on_dictionary(&self, step: usize, frame: &mut Frame<'_>) -> Option<Column> {
        let expr = &self.steps[step].expr;
        let (&[position], true) = (expr.inputs(), expr.is_deterministic()) else { return None };
        let memo = frame.memos.get_mut(step)?;
        let Column::Coded(coded) = (frame.input)(position) else { return None };
        let on_entries =
            |entries: Column| self.value(step, &mut self.frame(&|_| entries.clone(), entries.len(), &mut []));
        // On an error the caller goes on row by row, since the entry at fault may be one that no row uses.
        memo.evaluate(&coded, &on_entries)
    }

    fn call(&self, step: usize, function: &Arc<Function>, frame: &mut Frame<'_>) -> Result<Column> {
        let Step { expr, arguments: steps } = &self.steps[step];
        let mut arguments = Vec::with_capacity(steps.len());
        for argument in steps {
            arguments.push(match (self.value(*argument, frame), function.short_circuit) {
                (Err(_), Some(kind)) if !arguments.is_empty() => {
                    let rows = rows_that_count(kind, &arguments, steps.len(), frame.rows);
                    self.value_at(*argument, &rows, frame)?
                }
                (outcome, _) => outcome?,
            });
        }
        function.apply(expr.data_type(), arguments, frame.rows)
    }

    /// A step's value at `rows`, and a filler everywhere else.
    fn value_at(&self, step: usize, rows: &[u32], frame: &Frame<'_>) -> Result<Column> {
        let input = |position| (frame.input)(position).take(rows);
        Ok(self.value(step, &mut self.frame(&input, rows.len(), &mut []))?.spread(rows, frame.rows))
    }
}

/// The rows at which the argument after `earlier` can change the result of a call with `count` arguments.
fn rows_that_count(kind: ShortCircuit, earlier: &[Column], count: usize, rows: usize) -> Vec<u32> {
    let mut counts = vec![1u8; rows];
    let mut require = |mask: &[u8], wanted: bool| {
        counts.iter_mut().zip(mask).for_each(|(counts, byte)| *counts &= u8::from((*byte != 0) == wanted));
    };
    let nulls = |column: &Column| column.split_nulls().0.unwrap_or_else(|| vec![0; rows].into());
    for (index, argument) in earlier.iter().enumerate() {
        match kind {
            ShortCircuit::And => {
                let not_false: Vec<u8> =
                    argument.mask().iter().zip(nulls(argument).iter()).map(|(a, b)| a | b).collect();
                require(&not_false, true);
            }
            ShortCircuit::Or => require(&argument.mask(), false),
            ShortCircuit::Coalesce => require(&nulls(argument), true),
            ShortCircuit::Branches if index % 2 == 0 && index + 1 < count => {
                require(&argument.mask(), index + 1 == earlier.len())
            }
            ShortCircuit::Branches => {}
        }
    }
    positions(&counts)
}

impl Function {
    fn apply(&self, result: &DataType, mut arguments: Vec<Column>, rows: usize) -> Result<Column> {
        if rows > 1 && self.deterministic && arguments.iter().all(|argument| argument.as_constant().is_some()) {
            let first_row = arguments.iter().map(|argument| argument.repeat(1)).collect();
            return Ok(self.apply(result, first_row, 1)?.repeat(rows));
        }
        let mut nulls: Option<Buffer<u8>> = None;
        for argument in &mut arguments {
            if matches!(argument, Column::Coded(_)) {
                *argument = argument.flatten();
            }
            if self.nulls == Nulls::Propagate
                && let (Some(more), values) = argument.split_nulls()
            {
                *argument = values;
                nulls = Some(either(nulls, more));
            }
        }
        let Some(nulls) = nulls else { return (self.kernel)(&arguments, rows) };
        let values = (self.kernel)(&arguments, rows).or_else(|error| {
            let present = present_rows(&nulls);
            match present.len() {
                0 => Ok(Column::defaults(result.base(), rows)),
                count if count == rows => Err(error),
                count => {
                    let arguments: Vec<_> = arguments.iter().map(|argument| argument.take(&present)).collect();
                    Ok((self.kernel)(&arguments, count)?.spread(&present, rows))
                }
            }
        })?;
        let (own_nulls, values) = values.split_nulls();
        Ok(Column::nullable(either(own_nulls, nulls), values))
    }
}

/// The rows that either mask marks.
pub(crate) fn either(a: Option<Buffer<u8>>, b: Buffer<u8>) -> Buffer<u8> {
    match a {
        Some(a) => a.iter().zip(b.iter()).map(|(a, b)| a | b).collect(),
        None => b,
    }
}
