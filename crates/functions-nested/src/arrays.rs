//! Binding, reading and building columns of arrays.

use std::ops::Range;

use staffa_columns::{Column, Primitive};
use staffa_expr::Call;
use staffa_expr::numeric::wrap;
use staffa_types::{DataType, Result, bail};

/// The most elements that a function may give for one batch.
pub(crate) const MOST_ELEMENTS: usize = 500_000_000;

/// The rows of a flat or constant column of arrays.
pub(crate) struct Arrays<'a> {
    offsets: &'a [u64],
    row_mask: usize,
    /// Only those that the rows cover.
    pub elements: Column,
}

impl<'a> Arrays<'a> {
    pub fn new(column: &'a Column) -> Self {
        let (values, row_mask) = stored(column);
        let Column::Array(array) = values else { panic!("expected a column of arrays") };
        Self { offsets: &array.offsets, row_mask, elements: array.elements.slice(array.used_range()) }
    }

    /// A row's place in [`Self::elements`].
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        let (row, first) = (row & self.row_mask, self.offsets[0]);
        (self.offsets[row] - first) as usize..(self.offsets[row + 1] - first) as usize
    }

    /// One element of each row, or the default where `choose` gives none.
    #[inline]
    pub fn pick_one(&self, rows: usize, choose: impl Fn(usize, Range<usize>) -> Option<usize>) -> Column {
        let (mut present, mut picked) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
        for row in 0..rows {
            if let Some(element) = choose(row, self.range(row)) {
                present.push(row as u32);
                picked.push(element as u32);
            }
        }
        let values = self.elements.take(&picked);
        if present.len() == rows { values } else { values.spread(&present, rows) }
    }
}

/// The column that holds the values, and the mask that turns a row into a place in it.
pub(crate) fn stored(column: &Column) -> (&Column, usize) {
    column.as_constant().map_or((column, usize::MAX), |one| (one, 0))
}

/// Arrays of the elements that `choose` lists for each row.
#[inline]
pub(crate) fn pick(elements: &Column, rows: usize, mut choose: impl FnMut(usize, &mut Vec<u32>)) -> Result<Column> {
    let (mut offsets, mut picked) = (Vec::with_capacity(rows + 1), Vec::with_capacity(elements.len()));
    offsets.push(0);
    for row in 0..rows {
        choose(row, &mut picked);
        if picked.len() > MOST_ELEMENTS {
            bail!(TOO_LARGE_ARRAY_SIZE, "The arrays of one batch would have more than {MOST_ELEMENTS} elements");
        }
        offsets.push(picked.len() as u64);
    }
    Ok(Column::array(offsets.into(), elements.take(&picked)))
}

pub(crate) fn element_type(call: &Call<'_>, index: usize) -> Result<DataType> {
    match call.data_type(index) {
        DataType::Array(element) => Ok(element.without_low_cardinality().clone()),
        _ => Err(call.illegal_types()),
    }
}

/// Gives an argument exactly this type.
pub(crate) fn cast(call: &mut Call<'_>, index: usize, to: &DataType) -> Result<()> {
    call.arguments[index] = call.environment.cast(call.arguments[index].clone(), to)?;
    Ok(())
}

/// Reads places or lengths from integers of up to 64 bits. Huge ones stay huge and do not turn negative.
pub(crate) fn places(column: &Column, if_null: i64) -> Vec<i64> {
    let (nulls, values) = column.flatten().split_nulls();
    let mut places = wrap(&values, Primitive::I64).values::<i64>().to_vec();
    if values.numbers().primitive() == Primitive::U64 {
        places.iter_mut().for_each(|place| *place = if *place < 0 { i64::MAX } else { *place });
    }
    if let Some(nulls) = nulls {
        places
            .iter_mut()
            .zip(nulls.iter())
            .for_each(|(place, null)| *place = if *null != 0 { if_null } else { *place });
    }
    places
}

pub(crate) fn is_place(data_type: &DataType) -> bool {
    data_type.is_integer() && !matches!(data_type, DataType::Int128 | DataType::UInt128)
}
