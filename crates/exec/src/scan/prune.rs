//! Finding the granules that a scan must read, and the filters that it must run on each.

use std::cell::RefCell;
use std::ops::Range;

use staffa_columns::{Column, sort_prefixes};
use staffa_expr::{Bounds, Expr, bounds_of};
use staffa_plan::{GranuleBounds, Segment, SortKey};
use staffa_types::Result;

#[derive(Clone, Copy)]
pub struct Granule {
    pub segment: u32,
    pub index: u32,
    /// Bit `i` is set if filter `i` is known to keep every row.
    pub passed: u64,
    /// No row has a smaller sort prefix in the key of a top-N.
    pub promise: u64,
}

/// Bounds say nothing useful about an expression this large, and would take as long as reading.
const LARGEST_FILTER: usize = 10_000;

pub fn granules(
    segment: &dyn Segment,
    number: usize,
    filters: &[Expr],
    top_n: Option<SortKey>,
) -> Result<Vec<Granule>> {
    let range = search_index(segment, filters)?;
    let granule = |index: usize| Granule { segment: number as u32, index: index as u32, passed: 0, promise: 0 };
    let mut granules: Vec<_> = range.clone().map(granule).collect();
    let mut may_match = vec![true; granules.len()];
    for (position, filter) in filters.iter().enumerate().filter(|(_, filter)| filter.size() <= LARGEST_FILTER) {
        if !may_match.contains(&true) {
            return Ok(Vec::new());
        }
        let (unknown, failure) = (RefCell::new(vec![false; granules.len()]), RefCell::new(None));
        let input = |column| {
            let GranuleBounds { bounds, unknown: mask, .. } =
                segment.bounds(column, range.clone()).map_err(|error| failure.replace(Some(error))).ok()??;
            unknown
                .borrow_mut()
                .iter_mut()
                .zip(mask.as_deref().unwrap_or_default())
                .for_each(|(unknown, byte)| *unknown |= *byte != 0);
            Some(bounds)
        };
        let bounds = bounds_of(filter, granules.len(), &input);
        failure.into_inner().map_or(Ok(()), Err)?;
        let Some(Bounds { low, high, nulls }) = bounds else { continue };
        let (low, high, unknown) = (low.mask(), high.mask(), unknown.into_inner());
        for (index, granule) in granules.iter_mut().enumerate().filter(|(index, _)| !unknown[*index]) {
            may_match[index] &= high[index] != 0;
            let always = low[index] != 0 && nulls.as_ref().is_none_or(|nulls| nulls[index] == 0);
            granule.passed |= u64::from(always).checked_shl(position as u32).unwrap_or(0);
        }
    }
    if let Some(key) = top_n.filter(|_| !granules.is_empty())
        && let Some(GranuleBounds { bounds, unknown, .. }) = segment.bounds(key.column, range)?
    {
        let best = if key.direction.descending { &bounds.high } else { &bounds.low };
        let nulls = bounds.nulls.filter(|_| key.direction.nulls_first);
        for (index, (granule, prefix)) in granules.iter_mut().zip(sort_prefixes(best, key.direction).0).enumerate() {
            granule.promise = if unknown.iter().chain(&nulls).any(|mask| mask[index] != 0) { 0 } else { prefix };
        }
    }
    let mut may_match = may_match.into_iter();
    granules.retain(|_| may_match.next() == Some(true));
    Ok(granules)
}

/// Narrows the granules by the primary index, testing a few wide stretches at a time, so that a lookup takes logarithmic
/// time.
fn search_index(segment: &dyn Segment, filters: &[Expr]) -> Result<Range<usize>> {
    const STRETCHES: usize = 32;
    let mut range = 0..segment.granule_starts()?.len() - 1;
    let index = if filters.is_empty() || range.len() <= STRETCHES { None } else { segment.sorted_by()? };
    // NULL and NaN sort after the greatest value, so an index that can hold them gives no bounds.
    let is_total = |keys: &Column| {
        matches!(keys, Column::Strings(_)) || matches!(keys, Column::Numbers(keys) if !keys.primitive().is_float())
    };
    let Some((column, keys)) = index.filter(|(_, keys)| is_total(keys)) else { return Ok(range) };
    while range.len() > STRETCHES {
        let ends: Vec<u32> = (0..=STRETCHES).map(|end| (range.start + range.len() * end / STRETCHES) as u32).collect();
        let stretches = Bounds { low: keys.take(&ends[..STRETCHES]), high: keys.take(&ends[1..]), nulls: None };
        let mut may_match = [true; STRETCHES];
        for filter in filters.iter().filter(|filter| filter.inputs() == [column] && filter.size() <= LARGEST_FILTER) {
            if let Some(bounds) = bounds_of(filter, STRETCHES, &|_| Some(stretches.clone())) {
                may_match
                    .iter_mut()
                    .zip(bounds.high.mask().iter())
                    .for_each(|(may_match, high)| *may_match &= *high != 0);
            }
        }
        let (Some(first), Some(last)) = (may_match.iter().position(|may| *may), may_match.iter().rposition(|may| *may))
        else {
            return Ok(0..0);
        };
        range = ends[first] as usize..ends[last + 1] as usize;
        if last - first >= STRETCHES / 2 {
            break;
        }
    }
    Ok(range)
}
