//! The databases, tables and parts as they were at one commit.

use std::any::Any;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rpds::RedBlackTreeMapSync as Map;
use staffa_columns::{Batch, Column};
use staffa_expr::Expr;
use staffa_part::{Part, Schema};
use staffa_plan::{ColumnReader, GranuleBounds, Segment, Storage};
use staffa_types::{Field, Result};

use crate::folders::OwnedFolder;
use crate::{PartName, partition};

/// A table's definition as it is stored, and as the engine has bound it.
pub struct Definition {
    pub text: String,
    pub schema: Arc<Schema>,
    /// Empty if all rows are in one partition.
    pub partition_key: Vec<Expr>,
    /// Background merges make no part of more bytes than this.
    pub max_merge_bytes: u64,
    /// Whatever else the engine wants to keep.
    pub extra: Arc<dyn Any + Send + Sync>,
}

impl Definition {
    pub const DEFAULT_MAX_MERGE_BYTES: u64 = 150 << 30;
}

pub struct Table {
    pub id: u64,
    pub database: String,
    pub name: String,
    pub definition: Definition,
    pub(crate) folder: OwnedFolder,
}

impl Table {
    /// It exists once the table has a part with a folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

pub struct LivePart {
    pub name: PartName,
    pub rows: u64,
    pub bytes: u64,
    /// When it was committed, in seconds since 1970.
    pub time: u64,
    pub data: Arc<Part>,
    /// `None` while the commit log carries the part.
    pub(crate) folder: Option<OwnedFolder>,
    /// Keeps the table's folder from being deleted under the part's.
    pub(crate) table: Arc<Table>,
}

impl LivePart {
    /// `None` while the commit log carries the part.
    pub fn path(&self) -> Option<&Path> {
        self.folder.as_ref().map(OwnedFolder::path)
    }

    /// The value of the partition key, which is computed from the part's first row.
    pub fn partition_text(&self) -> Result<Vec<u8>> {
        let key = &self.table.definition.partition_key;
        let mut first_row: Vec<_> =
            (self.table.definition.schema.fields().iter()).map(|field| Column::defaults(&field.data_type, 1)).collect();
        for &column in key.iter().flat_map(Expr::inputs) {
            first_row[column] = self.reader(column)?.read(0, Some(&[0]))?;
        }
        partition::text(key, &Batch::new(first_row, 1))
    }
}

/// A scan holds the part itself, not only its data, so that its folder outlives the scan.
impl Segment for LivePart {
    fn granule_starts(&self) -> Result<&[u64]> {
        self.data.granule_starts()
    }

    fn sorted_by(&self) -> Result<Option<(usize, Column)>> {
        self.data.sorted_by()
    }

    fn bounds(&self, column: usize, granules: Range<usize>) -> Result<Option<GranuleBounds>> {
        self.data.bounds(column, granules)
    }

    fn reader(&self, column: usize) -> Result<Box<dyn ColumnReader + '_>> {
        self.data.reader(column)
    }
}

#[derive(Clone)]
pub struct TableVersion {
    pub table: Arc<Table>,
    /// In the order of their names.
    pub parts: Arc<[Arc<LivePart>]>,
}

impl TableVersion {
    pub fn as_table(&self) -> Arc<dyn staffa_plan::Table> {
        let segments = self.parts.iter().map(|part| part.clone() as Arc<dyn Segment>).collect();
        Arc::new(Readable { table: self.table.clone(), segments })
    }

    /// The parts of each partition.
    pub(crate) fn partitions(&self) -> impl Iterator<Item = &[Arc<LivePart>]> {
        self.parts.chunk_by(|a, b| a.name.partition == b.name.partition)
    }
}

struct Readable {
    table: Arc<Table>,
    segments: Vec<Arc<dyn Segment>>,
}

impl staffa_plan::Table for Readable {
    fn name(&self) -> String {
        format!("{}.{}", self.table.database, self.table.name)
    }

    fn fields(&self) -> &[Field] {
        self.table.definition.schema.fields()
    }

    fn storage(&self) -> Storage<'_> {
        Storage::Segments(&self.segments)
    }
}

/// Cloning it takes constant time.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub(crate) databases: Map<String, Map<String, TableVersion>>,
}

impl Snapshot {
    pub fn databases(&self) -> impl Iterator<Item = &str> {
        self.databases.keys().map(String::as_str)
    }

    pub fn has_database(&self, name: &str) -> bool {
        self.databases.contains_key(name)
    }

    /// By database and then by name.
    pub fn tables(&self) -> impl Iterator<Item = &TableVersion> {
        self.databases.values().flat_map(Map::values)
    }

    pub fn table(&self, database: &str, name: &str) -> Option<&TableVersion> {
        self.databases.get(database)?.get(name)
    }

    /// `None` if the table was dropped, even if another has taken its name.
    pub(crate) fn version_of(&self, table: &Table) -> Option<&TableVersion> {
        self.table(&table.database, &table.name).filter(|version| version.table.id == table.id)
    }

    pub(crate) fn set(&mut self, table: Arc<Table>, mut parts: Vec<Arc<LivePart>>) {
        parts.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some(tables) = self.databases.get_mut(&table.database) {
            tables.insert_mut(table.name.clone(), TableVersion { table, parts: parts.into() });
        }
    }
}
