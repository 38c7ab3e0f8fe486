//! Converting a column from one type to another.

mod number;
mod text;
mod time;

use std::sync::Arc;

use staffa_columns::{Column, present_rows};
use staffa_expr::{Bounding, Resolved};
use staffa_types::{DataType, Error, Field, Result, Zone, bail, error};

pub(crate) use text::parse_or_null;
pub(crate) use time::{is_date, is_instant};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// As CAST: integers wrap, and NULL needs a Nullable target.
    Wrap,
    /// As INSERT: what does not fit is an error, and NULL becomes the default.
    Checked,
}

/// Takes a flat column.
type Converter = Box<dyn Fn(&Column) -> Result<Column> + Send + Sync>;

/// A function that converts its first argument. `zone` overrides the one in which an instant becomes a date.
pub(crate) fn resolve(from: &DataType, to: &DataType, mode: Mode, zone: Option<Zone>) -> Result<Resolved> {
    let convert = converter(from, to, mode, zone)?;
    let resolved = Resolved::new(to.clone(), move |arguments, _| convert(&arguments[0].flatten()));
    let fills_nulls = mode == Mode::Checked && from.is_nullable() && !to.is_nullable();
    Ok(if fills_nulls { resolved } else { resolved.bounding(bounding(from.base(), to.base(), zone)?) })
}

/// A conversion that keeps the order of the values that fit also keeps it between two bounds that fit.
fn bounding(from: &DataType, to: &DataType, zone: Option<Zone>) -> Result<Bounding> {
    let keeps_order = match (from, to) {
        (DataType::String, DataType::String) => true,
        (DataType::Nothing, _) | (_, DataType::Bool) => from == to,
        // A small number counts days, and a large one seconds.
        (_, DataType::Date | DataType::Date32) => from.is_date_or_time(),
        _ => from.primitive().is_some() && to.primitive().is_some(),
    };
    if !keeps_order {
        return Ok(Bounding::Unknown);
    }
    let convert = converter(from, to, Mode::Checked, zone)?;
    let clock = (is_instant(from) && is_date(to)).then(|| (from.scale(), zone.unwrap_or(from.zone())));
    Ok(Bounding::Custom(Box::new(move |arguments, _| {
        let (mut low, mut high) = (arguments[0].low.flatten(), arguments[0].high.flatten());
        if let Some((scale, zone)) = clock {
            (low, high) = time::extremes_on_the_clock(&low, &high, scale, zone);
        }
        Ok((convert(&low)?, convert(&high)?))
    })))
}

fn converter(from: &DataType, to: &DataType, mode: Mode, zone: Option<Zone>) -> Result<Converter> {
    let (from, to) = (from.without_low_cardinality(), to.without_low_cardinality());
    let target = to.clone();
    Ok(match (from, to) {
        _ if from == to => Box::new(|column| Ok(column.clone())),
        (DataType::Nothing, _) => Box::new(move |column| Ok(Column::defaults(&target, column.len()).flatten())),
        (DataType::Nullable(_), _) | (_, DataType::Nullable(_)) => nullable(from, to, mode, zone)?,
        (_, DataType::Nothing) => bail!(CANNOT_CONVERT_TYPE, "Cannot convert {from} to {to}"),
        (_, DataType::String) => text::writer(from),
        (DataType::String, _) => text::parser(to, mode),
        (DataType::Array(from), DataType::Array(to)) => array(converter(from, to, mode, None)?),
        (DataType::Tuple(from), DataType::Tuple(to)) if from.len() == to.len() => tuple(from, to, mode)?,
        (_, DataType::Array(_) | DataType::Tuple(_)) => bail!(TYPE_MISMATCH, "Cannot convert {from} to {to}"),
        (DataType::Array(_) | DataType::Tuple(_), _) => {
            bail!(ILLEGAL_TYPE_OF_ARGUMENT, "Cannot convert {from} to {to}")
        }
        _ => {
            let from = from.clone();
            Box::new(move |column| match target.is_date_or_time() {
                true => time::convert(column, &from, &target, zone),
                false => number::convert(column, &from, &target, mode),
            })
        }
    })
}

/// Over bounds it is given columns without their Nullable, so it asks the column, not the type.
fn nullable(from: &DataType, to: &DataType, mode: Mode, zone: Option<Zone>) -> Result<Converter> {
    let target = to.clone();
    let convert: Converter = match (from.base(), to.base()) {
        (DataType::String, base) if mode == Mode::Wrap && to.is_nullable() && base.primitive().is_some() => {
            let base = base.clone();
            Box::new(move |column| Ok(parse_or_null(column, &base)))
        }
        (from, to) => converter(from, to, mode, zone)?,
    };
    Ok(Box::new(move |column| {
        let (nulls, values) = column.split_nulls();
        let on_present_rows = |nulls: &[u8]| {
            let present = present_rows(nulls);
            Ok(convert(&values.take(&present))?.spread(&present, nulls.len()))
        };
        let Some(nulls) = nulls.filter(|nulls| nulls.contains(&1)) else {
            return Ok(match convert(&values)? {
                parsed @ Column::Nullable(_) => parsed,
                values if target.is_nullable() => Column::nullable(vec![0; values.len()].into(), values),
                values => values,
            });
        };
        if !target.is_nullable() {
            if mode == Mode::Wrap {
                bail!(CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, "Cannot convert NULL to {target}, which is not Nullable");
            }
            return on_present_rows(&nulls);
        }
        // The filler under a NULL may be a value that does not convert.
        Ok(match convert(&values).or_else(|_| on_present_rows(&nulls))?.split_nulls() {
            (Some(more), values) => Column::nullable(nulls.iter().zip(&*more).map(|(a, b)| a | b).collect(), values),
            (None, values) => Column::nullable(nulls, values),
        })
    }))
}

fn array(convert: Converter) -> Converter {
    Box::new(move |column| {
        let Column::Array(array) = column else { unreachable!("an array type has an array column") };
        let offsets = match array.offsets[0] {
            0 => array.offsets.clone(),
            first => array.offsets.iter().map(|offset| offset - first).collect(),
        };
        Ok(Column::array(offsets, convert(&array.elements.slice(array.used_range()))?))
    })
}

/// Fields go by name if the two tuples share names, and by position if not.
fn tuple(from: &Arc<[Field]>, to: &Arc<[Field]>, mode: Mode) -> Result<Converter> {
    let namesake = |field: &Field| from.iter().position(|other| !field.name.is_empty() && other.name == field.name);
    let by_name = to.iter().any(|field| namesake(field).is_some());
    let mut fields = Vec::new();
    for (position, field) in to.iter().enumerate() {
        let missing = || error!(TYPE_MISMATCH, "{} has no field {}", DataType::Tuple(from.clone()), field.name);
        let source = if by_name { namesake(field).ok_or_else(missing)? } else { position };
        fields.push((source, converter(&from[source].data_type, &field.data_type, mode, None)?));
    }
    Ok(Box::new(move |column| {
        let Column::Tuple(tuple) = column else { unreachable!("a tuple type has a tuple column") };
        let converted = fields.iter().map(|(source, convert)| convert(&tuple.fields[*source]));
        Ok(Column::tuple(tuple.rows, converted.collect::<Result<Vec<_>>>()?))
    }))
}

/// Names the first value that `fits` refuses. `fits` takes any stretch of the column, so that halving finds it.
#[cold]
fn out_of_range(column: &Column, from: &DataType, to: &DataType, fits: &dyn Fn(&Column) -> bool) -> Error {
    let mut suspects = column.clone();
    while suspects.len() > 1 {
        let (middle, end) = (suspects.len() / 2, suspects.len());
        suspects = suspects.slice(if fits(&suspects.slice(0..middle)) { middle..end } else { 0..middle });
    }
    let text = staffa_text::to_strings(from, &suspects, staffa_text::Style::Raw);
    let value = String::from_utf8_lossy(text.iter().next().unwrap_or_default());
    if from.is_decimal() || to.is_decimal() {
        error!(DECIMAL_OVERFLOW, "The {from} value {value} does not fit in {to}")
    } else {
        error!(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "The {from} value {value} does not fit in {to}")
    }
}

/// Runs a conversion that gives `None` for values that do not fit, and turns that into an error.
fn or_out_of_range(
    column: &Column,
    from: &DataType,
    to: &DataType,
    convert: &dyn Fn(&Column) -> Option<Column>,
) -> Result<Column> {
    convert(column).ok_or_else(|| out_of_range(column, from, to, &|part| convert(part).is_some()))
}
