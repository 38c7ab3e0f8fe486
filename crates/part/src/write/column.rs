//! Writing one column, a granule at a time.

use staffa_columns::{Column, gather};
use staffa_types::Result;

use super::dictionary::DictionaryWriter;
use super::stream::{StreamWriter, WrittenStream};
use crate::schema::Shape;
use crate::statistics::{BoundsWriter, has_bounds};
use crate::{Folder, Schema};

pub struct ColumnWriter<'a> {
    shape: &'a Shape,
    streams: Streams,
    bounds: Option<BoundsWriter>,
}

struct Streams {
    writers: Vec<StreamWriter>,
    /// Beside each stream of pages.
    dictionaries: Vec<Option<DictionaryWriter>>,
    granule: usize,
}

pub struct WrittenColumn {
    pub streams: Vec<WrittenStream>,
    pub bounds: Vec<u8>,
    pub uncompressed_bytes: u64,
}

impl<'a> ColumnWriter<'a> {
    /// Without a folder the streams are kept in memory.
    pub fn new(schema: &'a Schema, column: usize, folder: Option<&Folder>) -> Result<Self> {
        let (layout, data_type) = (&schema.columns[column], &schema.fields[column].data_type);
        let writers = layout.streams.iter().map(|name| StreamWriter::new(folder, name, layout.compression));
        let dictionaries = layout.streams.iter().map(|_| None).collect();
        let streams = Streams { writers: writers.collect::<Result<_>>()?, dictionaries, granule: 0 };
        Ok(Self { shape: &layout.shape, streams, bounds: has_bounds(data_type).then(|| BoundsWriter::new(data_type)) })
    }

    /// Writes the rows of `pieces`, taken together, as one granule: in the given order, or as they are.
    pub fn write_granule(&mut self, pieces: &[Column], order: Option<&[u32]>) -> Result<()> {
        self.streams.write(self.shape, pieces, order, self.bounds.as_mut(), None)?;
        self.streams.granule += 1;
        self.streams.close_dictionaries(DictionaryWriter::is_full)
    }

    pub fn byte_size(&self) -> usize {
        self.streams.dictionaries.iter().flatten().map(DictionaryWriter::byte_size).sum()
    }

    pub fn finish(mut self, uncompressed_bytes: u64) -> Result<WrittenColumn> {
        self.streams.close_dictionaries(|_| true)?;
        let streams = self.streams.writers.into_iter().map(StreamWriter::finish).collect::<Result<_>>()?;
        Ok(WrittenColumn {
            streams,
            bounds: self.bounds.map(BoundsWriter::finish).unwrap_or_default(),
            uncompressed_bytes,
        })
    }
}

impl Streams {
    fn write(
        &mut self,
        shape: &Shape,
        pieces: &[Column],
        order: Option<&[u32]>,
        bounds: Option<&mut BoundsWriter>,
        nulls: Option<&[u8]>,
    ) -> Result<()> {
        let in_order = |column: Column| order.map_or_else(|| column.clone(), |order| column.take(order));
        let arranged = || in_order(Column::concat(pieces));
        match shape {
            Shape::Strings { codes: stream, pages } => {
                // The pieces are coded before they are arranged, so that no string is moved.
                let (dictionary, mut codes) = (self.dictionaries[*pages].get_or_insert_default(), Vec::new());
                pieces.iter().try_for_each(|piece| dictionary.encode(piece, &mut codes))?;
                if let Some(bounds) = bounds {
                    let (least, greatest) = dictionary.extremes(&codes, self.granule);
                    bounds.push_strings(least, greatest, nulls);
                }
                self.writers[*stream].write_numbers(&order.map(|order| gather(&codes, order)).unwrap_or(codes).into())
            }
            Shape::Numbers { stream, .. } => {
                let values = arranged();
                if let Some(bounds) = bounds {
                    bounds.push_numbers(values.numbers(), nulls);
                }
                self.writers[*stream].write_numbers(values.numbers())
            }
            Shape::Nullable { nulls: stream, values: inner } => {
                let (nulls, values) = arranged().split_nulls();
                let nulls = nulls.expect("a Nullable column has a null map");
                self.writers[*stream].write_numbers(&nulls.clone().into())?;
                self.write(inner, &[values], None, bounds, Some(&nulls))
            }
            Shape::Array { sizes: stream, elements } => {
                let Column::Array(array) = arranged() else { panic!("expected a column of arrays") };
                let sizes: Vec<u64> = array.offsets.windows(2).map(|ends| ends[1] - ends[0]).collect();
                self.writers[*stream].write_numbers(&sizes.into())?;
                self.write(elements, &[array.elements.slice(array.used_range())], None, None, None)
            }
            Shape::Tuple(shapes) => {
                let Column::Tuple(tuple) = arranged() else { panic!("expected a column of tuples") };
                let mut fields = shapes.iter().zip(tuple.fields.chunks(1));
                fields.try_for_each(|(shape, field)| self.write(shape, field, None, None, None))
            }
        }
    }

    fn close_dictionaries(&mut self, is_due: fn(&DictionaryWriter) -> bool) -> Result<()> {
        for (dictionary, pages) in self.dictionaries.iter_mut().zip(&mut self.writers) {
            if let Some(dictionary) = dictionary.as_mut().filter(|dictionary| is_due(dictionary)) {
                dictionary.close(pages, self.granule)?;
            }
        }
        Ok(())
    }
}
