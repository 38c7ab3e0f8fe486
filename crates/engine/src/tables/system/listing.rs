//! A system table as a list of things, and for each column a way to get its value from one.

use std::sync::Arc;

use staffa_columns::{BATCH_ROWS, Batch, Column};
use staffa_plan::{Storage, Table};
use staffa_runtime::batches_source;
use staffa_types::{DataType, Field, Result, Value};

type Getter<Row> = Box<dyn Fn(&Row) -> Result<Value> + Send + Sync>;

/// Only the columns that a query reads are computed.
pub struct Listing<Row> {
    name: &'static str,
    rows: Vec<Row>,
    fields: Vec<Field>,
    getters: Vec<Getter<Row>>,
}

impl<Row: Send + Sync + 'static> Listing<Row> {
    pub fn new(name: &'static str, rows: impl IntoIterator<Item = Row>) -> Self {
        Self { name, rows: rows.into_iter().collect(), fields: Vec::new(), getters: Vec::new() }
    }

    pub fn column(self, name: &str, data_type: DataType, get: fn(&Row) -> Result<Value>) -> Self {
        self.with(name, data_type, Box::new(get))
    }

    pub fn text(self, name: &str, get: fn(&Row) -> String) -> Self {
        self.with(name, DataType::String, Box::new(move |row| Ok(Value::String(get(row).into()))))
    }

    pub fn flag(self, name: &str, get: fn(&Row) -> bool) -> Self {
        self.with(name, DataType::UInt8, Box::new(move |row| Ok(u64::from(get(row)).into())))
    }

    pub fn count(self, name: &str, get: fn(&Row) -> Result<u64>) -> Self {
        self.with(name, DataType::UInt64, Box::new(move |row| get(row).map(Value::from)))
    }

    fn with(mut self, name: &str, data_type: DataType, get: Getter<Row>) -> Self {
        self.fields.push(Field::new(name, data_type));
        self.getters.push(get);
        self
    }

    pub fn finish(self) -> Arc<dyn Table> {
        Arc::new(self)
    }

    fn batch(&self, rows: &[Row], wanted: &[usize]) -> Result<Batch> {
        let column = |position: &usize| {
            let values = rows.iter().map(&self.getters[*position]).collect::<Result<Vec<_>>>()?;
            Ok(Column::from_values(&self.fields[*position].data_type, &values))
        };
        Ok(Batch::new(wanted.iter().map(column).collect::<Result<_>>()?, rows.len()))
    }
}

impl<Row: Send + Sync + 'static> Table for Listing<Row> {
    fn name(&self) -> String {
        format!("system.{}", self.name)
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn storage(&self) -> Storage<'_> {
        Storage::Stream(Box::new(|context, wanted| {
            let batches = self.rows.chunks(BATCH_ROWS).map(|rows| self.batch(rows, wanted));
            let batches = batches.collect::<Result<Vec<_>>>()?;
            context.count_read(self.rows.len(), batches.iter().map(Batch::byte_size).sum());
            Ok(batches_source(batches, None))
        }))
    }
}
