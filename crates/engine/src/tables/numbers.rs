//! `numbers()` and `system.numbers`.

use std::sync::Arc;

use staffa_columns::{BATCH_ROWS, Batch, Column};
use staffa_expr::Expr;
use staffa_plan::{Storage, Table};
use staffa_runtime::indexed_source;
use staffa_types::{DataType, Field, Result, bail};

use crate::execution::Execution;

const MORSEL_ROWS: u64 = 8 * BATCH_ROWS as u64;

struct Numbers {
    fields: [Field; 1],
    first: u64,
    count: u64,
}

pub fn table(first: u64, count: u64) -> Arc<dyn Table> {
    Arc::new(Numbers { fields: [Field::new("number", DataType::UInt64)], first, count })
}

pub fn function(execution: &Execution<'_>, arguments: &[Expr]) -> Result<Arc<dyn Table>> {
    let number = |argument: &Expr| {
        let converted = argument.data_type().base().is_number().then(|| {
            let value = execution.environment().checked_cast(argument.clone(), &DataType::UInt64).ok()?.as_value()?;
            u64::try_from(value.as_int()?).ok()
        });
        match converted.flatten() {
            Some(number) => Ok(number),
            None => bail!(ILLEGAL_TYPE_OF_ARGUMENT, "The arguments of numbers must fit UInt64"),
        }
    };
    match arguments {
        [] => Ok(table(0, u64::MAX)),
        [count] => Ok(table(0, number(count)?)),
        [first, count] => Ok(table(number(first)?, number(count)?)),
        [_, _, _] => bail!(NOT_IMPLEMENTED, "A step for numbers is not supported"),
        _ => bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Table function numbers takes a count, or an offset and a count"),
    }
}

impl Table for Numbers {
    fn name(&self) -> String {
        "system.numbers".into()
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn storage(&self) -> Storage<'_> {
        let Self { first, count, .. } = *self;
        Storage::Stream(Box::new(move |context, wanted| {
            let (context, is_wanted) = (context.clone(), !wanted.is_empty());
            Ok(indexed_source(count.div_ceil(MORSEL_ROWS), move |morsel| {
                let (context, start) = (context.clone(), morsel * MORSEL_ROWS);
                let end = start.saturating_add(MORSEL_ROWS).min(count);
                Ok(Box::new((start..end).step_by(BATCH_ROWS).map(move |offset| {
                    let (base, rows) = (first.wrapping_add(offset), (end - offset).min(BATCH_ROWS as u64) as usize);
                    let values =
                        || Column::from((0..rows).map(|row| base.wrapping_add(row as u64)).collect::<Vec<_>>());
                    context.count_read(rows, rows * size_of::<u64>());
                    Ok(Batch::new(is_wanted.then(values).into_iter().collect(), rows))
                })))
            }))
        }))
    }
}
