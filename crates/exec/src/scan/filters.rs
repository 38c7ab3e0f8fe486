//! Running a scan's filters on one granule, reading as little as possible.

use std::sync::Arc;

use staffa_columns::{Buffer, Column, Direction, gather, positions, sort_prefixes};
use staffa_expr::{Evaluator, Expr, Memo};
use staffa_plan::{FastPaths, SortKey};
use staffa_types::{Field, Result};

use super::granule::GranuleReader;
use crate::sort::Cutoff;

/// While more than one row in this many is left, it is cheaper to test them all than to pick them out.
const DENSE: usize = 8;

/// One thread's filters, in the order that has paid best so far.
pub struct Filters {
    conditions: Vec<Condition>,
    filter_encoded: bool,
    may_reorder: bool,
}

struct Condition {
    /// In the order written.
    position: usize,
    inputs: Vec<usize>,
    test: Test,
    cost: f32,
    /// The share of rows that it keeps, smoothed over recent granules.
    keeps: f32,
}

enum Test {
    Expr(Evaluator),
    /// What it remembers of a dictionary may be from an earlier cutoff, which only lets more rows through.
    TopN(Arc<Cutoff>, Direction, Memo),
}

impl Test {
    fn mask(&mut self, input: &dyn Fn(usize) -> Column, first_input: usize, rows: usize) -> Result<Buffer<u8>> {
        match self {
            Self::Expr(evaluator) => Ok(evaluator.evaluate_with(input, rows)?[0].mask()),
            Self::TopN(cutoff, direction, memo) => {
                let test = |values: Column| Ok(Column::from(cutoff.mask(&sort_prefixes(&values, *direction).0)));
                let values = input(first_input);
                let remembered = if let Column::Coded(coded) = &values { memo.evaluate(coded, &test) } else { None };
                Ok(remembered.map_or_else(|| test(values), Ok)?.mask())
            }
        }
    }
}

impl Filters {
    pub fn new(
        fields: &[Field],
        filters: &[Expr],
        top_n: Option<(SortKey, Arc<Cutoff>)>,
        fast_paths: FastPaths,
    ) -> Self {
        let evaluator =
            |filter: &Expr| Evaluator::new(std::slice::from_ref(filter), fast_paths.evaluate_on_dictionaries);
        let written =
            filters.iter().map(|filter| (filter.inputs().to_vec(), Test::Expr(evaluator(filter)), filter.size()));
        let top_n =
            top_n.map(|(key, cutoff)| (vec![key.column], Test::TopN(cutoff, key.direction, Memo::default()), 3));
        let conditions = written.chain(top_n).enumerate().map(|(position, (inputs, test, size))| {
            let width =
                |column: &usize| fields[*column].data_type.base().primitive().map_or(32, |number| number.width());
            let cost = (size + inputs.iter().map(width).sum::<usize>()) as f32;
            Condition { position, inputs, test, cost, keeps: 0.5 }
        });
        let may_reorder = filters.iter().all(Expr::is_deterministic);
        Self { conditions: conditions.collect(), filter_encoded: fast_paths.filter_encoded && may_reorder, may_reorder }
    }

    /// The rows that pass, unless all do. The filters whose bits are set in `passed` are skipped.
    pub fn select(&mut self, granule: &mut GranuleReader<'_>, passed: u64) -> Result<Option<Vec<u32>>> {
        if self.may_reorder {
            let price = |condition: &Condition| condition.cost / (1.001 - condition.keeps);
            self.conditions.sort_by(|a, b| price(a).total_cmp(&price(b)));
            if let Ok(rows) = self.run(granule, passed, true) {
                return Ok(rows);
            }
        }
        // An earlier filter may guard a later one against an error, so then each sees only the rows that were left to it.
        self.conditions.sort_by_key(|condition| condition.position);
        self.run(granule, passed, false)
    }

    fn run(&mut self, granule: &mut GranuleReader<'_>, passed: u64, eagerly: bool) -> Result<Option<Vec<u32>>> {
        let all = granule.rows();
        let is_needed =
            |condition: &&mut Condition| passed.checked_shr(condition.position as u32).unwrap_or(0) & 1 == 0;
        let (mut conditions, mut mask, mut left) =
            (self.conditions.iter_mut().filter(is_needed), None::<Buffer<u8>>, all);
        while (left == all || eagerly && left * DENSE > all)
            && let Some(condition) = conditions.next()
        {
            let own = condition.mask_of_all(granule, self.filter_encoded)?;
            let both =
                mask.map_or_else(|| own.clone(), |mask| mask.iter().zip(own.iter()).map(|(a, b)| *a.min(b)).collect());
            left = condition.observe(left, count_kept(&both));
            mask = Some(both);
        }
        let Some(mask) = mask.filter(|_| left < all) else { return Ok(None) };
        let mut rows = positions(&mask);
        for condition in conditions {
            if rows.is_empty() {
                break;
            }
            let kept = positions(&condition.mask_of(granule, Some(&rows))?);
            condition.observe(rows.len(), kept.len());
            rows = gather(&rows, &kept);
        }
        Ok(Some(rows))
    }
}

impl Condition {
    fn mask_of_all(&mut self, granule: &mut GranuleReader<'_>, filter_encoded: bool) -> Result<Buffer<u8>> {
        if let (&[column], true) = (&self.inputs[..], filter_encoded)
            && let Some(mask) =
                granule.test(column, &mut |values| self.test.mask(&|_| values.clone(), column, values.len()))?
        {
            return Ok(mask);
        }
        self.mask_of(granule, None)
    }

    fn mask_of(&mut self, granule: &mut GranuleReader<'_>, rows: Option<&[u32]>) -> Result<Buffer<u8>> {
        let columns = self.inputs.iter().map(|column| granule.read(*column, rows)).collect::<Result<Vec<_>>>()?;
        let input = |column| columns[self.inputs.partition_point(|other| *other < column)].clone();
        self.test.mask(&input, self.inputs.first().copied().unwrap_or(0), rows.map_or(granule.rows(), <[u32]>::len))
    }

    fn observe(&mut self, before: usize, after: usize) -> usize {
        self.keeps += (after as f32 / before as f32 - self.keeps) / 4.0;
        after
    }
}

fn count_kept(mask: &[u8]) -> usize {
    // Counting in bytes keeps 32 rows in a vector.
    mask.chunks(128).map(|bytes| usize::from(bytes.iter().fold(0u8, |count, byte| count + u8::from(*byte != 0)))).sum()
}
