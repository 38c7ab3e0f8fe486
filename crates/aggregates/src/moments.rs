//! Variance and standard deviation.

use staffa_columns::Column;
use staffa_expr::{Aggregate, AggregateEntry, Call, Groups, States};
use staffa_types::{DataType, Result};

use crate::{for_each_row, pairs};

pub fn functions() -> Vec<AggregateEntry> {
    vec![
        AggregateEntry::new("varPop", |call, _| bind(call, 0.0, |variance| variance)).alias("VAR_POP").doc(
            "The variance of a population.",
            "varPop(number)",
            "8.25",
        ),
        AggregateEntry::new("varSamp", |call, _| bind(call, 1.0, |variance| variance)).alias("VAR_SAMP").doc(
            "The variance estimated from a sample.",
            "varSampIf(number, number < 5)",
            "2.5",
        ),
        AggregateEntry::new("stddevPop", |call, _| bind(call, 0.0, f64::sqrt)).alias("STDDEV_POP").alias("STD").doc(
            "The square root of `varPop`.",
            "stddevPopIf(number, number < 2)",
            "0.5",
        ),
        AggregateEntry::new("stddevSamp", |call, _| bind(call, 1.0, f64::sqrt))
            .alias("STDDEV_SAMP")
            .alias("STDDEV")
            .doc("The square root of `varSamp`.", "stddevSampIf(number, number < 3)", "1"),
    ]
}

fn bind(call: &mut Call<'_>, correction: f64, finish: fn(f64) -> f64) -> Result<Aggregate> {
    call.expect_count(1..=1)?;
    let single = *call.data_type(0) == DataType::Float32;
    call.accept::<f64>(0)?;
    let result = if single { DataType::Float32 } else { DataType::Float64 };
    Ok(Aggregate::new(result, move || Variances { moments: Vec::new(), correction, finish, single }))
}

/// Squares are taken around the running mean, so large values that lie close together lose no precision.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Moments {
    #[inline]
    fn add(&mut self, other: Self) {
        if other.count > 0.0 {
            let (count, distance) = (self.count + other.count, other.mean - self.mean);
            let share = other.count / count;
            self.squares += other.squares + distance * distance * self.count * share;
            self.mean += distance * share;
            self.count = count;
        }
    }
}

struct Variances {
    moments: Vec<Moments>,
    /// Taken off the count that the squares are divided by.
    correction: f64,
    finish: fn(f64) -> f64,
    single: bool,
}

impl States for Variances {
    fn resize(&mut self, groups: usize) {
        self.moments.resize(groups, Moments::default());
    }

    fn update(&mut self, groups: Groups<'_>, arguments: &[Column]) -> Result<()> {
        let values = arguments[0].flatten();
        let values = values.values::<f64>();
        if let Groups::One { group, rows } = groups {
            let (count, mean) = (rows as f64, values.iter().sum::<f64>() / rows as f64);
            let squares = values.iter().map(|value| (value - mean) * (value - mean)).sum();
            self.moments[group as usize].add(Moments { count, mean, squares });
        } else {
            for_each_row(groups, |group, row| {
                self.moments[group].add(Moments { count: 1.0, mean: values[row], squares: 0.0 })
            });
        }
        Ok(())
    }

    fn merge(&mut self, into: &[u32], other: &dyn States, from: &[u32]) -> Result<()> {
        let theirs = &other.downcast::<Self>().moments;
        pairs(into, from).for_each(|(into, from)| self.moments[into].add(theirs[from]));
        Ok(())
    }

    fn finish(&self, groups: &[u32]) -> Result<Column> {
        let results = groups.iter().map(|group| {
            let Moments { count, squares, .. } = self.moments[*group as usize];
            (self.finish)(if count > self.correction { squares / (count - self.correction) } else { f64::NAN })
        });
        Ok(if self.single {
            results.map(|result| result as f32).collect::<Vec<_>>().into()
        } else {
            results.collect::<Vec<_>>().into()
        })
    }

    fn byte_size(&self) -> usize {
        size_of::<Moments>() * self.moments.capacity()
    }
}
