//! Table definitions: from SQL as written to the canonical text that is stored, and from that to a schema.

mod canonical;
mod columns;
mod standalone;
mod table_settings;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use staffa_expr::{Environment, Expr};
use staffa_mergetree::{Definition, Table};
use staffa_part::Schema;
use staffa_sql::ast::{self, CreateTable, StatementKind};
use staffa_types::{DataType, Field, Result, bail};

pub use self::canonical::canonical;
pub use self::columns::{ColumnText, column_of, parse_structure};
pub use self::standalone::bind_standalone;
use self::table_settings::TableSettings;
use crate::engine::registry;

/// What the engine keeps with each table.
pub struct Declared {
    /// In canonical form.
    pub syntax: CreateTable,
    /// The columns that have a DEFAULT, each after those that it reads.
    pub default_order: Vec<usize>,
}

impl Declared {
    pub fn of(table: &Table) -> &Self {
        table.definition.extra.downcast_ref().expect("the engine binds every definition")
    }
}

pub fn from_stored(text: &str) -> Result<Definition> {
    match staffa_sql::parse_statement(text.as_bytes(), 0)?.map(|(statement, _)| statement.kind) {
        Some(StatementKind::CreateTable(syntax)) => bind(*syntax, text),
        _ => bail!(CORRUPTED_DATA, "A stored table definition is not CREATE TABLE: {text}"),
    }
}

fn bind(syntax: CreateTable, text: &str) -> Result<Definition> {
    let environment = environment(syntax.name.database.as_deref().unwrap_or_default());
    let fields = columns::fields(&environment, &syntax.columns)?;
    let default_order = columns::default_order(&environment, &syntax.columns, &fields)?;
    let settings = TableSettings::new(&syntax.settings)?;
    let bind_key = |kind: &str, key: &Option<ast::Expr>| -> Result<Vec<Expr>> {
        key.iter().flat_map(key_parts).map(|part| bind_key_part(&environment, kind, part, &fields, &settings)).collect()
    };
    let (key, partition_key) = (bind_key("sorting", &syntax.order_by)?, bind_key("partition", &syntax.partition_by)?);
    let is_float = |part: &Expr| matches!(part.data_type().base(), DataType::Float32 | DataType::Float64);
    if partition_key.iter().any(is_float) && !settings.allow_floating_point_partition_key {
        bail!(BAD_ARGUMENTS, "The partition key contains a float, but allow_floating_point_partition_key is not set");
    }
    let compressions = syntax.columns.iter().map(columns::compression).collect::<Result<Vec<_>>>()?;
    Ok(Definition {
        text: text.into(),
        schema: Arc::new(Schema::new(fields.into_iter().zip(compressions).collect(), key, settings.schema)?),
        partition_key,
        max_merge_bytes: settings.max_merge_bytes,
        extra: Arc::new(Declared { syntax, default_order }),
    })
}

fn environment(database: &str) -> Environment<'_> {
    Environment { registry: registry(), now: SystemTime::now(), database }
}

pub fn key_parts(key: &ast::Expr) -> &[ast::Expr] {
    key.as_call("tuple").unwrap_or(std::slice::from_ref(key))
}

/// `kind` is "sorting" or "partition".
fn bind_key_part(
    environment: &Environment<'_>,
    kind: &str,
    part: &ast::Expr,
    fields: &[Field],
    settings: &TableSettings,
) -> Result<Expr> {
    const OVER_A_YEAR: Duration = Duration::from_secs(400 * 86_400 + 3661);
    let bound = bind_standalone(environment, part, fields)?;
    // `now()` and its kin are constants once bound, so they show only as a difference between two times.
    let earlier = Environment { now: environment.now - OVER_A_YEAR, ..*environment };
    if !bound.is_deterministic() || bound != bind_standalone(&earlier, part, fields)? {
        bail!(BAD_ARGUMENTS, "A {kind} key must be deterministic, and {part} is not");
    }
    if bound.inputs().is_empty() {
        bail!(ILLEGAL_COLUMN, "A {kind} key cannot contain the constant {part}");
    }
    if bound.data_type().is_nullable() && !settings.allow_nullable_key {
        bail!(ILLEGAL_COLUMN, "The {kind} key contains {part}, which is Nullable, but allow_nullable_key is not set");
    }
    Ok(bound)
}
