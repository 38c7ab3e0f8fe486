//! An aggregate's states, with what all functions share: the `If` filter, skipping NULL, and NULL for no rows.

use std::ops::Range;

use staffa_columns::{Column, gather, positions};
use staffa_expr::{AggregateFunction, Groups, Nulls, States};
use staffa_types::Result;

/// Which columns of a batch one aggregate reads.
pub struct Feed {
    pub aggregate: usize,
    pub arguments: Vec<usize>,
    pub filter: Option<usize>,
    pub nulls: Nulls,
}

impl Feed {
    /// The arguments without their null maps, and the rows that count unless all do.
    pub fn select(&self, columns: &[Column]) -> (Vec<Column>, Option<Vec<u32>>) {
        let mut mask = self.filter.map(|filter| columns[filter].mask().to_vec());
        let mut arguments: Vec<Column> = self.arguments.iter().map(|argument| columns[*argument].clone()).collect();
        for argument in arguments.iter_mut().filter(|_| self.nulls == Nulls::Propagate) {
            if let (Some(nulls), values) = argument.split_nulls() {
                *argument = values;
                let mask = mask.get_or_insert_with(|| vec![1; nulls.len()]);
                mask.iter_mut().zip(nulls.iter()).for_each(|(counts, null)| *counts &= null.wrapping_sub(1));
            }
        }
        (
            arguments,
            mask.map(|mask| (positions(&mask), mask.len()))
                .filter(|(rows, all)| rows.len() < *all)
                .map(|(rows, _)| rows),
        )
    }
}

pub struct Accumulator {
    states: Box<dyn States>,
    /// By group, for a function that gives NULL when no row counted: 1 while none has.
    empty: Option<Vec<u8>>,
}

impl Accumulator {
    pub fn new(function: &AggregateFunction) -> Self {
        Self { states: (function.states)(), empty: function.null_if_empty.then(Vec::new) }
    }

    pub fn resize(&mut self, groups: usize) {
        self.states.resize(groups);
        self.empty.iter_mut().for_each(|empty| empty.resize(groups, 1));
    }

    pub fn update(&mut self, groups: Groups<'_>, feed: &Feed, columns: &[Column]) -> Result<()> {
        let (arguments, rows) = feed.select(columns);
        let Some(rows) = rows else { return self.update_all(groups, &arguments) };
        let arguments: Vec<_> = arguments.iter().map(|argument| argument.take(&rows)).collect();
        match groups {
            _ if rows.is_empty() => Ok(()),
            Groups::One { group, .. } => self.update_all(Groups::One { group, rows: rows.len() }, &arguments),
            _ => self.update_all(Groups::Each(&gather(&groups.each(), &rows)), &arguments),
        }
    }

    fn update_all(&mut self, groups: Groups<'_>, arguments: &[Column]) -> Result<()> {
        match (&mut self.empty, groups) {
            (Some(empty), Groups::One { group, .. }) => empty[group as usize] = 0,
            (Some(empty), Groups::Each(groups) | Groups::Runs { groups, .. }) => {
                groups.iter().for_each(|group| empty[*group as usize] = 0)
            }
            (None, _) => {}
        }
        self.states.update(groups, arguments)
    }

    pub fn merge(&mut self, into: &[u32], other: &Self, from: &[u32]) -> Result<()> {
        if let (Some(ours), Some(theirs)) = (&mut self.empty, &other.empty) {
            into.iter().zip(from).for_each(|(into, from)| ours[*into as usize] &= theirs[*from as usize]);
        }
        self.states.merge(into, &*other.states, from)
    }

    pub fn prefetch(&self, groups: Range<usize>) {
        self.states.prefetch(groups);
    }

    pub fn finish(&self, groups: &[u32]) -> Result<Column> {
        let values = self.states.finish(groups)?;
        Ok(if let Some(empty) = &self.empty { Column::nullable(gather(empty, groups).into(), values) } else { values })
    }

    pub fn byte_size(&self) -> usize {
        self.states.byte_size() + self.empty.as_ref().map_or(0, Vec::capacity)
    }
}
