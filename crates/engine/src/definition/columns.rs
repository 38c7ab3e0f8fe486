//! The types, defaults and codecs of declared columns.

use std::collections::HashSet;

use staffa_expr::Environment;
use staffa_part::Compression;
use staffa_planner::resolve_type;
use staffa_sql::ast::{ColumnDefinition, DefaultKind, Expr, Literal};
use staffa_sql::{parse_columns, parse_type};
use staffa_types::{DataType, Field, Result, bail};

use super::bind_standalone;

#[rustfmt::skip]
const OTHER_CODECS: &[&str] = &[
    "AES_128_GCM_SIV", "AES_256_GCM_SIV", "ALP", "DEFAULT", "DELTA", "DOUBLEDELTA", "FPC", "GCD", "GORILLA", "LZ4HC", "T64",
];

pub fn column_of(field: &Field) -> Result<ColumnDefinition> {
    let data_type = Some(parse_type(field.data_type.to_string().as_bytes())?);
    Ok(ColumnDefinition { name: field.name.clone(), data_type, ..Default::default() })
}

/// The columns of a text such as `a UInt8, b String`.
pub fn parse_structure(environment: &Environment<'_>, text: &str) -> Result<Vec<Field>> {
    let columns = parse_columns(text.as_bytes())?;
    if columns.iter().any(|column| column.default.is_some()) {
        bail!(NOT_IMPLEMENTED, "DEFAULT is not supported in the structure of a file");
    }
    fields(environment, &columns)
}

/// A column without a type takes that of its default.
pub fn fields(environment: &Environment<'_>, columns: &[ColumnDefinition]) -> Result<Vec<Field>> {
    let mut names = HashSet::new();
    if let Some(repeated) = columns.iter().find(|column| !names.insert(&column.name)) {
        bail!(DUPLICATE_COLUMN, "Column {} is given twice", repeated.name);
    }
    let mut fields: Vec<Option<Field>> = vec![None; columns.len()];
    for (column, field) in columns.iter().zip(&mut fields) {
        *field = column.data_type.as_ref().map(|syntax| with_nullability(column, resolve_type(syntax)?)).transpose()?;
    }
    while fields.iter().any(Option::is_none) {
        let (mut known, mut failure): (Vec<Field>, _) = (fields.iter().flatten().cloned().collect(), None);
        let known_before = known.len();
        for (column, field) in columns.iter().zip(&mut fields).filter(|(_, field)| field.is_none()) {
            let Some((_, default)) = &column.default else {
                bail!(BAD_ARGUMENTS, "Column {} has no type", column.name)
            };
            match bind_standalone(environment, default, &known) {
                Ok(bound) => known.push(field.insert(with_nullability(column, bound.data_type().clone())?).clone()),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        if let Some(error) = failure.filter(|_| known.len() == known_before) {
            return Err(error);
        }
    }
    Ok(fields.into_iter().flatten().collect())
}

fn with_nullability(column: &ColumnDefinition, mut data_type: DataType) -> Result<Field> {
    if column.nullable == Some(true) {
        data_type = data_type.nullable();
    }
    if column.nullable.is_some_and(|nullable| nullable != data_type.is_nullable()) {
        bail!(ILLEGAL_TYPE_OF_ARGUMENT, "NULL or NOT NULL contradicts type {data_type} of column {}", column.name);
    }
    if *data_type.base() == DataType::Nothing {
        bail!(ILLEGAL_COLUMN, "Column {} cannot have type {data_type}", column.name);
    }
    Ok(Field::new(&column.name, data_type))
}

/// Checks the defaults, and orders their columns so that each comes after those that it reads.
pub fn default_order(
    environment: &Environment<'_>,
    columns: &[ColumnDefinition],
    fields: &[Field],
) -> Result<Vec<usize>> {
    let mut pending = Vec::new();
    for (position, column) in columns.iter().enumerate() {
        let Some((kind, default)) = &column.default else { continue };
        if *kind != DefaultKind::Default {
            bail!(NOT_IMPLEMENTED, "MATERIALIZED and ALIAS columns are not supported");
        }
        let bound = bind_standalone(environment, default, fields)?;
        pending.push((position, environment.checked_cast(bound, &fields[position].data_type)?));
    }
    let mut is_ready: Vec<bool> = columns.iter().map(|column| column.default.is_none()).collect();
    let mut order = Vec::new();
    while !pending.is_empty() {
        let next = pending.iter().position(|(_, default)| default.inputs().iter().all(|input| is_ready[*input]));
        let Some(next) = next else {
            bail!(
                CYCLIC_ALIASES,
                "The default of column {} depends on a cycle of defaults",
                columns[pending[0].0].name
            );
        };
        let (position, _) = pending.remove(next);
        is_ready[position] = true;
        order.push(position);
    }
    Ok(order)
}

pub fn compression(column: &ColumnDefinition) -> Result<Compression> {
    let mut stages = Vec::new();
    for codec in &column.codecs {
        stages.push(match (codec.name.to_uppercase().as_str(), &codec.arguments[..]) {
            ("NONE", []) => Compression::None,
            ("LZ4", []) => Compression::Lz4,
            ("ZSTD", []) => Compression::Zstd { level: 1 },
            ("ZSTD", [Expr::Literal(Literal::UInt(level @ ..=22))]) => Compression::Zstd { level: *level as i32 },
            ("NONE" | "LZ4" | "ZSTD", _) => bail!(BAD_ARGUMENTS, "Codec {codec} has invalid arguments"),
            (name, _) if OTHER_CODECS.contains(&name) => {
                bail!(NOT_IMPLEMENTED, "Codec {} is not supported", codec.name)
            }
            _ => bail!(UNKNOWN_CODEC, "Unknown codec {}", codec.name),
        });
    }
    if stages.len() > 1 {
        bail!(NOT_IMPLEMENTED, "More than one codec for column {} is not supported", column.name);
    }
    Ok(stages.pop().unwrap_or_default())
}

/// A column's clauses as DESCRIBE and `system.columns` show them. An absent one is empty.
#[derive(Default)]
pub struct ColumnText {
    pub default_kind: &'static str,
    pub default_expression: String,
    pub comment: String,
    pub codec: String,
}

impl ColumnText {
    pub fn new(column: &ColumnDefinition) -> Self {
        let codec = column.codecs.first().map(|codec| codec.to_string().trim_end_matches("()").to_owned());
        let default = column.default.as_ref().map(|(_, default)| staffa_sql::bare(default).to_string());
        Self {
            default_kind: if default.is_some() { "DEFAULT" } else { "" },
            default_expression: default.unwrap_or_default(),
            comment: column.comment.clone().unwrap_or_default(),
            codec: codec.unwrap_or_default(),
        }
    }
}
