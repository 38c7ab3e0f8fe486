//! A number for each entry of a dictionary, found when the entry is first used.

use staffa_types::Result;

use crate::{Coded, gather, positions};

const UNKNOWN: u32 = u32::MAX;

#[derive(Default)]
pub struct CodeMap {
    dictionary: Option<u64>,
    /// By code.
    numbers: Vec<u32>,
}

impl CodeMap {
    /// Each row's number. `find` is given the distinct codes that have none yet, in order of first use, and returns
    /// theirs, which must be below `u32::MAX`. Meeting another dictionary forgets the last one.
    pub fn translate(&mut self, coded: &Coded, find: &mut dyn FnMut(Vec<u32>) -> Result<Vec<u32>>) -> Result<Vec<u32>> {
        if self.dictionary.replace(coded.dictionary.id()) != Some(coded.dictionary.id()) {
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
        let found = find(missing.clone()).inspect_err(|_| self.dictionary = None)?;
        missing.iter().zip(found).for_each(|(code, number)| known[*code as usize] = number);
        rows.iter().zip(codes).for_each(|(row, code)| numbers[*row as usize] = known[code as usize]);
        Ok(numbers)
    }

    pub fn forget(&mut self) {
        self.dictionary = None;
    }

    pub fn byte_size(&self) -> usize {
        4 * self.numbers.capacity()
    }
}
