//! `system.parts`.

use std::sync::Arc;

use staffa_mergetree::{LivePart, Table as Stored};
use staffa_plan::Table;
use staffa_types::{DataType, Result, Value};

use super::Listing;
use crate::execution::Execution;

pub fn parts(execution: &Execution<'_>) -> Arc<dyn Table> {
    let tables = execution.snapshot.tables();
    let rows = tables.flat_map(|version| version.parts.iter().map(|part| (version.table.clone(), part.clone())));
    Listing::new("parts", rows)
        .column("partition", DataType::String, |(_, part)| part.partition_text().map(Value::String))
        .text("name", |(_, part)| part.name.to_string())
        .column("part_type", DataType::String, |(_, part)| {
            Ok(if part.data.is_compact()? { "Compact" } else { "Wide" }.into())
        })
        .flag("active", |_| true)
        // ClickHouse counts a final mark after the last granule.
        .count("marks", |(_, part)| Ok(part.data.granules()? as u64 + 1))
        .count("rows", |(_, part)| Ok(part.rows))
        .count("bytes_on_disk", |(_, part)| Ok(part.bytes))
        .count("data_compressed_bytes", compressed_bytes)
        .count("data_uncompressed_bytes", |(_, part)| part.data.uncompressed_bytes())
        .column("modification_time", DataType::DateTime(None), |(_, part)| Ok(part.time.into()))
        .text("partition_id", |(_, part)| part.name.partition.clone())
        .column("min_block_number", DataType::Int64, |(_, part)| Ok(part.name.min_block.into()))
        .column("max_block_number", DataType::Int64, |(_, part)| Ok(part.name.max_block.into()))
        .column("level", DataType::UInt32, |(_, part)| Ok(Value::Int(part.name.level.into())))
        .text("database", |(table, _)| table.database.clone())
        .text("table", |(table, _)| table.name.clone())
        .text("engine", |_| "MergeTree".into())
        .text("disk_name", |_| "default".into())
        .text("path", |(_, part)| part.path().map(|path| format!("{}/", path.display())).unwrap_or_default())
        .count("bytes", |(_, part)| Ok(part.bytes))
        .finish()
}

fn compressed_bytes((table, part): &(Arc<Stored>, Arc<LivePart>)) -> Result<u64> {
    (0..table.definition.schema.fields().len()).map(|column| Ok(part.data.column_size(column)?.compressed)).sum()
}
