//! The functions that give one row's value: min, max, any, argMin and their kin.

use staffa_columns::{Column, gather, positions};
use staffa_expr::{Aggregate, AggregateEntry, Call, Groups, States, Summary};
use staffa_types::{DataType, Result};

use crate::slots::{Contest, Rule, Slots, slots};

pub fn functions() -> Vec<AggregateEntry> {
    vec![
        AggregateEntry::new("min", |call, _| bind(call, Rule::Least, 1)).any_case().summary(Summary::Extreme).doc(
            "The least value.",
            "min(number)",
            "0",
        ),
        AggregateEntry::new("max", |call, _| bind(call, Rule::Greatest, 1)).any_case().summary(Summary::Extreme).doc(
            "The greatest value.",
            "max(number)",
            "9",
        ),
        AggregateEntry::new("any", |call, _| bind(call, Rule::First, 1))
            .alias("any_value")
            .alias("first_value")
            .ordered()
            .doc("Some value: the first, if the rows come from a sorted subquery.", "any(number)", "0"),
        AggregateEntry::new("anyLast", |call, _| bind(call, Rule::Last, 1)).alias("last_value").ordered().doc(
            "Some value: the last, if the rows come from a sorted subquery.",
            "anyLast(number)",
            "9",
        ),
        AggregateEntry::new("argMin", |call, _| bind(call, Rule::Least, 2)).ordered().doc(
            "The first argument in a row where the second is least.",
            "argMin(number, -number)",
            "9",
        ),
        AggregateEntry::new("argMax", |call, _| bind(call, Rule::Greatest, 2)).ordered().doc(
            "The first argument in a row where the second is greatest.",
            "argMax(toString(number), number % 7)",
            "6",
        ),
    ]
}

/// The last argument is judged by the rule, and the first is given.
fn bind(call: &mut Call<'_>, rule: Rule, arguments: usize) -> Result<Aggregate> {
    call.expect_count(arguments..=arguments)?;
    let types: Vec<DataType> = call.data_types();
    Ok(Aggregate::new(types[0].clone(), move || Pick {
        rule,
        filled: Vec::new(),
        held: types.iter().map(slots).collect(),
    }))
}

struct Pick {
    rule: Rule,
    filled: Vec<bool>,
    /// By argument.
    held: Vec<Box<dyn Slots>>,
}

impl States for Pick {
    fn resize(&mut self, groups: usize) {
        self.filled.resize(groups, false);
        self.held.iter_mut().for_each(|slots| slots.resize(groups));
    }

    fn update(&mut self, groups: Groups<'_>, arguments: &[Column]) -> Result<()> {
        let (rule, filled) = (self.rule, &mut self.filled[..]);
        match (&mut self.held[..], arguments) {
            ([given, judged], [given_values, judged_values]) => {
                let mut winners = (Vec::new(), Vec::new());
                judged.offer(groups, judged_values, Contest { rule, filled, winners: Some(&mut winners) });
                let (groups, rows) = winners;
                given.offer(
                    Groups::Each(&groups),
                    &given_values.take(&rows),
                    Contest { rule: Rule::Last, filled, winners: None },
                );
            }
            (held, _) => held[0].offer(groups, &arguments[0], Contest { rule, filled, winners: None }),
        }
        Ok(())
    }

    fn merge(&mut self, into: &[u32], other: &dyn States, from: &[u32]) -> Result<()> {
        let other = other.downcast::<Self>();
        let filled = positions(&from.iter().map(|group| u8::from(other.filled[*group as usize])).collect::<Vec<_>>());
        let from = gather(from, &filled);
        let values: Vec<_> = other.held.iter().map(|slots| slots.column(&from)).collect();
        self.update(Groups::Each(&gather(into, &filled)), &values)
    }

    fn finish(&self, groups: &[u32]) -> Result<Column> {
        Ok(self.held[0].column(groups))
    }

    fn byte_size(&self) -> usize {
        self.filled.capacity() + self.held.iter().map(|slots| slots.byte_size()).sum::<usize>()
    }
}
