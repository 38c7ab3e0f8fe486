//! The minimum, maximum, sum and NULL count of each granule of a column.
//!
//! They are stored as a chunk of NULL counts, a chunk of flags for granules without usable bounds, a chunk of 128-bit
//! sums that is empty unless the values are integers, and then the minima
//! and the maxima: a chunk each for numbers, plain values for strings. Arrays and tuples have none.

use std::ops::Range;

use staffa_codecs::Chunk;
use staffa_columns::{Buffer, Builder, Column, Native, Numbers, Primitive, plain, present_rows, with_native};
use staffa_expr::Bounds;
use staffa_plan::GranuleBounds;
use staffa_types::{DataType, Result, bail};

use crate::sections::{read_numbers, write_numbers};

/// Longer strings are bounded by shorter ones.
const STRING_BYTES: usize = 48;

pub fn has_bounds(data_type: &DataType) -> bool {
    data_type.base().primitive().is_some() || *data_type.base() == DataType::String
}

pub struct BoundsWriter {
    low: Builder,
    high: Builder,
    nulls: Vec<u64>,
    unknown: Vec<u8>,
    sums: Vec<i128>,
}

impl BoundsWriter {
    pub fn new(data_type: &DataType) -> Self {
        let base = data_type.base();
        Self {
            low: Builder::new(base),
            high: Builder::new(base),
            nulls: Vec::new(),
            unknown: Vec::new(),
            sums: Vec::new(),
        }
    }

    pub fn push_numbers(&mut self, values: &Numbers, nulls: Option<&[u8]>) {
        let present = nulls.map(present_rows);
        let present = present.map_or_else(|| values.clone(), |rows| values.take(&rows));
        self.sums.extend(present.exact_total());
        // A granule of nothing but NULL is bounded by its fillers, which is as true as any other bound.
        let values = if present.is_empty() { values } else { &present };
        let (Builder::Numbers(low), Builder::Numbers(high)) = (&mut self.low, &mut self.high) else { return };
        let has_nan = with_native!(values.primitive(), T => {
            let (least, greatest, has_nan) = extremes(values.values::<T>());
            low.push(least);
            high.push(greatest);
            has_nan
        });
        self.end_granule(nulls, has_nan);
    }

    pub fn push_strings(&mut self, least: &[u8], greatest: &[u8], nulls: Option<&[u8]>) {
        let (Builder::Strings(low), Builder::Strings(high)) = (&mut self.low, &mut self.high) else { return };
        low.push(&least[..least.len().min(STRING_BYTES)]);
        let mut above = greatest[..greatest.len().min(STRING_BYTES)].to_vec();
        let last_to_raise = above.iter().rposition(|byte| *byte < u8::MAX);
        if let (true, Some(last)) = (greatest.len() > STRING_BYTES, last_to_raise) {
            above.truncate(last + 1);
            above[last] += 1;
        }
        high.push(&above);
        self.end_granule(nulls, greatest.len() > STRING_BYTES && last_to_raise.is_none());
    }

    fn end_granule(&mut self, nulls: Option<&[u8]>, unknown: bool) {
        self.nulls.push(nulls.unwrap_or_default().iter().map(|null| u64::from(*null)).sum());
        self.unknown.push(unknown.into());
    }

    pub fn finish(self) -> Vec<u8> {
        let mut out = Vec::new();
        write_numbers(self.nulls, &mut out);
        Chunk::encode(&self.unknown.into()).write(&mut out);
        Chunk::encode(&self.sums.into()).write(&mut out);
        for column in [self.low.finish(), self.high.finish()] {
            match &column {
                Column::Numbers(numbers) => Chunk::encode(numbers).write(&mut out),
                _ => (0..column.len()).for_each(|row| plain::write(&column, row, &mut out)),
            }
        }
        out
    }
}

/// The least and greatest of one or more values, and whether any is NaN.
fn extremes<T: Native>(values: &[T]) -> (T, T, bool) {
    let (mut least, mut greatest, mut has_nan) = (values[0], values[0], false);
    for value in values {
        least = if *value < least { *value } else { least };
        greatest = if *value > greatest { *value } else { greatest };
        has_nan |= value.partial_cmp(value).is_none();
    }
    (least, greatest, has_nan)
}

pub struct StoredBounds {
    low: Column,
    high: Column,
    has_nulls: Option<Buffer<u8>>,
    unknown: Option<Buffer<u8>>,
    sums: Option<Buffer<i128>>,
}

impl StoredBounds {
    pub fn read(mut input: &[u8], data_type: &DataType, granules: usize) -> Result<Self> {
        let has_nulls: Buffer<u8> = read_numbers(&mut input)?.iter().map(|count| u8::from(*count > 0)).collect();
        let unknown: Buffer<u8> = Chunk::read(&mut input, Primitive::U8)?.decode().buffer();
        let sums: Buffer<i128> = Chunk::read(&mut input, Primitive::I128)?.decode().buffer();
        let mut column = || match data_type.base().primitive() {
            Some(primitive) => Ok(Column::from(Chunk::read(&mut input, primitive)?.decode())),
            None => {
                let mut builder = Builder::new(data_type.base());
                (0..granules).try_for_each(|_| plain::read(&mut input, &mut builder)).map(|()| builder.finish())
            }
        };
        let (low, high) = (column()?, column()?);
        if [low.len(), high.len(), has_nulls.len(), unknown.len()] != [granules; 4] {
            bail!(CORRUPTED_DATA, "The bounds of a column do not match its granules");
        }
        let if_any = |mask: Buffer<u8>| mask.contains(&1).then_some(mask);
        Ok(Self {
            low,
            high,
            has_nulls: if_any(has_nulls),
            unknown: if_any(unknown),
            sums: Some(sums).filter(|sums| sums.len() == granules),
        })
    }

    pub fn slice(&self, granules: Range<usize>) -> GranuleBounds {
        let mask = |mask: &Option<Buffer<u8>>| mask.as_ref().map(|mask| mask.slice(granules.clone()));
        let (low, high) = (self.low.slice(granules.clone()), self.high.slice(granules.clone()));
        let sums = self.sums.as_ref().map(|sums| sums.slice(granules.clone()));
        GranuleBounds { sums, bounds: Bounds { low, high, nulls: mask(&self.has_nulls) }, unknown: mask(&self.unknown) }
    }
}
