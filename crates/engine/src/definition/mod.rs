//! Table definitions: from SQL as written to the canonical text that is stored, and from that to a schema.

mod canonical;
mod columns;
mod standalone;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use staffa_expr::{Environment, Expr};
use staffa_mergetree::{Definition, Table};
use staffa_part::{Schema, SchemaSettings};
use staffa_sql::ast::{self, CreateTable, Setting, StatementKind};
use staffa_types::{Field, Result, bail, error, suggestion};

pub use self::canonical::canonical;
pub use self::columns::{ColumnText, column_of, parse_structure};
pub use self::standalone::bind_standalone;
use crate::engine::registry;
use crate::settings::{literal_text, parse_flag, parse_number};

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
    let (settings, allow_nullable_key) = table_settings(&syntax.settings)?;
    let key = syntax.order_by.iter().flat_map(key_parts);
    let key = key.map(|part| bind_key(&environment, part, &fields, allow_nullable_key)).collect::<Result<_>>()?;
    let compressions = syntax.columns.iter().map(columns::compression).collect::<Result<Vec<_>>>()?;
    Ok(Definition {
        text: text.into(),
        schema: Arc::new(Schema::new(fields.into_iter().zip(compressions).collect(), key, settings)?),
        partition_key: Vec::new(),
        max_merge_bytes: Definition::DEFAULT_MAX_MERGE_BYTES,
        extra: Arc::new(Declared { syntax, default_order }),
    })
}

fn environment(database: &str) -> Environment<'_> {
    Environment { registry: registry(), now: SystemTime::now(), database }
}

pub fn key_parts(key: &ast::Expr) -> &[ast::Expr] {
    key.as_call("tuple").unwrap_or(std::slice::from_ref(key))
}

fn bind_key(environment: &Environment<'_>, part: &ast::Expr, fields: &[Field], allow_nullable: bool) -> Result<Expr> {
    const OVER_A_YEAR: Duration = Duration::from_secs(400 * 86_400 + 3661);
    let bound = bind_standalone(environment, part, fields)?;
    // `now()` and its kin are constants once bound, so they show only as a difference between two times.
    let earlier = Environment { now: environment.now - OVER_A_YEAR, ..*environment };
    if !bound.is_deterministic() || bound != bind_standalone(&earlier, part, fields)? {
        bail!(BAD_ARGUMENTS, "A sorting key must be deterministic, and {part} is not");
    }
    if bound.inputs().is_empty() {
        bail!(ILLEGAL_COLUMN, "A sorting key cannot contain the constant {part}");
    }
    if bound.data_type().is_nullable() && !allow_nullable {
        bail!(ILLEGAL_COLUMN, "The sorting key contains {part}, which is Nullable, but allow_nullable_key is not set");
    }
    Ok(bound)
}

/// With `allow_nullable_key`.
fn table_settings(given: &[Setting]) -> Result<(SchemaSettings, bool)> {
    let (mut settings, mut allow_nullable_key) = (SchemaSettings::default(), false);
    for Setting { name, value } in given {
        let value = literal_text(value.as_ref().ok_or_else(|| error!(BAD_ARGUMENTS, "Setting {name} needs a value"))?);
        match name.as_str() {
            "index_granularity" => settings.index_granularity = parse_number(name, &value)? as usize,
            "min_bytes_for_wide_part" => settings.min_bytes_for_wide_part = parse_number(name, &value)?,
            "allow_nullable_key" => allow_nullable_key = parse_flag(name, &value)?,
            _ => {
                let hint = suggestion(name, ["index_granularity", "min_bytes_for_wide_part", "allow_nullable_key"]);
                bail!(UNKNOWN_SETTING, "Unknown setting '{name}' for storage MergeTree{hint}");
            }
        }
    }
    Ok((settings, allow_nullable_key))
}
