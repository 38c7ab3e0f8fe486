//! Looking values up among constant candidates of their own type.

use hashbrown::HashSet;
use staffa_columns::{Column, Primitive, StringSet, plain};
use staffa_expr::numeric::{extremes, wrap};
use staffa_types::Result;

use crate::compare::Operator;
use crate::compare::kernels::same_type;
use crate::logic::fold;

/// Up to this many integers, a vector pass for each beats one lookup for each row.
const FEW_INTEGERS: usize = 8;
const FEW_STRINGS: usize = 2;
/// A bitmap of this many bits stays in the cache, and is allowed however few the candidates are.
const SMALL_BITMAP: u64 = 1 << 20;

pub(super) enum Set {
    Few(Column),
    /// Bit `n` stands for `first + n`. The last word is empty, and takes all the values outside.
    Dense {
        first: u64,
        words: Vec<u64>,
    },
    Sparse(HashSet<u64>),
    Strings(StringSet),
    /// Values of any type, by their bytes.
    Encoded(StringSet),
}

impl Set {
    pub(super) fn new(candidates: &Column) -> Self {
        let (count, mut strings) = (candidates.len(), StringSet::default());
        match candidates {
            Column::Numbers(numbers) if count <= FEW_INTEGERS && !numbers.primitive().is_float() => {
                Self::Few(candidates.clone())
            }
            Column::Numbers(numbers) if numbers.primitive().width() <= 8 => Self::of_words(&words(candidates)),
            Column::Strings(_) if count <= FEW_STRINGS => Self::Few(candidates.clone()),
            Column::Strings(texts) => {
                texts.iter().for_each(|text| _ = strings.insert(text));
                Self::Strings(strings)
            }
            _ => {
                each_encoded(candidates, &mut |bytes| _ = strings.insert(bytes));
                Self::Encoded(strings)
            }
        }
    }

    fn of_words(candidates: &Column) -> Self {
        let values = candidates.values::<u64>();
        match extremes(candidates) {
            // A hash set would take at least 64 bits for each candidate.
            Some((low, high)) if ((high - low) as u64) < SMALL_BITMAP.max(64 * values.len() as u64) => {
                let (first, mut words) = (low as u64, vec![0u64; (high - low) as usize / 64 + 2]);
                for bit in values.iter().map(|value| value.wrapping_sub(first)) {
                    words[bit as usize / 64] |= 1 << (bit % 64);
                }
                Self::Dense { first, words }
            }
            _ => Self::Sparse(values.iter().copied().collect()),
        }
    }

    /// A byte for each row of a flat column: 1 if it is in the set, and 0 if not.
    pub(super) fn contains(&self, column: &Column) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Few(candidates) => {
                let mut found = vec![0; column.len()];
                for index in 0..candidates.len() {
                    let candidate = candidates.slice(index..index + 1).repeat(column.len());
                    fold(&mut found, same_type(Operator::Equals, column, &candidate)?.values(), |a, b| a | b);
                }
                found
            }
            Self::Dense { first, words: bitmap } => {
                let has = |bit: u64| (bitmap[(bit as usize / 64).min(bitmap.len() - 1)] >> (bit % 64)) as u8 & 1;
                words(column).values::<u64>().iter().map(|value| has(value.wrapping_sub(*first))).collect()
            }
            Self::Sparse(set) => words(column).values::<u64>().iter().map(|value| set.contains(value).into()).collect(),
            Self::Strings(set) => column.strings().iter().map(|text| set.find(text).is_some().into()).collect(),
            Self::Encoded(set) => {
                let mut found = Vec::with_capacity(column.len());
                each_encoded(column, &mut |bytes| found.push(set.find(bytes).is_some().into()));
                found
            }
        })
    }
}

/// Numbers of up to 64 bits as Int64, equal where the values are. Both zeros become one, and so does every NaN.
fn words(column: &Column) -> Column {
    if !column.numbers().primitive().is_float() {
        return wrap(column, Primitive::I64);
    }
    let bits = |value: &f64| if value.is_nan() { -1 } else { (value + 0.0).to_bits() as i64 };
    wrap(column, Primitive::F64).values().iter().map(bits).collect::<Vec<_>>().into()
}

fn each_encoded(column: &Column, visit: &mut dyn FnMut(&[u8])) {
    let mut bytes = Vec::new();
    for row in 0..column.len() {
        bytes.clear();
        plain::write(column, row, &mut bytes);
        visit(&bytes);
    }
}
