//! Converting rows to the types of the columns that they are meant for.

use staffa_columns::Batch;
use staffa_expr::{Evaluator, Expr};
use staffa_runtime::{Flow, Output, Stage, Transform};
use staffa_types::{Error, Field, Result, quote};

pub fn in_column(error: Error, field: &Field) -> Error {
    error.context(format_args!("in column {}", quote::identifier(&field.name)))
}

/// A projection whose errors name their column.
pub struct Convert {
    pub exprs: Vec<Expr>,
    /// The columns that the first expressions give.
    pub fields: Vec<Field>,
    pub on_dictionaries: bool,
}

impl Convert {
    #[cold]
    fn locate(&self, batch: &Batch) -> Option<Error> {
        self.exprs.chunks(1).zip(&self.fields).find_map(|(expr, field)| {
            Evaluator::new(expr, self.on_dictionaries).evaluate(batch).err().map(|error| in_column(error, field))
        })
    }
}

impl Stage for Convert {
    fn open(&self) -> Box<dyn Transform + '_> {
        Box::new(Converting { stage: self, evaluator: Evaluator::new(&self.exprs, self.on_dictionaries) })
    }
}

struct Converting<'a> {
    stage: &'a Convert,
    evaluator: Evaluator,
}

impl Transform for Converting<'_> {
    fn push(&mut self, batch: Batch, next: &mut dyn Output) -> Result<Flow> {
        let columns = self.evaluator.evaluate(&batch).map_err(|error| self.stage.locate(&batch).unwrap_or(error))?;
        next.push(Batch::new(columns, batch.rows))
    }
}
