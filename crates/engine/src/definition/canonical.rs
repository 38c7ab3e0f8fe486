//! Spells out everything that a definition leaves to defaults, so that its stored text always means the same.

use staffa_mergetree::Definition;
use staffa_part::{Compression, SchemaSettings};
use staffa_sql::ast::{Call, CreateTable, Expr, Literal, Setting};
use staffa_types::{Result, bail, suggestion};

use super::{columns, environment, from_stored, key_parts};

#[rustfmt::skip]
const OTHER_ENGINES: &[&str] = &[
    "Buffer", "Dictionary", "Distributed", "File", "GenerateRandom", "Join", "Kafka", "Log", "Memory", "Merge", "MySQL",
    "Null", "PostgreSQL", "S3", "Set", "StripeLog", "TinyLog", "URL", "View",
];

/// `table` has its database and its columns.
pub fn canonical(table: CreateTable) -> Result<Definition> {
    let CreateTable { name, mut columns, engine, partition_by, primary_key, order_by, mut settings, comment, .. } =
        table;
    engine.as_ref().map(check_engine).transpose()?;
    if columns.is_empty() {
        bail!(INCORRECT_QUERY, "CREATE TABLE needs a list of columns, or AS");
    }
    let fields = columns::fields(&environment(name.database.as_deref().unwrap_or_default()), &columns)?;
    for (column, field) in columns.iter_mut().zip(&fields) {
        column.data_type = columns::column_of(field)?.data_type;
        column.nullable = None;
        let compression = columns::compression(column)?;
        if let Some(codec) = column.codecs.first_mut() {
            *codec = match compression {
                Compression::None => call("NONE", None),
                Compression::Lz4 => call("LZ4", None),
                Compression::Zstd { level } => call("ZSTD", Some(level as u64)),
            };
        }
    }
    let order_by = order_by.or_else(|| primary_key.clone()).unwrap_or_else(|| Expr::call("tuple", Vec::new()));
    if let Some(key) = primary_key.as_ref().filter(|key| !key_parts(&order_by).starts_with(key_parts(key))) {
        bail!(BAD_ARGUMENTS, "The primary key {key} must be a prefix of the sorting key {order_by}");
    }
    if settings.iter().all(|setting| setting.name != "index_granularity") {
        let value = Some(Literal::UInt(SchemaSettings::default().index_granularity as u64));
        settings.push(Setting { name: "index_granularity".into(), value });
    }
    let (engine, order_by) = (Some(call("MergeTree", None)), Some(order_by));
    let table = CreateTable {
        name,
        columns,
        engine,
        partition_by,
        primary_key,
        order_by,
        settings,
        comment,
        ..Default::default()
    };
    // Binding the text, not the tree, proves that the table will open again.
    from_stored(&table.to_string())
}

fn call(name: &str, argument: Option<u64>) -> Call {
    let arguments = argument.map(|number| Expr::Literal(Literal::UInt(number))).into_iter().collect();
    Call { name: name.into(), parameters: Vec::new(), arguments }
}

fn check_engine(engine: &Call) -> Result<()> {
    match engine.name.as_str() {
        "MergeTree" if engine.arguments.is_empty() => Ok(()),
        "MergeTree" => bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "MergeTree takes no arguments: use ORDER BY"),
        name if name.ends_with("MergeTree") || OTHER_ENGINES.contains(&name) => {
            bail!(NOT_IMPLEMENTED, "Table engine {name} is not supported")
        }
        name => bail!(UNKNOWN_STORAGE, "Unknown table engine {name}{}", suggestion(name, ["MergeTree"])),
    }
}
