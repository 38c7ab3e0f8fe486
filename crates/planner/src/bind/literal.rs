//! The types of literals.

use staffa_columns::Column;
use staffa_expr::Expr;
use staffa_sql::ast::{self, Literal};
use staffa_types::{DataType, Value, common_supertype};

/// From this length a list of literals is built as one column, not as a call with an argument for each.
const LONG_LIST: usize = 32;

pub fn scalar(literal: &Literal) -> Expr {
    Expr::literal(value(literal), data_type(literal))
}

/// The array of a long list of literals that have a common type.
pub fn long_array(items: &[ast::Expr]) -> Option<Expr> {
    if items.len() < LONG_LIST {
        return None;
    }
    let (mut types, mut values) = (Vec::new(), Vec::with_capacity(items.len()));
    for item in items {
        let ast::Expr::Literal(literal) = item else { return None };
        let data_type = data_type(literal);
        if !types.contains(&data_type) {
            types.push(data_type);
        }
        values.push(value(literal));
    }
    let element = common_supertype(&types).ok()?;
    if element.base().is_float() {
        for value in &mut values {
            if let Value::Int(integer) = *value {
                *value = Value::Float(integer as f64);
            }
        }
    }
    Some(array(Column::from_values(&element, &values), element))
}

/// The constant array of all the column's values.
pub fn array(elements: Column, element_type: DataType) -> Expr {
    let offsets = [0, elements.len() as u64].into_iter().collect();
    Expr::constant(&Column::array(offsets, elements), DataType::array(element_type))
}

fn value(literal: &Literal) -> Value {
    match literal {
        Literal::Null => Value::Null,
        Literal::Bool(truth) => Value::Int((*truth).into()),
        Literal::UInt(number) => Value::Int((*number).into()),
        Literal::Int(number) => Value::Int((*number).into()),
        Literal::Float(float) => Value::Float(float.value),
        Literal::String(bytes) => Value::String(bytes.clone()),
    }
}

fn data_type(literal: &Literal) -> DataType {
    match literal {
        Literal::Null => DataType::null(),
        Literal::Bool(_) => DataType::Bool,
        Literal::UInt(..=0xff) => DataType::UInt8,
        Literal::UInt(..=0xffff) => DataType::UInt16,
        Literal::UInt(..=0xffff_ffff) => DataType::UInt32,
        Literal::UInt(_) => DataType::UInt64,
        Literal::Int(-0x80..) => DataType::Int8,
        Literal::Int(-0x8000..) => DataType::Int16,
        Literal::Int(-0x8000_0000..) => DataType::Int32,
        Literal::Int(_) => DataType::Int64,
        Literal::Float(_) => DataType::Float64,
        Literal::String(_) => DataType::String,
    }
}
