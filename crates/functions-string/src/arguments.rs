//! Binding and reading arguments that may be constant, and building string results.

use staffa_columns::{Column, Strings, StringsBuilder};
use staffa_expr::{Call, Kernel, Resolved, Scalar, kernel};
use staffa_types::{DataType, Result, bail};

/// The most that a function may add to the strings of one batch.
const MOST_GROWTH: usize = 1 << 30;

/// The rows of a flat or constant column of strings.
#[derive(Clone, Copy)]
pub(crate) struct Texts<'a> {
    offsets: &'a [u64],
    bytes: &'a [u8],
    row_mask: usize,
}

impl<'a> Texts<'a> {
    pub fn new(column: &'a Column) -> Self {
        let (values, row_mask) = stored(column);
        Self { row_mask, ..Self::flat(values.strings()) }
    }

    pub fn flat(strings: &'a Strings) -> Self {
        Self { offsets: strings.offsets(), bytes: strings.bytes(), row_mask: usize::MAX }
    }

    #[inline]
    pub fn get(self, row: usize) -> &'a [u8] {
        let row = row & self.row_mask;
        &self.bytes[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }
}

/// Reads the rows of a flat or constant Int64 column.
pub(crate) fn integers(column: &Column) -> impl Fn(usize) -> i64 + Copy {
    let (values, row_mask) = stored(column);
    let values = values.values::<i64>();
    move |row| values[row & row_mask]
}

fn stored(column: &Column) -> (&Column, usize) {
    column.as_constant().map_or((column, usize::MAX), |one| (one, 0))
}

pub(crate) fn accept_strings(call: &mut Call<'_>, count: usize) -> Result<()> {
    call.expect_count(count..=count)?;
    (0..count).try_for_each(|index| call.accept::<[u8]>(index))
}

/// Makes an argument Int64, without wrapping.
pub(crate) fn accept_integer(call: &mut Call<'_>, index: usize) -> Result<()> {
    if !call.data_type(index).is_number() {
        return Err(call.illegal_types());
    }
    if call.data_type(index).is_float() {
        return call.convert(index, &DataType::Int64);
    }
    let argument = call.arguments[index].clone();
    let to = if argument.data_type().is_nullable() { DataType::Int64.nullable() } else { DataType::Int64 };
    call.arguments[index] = call.environment.checked_cast(argument, &to)?;
    Ok(())
}

pub(crate) fn constant_bytes(call: &Call<'_>, index: usize) -> Option<Vec<u8>> {
    Some(call.arguments[index].as_value()?.as_bytes()?.to_vec())
}

/// A kernel for a text that is followed by patterns. Constant patterns are prepared now, and others once for each run
/// of rows that have the same.
pub(crate) fn with_patterns<P: Send + Sync + 'static>(
    call: &Call<'_>,
    prepare: impl Fn(&[&[u8]]) -> Result<P> + Send + Sync + 'static,
    apply: fn(&P, &Strings) -> Result<Column>,
) -> Result<Kernel> {
    let constants: Option<Vec<_>> = (1..call.arguments.len()).map(|index| constant_bytes(call, index)).collect();
    if let Some(constants) = constants {
        let prepared = prepare(&constants.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        return Ok(Box::new(move |arguments, _| apply(&prepared, arguments[0].flatten().strings())));
    }
    Ok(Box::new(move |arguments, rows| {
        let (texts, patterns) = (arguments[0].flatten(), arguments[1..].iter().map(Texts::new).collect::<Vec<_>>());
        let (mut runs, mut start) = (Vec::new(), 0);
        for end in 1..=rows {
            if end == rows || patterns.iter().any(|pattern| pattern.get(end) != pattern.get(start)) {
                let prepared = prepare(&patterns.iter().map(|pattern| pattern.get(start)).collect::<Vec<_>>())?;
                runs.push(apply(&prepared, &texts.strings().slice(start..end))?);
                start = end;
            }
        }
        Ok(Column::concat(&runs))
    }))
}

/// Strings that `write` appends, one for each row.
#[inline]
pub(crate) fn build(rows: usize, mut write: impl FnMut(usize, &mut Vec<u8>) -> Result<()>) -> Result<Column> {
    let mut strings = StringsBuilder::with_capacity(rows, 16 * rows);
    for row in 0..rows {
        write(row, strings.writer())?;
        strings.end_row();
    }
    Ok(strings.finish().into())
}

/// A function from one string to another.
pub(crate) fn editor(name: &'static str, edit: fn(&[u8], &mut Vec<u8>)) -> Scalar {
    Scalar::new(name).bind(move |call| {
        accept_strings(call, 1)?;
        Ok(Resolved::new(DataType::String, move |arguments, _| {
            kernel::map_to_strings(&arguments[0], |text: &[u8], out| {
                edit(text, out);
                Ok(())
            })
        }))
    })
}

#[inline]
pub(crate) fn check_growth(bytes: usize) -> Result<()> {
    if bytes > MOST_GROWTH {
        bail!(TOO_LARGE_STRING_SIZE, "The strings of one batch would grow by more than {MOST_GROWTH} bytes");
    }
    Ok(())
}
