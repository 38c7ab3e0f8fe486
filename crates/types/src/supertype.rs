//! The smallest type that holds every value of several others, as ClickHouse chooses it.

use crate::{DataType, Field, Primitive, Result, error};

pub fn common_supertype(types: &[DataType]) -> Result<DataType> {
    find(&types.iter().collect::<Vec<_>>()).ok_or_else(|| {
        let names: Vec<_> = types.iter().map(DataType::to_string).collect();
        error!(NO_COMMON_TYPE, "There is no supertype for types {}", names.join(", "))
    })
}

fn find(types: &[&DataType]) -> Option<DataType> {
    let types: Vec<_> = types.iter().copied().filter(|t| **t != DataType::Nothing).collect();
    let Some(&first) = types.first() else { return Some(DataType::Nothing) };
    if types.iter().all(|t| *t == first) {
        return Some(first.clone());
    }
    let is_low_cardinality = |t: &&DataType| matches!(t, DataType::LowCardinality(_));
    if types.iter().any(is_low_cardinality) {
        let inner = find(&types.iter().map(|t| t.without_low_cardinality()).collect::<Vec<_>>())?;
        return Some(if types.iter().all(is_low_cardinality) { inner.low_cardinality() } else { inner });
    }
    if types.iter().any(|t| t.is_nullable()) {
        let inner = find(&types.iter().map(|t| t.base()).collect::<Vec<_>>())?;
        return Some(inner.nullable()).filter(DataType::is_nullable);
    }
    match first {
        DataType::Array(_) => {
            let elements = types.iter().map(|t| if let DataType::Array(element) = t { Some(&**element) } else { None });
            find(&elements.collect::<Option<Vec<_>>>()?).map(DataType::array)
        }
        DataType::Tuple(fields) => tuples(&types, fields),
        _ if types.iter().all(|t| t.is_date_or_time()) => Some(times(&types)),
        _ if !types.iter().all(|t| t.is_number()) => None,
        _ if types.iter().any(|t| t.is_decimal()) => decimals(&types),
        _ if types.iter().all(|t| matches!(t, DataType::Bool | DataType::UInt8)) => Some(first.clone()),
        _ => numbers(&types),
    }
}

fn tuples(types: &[&DataType], first: &[Field]) -> Option<DataType> {
    let mut all = Vec::new();
    for data_type in types {
        let DataType::Tuple(fields) = data_type else { return None };
        all.push(Some(fields).filter(|fields| fields.len() == first.len())?);
    }
    let same_names = all.iter().all(|fields| fields.iter().zip(first).all(|(a, b)| a.name == b.name));
    let field = |index: usize| {
        let data_type = find(&all.iter().map(|fields| &fields[index].data_type).collect::<Vec<_>>())?;
        Some(Field::new(if same_names { &first[index].name } else { "" }, data_type))
    };
    (0..first.len()).map(field).collect::<Option<_>>().map(DataType::Tuple)
}

fn times(types: &[&DataType]) -> DataType {
    let finest = types.iter().filter(|t| matches!(t, DataType::DateTime64 { .. })).rev().max_by_key(|t| t.scale());
    let with_time = types.iter().find(|t| matches!(t, DataType::DateTime(_)));
    match (finest, with_time) {
        (Some(&finest), _) => finest.clone(),
        (None, None) => DataType::Date32,
        (None, Some(time)) if types.contains(&&DataType::Date32) => {
            DataType::DateTime64 { scale: 0, zone: time.explicit_zone() }
        }
        (None, Some(&time)) => time.clone(),
    }
}

fn decimals(types: &[&DataType]) -> Option<DataType> {
    let scale = types.iter().map(|t| t.scale()).max()?;
    let mut needed = scale;
    for data_type in types {
        needed = needed.max(match data_type {
            DataType::Decimal { precision, .. } => *precision,
            DataType::Bool | DataType::Int8 | DataType::UInt8 => scale + 3,
            DataType::Int16 | DataType::UInt16 => scale + 5,
            DataType::Int32 | DataType::UInt32 => scale + 10,
            DataType::Int64 => scale + 19,
            DataType::UInt64 => scale + 20,
            _ => return None,
        });
    }
    let precision = [9, 18, 38].into_iter().find(|precision| *precision >= needed)?;
    Some(DataType::Decimal { precision, scale })
}

fn numbers(types: &[&DataType]) -> Option<DataType> {
    let widest = |wanted: fn(Primitive) -> bool| {
        types.iter().filter_map(|t| t.primitive()).filter(|p| wanted(*p)).map(Primitive::width).max().unwrap_or(0)
    };
    let float = widest(Primitive::is_float);
    let signed = widest(|p| p.is_signed() && !p.is_float());
    let unsigned = widest(|p| !p.is_signed());
    if float > 0 {
        // A float holds integers of half its width exactly.
        return match float.max(2 * signed.max(unsigned)) {
            4 => Some(DataType::Float32),
            8 => Some(DataType::Float64),
            _ => None,
        };
    }
    let width = if signed > 0 { signed.max(2 * unsigned) } else { unsigned };
    Primitive::integer(signed > 0, width).map(DataType::from)
}
