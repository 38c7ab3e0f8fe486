//! CSV gives each element of a tuple a field of its own, named like `point.x` or `pair.1`.

use staffa_columns::Column;
use staffa_types::{DataType, Field};

/// An element's name, or its position if it has none.
pub fn element_name(index: usize, element: &Field) -> String {
    if element.name.is_empty() { (index + 1).to_string() } else { element.name.clone() }
}

pub fn spread_field(field: &Field) -> Vec<Field> {
    let DataType::Tuple(elements) = &field.data_type else { return vec![field.clone()] };
    let spread = |(index, element): (usize, &Field)| {
        let name = format!("{}.{}", field.name, element_name(index, element));
        spread_field(&Field::new(name, element.data_type.clone()))
    };
    elements.iter().enumerate().flat_map(spread).collect()
}

pub fn spread_column(data_type: &DataType, column: &Column, out: &mut Vec<Column>) {
    if let DataType::Tuple(elements) = data_type
        && let Column::Tuple(tuple) = column.flatten()
    {
        elements.iter().zip(&tuple.fields).for_each(|(element, column)| spread_column(&element.data_type, column, out));
    } else {
        out.push(column.clone());
    }
}

/// Undoes [`spread_column`], taking columns from the front of `spread`.
pub fn gather_column(data_type: &DataType, rows: usize, spread: &mut &[Column]) -> Column {
    match data_type {
        DataType::Tuple(elements) => {
            Column::tuple(rows, elements.iter().map(|element| gather_column(&element.data_type, rows, spread)))
        }
        _ => spread.split_off_first().expect("a column for each element").clone(),
    }
}
