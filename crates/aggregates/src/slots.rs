//! One value for each group, replaced whenever a row has a better one.

use std::cmp::Ordering;

use staffa_columns::{Builder, Coded, Column, Direction, Native, Strings, compare, gather, positions, with_native};
use staffa_expr::Groups;
use staffa_types::DataType;

use crate::for_each_row;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    First,
    Last,
    Least,
    Greatest,
}

impl Rule {
    /// `order` compares a row's value with the one that is held.
    #[inline(always)]
    fn prefers(self, order: impl FnOnce() -> Ordering) -> bool {
        match self {
            Self::First => false,
            Self::Last => true,
            Self::Least => order().is_lt(),
            Self::Greatest => order().is_gt(),
        }
    }
}

/// What one batch is offered to.
pub struct Contest<'a> {
    pub rule: Rule,
    /// By group: whether it holds a value.
    pub filled: &'a mut [bool],
    /// If given, it receives each group that took a value, and the row of that value.
    pub winners: Option<&'a mut (Vec<u32>, Vec<u32>)>,
}

impl Contest<'_> {
    #[inline(always)]
    fn wins(&mut self, group: usize, row: usize, order: impl FnOnce() -> Ordering) -> bool {
        let wins = !self.filled[group] || self.rule.prefers(order);
        if wins {
            self.filled[group] = true;
            if let Some((groups, rows)) = &mut self.winners {
                groups.push(group as u32);
                rows.push(row as u32);
            }
        }
        wins
    }
}

pub trait Slots: Send + Sync {
    fn resize(&mut self, groups: usize);
    fn offer(&mut self, groups: Groups<'_>, values: &Column, contest: Contest<'_>);
    /// A group without a value gives the type's default.
    fn column(&self, groups: &[u32]) -> Column;
    fn byte_size(&self) -> usize;
}

pub fn slots(data_type: &DataType) -> Box<dyn Slots> {
    match (data_type.primitive(), data_type) {
        (Some(primitive), _) => with_native!(primitive, T => Box::new(Vec::<T>::new())),
        (_, DataType::String) => Box::new(StringSlots::default()),
        _ => Box::new(NestedSlots { default: Column::defaults(data_type, 1).flatten(), values: Vec::new(), bytes: 0 }),
    }
}

impl<T: Native> Slots for Vec<T> {
    fn resize(&mut self, groups: usize) {
        Vec::resize(self, groups, T::default());
    }

    fn offer(&mut self, groups: Groups<'_>, values: &Column, mut contest: Contest<'_>) {
        let is_one_value = matches!(groups, Groups::One { .. }) && values.as_constant().is_some();
        let values = if is_one_value { values.slice(0..1) } else { values.clone() }.flatten();
        let (values, rule) = (values.values::<T>(), contest.rule);
        if let (Groups::Each(_) | Groups::Runs { .. }, None, Rule::Least | Rule::Greatest) =
            (groups, &contest.winners, rule)
        {
            return match rule {
                Rule::Least => keep_best(self, contest.filled, &groups.each(), values, |value, held| value < held),
                _ => keep_best(self, contest.filled, &groups.each(), values, |value, held| value > held),
            };
        }
        // NaN loses to any number.
        let nan_order = if rule == Rule::Least { Ordering::Less } else { Ordering::Greater };
        let mut offer = |group: usize, row: usize| {
            let (value, held) = (values[row], &mut self[group]);
            let order =
                || value.partial_cmp(held).or(value.partial_cmp(&value).map(|_| nan_order)).unwrap_or(Ordering::Equal);
            if contest.wins(group, row, order) {
                *held = value;
            }
        };
        match (groups, rule) {
            (Groups::One { group, .. }, Rule::First) => offer(group as usize, 0),
            (Groups::One { group, .. }, Rule::Last) => offer(group as usize, values.len() - 1),
            (Groups::One { group, .. }, _) => offer(group as usize, row_of_extreme(values, rule)),
            _ => for_each_row(groups, offer),
        }
    }

    fn column(&self, groups: &[u32]) -> Column {
        gather(self, groups).into()
    }

    fn byte_size(&self) -> usize {
        size_of::<T>() * self.capacity()
    }
}

fn keep_best<T: Native>(
    held: &mut [T],
    filled: &mut [bool],
    groups: &[u32],
    values: &[T],
    beats: impl Fn(T, T) -> bool,
) {
    // Among few groups a row seldom wins, so a branch is well predicted. Among many, any row may be its group's first.
    let wins_are_rare = held.len() < values.len() / 2;
    for (group, value) in groups.iter().zip(values) {
        let (held, filled) = (&mut held[*group as usize], &mut filled[*group as usize]);
        let is_nan = |value: T| value.partial_cmp(&value).is_none();
        let wins = !*filled | beats(*value, *held) | is_nan(*held);
        if !wins_are_rare || wins {
            (*held, *filled) = (std::hint::select_unpredictable(wins, *value, *held), true);
        }
    }
}

/// The first row of the least or the greatest value. Finding the value, and then its row, lets both loops vectorize.
fn row_of_extreme<T: Native>(values: &[T], rule: Rule) -> usize {
    let first = values.iter().copied().find(|value| value.partial_cmp(value).is_some()).unwrap_or(values[0]);
    let best = match rule {
        Rule::Least => values.iter().fold(first, |best, value| if *value < best { *value } else { best }),
        _ => values.iter().fold(first, |best, value| if *value > best { *value } else { best }),
    };
    let block = values.chunks(64).position(|block| block.iter().fold(false, |found, value| found | (*value == best)));
    let start = block.unwrap_or(0) * 64;
    start + values[start..].iter().position(|value| *value == best).unwrap_or(0)
}

#[derive(Default)]
struct StringSlots {
    values: Vec<Vec<u8>>,
    bytes: usize,
    /// A dictionary's id and, by code, the last group that was offered that entry. Offering it again changes nothing.
    offered: (u64, Vec<u32>),
}

impl StringSlots {
    /// The rows whose entry their group has not just been offered.
    fn fresh_rows(&mut self, groups: &[u32], coded: &Coded) -> Vec<u32> {
        let (dictionary, offered_to) = &mut self.offered;
        if std::mem::replace(dictionary, coded.dictionary.id()) != coded.dictionary.id() {
            *offered_to = vec![u32::MAX; coded.dictionary.values().len()];
        }
        let is_fresh = |(code, group): (&u32, &u32)| {
            u8::from(std::mem::replace(&mut offered_to[*code as usize], *group) != *group)
        };
        positions(&coded.codes.iter().zip(groups).map(is_fresh).collect::<Vec<_>>())
    }

    #[inline(always)]
    fn offer_row(&mut self, group: usize, row: usize, value: &[u8], contest: &mut Contest<'_>) {
        let held = &mut self.values[group];
        if contest.wins(group, row, || value.cmp(held)) {
            self.bytes -= held.capacity();
            held.clear();
            held.extend_from_slice(value);
            self.bytes += held.capacity();
        }
    }
}

impl Slots for StringSlots {
    fn resize(&mut self, groups: usize) {
        self.bytes -= self.values.iter().skip(groups).map(Vec::capacity).sum::<usize>();
        if groups < self.values.len() {
            self.offered = Default::default();
        }
        self.values.resize(groups, Vec::new());
    }

    fn offer(&mut self, groups: Groups<'_>, values: &Column, mut contest: Contest<'_>) {
        match values {
            Column::Coded(coded)
                if contest.rule != Rule::Last && coded.codes.len() * 64 > coded.dictionary.values().len() =>
            {
                let groups = groups.each();
                let rows = self.fresh_rows(&groups, coded);
                let codes = gather(&coded.codes, &rows);
                for (row, value) in rows.iter().zip(coded.dictionary.values().strings().iter_rows(&codes)) {
                    self.offer_row(groups[*row as usize] as usize, *row as usize, value, &mut contest);
                }
            }
            _ => for_each_row(groups, |group, row| {
                let (flat, index) = values.resolve(row);
                self.offer_row(group, row, flat.strings().get(index), &mut contest);
            }),
        }
    }

    fn column(&self, groups: &[u32]) -> Column {
        groups.iter().map(|group| &self.values[*group as usize]).collect::<Strings>().into()
    }

    fn byte_size(&self) -> usize {
        size_of::<Vec<u8>>() * self.values.capacity() + self.bytes + 4 * self.offered.1.len()
    }
}

/// Any other type is held as a column of one row for each group.
struct NestedSlots {
    default: Column,
    values: Vec<Option<Column>>,
    bytes: usize,
}

impl NestedSlots {
    fn cost(value: &Option<Column>) -> usize {
        const ALLOCATIONS: usize = 256;
        value.as_ref().map_or(0, |value| value.byte_size() + ALLOCATIONS)
    }
}

impl Slots for NestedSlots {
    fn resize(&mut self, groups: usize) {
        self.bytes -= self.values.iter().skip(groups).map(Self::cost).sum::<usize>();
        self.values.resize(groups, None);
    }

    fn offer(&mut self, groups: Groups<'_>, values: &Column, mut contest: Contest<'_>) {
        let direction = Direction { descending: false, nulls_first: contest.rule == Rule::Greatest };
        for_each_row(groups, |group, row| {
            let held = &mut self.values[group];
            if contest.wins(group, row, || compare(values, row, held.as_ref().unwrap_or(&self.default), 0, direction)) {
                self.bytes -= Self::cost(held);
                *held = Some(values.take(&[row as u32]).flatten());
                self.bytes += Self::cost(held);
            }
        });
    }

    fn column(&self, groups: &[u32]) -> Column {
        let mut builder = Builder::like(&self.default);
        groups.iter().for_each(|group| builder.append(self.values[*group as usize].as_ref().unwrap_or(&self.default)));
        builder.finish()
    }

    fn byte_size(&self) -> usize {
        size_of::<Option<Column>>() * self.values.capacity() + self.bytes
    }
}
