//! Aggregate functions. The executor drops NULLs and applies the `If` and `Distinct` combinators, so none does here.

mod collect;
mod count;
mod moments;
mod pick;
mod slots;
mod sum;

use staffa_expr::{AggregateEntry, Groups};

pub fn functions() -> Vec<AggregateEntry> {
    [count::functions(), sum::functions(), pick::functions(), moments::functions(), collect::functions()]
        .into_iter()
        .flatten()
        .collect()
}

/// Calls `visit` with the group and the number of each row.
#[inline]
fn for_each_row(groups: Groups<'_>, mut visit: impl FnMut(usize, usize)) {
    groups.each().iter().enumerate().for_each(|(row, group)| visit(*group as usize, row));
}

/// The pairs of groups in a merge: the one merged into, and the one merged from.
#[inline]
fn pairs<'a>(into: &'a [u32], from: &'a [u32]) -> impl Iterator<Item = (usize, usize)> + 'a {
    into.iter().zip(from).map(|(into, from)| (*into as usize, *from as usize))
}
