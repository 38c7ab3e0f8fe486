//! Evaluating an expression over ranges of values, to learn what a filter can say about rows that were not read.

use staffa_columns::{Buffer, Column};
use staffa_types::DataType;

use crate::evaluate::either;
use crate::{Bounding, Expr, Kind, Nulls};

/// Each row describes a set of values, such as a granule's: all but NULL lie between `low` and `high`.
#[derive(Clone)]
pub struct Bounds {
    /// Flat or constant, and never Nullable.
    pub low: Column,
    pub high: Column,
    /// Not zero where the set may hold NULL.
    pub nulls: Option<Buffer<u8>>,
}

/// Bounds on `expr` for `rows` sets, given those of the columns that it reads, or `None` if nothing is known.
pub fn bounds_of(expr: &Expr, rows: usize, input: &dyn Fn(usize) -> Option<Bounds>) -> Option<Bounds> {
    let known = match expr.kind() {
        Kind::Input(position) => input(*position),
        Kind::Constant(column) => {
            let (nulls, value) = column.repeat(rows).split_nulls();
            Some(Bounds { low: value.clone(), high: value, nulls })
        }
        Kind::Call(..) => bounds_of_call(expr, rows, input),
    };
    // A condition about which nothing is known must not hide what is known about its neighbours in an AND.
    known.or_else(|| {
        let every = |byte: u8| Column::from(vec![byte]).repeat(rows);
        let nulls = expr.data_type().is_nullable().then(|| vec![1; rows].into());
        matches!(expr.data_type().base(), DataType::UInt8 | DataType::Bool).then(|| Bounds {
            low: every(0),
            high: every(u8::MAX),
            nulls,
        })
    })
}

fn bounds_of_call(expr: &Expr, rows: usize, input: &dyn Fn(usize) -> Option<Bounds>) -> Option<Bounds> {
    let (function, arguments) = expr.as_call()?;
    if matches!(function.bounding, Bounding::Unknown) {
        return None;
    }
    let arguments = arguments.iter().map(|argument| bounds_of(argument, rows, input)).collect::<Option<Vec<_>>>()?;
    let at = |end: fn(&Bounds) -> &Column| {
        (function.kernel)(&arguments.iter().map(end).cloned().collect::<Vec<_>>(), rows).ok()
    };
    let (low, high) = match &function.bounding {
        Bounding::Unknown => return None,
        Bounding::Increasing => (at(|bounds| &bounds.low)?, at(|bounds| &bounds.high)?),
        Bounding::Decreasing => (at(|bounds| &bounds.high)?, at(|bounds| &bounds.low)?),
        Bounding::Custom(rule) => rule(&arguments, rows).ok()?,
    };
    let ((low_nulls, low), (high_nulls, high)) = (low.flatten().split_nulls(), high.flatten().split_nulls());
    if low_nulls.iter().chain(&high_nulls).any(|nulls| nulls.contains(&1)) {
        return None;
    }
    let may_be_null = expr.data_type().is_nullable() || function.nulls == Nulls::Propagate;
    let masks = arguments.into_iter().filter_map(|bounds| bounds.nulls).filter(|_| may_be_null);
    Some(Bounds { low, high, nulls: masks.fold(None, |all, mask| Some(either(all, mask))) })
}
