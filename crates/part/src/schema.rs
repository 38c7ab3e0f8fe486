//! What all parts of a table have in common, and the streams that a column is stored in.

use std::fmt::Write;

use hashbrown::HashSet;
use staffa_codecs::Compression;
use staffa_codecs::hash::sip_hash_128;
use staffa_expr::Expr;
use staffa_types::{DataType, Field, Primitive, Result, bail, quote};

pub struct Schema {
    pub(crate) fields: Vec<Field>,
    pub(crate) columns: Vec<ColumnLayout>,
    pub(crate) sorting_key: Vec<Expr>,
    pub(crate) settings: SchemaSettings,
}

#[derive(Clone, Copy, Debug)]
pub struct SchemaSettings {
    pub index_granularity: usize,
    /// A part of fewer uncompressed bytes is Compact: all its streams share one file.
    pub min_bytes_for_wide_part: u64,
}

impl Default for SchemaSettings {
    fn default() -> Self {
        Self { index_granularity: 8192, min_bytes_for_wide_part: 10 << 20 }
    }
}

pub(crate) struct ColumnLayout {
    pub compression: Compression,
    pub shape: Shape,
    /// The file name of each stream, without its extension.
    pub streams: Vec<String>,
}

/// A column's structure, with the position of each of its streams.
pub(crate) enum Shape {
    Numbers { primitive: Primitive, stream: usize },
    Strings { codes: usize, pages: usize },
    Nullable { nulls: usize, values: Box<Shape> },
    Array { sizes: usize, elements: Box<Shape> },
    Tuple(Vec<Shape>),
}

impl Schema {
    /// Each column comes with the compression that goes over its encoding. The key reads columns by position.
    pub fn new(columns: Vec<(Field, Compression)>, sorting_key: Vec<Expr>, settings: SchemaSettings) -> Result<Self> {
        if !(1..=1 << 24).contains(&settings.index_granularity) {
            bail!(BAD_ARGUMENTS, "index_granularity must be between 1 and 16777216");
        }
        let (mut fields, mut layouts, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
        for (field, compression) in columns {
            let mut streams = Vec::new();
            let shape = shape(&field.data_type, &quote::file_name(&field.name), 0, &mut streams);
            if streams.is_empty() {
                bail!(ILLEGAL_COLUMN, "Column {} of type {} cannot be stored", field.name, field.data_type);
            }
            if let Some(stream) = streams.iter().find(|stream| !taken.insert((*stream).clone())) {
                bail!(BAD_ARGUMENTS, "Column {} would share the file {stream}.bin with another column", field.name);
            }
            fields.push(field);
            layouts.push(ColumnLayout { compression, shape, streams });
        }
        Ok(Self { fields, columns: layouts, sorting_key, settings })
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub(crate) fn columns_text(&self) -> String {
        let mut text = format!("columns format version: 1\n{} columns:\n", self.fields.len());
        for Field { name, data_type } in &self.fields {
            let _ = writeln!(text, "{} {data_type}", quote::backquoted(name));
        }
        text
    }
}

fn shape(data_type: &DataType, name: &str, depth: usize, streams: &mut Vec<String>) -> Shape {
    const LONGEST_NAME: usize = 127;
    let mut stream = |suffix: &str| {
        let name = format!("{name}{suffix}");
        let hashed = || format!("{:032x}", u128::from_le_bytes(sip_hash_128(name.as_bytes())));
        streams.push(if name.len() > LONGEST_NAME { hashed() } else { name.clone() });
        streams.len() - 1
    };
    match data_type {
        DataType::LowCardinality(inner) => shape(inner, name, depth, streams),
        DataType::String => Shape::Strings { codes: stream(""), pages: stream(".dict") },
        DataType::Nullable(inner) => {
            Shape::Nullable { nulls: stream(".null"), values: Box::new(shape(inner, name, depth, streams)) }
        }
        DataType::Array(element) => Shape::Array {
            sizes: stream(&format!(".size{depth}")),
            elements: Box::new(shape(element, name, depth + 1, streams)),
        },
        DataType::Tuple(fields) => {
            let element = |(index, field): (usize, &Field)| {
                let own = if field.name.is_empty() { (index + 1).to_string() } else { quote::file_name(&field.name) };
                shape(&field.data_type, &format!("{name}%2E{own}"), depth, streams)
            };
            Shape::Tuple(fields.iter().enumerate().map(element).collect())
        }
        _ => Shape::Numbers { primitive: data_type.primitive().unwrap_or(Primitive::U8), stream: stream("") },
    }
}
