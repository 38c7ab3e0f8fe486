//! Turning strings into codes and pages of dictionary entries.
//!
//! A dictionary serves whole granules until it is full, and lists its entries in order of first use. Its limits bound
//! the memory of writing, merging and reading, whatever the size of the part.

use hashbrown::HashMap;
use staffa_columns::{Coded, Column, StringSet, Strings, hash_bytes};
use staffa_types::Result;

use super::stream::StreamWriter;

const MAX_ENTRIES: usize = 1 << 18;
const MAX_BYTES: usize = 16 << 20;
/// Fetching one string decompresses one page.
const PAGE_BYTES: u64 = 64 << 10;
const UNKNOWN: u32 = u32::MAX;

#[derive(Default)]
pub struct DictionaryWriter {
    entries: StringSet,
    first_granule: usize,
    /// For each dictionary that the input is coded with, our code for each of its entries that we have met.
    translations: HashMap<u64, Vec<u32>>,
    /// The granule, plus one, in whose bounds each entry was last counted.
    counted_in: Vec<u32>,
}

impl DictionaryWriter {
    /// Appends the code of each row of a column of strings in any form.
    pub fn encode(&mut self, column: &Column, codes: &mut Vec<u32>) {
        match column {
            Column::Constant(constant) => {
                codes.resize(codes.len() + constant.rows, self.entries.insert(constant.value.strings().get(0)));
            }
            Column::Coded(coded) => self.translate(coded, codes),
            _ => self.insert_all(column.strings(), codes),
        }
    }

    fn insert_all(&mut self, strings: &Strings, codes: &mut Vec<u32>) {
        const AHEAD: usize = 8;
        if strings.byte_range().is_empty() {
            return codes.resize(codes.len() + strings.len(), self.entries.insert(b""));
        }
        let hashes: Vec<u64> = strings.iter().map(hash_bytes).collect();
        codes.extend(strings.iter().enumerate().map(|(row, bytes)| {
            self.entries.prefetch(hashes.get(row + AHEAD).copied().unwrap_or(0));
            self.entries.insert_hashed(bytes, hashes[row])
        }));
    }

    fn translate(&mut self, coded: &Coded, codes: &mut Vec<u32>) {
        let theirs = coded.dictionary.values().strings();
        let mut known = self.translations.remove(&coded.dictionary.id()).unwrap_or_else(|| vec![UNKNOWN; theirs.len()]);
        let mut missing = Vec::new();
        for code in coded.codes.iter() {
            if known[*code as usize] == UNKNOWN {
                known[*code as usize] = 0;
                missing.push(*code);
            }
        }
        if !missing.is_empty() {
            let mut ours = Vec::with_capacity(missing.len());
            self.insert_all(&theirs.take(&missing), &mut ours);
            missing.iter().zip(ours).for_each(|(theirs, ours)| known[*theirs as usize] = ours);
        }
        codes.extend(coded.codes.iter().map(|code| known[*code as usize]));
        self.translations.insert(coded.dictionary.id(), known);
    }

    /// The least and the greatest string among a granule's codes.
    pub fn extremes(&mut self, codes: &[u32], granule: usize) -> (&[u8], &[u8]) {
        let entries = self.entries.strings();
        self.counted_in.resize(entries.len(), 0);
        let (mut distinct, mut count) = (vec![0; codes.len()], 0);
        for code in codes {
            distinct[count] = *code;
            count += usize::from(
                std::mem::replace(&mut self.counted_in[*code as usize], granule as u32 + 1) <= granule as u32,
            );
        }
        let first = entries.get(codes[0] as usize);
        let strings = distinct[..count].iter().map(|code| entries.get(*code as usize));
        strings.fold((first, first), |(least, greatest), string| (least.min(string), greatest.max(string)))
    }

    pub fn is_full(&self) -> bool {
        let translated: usize = self.translations.values().map(Vec::len).sum();
        self.entries.len() >= MAX_ENTRIES
            || self.entries.strings().byte_size() >= MAX_BYTES
            || translated >= 128 * MAX_ENTRIES
    }

    pub fn byte_size(&self) -> usize {
        self.entries.byte_size() + 4 * self.translations.values().map(Vec::len).sum::<usize>()
    }

    /// Writes the dictionary, unless no granule has used it, and starts another at `next_granule`.
    pub fn close(&mut self, pages: &mut StreamWriter, next_granule: usize) -> Result<()> {
        let entries = self.entries.strings();
        let mut rest = entries.offsets();
        while self.first_granule < next_granule {
            let count = rest.partition_point(|end| *end - rest[0] < PAGE_BYTES).min(rest.len() - 1);
            pages.write_page(&rest[..=count], entries.bytes(), self.first_granule)?;
            rest = &rest[count..];
            if rest.len() == 1 {
                self.first_granule = next_granule;
            }
        }
        self.entries.clear();
        self.translations.clear();
        self.counted_in.clear();
        Ok(())
    }
}
