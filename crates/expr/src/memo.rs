//! One expression's results for the entries of recent dictionaries.
//!
//! Stored dictionaries list their entries in order of first use, so a scan needs an ever longer prefix of one. The
//! prefix is extended only as far as the rows seen so far have paid for: a few rows with high codes are computed as they
//! are, and a full scan computes each entry once, from a slice that needs no copying.

use std::sync::Arc;

use staffa_columns::{Builder, Coded, Column, Dictionary, StringSet, gather};
use staffa_types::Result;

/// Scans that jump between dictionaries, as for top-N, come back to them.
const DICTIONARIES_KEPT: usize = 32;
const BYTES_KEPT: usize = 32 << 20;
/// An entry computed in place is cheaper than a row, which must first be copied out of the dictionary.
const ENTRIES_PER_ROW: usize = 3;

#[derive(Default)]
pub struct Memo {
    /// The most recently used is last.
    known: Vec<Known>,
}

struct Known {
    dictionary: u64,
    /// How many more entries may be computed.
    credit: usize,
    results: Results,
}

enum Results {
    None,
    Prefix(Builder),
    /// With each entry's code among the results, if equal results have been given one.
    Whole(Arc<Dictionary>, Option<Vec<u32>>),
    Failed,
}

impl Known {
    fn byte_size(&self) -> usize {
        match &self.results {
            Results::Prefix(builder) => builder.byte_size(),
            Results::Whole(results, codes) => {
                results.values().byte_size() + codes.as_ref().map_or(0, |codes| 4 * codes.len())
            }
            Results::None | Results::Failed => 0,
        }
    }
}

impl Memo {
    /// The results for the rows of `coded`, or `None` if they should be computed without the dictionary.
    pub fn evaluate(&mut self, coded: &Coded, compute: &dyn Fn(Column) -> Result<Column>) -> Option<Column> {
        let entries = coded.dictionary.values();
        let known = self.recall(coded.dictionary.id());
        known.credit += coded.codes.len() * ENTRIES_PER_ROW;
        let done = match &known.results {
            Results::Failed => return None,
            Results::Whole(results, codes) => return Some(look_up(results, codes.as_deref(), coded)),
            Results::None => 0,
            Results::Prefix(results) => results.len(),
        };
        let mut wanted = entries.len();
        // Strings can stay coded only once they are all known, which is worth some that no row may need.
        let gives_strings = matches!(known.results, Results::Prefix(Builder::Strings(_)));
        if gives_strings && wanted - done <= 2 * known.credit {
            known.credit *= 2;
        } else if wanted - done > coded.codes.len() {
            wanted = coded.codes.iter().fold(0, |highest, code| highest.max(*code)) as usize + 1;
        }
        if wanted > done {
            known.credit = known.credit.checked_sub(wanted - done)?;
            let Ok(more) = compute(entries.slice(done..wanted)) else {
                known.results = Results::Failed;
                return None;
            };
            let mut results = match std::mem::replace(&mut known.results, Results::None) {
                Results::Prefix(results) => results,
                _ => Builder::like(&more),
            };
            results.append(&more);
            known.results = if wanted == entries.len() { whole(results.finish()) } else { Results::Prefix(results) };
        }
        match &known.results {
            Results::Prefix(results) => Some(results.take(&coded.codes)),
            Results::Whole(results, codes) => Some(look_up(results, codes.as_deref(), coded)),
            Results::None | Results::Failed => None,
        }
    }

    fn recall(&mut self, dictionary: u64) -> &mut Known {
        let known = match self.known.iter().rposition(|known| known.dictionary == dictionary) {
            Some(index) => self.known.remove(index),
            None => {
                while self.known.len() >= DICTIONARIES_KEPT
                    || self.known.iter().map(Known::byte_size).sum::<usize>() > BYTES_KEPT
                {
                    self.known.remove(0);
                }
                Known { dictionary, credit: 0, results: Results::None }
            }
        };
        self.known.push_mut(known)
    }
}

/// Gives equal strings one code if there are many such, so that what comes next has fewer entries to work on.
fn whole(results: Column) -> Results {
    const SAMPLE: usize = 4096;
    let mut distinct = StringSet::default();
    if let Column::Strings(strings) = &results
        && strings.len() > SAMPLE
    {
        let mut codes = distinct.insert_all(&strings.slice(0..SAMPLE));
        if 2 * distinct.len() < SAMPLE {
            codes.extend(distinct.insert_all(&strings.slice(SAMPLE..strings.len())));
            return Results::Whole(Dictionary::new(distinct.into_strings().into()), Some(codes));
        }
    }
    Results::Whole(Dictionary::new(results), None)
}

/// Numbers are no larger than their codes, so only other results stay coded.
fn look_up(results: &Arc<Dictionary>, new_codes: Option<&[u32]>, coded: &Coded) -> Column {
    match (results.values(), new_codes) {
        (only, _) if only.len() == 1 => only.repeat(coded.codes.len()),
        (Column::Numbers(numbers), _) => numbers.take(&coded.codes).into(),
        (_, Some(new_codes)) => Column::coded(gather(new_codes, &coded.codes).into(), results.clone()),
        (_, None) => Column::coded(coded.codes.clone(), results.clone()),
    }
}
