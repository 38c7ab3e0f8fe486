//! Gathering a group's values into an array.

use staffa_columns::{Builder, Column, plain};
use staffa_expr::{Aggregate, AggregateEntry, Call, Expr, Groups, States};
use staffa_types::{DataType, Result, error};

use crate::{for_each_row, pairs};

pub fn functions() -> Vec<AggregateEntry> {
    let entry = |name| AggregateEntry::new(name, bind).takes_parameters().never_null();
    vec![
        entry("groupArray").alias("array_agg").ordered().doc(
            "The values as an array, in order if the rows come from a sorted subquery. A parameter limits their number.",
            "groupArray(3)(number)",
            "[0,1,2]",
        ),
        entry("groupUniqArray").always_distinct().doc(
            "The distinct values as an array, in no particular order. A parameter limits their number.",
            "length(groupUniqArray(number % 3))",
            "3",
        ),
    ]
}

fn bind(call: &mut Call<'_>, parameters: &[Expr]) -> Result<Aggregate> {
    call.expect_count(1..=1)?;
    let limit = match parameters {
        [] => Some(usize::MAX),
        [limit] => limit.as_value().and_then(|limit| usize::try_from(limit.as_int()?).ok()).filter(|limit| *limit > 0),
        _ => None,
    };
    let limit =
        limit.ok_or_else(|| error!(BAD_ARGUMENTS, "The parameter of {} must be one positive integer", call.name))?;
    let element = call.data_type(0).clone();
    Ok(Aggregate::new(DataType::array(element.clone()), move || Lists {
        element: element.clone(),
        limit,
        lists: Vec::new(),
        bytes: 0,
    }))
}

struct Lists {
    element: DataType,
    limit: usize,
    lists: Vec<List>,
    bytes: usize,
}

/// A merged list may run past the limit; it is cut when it is read.
#[derive(Clone, Default)]
struct List {
    count: usize,
    plain_values: Vec<u8>,
}

impl Lists {
    fn append(&mut self, group: usize, count: usize, write: impl FnOnce(&mut Vec<u8>)) {
        let list = &mut self.lists[group];
        if list.count < self.limit {
            self.bytes -= list.plain_values.capacity();
            write(&mut list.plain_values);
            self.bytes += list.plain_values.capacity();
            list.count += count;
        }
    }
}

impl States for Lists {
    fn resize(&mut self, groups: usize) {
        self.bytes -= self.lists.iter().skip(groups).map(|list| list.plain_values.capacity()).sum::<usize>();
        self.lists.resize(groups, List::default());
    }

    fn update(&mut self, groups: Groups<'_>, arguments: &[Column]) -> Result<()> {
        for_each_row(groups, |group, row| self.append(group, 1, |out| plain::write(&arguments[0], row, out)));
        Ok(())
    }

    fn merge(&mut self, into: &[u32], other: &dyn States, from: &[u32]) -> Result<()> {
        let theirs = &other.downcast::<Self>().lists;
        for (into, from) in pairs(into, from) {
            self.append(into, theirs[from].count, |out| out.extend_from_slice(&theirs[from].plain_values));
        }
        Ok(())
    }

    fn finish(&self, groups: &[u32]) -> Result<Column> {
        let (mut elements, mut offsets) = (Builder::new(&self.element), vec![0]);
        for list in groups.iter().map(|group| &self.lists[*group as usize]) {
            let mut rest = &list.plain_values[..];
            (0..list.count.min(self.limit)).try_for_each(|_| plain::read(&mut rest, &mut elements))?;
            offsets.push(elements.len() as u64);
        }
        Ok(Column::array(offsets.into(), elements.finish()))
    }

    fn byte_size(&self) -> usize {
        size_of::<List>() * self.lists.capacity() + self.bytes
    }
}
