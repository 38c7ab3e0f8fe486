//! The names of types.

use hashbrown::HashSet;
use staffa_sql::ast::{Literal, TypeArgument, TypeSyntax};
use staffa_types::{DataType, Error, Field, IntervalUnit, Result, Zone, bail, error, suggestion};

/// Each type without arguments, and its SQL names. Those match in any case, and ignore a length as in `VARCHAR(10)`.
const SIMPLE: &[(&str, DataType, &[&str])] = &[
    ("Nothing", DataType::Nothing, &[]),
    ("Bool", DataType::Bool, &["BOOL", "BOOLEAN"]),
    ("UInt8", DataType::UInt8, &["TINYINT UNSIGNED", "INT1 UNSIGNED"]),
    ("UInt16", DataType::UInt16, &["SMALLINT UNSIGNED", "YEAR"]),
    ("UInt32", DataType::UInt32, &["INT UNSIGNED", "INTEGER UNSIGNED", "MEDIUMINT UNSIGNED"]),
    ("UInt64", DataType::UInt64, &["BIGINT UNSIGNED", "UNSIGNED", "BIT", "SET"]),
    ("UInt128", DataType::UInt128, &[]),
    ("Int8", DataType::Int8, &["TINYINT", "TINYINT SIGNED", "INT1", "INT1 SIGNED", "BYTE"]),
    ("Int16", DataType::Int16, &["SMALLINT", "SMALLINT SIGNED"]),
    ("Int32", DataType::Int32, &["INT", "INT SIGNED", "INTEGER", "INTEGER SIGNED", "MEDIUMINT", "MEDIUMINT SIGNED"]),
    ("Int64", DataType::Int64, &["BIGINT", "BIGINT SIGNED", "SIGNED"]),
    ("Int128", DataType::Int128, &[]),
    ("Float32", DataType::Float32, &["FLOAT", "REAL", "SINGLE"]),
    ("Float64", DataType::Float64, &["DOUBLE", "DOUBLE PRECISION"]),
    ("String", DataType::String, STRING_NAMES),
    ("Date", DataType::Date, &["DATE"]),
    ("Date32", DataType::Date32, &["DATE32"]),
];

#[rustfmt::skip]
const STRING_NAMES: &[&str] = &[
    "TEXT", "TINYTEXT", "MEDIUMTEXT", "LONGTEXT", "BLOB", "TINYBLOB", "MEDIUMBLOB", "LONGBLOB", "CLOB", "BYTEA",
    "VARCHAR", "VARCHAR2", "NVARCHAR", "VARBINARY", "BINARY VARYING", "BINARY LARGE OBJECT",
    "CHAR", "CHAR VARYING", "CHAR LARGE OBJECT", "CHARACTER", "CHARACTER VARYING", "CHARACTER LARGE OBJECT",
    "NCHAR", "NCHAR VARYING", "NCHAR LARGE OBJECT", "NATIONAL CHAR", "NATIONAL CHAR VARYING",
    "NATIONAL CHARACTER", "NATIONAL CHARACTER VARYING", "NATIONAL CHARACTER LARGE OBJECT",
];

#[rustfmt::skip]
const WITH_ARGUMENTS: &[&str] = &[
    "Nullable", "LowCardinality", "Array", "Tuple", "DateTime", "DateTime64",
    "Decimal", "Decimal32", "Decimal64", "Decimal128",
];

/// ClickHouse has these.
#[rustfmt::skip]
const MISSING: &[&str] = &[
    "AggregateFunction", "SimpleAggregateFunction", "BFloat16", "Decimal256", "Decimal512", "Dynamic", "Variant",
    "Enum", "Enum8", "Enum16", "FixedString", "BINARY", "Int256", "Int512", "UInt256", "UInt512", "IPv4", "IPv6",
    "INET4", "INET6", "JSON", "Map", "Nested", "QBit", "Time", "Time64", "UUID",
    "Geometry", "Point", "MultiPoint", "Ring", "LineString", "MultiLineString", "Polygon", "MultiPolygon",
];

pub fn resolve_type(syntax: &TypeSyntax) -> Result<DataType> {
    let (name, arguments) = (syntax.name.as_str(), &syntax.arguments[..]);
    let upper = name.to_ascii_uppercase();
    if let Some((_, simple, _)) = SIMPLE.iter().find(|(own, _, others)| *own == name || others.contains(&&*upper)) {
        let is_length = |argument: &TypeArgument| matches!(argument, TypeArgument::Literal(Literal::UInt(_)));
        let most = if simple.is_float() { 2 } else { usize::from(simple.is_integer() || *simple == DataType::String) };
        let is_valid = arguments.len() <= most && arguments.iter().all(is_length);
        return if is_valid { Ok(simple.clone()) } else { Err(wrong_arguments(syntax)) };
    }
    match (name, arguments) {
        ("Array", [TypeArgument::Type(element)]) => Ok(DataType::array(resolve_type(element)?)),
        ("Nullable", [TypeArgument::Type(inner)]) => nullable(resolve_type(inner)?),
        ("LowCardinality", [TypeArgument::Type(inner)]) => low_cardinality(resolve_type(inner)?),
        ("Array" | "Nullable" | "LowCardinality", _) => Err(wrong_arguments(syntax)),
        ("Tuple", _) => tuple(syntax),
        _ => match upper.as_str() {
            "DECIMAL" | "DEC" | "NUMERIC" | "FIXED" => decimal(syntax, None),
            "DECIMAL32" => decimal(syntax, Some(9)),
            "DECIMAL64" => decimal(syntax, Some(18)),
            "DECIMAL128" => decimal(syntax, Some(38)),
            "DATETIME" | "TIMESTAMP" | "DATETIME32" | "DATETIME64" => date_time(syntax, &upper),
            _ => interval(syntax).ok_or_else(|| unknown(name)),
        },
    }
}

fn nullable(inner: DataType) -> Result<DataType> {
    if matches!(inner, DataType::Nullable(_) | DataType::LowCardinality(_) | DataType::Array(_) | DataType::Tuple(_)) {
        bail!(ILLEGAL_TYPE_OF_ARGUMENT, "Type {inner} cannot be inside Nullable");
    }
    Ok(inner.nullable())
}

fn low_cardinality(inner: DataType) -> Result<DataType> {
    let coded = inner.low_cardinality();
    if coded == inner {
        bail!(ILLEGAL_TYPE_OF_ARGUMENT, "Type {inner} cannot be inside LowCardinality");
    }
    Ok(coded)
}

fn tuple(syntax: &TypeSyntax) -> Result<DataType> {
    let field = |argument: &TypeArgument| match argument {
        TypeArgument::Type(element) => Ok(Field::new("", resolve_type(element)?)),
        TypeArgument::Named(name, element) => Ok(Field::new(name, resolve_type(element)?)),
        _ => Err(wrong_arguments(syntax)),
    };
    let fields = syntax.arguments.iter().map(field).collect::<Result<Vec<_>>>()?;
    if fields.iter().any(|field| !field.name.is_empty()) {
        let names: HashSet<_> = fields.iter().map(|field| field.name.as_str()).collect();
        if names.contains("") {
            bail!(BAD_ARGUMENTS, "Either all elements of {syntax} need names, or none");
        }
        if names.len() < fields.len() {
            bail!(DUPLICATE_COLUMN, "The names of the elements of {syntax} must differ");
        }
    }
    Ok(DataType::Tuple(fields.into()))
}

/// `precision` is given when the name implies it.
fn decimal(syntax: &TypeSyntax, precision: Option<u64>) -> Result<DataType> {
    let number = |argument: &TypeArgument| match argument {
        TypeArgument::Literal(Literal::UInt(number)) => Ok(*number),
        TypeArgument::Literal(Literal::Int(_)) => {
            Err(error!(ARGUMENT_OUT_OF_BOUND, "{syntax} has a negative argument"))
        }
        _ => Err(wrong_arguments(syntax)),
    };
    match (precision, &syntax.arguments.iter().map(number).collect::<Result<Vec<_>>>()?[..]) {
        (None, []) => DataType::decimal(10, 0),
        (None, &[precision]) => DataType::decimal(precision, 0),
        (None, &[precision, scale]) | (Some(precision), &[scale]) => DataType::decimal(precision, scale),
        _ => Err(wrong_arguments(syntax)),
    }
}

fn date_time(syntax: &TypeSyntax, family: &str) -> Result<DataType> {
    let (scale, rest) = match &syntax.arguments[..] {
        [TypeArgument::Literal(Literal::UInt(scale)), rest @ ..] if family != "DATETIME32" => (Some(*scale), rest),
        all => (None, all),
    };
    let zone = match rest {
        [] => None,
        [TypeArgument::Literal(Literal::String(name))] if name.is_empty() => None,
        [TypeArgument::Literal(Literal::String(name))] => Some(Zone::named(&String::from_utf8_lossy(name))?),
        _ => return Err(wrong_arguments(syntax)),
    };
    match (scale, family == "DATETIME64") {
        (None | Some(0), false) => Ok(DataType::DateTime(zone)),
        (Some(10..), _) => bail!(ARGUMENT_OUT_OF_BOUND, "The scale of {syntax} must be at most 9"),
        _ => Ok(DataType::DateTime64 { scale: scale.unwrap_or(3) as u8, zone }),
    }
}

fn interval(syntax: &TypeSyntax) -> Option<DataType> {
    let mut intervals = IntervalUnit::ALL.into_iter().map(DataType::Interval);
    intervals.find(|interval| syntax.arguments.is_empty() && interval.to_string() == syntax.name)
}

fn wrong_arguments(syntax: &TypeSyntax) -> Error {
    error!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Wrong arguments of the type {syntax}")
}

fn unknown(name: &str) -> Error {
    if let Some(missing) = MISSING.iter().find(|missing| missing.eq_ignore_ascii_case(name)) {
        return error!(NOT_IMPLEMENTED, "The type {missing} is not implemented");
    }
    let names = SIMPLE.iter().map(|(name, ..)| name).chain(WITH_ARGUMENTS).copied();
    error!(UNKNOWN_TYPE, "Unknown data type family: {name}{}", suggestion(name, names))
}
