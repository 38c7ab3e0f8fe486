use std::sync::Arc;

use staffa_columns::{Batch, Column};
use staffa_disk::{Disk, MemoryDisk};
use staffa_expr::Expr;
use staffa_plan::Segment;
use staffa_runtime::Context;
use staffa_types::{DataType, Field, Result, Value};

use super::*;

fn types() -> Vec<DataType> {
    let (text, number) = (DataType::String, DataType::Int32);
    let nested = DataType::array(DataType::tuple([text.nullable(), DataType::array(number.clone())]));
    vec![DataType::UInt8, text.clone(), text.nullable(), number.nullable(), DataType::Float64, nested]
}

fn random_value(random: &mut fastrand::Rng, data_type: &DataType) -> Value {
    match data_type {
        DataType::Nullable(_) if random.u8(..4) == 0 => Value::Null,
        DataType::Nullable(inner) => random_value(random, inner),
        DataType::String => {
            Value::String(random.u8(..60).to_string().repeat([0, 1, 30, 9000][random.usize(..4)]).into())
        }
        DataType::Float64 => Value::Float(random.f64()),
        DataType::Array(element) => Value::Array((0..random.u8(..3)).map(|_| random_value(random, element)).collect()),
        DataType::Tuple(fields) => {
            Value::Tuple(fields.iter().map(|field| random_value(random, &field.data_type)).collect())
        }
        _ => Value::Int(random.i128(0..9)),
    }
}

struct Table {
    schema: Arc<Schema>,
    disk: Arc<MemoryDisk>,
    context: Context,
}

impl Table {
    fn new(settings: SchemaSettings, key: &[usize]) -> Self {
        let columns = types().into_iter().enumerate().map(|(n, t)| (Field::new(format!("c/{n}"), t), Compression::Lz4));
        let key = key.iter().map(|column| Expr::input(*column, types()[*column].clone())).collect();
        let schema = Arc::new(Schema::new(columns.collect(), key, settings).unwrap());
        Self { schema, disk: Arc::new(MemoryDisk::new()), context: Context::unlimited(2) }
    }

    fn create(&self, name: &str, write: impl FnOnce(&Folder) -> Result<Written>) -> Part {
        let folder = Folder { disk: self.disk.clone(), path: format!("/{name}").into() };
        let location = write(&folder).unwrap().packed.map_or(Location::Folder(folder), Location::Packed);
        Part::new(self.schema.clone(), location, Cache::new(1 << 20))
    }

    fn insert(&self, name: &str, rows: &[Vec<Value>]) -> Part {
        let column = |(index, data_type): (usize, &DataType)| {
            Column::from_values(data_type, &rows.iter().map(|row| row[index].clone()).collect::<Vec<_>>())
        };
        let batch = Batch::new(types().iter().enumerate().map(column).collect(), rows.len());
        self.create(name, |folder| write_part(&self.context, &self.schema, vec![batch], folder))
    }
}

fn random_rows(random: &mut fastrand::Rng, count: usize) -> Vec<Vec<Value>> {
    (0..count).map(|_| types().iter().map(|data_type| random_value(random, data_type)).collect()).collect()
}

/// Reads every `step`th row of each granule, and checks it against the granule's bounds.
fn read(part: &Part, step: usize) -> Result<Vec<(u64, Vec<Value>)>> {
    let mut all = Vec::new();
    part.sorted_by()?;
    for (granule, ends) in part.granule_starts()?.windows(2).enumerate() {
        let rows: Vec<u32> = (0..(ends[1] - ends[0]) as u32).step_by(step).collect();
        let mut values: Vec<_> = rows.iter().map(|row| (ends[0] + u64::from(*row), Vec::new())).collect();
        for position in 0..types().len() {
            let column = part.reader(position)?.read(granule, (step > 1).then_some(&rows))?;
            let bounds = part.bounds(position, granule..granule + 1)?.map(|known| known.bounds);
            for (row, (_, values)) in values.iter_mut().enumerate() {
                let value = values.push_mut(column.value(row));
                assert!(bounds.as_ref().is_none_or(|bounds| match value {
                    Value::Null => bounds.nulls.as_ref().is_some_and(|nulls| nulls[0] == 1),
                    _ => bounds.low.value(0) <= *value && *value <= bounds.high.value(0),
                }));
            }
        }
        all.extend(values);
    }
    Ok(all)
}

#[test]
fn merged_parts_hold_the_rows_in_stable_key_order() {
    let mut random = fastrand::Rng::with_seed(11);
    for round in 0..18 {
        let settings = SchemaSettings {
            index_granularity: [1, 7, 64][round % 3],
            min_bytes_for_wide_part: [0, u64::MAX][round % 2],
        };
        let key = [&[][..], &[0], &[1, 0]][round / 6];
        let table = Table::new(settings, key);
        let inserts: Vec<_> = [40, 1, 70].map(|count| random_rows(&mut random, count)).into();
        let parts: Vec<_> = inserts.iter().enumerate().map(|(n, rows)| table.insert(&n.to_string(), rows)).collect();
        let merged = table
            .create("merged", |folder| merge_parts(&table.context, &table.schema, &Vec::from_iter(&parts), folder));
        let mut expected = inserts.concat();
        let key_of = |row: &[Value]| key.iter().map(|column| row[*column].clone()).collect::<Vec<_>>();
        expected.sort_by(|a, b| key_of(a).partial_cmp(&key_of(b)).unwrap());
        for step in [5, 1] {
            let rows = read(&merged, step).unwrap();
            assert!(step > 1 || rows.len() == expected.len());
            assert!(rows.iter().all(|(row, values)| *values == expected[*row as usize]));
        }
        if let Some((column, index)) = merged.sorted_by().unwrap() {
            for (mark, start) in merged.granule_starts().unwrap().iter().enumerate() {
                assert_eq!(index.value(mark), expected[(*start as usize).min(expected.len() - 1)][column]);
            }
        }
    }
}

#[test]
fn damage_to_any_file_that_is_read_is_an_error_that_names_it() {
    let mut random = fastrand::Rng::with_seed(12);
    let table = Table::new(SchemaSettings { index_granularity: 8, min_bytes_for_wide_part: 0 }, &[0]);
    let location = table.insert("part", &random_rows(&mut random, 20)).location().clone();
    for name in table.disk.list("/part".as_ref()).unwrap() {
        if [files::CHECKSUMS, files::COUNT].contains(&&*name) {
            continue;
        }
        let path = std::path::Path::new("/part").join(&name);
        let sound = table.disk.read(&path).unwrap();
        let mut flipped = sound.clone();
        flipped[random.usize(..sound.len() / 2)] ^= 4;
        for damaged in [&flipped[..], &sound[..sound.len() / 2]] {
            table.disk.write(&path, damaged).unwrap();
            let error = read(&Part::new(table.schema.clone(), location.clone(), Cache::new(0)), 1).unwrap_err();
            assert!(error.message().contains(&name), "{error}");
        }
        table.disk.write(&path, &sound).unwrap();
    }
}
