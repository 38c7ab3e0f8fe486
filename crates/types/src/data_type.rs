//! Logical types. Many share one memory layout, which [`DataType::primitive`] names.

use std::fmt;
use std::sync::Arc;

use crate::{Primitive, Result, Zone, bail, quote};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DataType {
    /// The type of no value: `NULL` is `Nullable(Nothing)` and `[]` is `Array(Nothing)`.
    Nothing,
    Bool,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    UInt128,
    Int8,
    Int16,
    Int32,
    Int64,
    Int128,
    Float32,
    Float64,
    /// An integer of 32, 64 or 128 bits that counts units of `10^-scale`.
    Decimal {
        precision: u8,
        scale: u8,
    },
    String,
    /// Days since 1970 in 16 bits.
    Date,
    /// Days since 1970 in 32 signed bits.
    Date32,
    /// Seconds since 1970 in 32 bits. Without a zone it is shown in the server's.
    DateTime(Option<Zone>),
    /// Units of `10^-scale` seconds since 1970 in 64 signed bits.
    DateTime64 {
        scale: u8,
        zone: Option<Zone>,
    },
    Interval(IntervalUnit),
    Nullable(Arc<DataType>),
    /// Only a name and a wire form: a column of any type may be dictionary-coded.
    LowCardinality(Arc<DataType>),
    Array(Arc<DataType>),
    /// Either every field has a name, or all the names are empty.
    Tuple(Arc<[Field]>),
}

/// A named column of a table or result, or an element of a tuple.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub data_type: DataType,
}

impl Field {
    pub fn new(name: impl Into<String>, data_type: DataType) -> Self {
        Self { name: name.into(), data_type }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum IntervalUnit {
    Nanosecond,
    Microsecond,
    Millisecond,
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

impl IntervalUnit {
    pub const ALL: [Self; 11] = {
        use IntervalUnit::*;
        [Nanosecond, Microsecond, Millisecond, Second, Minute, Hour, Day, Week, Month, Quarter, Year]
    };
}

impl DataType {
    pub const MAX_DECIMAL_PRECISION: u8 = 38;

    pub fn decimal(precision: u64, scale: u64) -> Result<Self> {
        if (39..=76).contains(&precision) {
            bail!(NOT_IMPLEMENTED, "Decimals of more than 38 digits are not implemented");
        }
        if !(1..=38).contains(&precision) || scale > precision {
            bail!(ARGUMENT_OUT_OF_BOUND, "Decimal({precision}, {scale}) needs 1 to 38 digits, and no larger a scale");
        }
        Ok(Self::Decimal { precision: precision as u8, scale: scale as u8 })
    }

    pub fn array(element: Self) -> Self {
        Self::Array(Arc::new(element))
    }

    pub fn tuple(elements: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(elements.into_iter().map(|element| Field::new("", element)).collect())
    }

    pub fn null() -> Self {
        Self::Nothing.nullable()
    }

    /// The same type with NULL added. Arrays and tuples cannot be NULL, and stay as they are.
    pub fn nullable(&self) -> Self {
        match self {
            Self::Nullable(_) | Self::Array(_) | Self::Tuple(_) => self.clone(),
            Self::LowCardinality(inner) => Self::LowCardinality(Arc::new(inner.nullable())),
            _ => Self::Nullable(Arc::new(self.clone())),
        }
    }

    /// The same type as LowCardinality, if it can be one.
    pub fn low_cardinality(&self) -> Self {
        use DataType::*;
        match self.base() {
            Nothing | Decimal { .. } | DateTime64 { .. } | Array(_) | Tuple(_) => self.clone(),
            _ => LowCardinality(Arc::new(self.without_low_cardinality().clone())),
        }
    }

    pub fn without_low_cardinality(&self) -> &Self {
        match self {
            Self::LowCardinality(inner) => inner,
            _ => self,
        }
    }

    /// The type inside LowCardinality and Nullable.
    pub fn base(&self) -> &Self {
        match self {
            Self::LowCardinality(inner) | Self::Nullable(inner) => inner.base(),
            _ => self,
        }
    }

    pub fn is_nullable(&self) -> bool {
        matches!(self.without_low_cardinality(), Self::Nullable(_))
    }

    /// Bool counts; dates and decimals do not.
    pub fn is_integer(&self) -> bool {
        use DataType::*;
        matches!(self, Bool | UInt8 | UInt16 | UInt32 | UInt64 | UInt128 | Int8 | Int16 | Int32 | Int64 | Int128)
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }

    pub fn is_decimal(&self) -> bool {
        matches!(self, Self::Decimal { .. })
    }

    pub fn is_number(&self) -> bool {
        self.is_integer() || self.is_float() || self.is_decimal()
    }

    pub fn is_date_or_time(&self) -> bool {
        matches!(self, Self::Date | Self::Date32 | Self::DateTime(_) | Self::DateTime64 { .. })
    }

    /// Decimal digits after the point that the stored integer carries.
    pub fn scale(&self) -> u8 {
        match self {
            Self::Decimal { scale, .. } | Self::DateTime64 { scale, .. } => *scale,
            _ => 0,
        }
    }

    /// The zone written in the type, if any.
    pub fn explicit_zone(&self) -> Option<Zone> {
        match self {
            Self::DateTime(zone) | Self::DateTime64 { zone, .. } => *zone,
            _ => None,
        }
    }

    /// The name as `toTypeName` gives it: each element of a named tuple is on a line of its own.
    pub fn pretty_name(&self, depth: usize) -> String {
        match self {
            Self::Array(element) => format!("Array({})", element.pretty_name(depth)),
            Self::Tuple(fields) if fields.iter().any(|field| !field.name.is_empty()) => {
                let indent = "    ".repeat(depth + 1);
                let line = |field: &Field| {
                    format!("\n{indent}{} {}", quote::identifier(&field.name), field.data_type.pretty_name(depth + 1))
                };
                format!("Tuple({})", fields.iter().map(line).collect::<Vec<_>>().join(","))
            }
            Self::Tuple(fields) => {
                let names: Vec<_> = fields.iter().map(|field| field.data_type.pretty_name(depth)).collect();
                format!("Tuple({})", names.join(", "))
            }
            _ => self.to_string(),
        }
    }

    pub fn zone(&self) -> Zone {
        self.explicit_zone().unwrap_or_else(Zone::system)
    }

    /// How a value is held in memory, for the types whose values are single numbers.
    pub fn primitive(&self) -> Option<Primitive> {
        Some(match self {
            Self::Nothing | Self::Bool | Self::UInt8 => Primitive::U8,
            Self::UInt16 | Self::Date => Primitive::U16,
            Self::UInt32 | Self::DateTime(_) => Primitive::U32,
            Self::UInt64 => Primitive::U64,
            Self::UInt128 => Primitive::U128,
            Self::Int8 => Primitive::I8,
            Self::Int16 => Primitive::I16,
            Self::Int32 | Self::Date32 | Self::Decimal { precision: ..=9, .. } => Primitive::I32,
            Self::Int64 | Self::DateTime64 { .. } | Self::Interval(_) => Primitive::I64,
            Self::Decimal { precision: ..=18, .. } => Primitive::I64,
            Self::Int128 | Self::Decimal { .. } => Primitive::I128,
            Self::Float32 => Primitive::F32,
            Self::Float64 => Primitive::F64,
            Self::String | Self::Nullable(_) | Self::LowCardinality(_) | Self::Array(_) | Self::Tuple(_) => {
                return None;
            }
        })
    }
}

impl From<Primitive> for DataType {
    fn from(primitive: Primitive) -> Self {
        match primitive {
            Primitive::U8 => Self::UInt8,
            Primitive::U16 => Self::UInt16,
            Primitive::U32 => Self::UInt32,
            Primitive::U64 => Self::UInt64,
            Primitive::U128 => Self::UInt128,
            Primitive::I8 => Self::Int8,
            Primitive::I16 => Self::Int16,
            Primitive::I32 => Self::Int32,
            Primitive::I64 => Self::Int64,
            Primitive::I128 => Self::Int128,
            Primitive::F32 => Self::Float32,
            Primitive::F64 => Self::Float64,
        }
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decimal { precision, scale } => write!(f, "Decimal({precision}, {scale})"),
            Self::DateTime(None) => f.write_str("DateTime"),
            Self::DateTime(Some(zone)) => write!(f, "DateTime('{}')", zone.name()),
            Self::DateTime64 { scale, zone: None } => write!(f, "DateTime64({scale})"),
            Self::DateTime64 { scale, zone: Some(zone) } => write!(f, "DateTime64({scale}, '{}')", zone.name()),
            Self::Interval(unit) => write!(f, "Interval{unit:?}"),
            Self::Nullable(inner) => write!(f, "Nullable({inner})"),
            Self::LowCardinality(inner) => write!(f, "LowCardinality({inner})"),
            Self::Array(element) => write!(f, "Array({element})"),
            Self::Tuple(fields) => {
                f.write_str("Tuple(")?;
                for (index, field) in fields.iter().enumerate() {
                    f.write_str(if index == 0 { "" } else { ", " })?;
                    if !field.name.is_empty() {
                        write!(f, "{} ", quote::identifier(&field.name))?;
                    }
                    write!(f, "{}", field.data_type)?;
                }
                f.write_str(")")
            }
            simple => fmt::Debug::fmt(simple, f),
        }
    }
}
