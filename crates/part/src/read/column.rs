//! Reading the granules of one column.

use staffa_columns::{Buffer, Column, Primitive};
use staffa_plan::{ColumnReader, ValueTest};
use staffa_types::Result;

use super::stream::Stream;
use super::strings::Pages;
use crate::Part;
use crate::marks::Overview;
use crate::schema::Shape;
use crate::sections::running_totals;

pub struct Reader<'a> {
    overview: &'a Overview,
    root: Node<'a>,
}

enum Node<'a> {
    Numbers { primitive: Primitive, stream: Stream<'a> },
    Strings { nulls: Option<Stream<'a>>, codes: Stream<'a>, pages: Pages<'a> },
    Nullable { nulls: Stream<'a>, values: Box<Node<'a>> },
    Array { sizes: Stream<'a>, elements: Box<Node<'a>> },
    Tuple(Vec<Node<'a>>),
}

impl<'a> Reader<'a> {
    pub fn new(part: &'a Part, column: usize, cached: bool) -> Result<Self> {
        let root = Node::new(&part.schema.columns[column].shape, &|stream| Stream::new(part, column, stream, cached))?;
        Ok(Self { overview: part.overview()?, root })
    }

    /// The memory of the dictionaries that it holds.
    pub fn byte_size(&self) -> usize {
        self.root.byte_size()
    }
}

impl ColumnReader for Reader<'_> {
    fn read(&mut self, granule: usize, rows: Option<&[u32]>) -> Result<Column> {
        self.root.read(granule, self.overview.granule_rows(granule), rows)
    }

    fn test(&mut self, granule: usize, test: ValueTest<'_>) -> Result<Option<Buffer<u8>>> {
        let len = self.overview.granule_rows(granule);
        let mask = match &mut self.root {
            Node::Numbers { primitive, stream } => {
                stream.chunk(granule, *primitive, len, None)?.test(&mut |values| Ok(test(values.into())?.to_vec()))?
            }
            Node::Strings { nulls: None, codes, pages } => {
                let mut test_codes = |codes| Ok(test(pages.look_up(granule, &Column::Numbers(codes), None)?)?.to_vec());
                codes.chunk(granule, Primitive::U32, len, None)?.test(&mut test_codes)?
            }
            _ => None,
        };
        Ok(mask.map(Buffer::from))
    }
}

impl<'a> Node<'a> {
    fn new(shape: &Shape, open: &dyn Fn(usize) -> Result<Stream<'a>>) -> Result<Self> {
        let strings = |nulls: Option<Stream<'a>>, codes: usize, pages: usize| {
            Ok(Self::Strings { codes: open(codes)?, pages: Pages::new(open(pages)?, nulls.is_some()), nulls })
        };
        Ok(match shape {
            Shape::Numbers { primitive, stream } => Self::Numbers { primitive: *primitive, stream: open(*stream)? },
            Shape::Strings { codes, pages } => return strings(None, *codes, *pages),
            Shape::Nullable { nulls, values } => match **values {
                Shape::Strings { codes, pages } => return strings(Some(open(*nulls)?), codes, pages),
                _ => Self::Nullable { nulls: open(*nulls)?, values: Box::new(Self::new(values, open)?) },
            },
            Shape::Array { sizes, elements } => {
                Self::Array { sizes: open(*sizes)?, elements: Box::new(Self::new(elements, open)?) }
            }
            Shape::Tuple(shapes) => {
                Self::Tuple(shapes.iter().map(|shape| Self::new(shape, open)).collect::<Result<_>>()?)
            }
        })
    }

    /// The granule holds `len` values at this level.
    fn read(&mut self, granule: usize, len: usize, rows: Option<&[u32]>) -> Result<Column> {
        let null_map = |stream: &mut Stream<'_>| -> Result<Buffer<u8>> {
            Ok(stream.chunk(granule, Primitive::U8, len, rows)?.column(rows).mask())
        };
        Ok(match self {
            Self::Numbers { primitive, stream } => stream.chunk(granule, *primitive, len, rows)?.column(rows),
            Self::Strings { nulls, codes, pages } => {
                let nulls = nulls.as_mut().map(null_map).transpose()?;
                pages.look_up(granule, &codes.chunk(granule, Primitive::U32, len, rows)?.column(rows), nulls)?
            }
            Self::Nullable { nulls, values } => Column::nullable(null_map(nulls)?, values.read(granule, len, rows)?),
            Self::Array { sizes, elements } => {
                let mut offsets = running_totals(0, sizes.chunk(granule, Primitive::U64, len, rows)?.decode().values());
                let total = offsets[len] as usize;
                let picked = rows.filter(|_| u32::try_from(total).is_ok()).map(|rows| {
                    let (mut picked, mut ends) = (Vec::new(), vec![0]);
                    for row in rows.iter().map(|row| *row as usize) {
                        picked.extend(offsets[row] as u32..offsets[row + 1] as u32);
                        ends.push(picked.len() as u64);
                    }
                    offsets = ends;
                    picked
                });
                Column::array(offsets.into(), elements.read(granule, total, picked.as_deref())?)
            }
            Self::Tuple(fields) => {
                let fields =
                    fields.iter_mut().map(|field| field.read(granule, len, rows)).collect::<Result<Vec<_>>>()?;
                Column::tuple(rows.map_or(len, <[u32]>::len), fields)
            }
        })
    }

    fn byte_size(&self) -> usize {
        match self {
            Self::Numbers { .. } => 0,
            Self::Strings { pages, .. } => pages.byte_size(),
            Self::Nullable { values: inner, .. } | Self::Array { elements: inner, .. } => inner.byte_size(),
            Self::Tuple(fields) => fields.iter().map(Self::byte_size).sum(),
        }
    }
}
