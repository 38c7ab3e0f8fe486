//! The right side of IN as a column of the left side's type.

use staffa_columns::{Builder, Column, present_rows};
use staffa_expr::numeric::{limits, rescale};
use staffa_text::{Style, to_strings};
use staffa_types::{DataType, Result, Value, bail};

use crate::compare::exact::{Place, place};

/// The candidates in the one-row `constant` that a value of type `to` can equal.
pub(super) fn of_type(to: &DataType, constant: &Column, from: &DataType) -> Result<Column> {
    let mut builder = Builder::new(to);
    let is_one_value = std::mem::discriminant(from) == std::mem::discriminant(to) && depth(from) <= depth(to);
    match (from, constant) {
        (DataType::Array(element), Column::Array(array)) if !is_one_value => {
            add(&array.elements.slice(array.range(0)), element, to, &mut builder)?;
        }
        (DataType::Tuple(fields), Column::Tuple(tuple)) if !is_one_value => {
            for (column, field) in tuple.fields.iter().zip(fields.iter()) {
                add(column, &field.data_type, to, &mut builder)?;
            }
        }
        _ => add(constant, from, to, &mut builder)?,
    }
    Ok(builder.finish())
}

fn depth(data_type: &DataType) -> usize {
    match data_type {
        DataType::Array(element) => 1 + depth(element),
        DataType::Tuple(fields) => 1 + fields.iter().map(|field| depth(&field.data_type)).max().unwrap_or(0),
        _ => 0,
    }
}

fn add(column: &Column, from: &DataType, to: &DataType, builder: &mut Builder) -> Result<()> {
    let from = from.base();
    let column = match column.split_nulls() {
        (Some(nulls), values) => values.take(&present_rows(&nulls)),
        (None, values) => values,
    };
    // A subquery may give millions of values, nearly always of a type that converts as a whole.
    let whole = match to.primitive() {
        _ if from == to && !matches!(to, DataType::Tuple(_)) => Some(column.clone()),
        Some(target) if from.is_integer() && to.is_integer() => rescale(&column, 0, target, &limits(target)),
        _ => None,
    };
    if let Some(whole) = whole {
        builder.append(&whole);
        return Ok(());
    }
    for row in 0..column.len() {
        if let Some(value) = equivalent(column.value(row), from, to, false)? {
            builder.push_value(&value);
        }
    }
    Ok(())
}

/// The value of type `to` that equals `value`, if there is one. NULL equals NULL only inside an array.
fn equivalent(value: Value, from: &DataType, to: &DataType, in_array: bool) -> Result<Option<Value>> {
    Ok(match (value, from.base(), to.base()) {
        (Value::Null, ..) => (in_array && to.is_nullable()).then_some(Value::Null),
        (.., DataType::Nothing) => None,
        (Value::Array(items), DataType::Array(from), DataType::Array(to)) => {
            let items = items.into_iter().map(|item| equivalent(item, from, to, true));
            items.collect::<Result<Option<_>>>()?.map(Value::Array)
        }
        (Value::Tuple(items), DataType::Tuple(from), DataType::Tuple(to)) if from.len() == to.len() => {
            let items = items.into_iter().zip(from.iter().zip(to.iter()));
            let items = items.map(|(item, (from, to))| equivalent(item, &from.data_type, &to.data_type, in_array));
            items.collect::<Result<Option<_>>>()?.map(Value::Tuple)
        }
        (Value::Array(_) | Value::Tuple(_), from, to) => bail!(TYPE_MISMATCH, "Cannot look for {to} among {from}"),
        (value, from, to) if from == to => Some(value),
        (value, from, DataType::String) => {
            Some(Value::String(to_strings(from, &Column::from_values(from, &[value]), Style::Raw).get(0).to_vec()))
        }
        (value, from, to) => match place(&value, from, to)? {
            Place::At(value) => Some(value),
            _ => None,
        },
    })
}
