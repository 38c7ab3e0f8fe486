//! IN and NOT IN, against a constant set.

mod candidates;
mod set;

use std::sync::OnceLock;

use staffa_columns::{Column, Direction, compare, sort_permutation};
use staffa_expr::{Bounding, Bounds, Call, Resolved, Scalar};
use staffa_types::{DataType, Result, bail};

use set::Set;

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("in")
            .alias("globalIn")
            .handles_nulls()
            .doc("Whether a value equals one of a set. It is NULL for NULL, and a NULL in the set matches nothing.")
            .example("2 IN (1, 2, 3)", "1")
            .bind(|call| bind(call, false)),
        Scalar::new("notIn")
            .alias("globalNotIn")
            .handles_nulls()
            .doc("Whether a value equals none of a set. It is NULL for NULL, and a NULL in the set matches nothing.")
            .example("2 NOT IN (1, NULL)", "1")
            .bind(|call| bind(call, true)),
    ]
}

fn bind(call: &mut Call<'_>, negated: bool) -> Result<Resolved> {
    call.expect_count(2..=2)?;
    let data_type = call.data_type(0).base();
    if *data_type == DataType::Nothing {
        return Ok(Resolved::Rewrite(crate::nulls::null()));
    }
    let Some(constant) = call.arguments[1].as_constant() else {
        bail!(UNSUPPORTED_METHOD, "The right side of IN must be a constant or a subquery");
    };
    let candidates = candidates::of_type(data_type, constant, call.data_type(1).base())?;
    let set = Set::new(&candidates);
    let result = if call.data_type(0).is_nullable() { DataType::UInt8.nullable() } else { DataType::UInt8 };
    let resolved = Resolved::new(result, move |arguments, _| {
        let (nulls, values) = arguments[0].flatten().split_nulls();
        let found = Column::from(negate_if(negated, set.contains(&values)?));
        Ok(if let Some(nulls) = nulls { Column::nullable(nulls, found) } else { found })
    });
    if data_type.is_float() || matches!(data_type, DataType::Array(_) | DataType::Tuple(_)) {
        return Ok(resolved);
    }
    let order = OnceLock::new();
    Ok(resolved.bounding(Bounding::Custom(Box::new(move |arguments, rows| {
        let order = order.get_or_init(|| {
            sort_permutation(std::slice::from_ref(&candidates), &[Direction::default()], candidates.len())
        });
        let (all, some) = overlaps(&arguments[0], rows, &candidates, order);
        let (low, high) = if negated { (some, all) } else { (all, some) };
        Ok((negate_if(negated, low).into(), negate_if(negated, high).into()))
    }))))
}

fn negate_if(negated: bool, mut mask: Vec<u8>) -> Vec<u8> {
    if negated {
        mask.iter_mut().for_each(|byte| *byte ^= 1);
    }
    mask
}

/// For each range, whether all its values are candidates, and whether some are. `order` sorts the candidates.
fn overlaps(bounds: &Bounds, rows: usize, candidates: &Column, order: &[u32]) -> (Vec<u8>, Vec<u8>) {
    let overlap = |row: usize| {
        let against = |candidate: &u32, end| compare(candidates, *candidate as usize, end, row, Direction::default());
        let first = order.get(order.partition_point(|candidate| against(candidate, &bounds.low).is_lt()));
        let some = first.is_some_and(|candidate| against(candidate, &bounds.high).is_le());
        let all = some && compare(&bounds.low, row, &bounds.high, row, Direction::default()).is_eq();
        (u8::from(all), u8::from(some))
    };
    (0..rows).map(overlap).unzip()
}
