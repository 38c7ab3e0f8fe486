//! Turning strings into codes and pages of dictionary entries.
//!
//! A dictionary serves whole granules until it is full, and lists its entries in order of first use. Its limits bound
//! the memory of writing, merging and reading, whatever the size of the part.

use hashbrown::HashMap;
use staffa_columns::{CodeMap, Column, StringSet};
use staffa_types::Result;

use super::stream::StreamWriter;

const MAX_ENTRIES: usize = 1 << 18;
const MAX_BYTES: usize = 16 << 20;
/// Fetching one string decompresses one page.
const PAGE_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub struct DictionaryWriter {
    entries: StringSet,
    first_granule: usize,
    /// For each dictionary that the input is coded with, our code for each of its entries that we have met.
    translations: HashMap<u64, CodeMap>,
    /// The granule, plus one, in whose bounds each entry was last counted.
    counted_in: Vec<u32>,
}

impl DictionaryWriter {
    /// Appends the code of each row of a column of strings in any form.
    pub fn encode(&mut self, column: &Column, codes: &mut Vec<u32>) -> Result<()> {
        let entries = &mut self.entries;
        match column {
            Column::Constant(constant) => {
                codes.resize(codes.len() + constant.rows, entries.insert(constant.value.strings().get(0)));
            }
            Column::Coded(coded) => {
                let theirs = coded.dictionary.values().strings();
                let mut find = |missing: Vec<u32>| Ok(entries.insert_rows(theirs, &missing, &theirs.hashes(&missing)));
                codes.extend(self.translations.entry(coded.dictionary.id()).or_default().translate(coded, &mut find)?);
            }
            _ if column.strings().byte_range().is_empty() => {
                codes.resize(codes.len() + column.len(), entries.insert(b""))
            }
            _ => codes.extend(entries.insert_all(column.strings())),
        }
        Ok(())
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
        let is_large = self.entries.len() >= MAX_ENTRIES || self.entries.strings().byte_size() >= MAX_BYTES;
        is_large || self.byte_size() >= 8 * MAX_BYTES
    }

    pub fn byte_size(&self) -> usize {
        self.entries.byte_size() + self.translations.values().map(CodeMap::byte_size).sum::<usize>()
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
