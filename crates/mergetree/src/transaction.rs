//! One statement's changes, which become visible together or not at all.

use std::sync::Arc;

use staffa_columns::Batch;
use staffa_part::write_part;
use staffa_runtime::{Context, Flow, Pipeline, Target};
use staffa_types::{Code, Result};

use crate::commit::Edit;
use crate::{Definition, Store, Table, partition};

/// An insert's rows are gathered into a block until either limit is reached. A limit of zero is not applied, and with
/// both at zero each batch is a block.
#[derive(Clone, Copy, Debug)]
pub struct BlockLimits {
    pub rows: u64,
    pub bytes: u64,
    /// A block with more partitions is refused, unless this is zero.
    pub partitions: u64,
}

/// Dropping it undoes everything.
pub struct Transaction<'a> {
    store: &'a Store,
    context: Context,
    edits: Vec<Edit>,
    created: Vec<Arc<Table>>,
}

impl<'a> Transaction<'a> {
    pub(crate) fn new(store: &'a Store, context: &Context) -> Self {
        Self { store, context: context.clone(), edits: Vec::new(), created: Vec::new() }
    }

    pub fn create_database(&mut self, name: &str) {
        self.edits.push(Edit::CreateDatabase(name.to_owned()));
    }

    /// Drops its tables too.
    pub fn drop_database(&mut self, name: &str) {
        self.edits.push(Edit::DropDatabase(name.to_owned()));
    }

    pub fn create_table(&mut self, database: &str, name: &str, definition: Definition) -> Arc<Table> {
        let table = self.store.shared().table(None, database, name, definition);
        table.folder.set_obsolete(true);
        self.edits.push(Edit::CreateTable(table.clone()));
        self.created.push(table.clone());
        table
    }

    pub fn drop_table(&mut self, table: &Arc<Table>) {
        self.edits.push(Edit::DropTable(table.clone()));
    }

    pub fn truncate(&mut self, table: &Arc<Table>) {
        self.edits.push(Edit::Truncate(table.clone()));
    }

    /// Writes the pipeline's rows, which have the table's columns, and returns their number. Each block becomes a part
    /// in each of its partitions, numbered in the order that the rows arrive.
    pub fn insert(&mut self, table: &Arc<Table>, limits: BlockLimits, pipeline: &Pipeline) -> Result<u64> {
        let context = self.context.clone();
        let (mut block, mut memory, mut block_rows, mut all_rows) = (Vec::new(), context.reservation(), 0, 0);
        let reached = |amount: u64, limit: u64| limit > 0 && amount >= limit;
        let mut gather = |batch: Batch| {
            memory.grow(batch.byte_size())?;
            block_rows += batch.rows as u64;
            all_rows += batch.rows as u64;
            block.push(batch);
            let is_unlimited = limits.rows == 0 && limits.bytes == 0;
            if is_unlimited
                || reached(block_rows, limits.rows)
                || reached(memory.bytes() as u64, limits.bytes)
                || reached(block_rows, 1 << 31)
            {
                self.write_block(table, std::mem::take(&mut block), limits)?;
                block_rows = 0;
                memory.resize(0)?;
            }
            Ok(Flow::More)
        };
        pipeline.run(&context, Target::InOrder(&mut gather))?;
        if !block.is_empty() {
            self.write_block(table, block, limits)?;
        }
        Ok(all_rows)
    }

    fn write_block(&mut self, table: &Arc<Table>, block: Vec<Batch>, limits: BlockLimits) -> Result<()> {
        let (context, shared) = (&self.context, self.store.shared());
        let partitions = partition::split(&table.definition.partition_key, block, limits.partitions)?;
        let edits = context.map(partitions, |(partition, rows)| {
            let part = shared
                .write_part(table, false, |folder| write_part(context, &table.definition.schema, rows, folder))?;
            Ok(Edit::Insert { partition, part })
        });
        self.edits.extend(edits?);
        Ok(())
    }

    /// On success the changes are durable and visible.
    pub fn commit(self) -> Result<()> {
        self.context.check()?;
        if self.edits.is_empty() {
            return Ok(());
        }
        if !self.created.is_empty() {
            self.store.start_background()?;
        }
        self.store.shared().commit(self.edits).inspect_err(|error| {
            if error.code() == Code::UNKNOWN_STATUS_OF_TRANSACTION {
                self.created.iter().for_each(|table| table.folder.set_obsolete(false));
            }
        })
    }
}
