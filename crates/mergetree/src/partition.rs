//! Splitting rows by the partition key, and naming each partition as ClickHouse does.

use staffa_codecs::hash::sip_hash_128;
use staffa_columns::{Batch, Column, StringSet, plain};
use staffa_expr::{Evaluator, Expr};
use staffa_text::calendar::civil_from_days;
use staffa_text::{ColumnWriter, Style};
use staffa_types::{DataType, Primitive, Result, Value, bail};

/// Each partition's id and rows, in order of first appearance. More than `most` are refused, unless that is zero.
pub fn split(key: &[Expr], batches: Vec<Batch>, most: u64) -> Result<Vec<(String, Vec<Batch>)>> {
    if key.is_empty() {
        return Ok(vec![("all".to_owned(), batches)]);
    }
    let (mut evaluator, mut known, mut bytes) = (Evaluator::new(key, true), StringSet::default(), Vec::new());
    let mut partitions: Vec<(String, Vec<Batch>)> = Vec::new();
    // The rows that the current batch has in each partition, and the partitions where it has any.
    let (mut rows_of, mut touched): (Vec<Vec<u32>>, _) = (Vec::new(), Vec::new());
    for batch in batches.into_iter().filter(|batch| batch.rows > 0) {
        let values = evaluator.evaluate(&batch)?;
        for row in 0..if values.iter().all(is_uniform) { 1 } else { batch.rows } {
            bytes.clear();
            values.iter().for_each(|column| plain::write(column, row, &mut bytes));
            let partition = known.insert(&bytes) as usize;
            if partition == partitions.len() {
                if most > 0 && partition as u64 == most {
                    bail!(
                        TOO_MANY_PARTS,
                        "One block of the INSERT has more than {most} partitions. Use a coarser partition key, such \
                         as a month, or raise max_partitions_per_insert_block"
                    );
                }
                partitions.push((id(key, &values, row), Vec::new()));
                rows_of.push(Vec::new());
            }
            if rows_of[partition].is_empty() {
                touched.push(partition);
            }
            rows_of[partition].push(row as u32);
        }
        let is_whole = touched.len() == 1;
        for partition in touched.drain(..) {
            partitions[partition].1.push(if is_whole { batch.clone() } else { batch.take(&rows_of[partition]) });
            rows_of[partition].clear();
        }
    }
    Ok(partitions)
}

/// Whether all rows, of which there are some, are known to be equal.
fn is_uniform(column: &Column) -> bool {
    let Column::Numbers(numbers) = column else { return column.as_constant().is_some() };
    let (bytes, width) = (numbers.bytes(), numbers.primitive().width());
    bytes[width..] == bytes[..bytes.len() - width]
}

/// The key's value in the one row of `row`, as `system.parts` shows it.
pub fn text(key: &[Expr], row: &Batch) -> Result<Vec<u8>> {
    let mut values = Evaluator::new(key, false).evaluate(row)?;
    let (data_type, column) = match key {
        [] => return Ok(b"tuple()".into()),
        [only] => (only.data_type().clone(), values.remove(0)),
        _ => (DataType::tuple(key.iter().map(|part| part.data_type().clone())), Column::tuple(1, values)),
    };
    let mut text = Vec::new();
    ColumnWriter::new(&data_type, &column, Style::Raw).write(0, &mut text);
    Ok(text)
}

fn id(key: &[Expr], values: &[Column], row: usize) -> String {
    let values = || key.iter().zip(values).map(|(key, column)| (key.data_type().base(), column.value(row)));
    let readable = values().map(|(data_type, value)| match (data_type, value) {
        (DataType::Date, Value::Int(days)) => {
            let (year, month, day) = civil_from_days(days as i32);
            Some(format!("{year:04}{month:02}{day:02}"))
        }
        (DataType::Decimal { .. } | DataType::DateTime64 { .. } | DataType::Int128, _) => None,
        (_, Value::Int(number)) => Some(number.to_string()),
        _ => None,
    });
    readable.collect::<Option<Vec<_>>>().map(|numbers| numbers.join("-")).unwrap_or_else(|| {
        let mut bytes = Vec::new();
        values().for_each(|(data_type, value)| write_tagged(data_type, &value, &mut bytes));
        format!("{:032x}", u128::from_be_bytes(sip_hash_128(&bytes)))
    })
}

/// The tags are those of ClickHouse's `Field`.
fn write_tagged(data_type: &DataType, value: &Value, out: &mut Vec<u8>) {
    let mut write = |tag: u8, body: &[u8]| {
        out.push(tag);
        out.extend_from_slice(body);
    };
    let is_scaled = matches!(data_type, DataType::Decimal { .. } | DataType::DateTime64 { .. });
    match (value, data_type.primitive().unwrap_or(Primitive::U8)) {
        (Value::Null, _) => write(0, &[]),
        (Value::Int(number), primitive) if is_scaled => {
            write(17 + primitive.width().ilog2() as u8, &number.to_le_bytes()[..primitive.width()]);
        }
        (Value::Int(number), Primitive::I128) => write(5, &number.to_le_bytes()),
        (Value::Int(number), primitive) => write(1 + u8::from(primitive.is_signed()), &number.to_le_bytes()[..8]),
        (Value::Float(number), _) => write(3, &number.to_le_bytes()),
        (Value::UInt128(number), _) => write(4, &number.to_le_bytes()),
        (Value::String(bytes), _) => write(16, &[&(bytes.len() as u64).to_le_bytes(), &bytes[..]].concat()),
        (Value::Array(items) | Value::Tuple(items), _) => {
            write(if matches!(value, Value::Array(_)) { 17 } else { 18 }, &(items.len() as u64).to_le_bytes());
            for (index, item) in items.iter().enumerate() {
                match data_type {
                    DataType::Array(element) => write_tagged(element.base(), item, out),
                    DataType::Tuple(fields) => write_tagged(fields[index].data_type.base(), item, out),
                    _ => {}
                }
            }
        }
    }
}
