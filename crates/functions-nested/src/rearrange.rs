//! Arrays made of the elements of other arrays.

use staffa_columns::{Column, Direction, StringSet, plain, slice_range, sort_permutation};
use staffa_expr::{Call, Resolved, Scalar};
use staffa_types::{DataType, Result, common_supertype};

use crate::arrays::{Arrays, cast, element_type, is_place, pick, places};

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("arrayConcat")
            .doc("Joins arrays into one.")
            .example("arrayConcat([1], [], [2, 3])", "[1,2,3]")
            .bind(bind_concat),
        Scalar::new("arraySlice")
            .handles_nulls()
            .doc(
                "The elements from a place, counted from 1, for a length or to the end. Negative numbers \
                 count from the end.",
            )
            .example("arraySlice([1, 2, 3, 4], 2, -1)", "[2,3]")
            .bind(bind_slice),
        of_one_array("arrayReverse", DataType::clone, reverse)
            .doc("The elements in the opposite order.")
            .example("arrayReverse([1, 2, 3])", "[3,2,1]"),
        of_one_array("arraySort", DataType::clone, sort)
            .doc("The elements in ascending order, followed by NaN and NULL.")
            .example("arraySort([3, NULL, 1])", "[1,3,NULL]"),
        of_one_array("arrayDistinct", |element| element.base().clone(), distinct)
            .doc("The first of each set of equal elements, without NULL.")
            .example("arrayDistinct([2, 1, NULL, 2])", "[2,1]"),
    ]
}

fn of_one_array(
    name: &'static str,
    element: fn(&DataType) -> DataType,
    kernel: fn(&Arrays<'_>, usize) -> Result<Column>,
) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(1..=1)?;
        let result = DataType::array(element(&element_type(call, 0)?));
        Ok(Resolved::new(result, move |arguments, rows| kernel(&Arrays::new(&arguments[0].flatten()), rows)))
    })
}

fn bind_concat(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(1..)?;
    let elements = (0..call.arguments.len()).map(|index| element_type(call, index)).collect::<Result<Vec<_>>>()?;
    let result = DataType::array(common_supertype(&elements)?);
    (0..elements.len()).try_for_each(|index| cast(call, index, &result))?;
    Ok(Resolved::new(result, |arguments, rows| {
        let parts: Vec<_> = arguments.iter().map(Arrays::new).collect();
        pick(&Column::concat(parts.iter().map(|part| &part.elements)), rows, |row, picked| {
            let mut before = 0;
            for part in &parts {
                picked.extend(part.range(row).map(|element| (before + element) as u32));
                before += part.elements.len();
            }
        })
    }))
}

fn bind_slice(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(2..=3)?;
    let result = DataType::array(element_type(call, 0)?);
    if !call.data_types()[1..].iter().map(DataType::base).all(|number| is_place(number) || *number == DataType::Nothing)
    {
        return Err(call.illegal_types());
    }
    Ok(Resolved::new(result, |arguments, rows| {
        let (arrays, starts) = (Arrays::new(&arguments[0]), places(&arguments[1], 1));
        let lengths = arguments.get(2).map_or_else(|| vec![i64::MAX; rows], |lengths| places(lengths, i64::MAX));
        pick(&arrays.elements, rows, |row, picked| {
            let range = arrays.range(row);
            picked
                .extend(slice_range(range.len(), starts[row], lengths[row]).map(|index| (range.start + index) as u32));
        })
    }))
}

fn reverse(arrays: &Arrays<'_>, rows: usize) -> Result<Column> {
    pick(&arrays.elements, rows, |row, picked| picked.extend(arrays.range(row).rev().map(|element| element as u32)))
}

/// One sort of all the elements, by row and then by value.
fn sort(arrays: &Arrays<'_>, rows: usize) -> Result<Column> {
    let owners: Vec<u32> = (0..rows).flat_map(|row| arrays.range(row).map(move |_| row as u32)).collect();
    let keys = [owners.into(), arrays.elements.clone()];
    let order = sort_permutation(&keys, &[Direction::default(); 2], arrays.elements.len());
    pick(&arrays.elements, rows, |row, picked| picked.extend_from_slice(&order[arrays.range(row)]))
}

fn distinct(arrays: &Arrays<'_>, rows: usize) -> Result<Column> {
    let (nulls, values) = arrays.elements.split_nulls();
    // One set serves the batch: each of its values remembers the last row that had it.
    let (mut seen, mut last_rows, mut key) = (StringSet::default(), Vec::new(), Vec::new());
    pick(&values, rows, |row, picked| {
        for element in arrays.range(row).filter(|element| nulls.as_ref().is_none_or(|nulls| nulls[*element] == 0)) {
            key.clear();
            plain::write(&values, element, &mut key);
            let code = seen.insert(&key) as usize;
            last_rows.resize(seen.len(), usize::MAX);
            if std::mem::replace(&mut last_rows[code], row) != row {
                picked.push(element as u32);
            }
        }
    })
}
