//! Counting rows.

use std::ops::Range;

use staffa_columns::{Column, gather, prefetch_start};
use staffa_expr::{Aggregate, AggregateEntry, Call, Expr, Groups, States, Summary};
use staffa_types::{DataType, Result};

use crate::pairs;

pub fn functions() -> Vec<AggregateEntry> {
    let entry = |name| AggregateEntry::new(name, bind).summary(Summary::Count).never_null();
    vec![
        entry("count").any_case().doc("The number of rows, or of values that are not NULL.", "count()", "10"),
        entry("uniqExact").always_distinct().doc(
            "The exact number of distinct values. It is the same as `count(DISTINCT ...)`.",
            "uniqExact(number % 3)",
            "3",
        ),
    ]
}

fn bind(call: &mut Call<'_>, _: &[Expr]) -> Result<Aggregate> {
    call.expect_count(..=1)?;
    Ok(Aggregate::new(DataType::UInt64, Counts::default))
}

#[derive(Default)]
pub struct Counts(pub Vec<u64>);

impl States for Counts {
    fn resize(&mut self, groups: usize) {
        self.0.resize(groups, 0);
    }

    fn update(&mut self, groups: Groups<'_>, _: &[Column]) -> Result<()> {
        let counts = &mut self.0[..];
        match groups {
            Groups::One { group, rows } => counts[group as usize] += rows as u64,
            Groups::Each(groups) => groups.iter().for_each(|group| counts[*group as usize] += 1),
            Groups::Runs { groups, starts } => {
                groups
                    .iter()
                    .zip(starts.windows(2))
                    .for_each(|(group, run)| counts[*group as usize] += u64::from(run[1] - run[0]));
            }
        }
        Ok(())
    }

    fn merge(&mut self, into: &[u32], other: &dyn States, from: &[u32]) -> Result<()> {
        let (ours, theirs) = (&mut self.0[..], &other.downcast::<Self>().0[..]);
        pairs(into, from).for_each(|(into, from)| ours[into] += theirs[from]);
        Ok(())
    }

    fn prefetch(&self, groups: Range<usize>) {
        prefetch_start(&self.0[groups]);
    }

    fn finish(&self, groups: &[u32]) -> Result<Column> {
        Ok(gather(&self.0, groups).into())
    }

    fn byte_size(&self) -> usize {
        8 * self.0.capacity()
    }
}
