//! A number for each entry of a dictionary, found when the entry is first used.

use staffa_types::Result;

use crate::{Coded, Dictionary, gather, positions};

const UNKNOWN: u32 = u32::MAX;
/// About a megabyte of strings, which stays in the cache while it is worked on.
const MOST_AHEAD: usize = 8 << 10;

#[derive(Default)]
pub struct CodeMap {
    dictionary: Option<u64>,
    /// By code.
    numbers: Vec<u32>,
    reads_ahead: bool,
    /// One more than the highest code that has a number, and how many have one.
    frontier: usize,
    found: usize,
}

impl CodeMap {
    /// One that may ask for entries before they are used. A scan meets a stored dictionary's entries in order, so while
    /// it uses most of them they can be found in few, large steps.
    pub fn reading_ahead() -> Self {
        Self { reads_ahead: true, ..Self::default() }
    }

    /// Each row's number. `find` is given the distinct codes that have none yet, in order of first use, and returns
    /// theirs, which must be below `u32::MAX`. Meeting another dictionary forgets the last one.
    pub fn translate(&mut self, coded: &Coded, find: &mut dyn FnMut(Vec<u32>) -> Result<Vec<u32>>) -> Result<Vec<u32>> {
        if self.dictionary.replace(coded.dictionary.id()) != Some(coded.dictionary.id()) {
            (self.frontier, self.found) = (0, 0);
            self.numbers.clear();
            self.numbers.resize(coded.dictionary.values().len(), UNKNOWN);
        }
        let known = &mut self.numbers[..];
        let mut numbers = gather(known, &coded.codes);
        let rows = positions(&numbers.iter().map(|number| u8::from(*number == UNKNOWN)).collect::<Vec<_>>());
        if rows.is_empty() {
            return Ok(numbers);
        }
        let codes = gather(&coded.codes, &rows);
        let (mut missing, mut count) = (vec![0; codes.len()], 0);
        for code in &codes {
            missing[count] = *code;
            count += usize::from(std::mem::replace(&mut known[*code as usize], 0) == UNKNOWN);
        }
        missing.truncate(count);
        if self.reads_ahead {
            let frontier = self.frontier.max(missing.iter().fold(0, |highest, code| highest.max(*code)) as usize + 1);
            let beyond = missing.iter().filter(|code| **code as usize >= self.frontier).count();
            let is_dense = beyond > 0 && 2 * beyond >= frontier - self.frontier;
            self.frontier = known.len().min(frontier + if is_dense { self.found.min(MOST_AHEAD) } else { 0 });
            missing.extend(frontier as u32..self.frontier as u32);
            self.found += missing.len();
        }
        let found = find(missing.clone()).inspect_err(|_| self.dictionary = None)?;
        missing.iter().zip(found).for_each(|(code, number)| known[*code as usize] = number);
        rows.iter().zip(codes).for_each(|(row, code)| numbers[*row as usize] = known[code as usize]);
        Ok(numbers)
    }

    pub fn is_for(&self, dictionary: &Dictionary) -> bool {
        self.dictionary == Some(dictionary.id())
    }

    pub fn forget(&mut self) {
        self.dictionary = None;
    }

    pub fn byte_size(&self) -> usize {
        4 * self.numbers.capacity()
    }
}
