//! From codes to strings.
//!
//! A scan gets the whole dictionary and keeps the codes. A few rows are copied out of single pages instead, until that has
//! cost a fair share of loading it all.

use std::ops::Range;
use std::sync::Arc;

use staffa_codecs::read_string_page;
use staffa_columns::{Buffer, Column, Dictionary, Strings, StringsBuilder};
use staffa_types::Result;

use super::stream::{MANY_ROWS, Stream};
use crate::cache::Entry;

pub struct Pages<'a> {
    stream: Stream<'a>,
    /// Whether the strings are those of a Nullable column. The dictionary then starts with an entry for NULL.
    nullable: bool,
    current: Range<usize>,
    whole: Option<Arc<Dictionary>>,
    pages_read: usize,
}

impl<'a> Pages<'a> {
    pub fn new(stream: Stream<'a>, nullable: bool) -> Self {
        Self { stream, nullable, current: 0..0, whole: None, pages_read: 0 }
    }

    /// The strings that `codes`, a flat or constant column from this granule, stand for.
    pub fn look_up(&mut self, granule: usize, codes: &Column, nulls: Option<Buffer<u8>>) -> Result<Column> {
        let pages = self.stream.marks.dictionary_of(granule);
        if pages != self.current {
            self.whole = if let Some(Entry::Dictionary(whole)) = self.stream.peek(pages.start, true) {
                Some(whole)
            } else {
                None
            };
            (self.current, self.pages_read) = (pages, 0);
        }
        if let Some(code) = codes.as_constant().filter(|_| nulls.is_none() && !codes.is_empty()) {
            return Ok(self.look_up(granule, code, None)?.repeat(codes.len()));
        }
        let mut codes: Buffer<u32> = codes.flatten().numbers().buffer();
        let entries = self.stream.marks.values_in(self.current.clone());
        if !codes.is_empty() && codes.iter().fold(0, |highest, code| highest.max(*code)) as usize >= entries {
            return Err(self.stream.mismatch());
        }
        let Some(dictionary) = self.whole_if_it_pays(&codes)? else {
            let strings = self.copy_from_pages(&codes)?.into();
            return Ok(if let Some(nulls) = nulls { Column::nullable(nulls, strings) } else { strings });
        };
        if let Some(nulls) = nulls {
            codes = codes.iter().zip(nulls.iter()).map(|(code, null)| (code + 1) * u32::from(null ^ 1)).collect();
        }
        Ok(Column::coded(codes, dictionary))
    }

    pub fn byte_size(&self) -> usize {
        self.whole.as_ref().map_or(0, |whole| whole.values().byte_size())
    }

    fn whole_if_it_pays(&mut self, codes: &[u32]) -> Result<Option<Arc<Dictionary>>> {
        if self.whole.is_none() {
            let pages = self.current.len();
            self.pages_read += if codes.len() >= MANY_ROWS { pages / 4 } else { 0 };
            let few_pages = self.stream.cached && pages > 2 && 2 * self.pages_read <= pages && {
                let mut needed = vec![false; pages];
                codes.iter().for_each(|code| needed[self.page_of(*code).0 - self.current.start] = true);
                self.pages_read += needed.iter().filter(|needed| **needed).count();
                2 * self.pages_read <= pages
            };
            if !few_pages {
                self.whole = Some(self.load_whole()?);
            }
        }
        Ok(self.whole.clone())
    }

    fn load_whole(&mut self) -> Result<Arc<Dictionary>> {
        let (nullable, pages) = (self.nullable, self.current.len());
        let entries = self.stream.marks.values_in(self.current.clone()) + usize::from(nullable);
        let parse = |bytes: &mut &[u8]| {
            let first = read_string_page(bytes)?;
            // Pages are of about one size, so this spares moving the strings as they arrive.
            let expected = (first.byte_range().len() * (pages + pages / 8)).min(first.bytes().len() + 4 * bytes.len());
            let mut strings = StringsBuilder::with_capacity(entries.min(1 << 20), expected);
            if nullable {
                strings.end_row();
            }
            for page in std::iter::once(Ok(first)).chain((1..pages).map(|_| read_string_page(bytes))) {
                page.map(|page| strings.append(&page, 0..page.len()))?;
            }
            let mut values = Column::from(strings.finish());
            if nullable {
                values = Column::nullable((0..values.len()).map(|entry| u8::from(entry == 0)).collect(), values);
            }
            Ok(Entry::Dictionary(Dictionary::new(values)))
        };
        match self.stream.load(self.current.clone(), true, &parse)? {
            Entry::Dictionary(whole) if whole.values().len() == entries => Ok(whole),
            _ => Err(self.stream.mismatch()),
        }
    }

    /// The page that holds an entry, and the entry's place in it.
    fn page_of(&self, code: u32) -> (usize, usize) {
        let before = &self.stream.marks.values_before[self.current.clone()];
        let entry = before[0] + u64::from(code);
        let page = before.partition_point(|first| *first <= entry) - 1;
        (self.current.start + page, (entry - before[page]) as usize)
    }

    fn copy_from_pages(&mut self, codes: &[u32]) -> Result<Strings> {
        let mut loaded: Vec<Option<Arc<Strings>>> = vec![None; self.current.len()];
        let mut strings = StringsBuilder::default();
        for code in codes {
            let (page, place) = self.page_of(*code);
            let page = match &mut loaded[page - self.current.start] {
                Some(page) => page,
                missing => missing.insert(self.load_page(page)?),
            };
            strings.push(page.get(place));
        }
        Ok(strings.finish())
    }

    fn load_page(&mut self, page: usize) -> Result<Arc<Strings>> {
        match self.stream.load(page..page + 1, false, &|bytes| Ok(Entry::Page(Arc::new(read_string_page(bytes)?))))? {
            Entry::Page(strings) if strings.len() == self.stream.marks.values_in(page..page + 1) => Ok(strings),
            _ => Err(self.stream.mismatch()),
        }
    }
}
