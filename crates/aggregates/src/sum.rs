//! Sums and averages.

use std::marker::PhantomData;
use std::ops::Range;

use staffa_columns::{Column, Native, Primitive, gather, narrow_total, prefetch_start, wide_total, with_native};
use staffa_expr::{Aggregate, AggregateEntry, Call, Expr, Groups, States, Summary};
use staffa_types::{DataType, Result, bail};

use crate::count::Counts;
use crate::pairs;

pub fn functions() -> Vec<AggregateEntry> {
    vec![
        AggregateEntry::new("sum", bind_sum).any_case().summary(Summary::Sum).doc(
            "The sum. Integers are added in 64 bits, or 128, and wrap around; a Decimal that overflows is an error.",
            "sum(number)",
            "45",
        ),
        AggregateEntry::new("avg", bind_average).any_case().summary(Summary::Mean).doc(
            "The mean as a Float64, or NaN of no rows. The sum inside it does not wrap around.",
            "avg(number)",
            "4.5",
        ),
    ]
}

fn argument(call: &Call<'_>) -> Result<(DataType, Primitive)> {
    call.expect_count(1..=1)?;
    let data_type = call.data_type(0);
    match data_type.primitive() {
        Some(primitive) if data_type.is_number() || *data_type == DataType::Nothing => {
            Ok((data_type.clone(), primitive))
        }
        _ => Err(call.illegal_types()),
    }
}

fn bind_sum(call: &mut Call<'_>, _: &[Expr]) -> Result<Aggregate> {
    Ok(match argument(call)? {
        (DataType::Decimal { scale, .. }, primitive) => {
            let result = DataType::Decimal { precision: DataType::MAX_DECIMAL_PRECISION, scale };
            match primitive {
                Primitive::I32 => Aggregate::new(result, Sums::<i32, i128>::default),
                Primitive::I64 => Aggregate::new(result, Sums::<i64, i128>::default),
                _ => Aggregate::new(result, WideDecimalSums::default),
            }
        }
        (DataType::Nothing, _) => Aggregate::new(DataType::Nothing, Sums::<u8, u8>::default),
        (_, primitive) => with_native!(primitive, T => {
            type Total = <T as Summand>::Sum;
            Aggregate::new(Total::PRIMITIVE.into(), Sums::<T, Total>::default)
        }),
    })
}

fn bind_average(call: &mut Call<'_>, _: &[Expr]) -> Result<Aggregate> {
    let (data_type, primitive) = argument(call)?;
    let unit = 10f64.powi(data_type.scale().into());
    Ok(with_native!(primitive, T => Aggregate::new(DataType::Float64, move || {
        Averages { sums: Sums::<T, <T as Summand>::Exact>::default(), counts: Counts::default(), unit }
    })))
}

/// The types that a number is added up in: for `sum`, and where wrapping around is not allowed.
trait Summand {
    type Sum;
    type Exact;
}

macro_rules! summands {
    ($($native:ty: $sum:ty, $exact:ty;)+) => {$(
        impl Summand for $native {
            type Sum = $sum;
            type Exact = $exact;
        }
    )+};
}

summands! {
    u8: u64, u64; u16: u64, u64; u32: u64, i128; u64: u64, i128; u128: u128, f64;
    i8: i64, i64; i16: i64, i64; i32: i64, i128; i64: i64, i128; i128: i128, f64;
    f32: f64, f64; f64: f64, f64;
}

trait Total: Native {
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, count: usize) -> Self;
    fn to_float(self) -> f64;
}

macro_rules! totals {
    ($($total:ty: $plus:path, $minus:path, $times:path;)+) => {$(
        #[allow(clippy::unnecessary_cast)]
        impl Total for $total {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                $minus(self, other)
            }

            fn times(self, count: usize) -> Self {
                $times(self, count as Self)
            }

            fn to_float(self) -> f64 {
                self as f64
            }
        }
    )+};
}

totals! {
    u8: u8::wrapping_add, u8::wrapping_sub, u8::wrapping_mul;
    u64: u64::wrapping_add, u64::wrapping_sub, u64::wrapping_mul;
    i64: i64::wrapping_add, i64::wrapping_sub, i64::wrapping_mul;
    u128: u128::wrapping_add, u128::wrapping_sub, u128::wrapping_mul;
    i128: i128::wrapping_add, i128::wrapping_sub, i128::wrapping_mul;
    f64: std::ops::Add::add, std::ops::Sub::sub, std::ops::Mul::mul;
}

trait Widen<S: Total>: Native {
    fn widen(self) -> S;

    /// Keeps several running totals, so that floats too are added side by side.
    fn total(values: &[Self]) -> S {
        let (rows, rest) = values.as_chunks::<16>();
        let mut totals = [S::default(); 16];
        for row in rows {
            for lane in 0..16 {
                totals[lane] = totals[lane].plus(row[lane].widen());
            }
        }
        totals.into_iter().chain(rest.iter().map(|value| value.widen())).fold(S::default(), S::plus)
    }
}

macro_rules! widen {
    ($($native:ty => $total:ty $(, by $function:ident)?;)+) => {$(
        #[allow(clippy::unnecessary_cast)]
        impl Widen<$total> for $native {
            #[inline(always)]
            fn widen(self) -> $total {
                self as $total
            }

            $(fn total(values: &[Self]) -> $total {
                $function(values) as $total
            })?
        }
    )+};
}

widen! {
    u8 => u8; u8 => u64, by narrow_total; u16 => u64, by narrow_total; u32 => u64; u64 => u64; u128 => u128;
    i8 => i64, by narrow_total; i16 => i64, by narrow_total; i32 => i64; i64 => i64; i128 => i128;
    u32 => i128, by wide_total; u64 => i128, by wide_total; i32 => i128, by wide_total; i64 => i128, by wide_total;
    u128 => f64; i128 => f64; f32 => f64; f64 => f64;
}

#[derive(Default)]
struct Sums<T, S> {
    sums: Vec<S>,
    summand: PhantomData<T>,
}

impl<T: Widen<S>, S: Total> States for Sums<T, S> {
    fn resize(&mut self, groups: usize) {
        self.sums.resize(groups, S::default());
    }

    fn update(&mut self, groups: Groups<'_>, arguments: &[Column]) -> Result<()> {
        let sums = &mut self.sums[..];
        const LONG_RUN: usize = 64;
        let mut add = |group: u32, value: S| sums[group as usize] = sums[group as usize].plus(value);
        match (groups, arguments[0].as_constant()) {
            (Groups::One { group, rows }, Some(value)) => add(group, value.values::<T>()[0].widen().times(rows)),
            (Groups::One { group, .. }, None) => add(group, T::total(arguments[0].flatten().values())),
            (Groups::Runs { groups, starts }, _) if groups.len() * LONG_RUN < arguments[0].len() => {
                let values = arguments[0].flatten();
                for (group, run) in groups.iter().zip(starts.windows(2)) {
                    add(*group, T::total(&values.values()[run[0] as usize..run[1] as usize]));
                }
            }
            // Adding to one state row after row would make each addition wait for the last to be stored.
            (Groups::Runs { groups, starts }, _) if !S::PRIMITIVE.is_float() => {
                let (mut before, mut total) = (vec![S::default()], S::default());
                before.extend(arguments[0].flatten().values::<T>().iter().map(|value| {
                    total = total.plus(value.widen());
                    total
                }));
                for (group, run) in groups.iter().zip(starts.windows(2)) {
                    add(*group, before[run[1] as usize].minus(before[run[0] as usize]));
                }
            }
            _ => {
                let values = arguments[0].flatten();
                groups.each().iter().zip(values.values::<T>()).for_each(|(group, value)| add(*group, value.widen()));
            }
        }
        Ok(())
    }

    fn merge(&mut self, into: &[u32], other: &dyn States, from: &[u32]) -> Result<()> {
        let (ours, theirs) = (&mut self.sums[..], &other.downcast::<Self>().sums[..]);
        pairs(into, from).for_each(|(into, from)| ours[into] = ours[into].plus(theirs[from]));
        Ok(())
    }

    fn prefetch(&self, groups: Range<usize>) {
        prefetch_start(&self.sums[groups]);
    }

    fn finish(&self, groups: &[u32]) -> Result<Column> {
        Ok(gather(&self.sums, groups).into())
    }

    fn byte_size(&self) -> usize {
        size_of::<S>() * self.sums.capacity()
    }
}

/// Each sum wraps and counts how often, so only a final total that does not fit is an error, whatever the rows' order.
#[derive(Default)]
struct WideDecimalSums(Vec<(i128, i64)>);

impl WideDecimalSums {
    fn add(&mut self, group: usize, value: i128, wraps: i64) {
        let state = &mut self.0[group];
        let (sum, wrapped) = state.0.overflowing_add(value);
        *state = (sum, state.1 + wraps + if wrapped { value.signum() as i64 } else { 0 });
    }
}

impl States for WideDecimalSums {
    fn resize(&mut self, groups: usize) {
        self.0.resize(groups, (0, 0));
    }

    fn update(&mut self, groups: Groups<'_>, arguments: &[Column]) -> Result<()> {
        let values = arguments[0].flatten();
        let values = values.values::<i128>();
        crate::for_each_row(groups, |group, row| self.add(group, values[row], 0));
        Ok(())
    }

    fn merge(&mut self, into: &[u32], other: &dyn States, from: &[u32]) -> Result<()> {
        let theirs = &other.downcast::<Self>().0;
        pairs(into, from).for_each(|(into, from)| self.add(into, theirs[from].0, theirs[from].1));
        Ok(())
    }

    fn finish(&self, groups: &[u32]) -> Result<Column> {
        let states = gather(&self.0, groups);
        let limit = 10u128.pow(DataType::MAX_DECIMAL_PRECISION.into());
        if states.iter().any(|(sum, wraps)| *wraps != 0 || sum.unsigned_abs() >= limit) {
            bail!(DECIMAL_OVERFLOW, "A sum of decimals has more than 38 digits");
        }
        Ok(states.into_iter().map(|(sum, _)| sum).collect::<Vec<_>>().into())
    }

    fn byte_size(&self) -> usize {
        size_of::<(i128, i64)>() * self.0.capacity()
    }
}

struct Averages<T, S> {
    sums: Sums<T, S>,
    counts: Counts,
    /// What a Decimal's stored integer is divided by.
    unit: f64,
}

impl<T: Widen<S>, S: Total> States for Averages<T, S> {
    fn resize(&mut self, groups: usize) {
        self.sums.resize(groups);
        self.counts.resize(groups);
    }

    fn update(&mut self, groups: Groups<'_>, arguments: &[Column]) -> Result<()> {
        self.sums.update(groups, arguments)?;
        self.counts.update(groups, arguments)
    }

    fn merge(&mut self, into: &[u32], other: &dyn States, from: &[u32]) -> Result<()> {
        let other = other.downcast::<Self>();
        self.sums.merge(into, &other.sums, from)?;
        self.counts.merge(into, &other.counts, from)
    }

    fn prefetch(&self, groups: Range<usize>) {
        self.sums.prefetch(groups.clone());
        self.counts.prefetch(groups);
    }

    fn finish(&self, groups: &[u32]) -> Result<Column> {
        let mean = |group: usize| self.sums.sums[group].to_float() / self.unit / self.counts.0[group] as f64;
        Ok(groups.iter().map(|group| mean(*group as usize)).collect::<Vec<_>>().into())
    }

    fn byte_size(&self) -> usize {
        self.sums.byte_size() + self.counts.byte_size()
    }
}
