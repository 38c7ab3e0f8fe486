//! Finding a value in an array. NULL finds NULL, and NaN finds nothing.

use staffa_columns::{Column, Direction, compare, with_native};
use staffa_expr::{Call, Resolved, Scalar};
use staffa_types::{DataType, Result, common_supertype};

use crate::arrays::{Arrays, cast, element_type, stored};

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("has")
            .handles_nulls()
            .exact_result_type()
            .doc("Whether an array holds a value, which may be NULL.")
            .example("has([1, NULL], NULL)", "1")
            .bind(|call| {
                unify(call)?;
                Ok(Resolved::new(DataType::UInt8, |arguments, rows| {
                    Ok(first_places(arguments, rows)
                        .iter()
                        .map(|place| u8::from(*place != 0))
                        .collect::<Vec<_>>()
                        .into())
                }))
            }),
        Scalar::new("indexOf")
            .handles_nulls()
            .exact_result_type()
            .doc("The first place, from 1, at which an array holds a value, or 0.")
            .example("indexOf(['a', 'b'], 'b')", "2")
            .bind(|call| {
                unify(call)?;
                Ok(Resolved::new(DataType::UInt64, |arguments, rows| Ok(first_places(arguments, rows).into())))
            }),
    ]
}

/// Gives the elements and the value one type.
fn unify(call: &mut Call<'_>) -> Result<()> {
    call.expect_count(2..=2)?;
    let types = [element_type(call, 0)?, call.data_type(1).clone()];
    let all = |test: fn(&DataType) -> bool| types.iter().all(|data_type| test(data_type.base()));
    let common = match common_supertype(&types) {
        Err(_) if all(DataType::is_integer) => DataType::Int128,
        Err(_) if all(DataType::is_number) => DataType::Float64,
        outcome => outcome?,
    };
    let common = if types.iter().any(DataType::is_nullable) { common.nullable() } else { common };
    cast(call, 0, &DataType::array(common.clone()))?;
    cast(call, 1, &common)
}

fn first_places(arguments: &[Column], rows: usize) -> Vec<u64> {
    let (arrays, (needles, row_mask)) = (Arrays::new(&arguments[0]), stored(&arguments[1]));
    let ((element_nulls, elements), (needle_nulls, needles)) = (arrays.elements.split_nulls(), needles.split_nulls());
    let nulls = element_nulls.as_deref().zip(needle_nulls.as_deref());
    let search = Search { arrays: &arrays, rows, row_mask, nulls };
    match (&elements, &needles) {
        (Column::Numbers(elements), Column::Numbers(needles)) => with_native!(elements.primitive(), T => {
            let (elements, needles) = (elements.values::<T>(), needles.values::<T>());
            search.run(|element, needle| elements[element] == needles[needle])
        }),
        (Column::Strings(elements), Column::Strings(needles)) => {
            search.run(|element, needle| elements.get(element) == needles.get(needle))
        }
        _ => search.run(|element, needle| compare(&elements, element, &needles, needle, Direction::default()).is_eq()),
    }
}

struct Search<'a> {
    arrays: &'a Arrays<'a>,
    rows: usize,
    row_mask: usize,
    /// Of the elements, and of the needles.
    nulls: Option<(&'a [u8], &'a [u8])>,
}

impl Search<'_> {
    fn run(&self, equal: impl Fn(usize, usize) -> bool) -> Vec<u64> {
        let mut places = vec![0; self.rows];
        for (row, place) in places.iter_mut().enumerate() {
            let needle = row & self.row_mask;
            let found = self.arrays.range(row).position(|element| match self.nulls {
                Some((elements, needles)) if elements[element] | needles[needle] != 0 => {
                    elements[element] == needles[needle]
                }
                _ => equal(element, needle),
            });
            *place = found.map_or(0, |index| index as u64 + 1);
        }
        places
    }
}
