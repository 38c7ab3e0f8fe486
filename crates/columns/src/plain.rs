//! Single values as bytes, as ClickHouse's RowBinary writes them.
//!
//! Equal values give equal bytes, so this also serves as the key of any type in a hash table.

use staffa_types::{Result, error};

use crate::{Builder, Column};

pub fn write(column: &Column, row: usize, out: &mut Vec<u8>) {
    match column {
        Column::Numbers(numbers) => {
            let width = numbers.primitive().width();
            out.extend_from_slice(&numbers.bytes()[row * width..][..width]);
        }
        Column::Strings(strings) => write_string(strings.get(row), out),
        Column::Nullable(nullable) => {
            out.push(nullable.nulls[row]);
            if nullable.nulls[row] == 0 {
                write(&nullable.values, row, out);
            }
        }
        Column::Array(array) => {
            write_varint(array.range(row).len() as u64, out);
            array.range(row).for_each(|index| write(&array.elements, index, out));
        }
        Column::Tuple(tuple) => tuple.fields.iter().for_each(|field| write(field, row, out)),
        Column::Constant(_) | Column::Coded(_) => {
            let (column, row) = column.resolve(row);
            write(column, row, out);
        }
    }
}

/// Moves one value from the front of `input` to `builder`.
pub fn read(input: &mut &[u8], builder: &mut Builder) -> Result<()> {
    match builder {
        Builder::Numbers(numbers) => numbers.push_bytes(read_bytes(input, numbers.primitive().width())?),
        Builder::Strings(strings) => strings.push(read_string(input)?),
        Builder::Nullable { nulls, values } => {
            let is_null = read_bytes(input, 1)?[0] != 0;
            nulls.push(is_null.into());
            if is_null { values.push_default() } else { read(input, values)? }
        }
        Builder::Array { offsets, elements } => {
            for _ in 0..read_varint(input)? {
                read(input, elements)?;
            }
            offsets.push(elements.len() as u64);
        }
        Builder::Tuple { rows, fields } => {
            fields.iter_mut().try_for_each(|field| read(input, field))?;
            *rows += 1;
        }
    }
    Ok(())
}

pub fn write_varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

pub fn read_varint(input: &mut &[u8]) -> Result<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = read_bytes(input, 1)?[0];
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(error!(INCORRECT_DATA, "A variable-length integer is longer than ten bytes"))
}

pub fn write_string(bytes: &[u8], out: &mut Vec<u8>) {
    write_varint(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

pub fn read_string<'a>(input: &mut &'a [u8]) -> Result<&'a [u8]> {
    let length = read_varint(input)?;
    read_bytes(input, usize::try_from(length).unwrap_or(usize::MAX))
}

#[inline]
pub fn read_bytes<'a>(input: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    input.split_off(..count).ok_or_else(|| error!(CANNOT_READ_ALL_DATA, "The data ends in the middle of a value"))
}
