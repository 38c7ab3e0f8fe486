//! Regular expressions with the meaning that ClickHouse gives them: RE2's, except that `.` matches a line break.
//!
//! A character class matches whole UTF-8 characters, so even `.*` does not cross an invalid byte.

mod simple;
mod syntax;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::ops::Range;

use memchr::memmem::Finder;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Input, meta};
use regex_syntax::hir::{Hir, HirKind, Look};
use staffa_columns::Strings;
use staffa_types::{Result, error};

use self::simple::Simple;
use crate::scan;

/// The two ends of groups 0 to 9: no function can name a later one.
const SLOTS: usize = 20;
const UNSET: usize = usize::MAX;

pub(crate) struct Regex {
    engine: meta::Regex,
    simple: Option<Simple>,
    /// A literal that every match holds.
    required: Option<Finder<'static>>,
    group_count: usize,
    is_anchored: bool,
}

impl Regex {
    pub fn new(pattern: &[u8]) -> Result<Self> {
        let refusal = |reason: &dyn Display| {
            error!(
                CANNOT_COMPILE_REGEXP,
                "Cannot compile the regular expression {}: {reason}",
                staffa_text::excerpt(pattern)
            )
        };
        let mut parser = regex_syntax::ParserBuilder::new();
        parser.utf8(false).unicode(scan::is_utf8(pattern)).dot_matches_new_line(true).octal(true);
        let hir = parser.build().parse(&syntax::translate(pattern)).map_err(|problem| match &problem {
            regex_syntax::Error::Parse(problem) => refusal(problem.kind()),
            regex_syntax::Error::Translate(problem) => refusal(problem.kind()),
            _ => refusal(&problem),
        })?;
        // A full DFA takes longer to build than most queries to run.
        let options = meta::Config::new().utf8_empty(false).dfa(false);
        let engine =
            meta::Builder::new().configure(options).build_from_hir(&hir).map_err(|problem| refusal(&problem))?;
        let required = Some(required_literal(&hir)).filter(|literal| literal.len() >= 3);
        let required = required.map(|literal| Finder::new(literal).into_owned());
        let is_anchored = hir.properties().look_set_prefix().contains(Look::Start);
        Ok(Self {
            group_count: engine.captures_len(),
            engine,
            simple: Simple::new(&hir, is_anchored),
            required,
            is_anchored,
        })
    }

    /// The whole match counts as one.
    pub fn group_count(&self) -> usize {
        self.group_count
    }

    /// 1 for each row that has a match.
    pub fn mask(&self, strings: &Strings) -> Vec<u8> {
        let mut searcher = self.searcher();
        match &self.required {
            Some(literal) => scan::containing(strings, literal, |row| searcher.is_match(strings.get(row))),
            None => strings.iter().map(|text| searcher.is_match(text).into()).collect(),
        }
    }

    pub fn searcher(&self) -> Searcher<'_> {
        Searcher { regex: self, cache: None, all_suit: false, budget: 0, groups: Groups([UNSET; SLOTS]) }
    }

    /// A searcher that must be given only rows of `strings`, and finds their groups sooner for it.
    pub fn searcher_of(&self, strings: &Strings) -> Searcher<'_> {
        Searcher { all_suit: self.simple.as_ref().is_some_and(|simple| simple.suits_all(strings)), ..self.searcher() }
    }

    /// Whether a match can start only where the text does.
    pub fn is_anchored(&self) -> bool {
        self.is_anchored
    }
}

fn required_literal(hir: &Hir) -> &[u8] {
    match hir.kind() {
        HirKind::Literal(literal) => &literal.0,
        HirKind::Capture(group) => required_literal(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => required_literal(&repeated.sub),
        HirKind::Concat(parts) => parts.iter().map(required_literal).max_by_key(|part| part.len()).unwrap_or(&[]),
        _ => &[],
    }
}

pub(crate) struct Groups([usize; SLOTS]);

impl Groups {
    /// Empty if the group took no part in the match.
    #[inline]
    pub fn range(&self, group: usize) -> Range<usize> {
        if self.0[2 * group] == UNSET { 0..0 } else { self.0[2 * group]..self.0[2 * group + 1] }
    }
}

/// The working memory for one batch, so that threads share nothing.
pub(crate) struct Searcher<'a> {
    regex: &'a Regex,
    cache: Option<meta::Cache>,
    all_suit: bool,
    budget: usize,
    groups: Groups,
}

impl Searcher<'_> {
    pub fn is_match(&mut self, text: &[u8]) -> bool {
        let engine = &self.regex.engine;
        let cache = self.cache.get_or_insert_with(|| engine.create_cache());
        engine.search_half_with(cache, &Input::new(text).earliest(true)).is_some()
    }

    #[inline]
    pub fn first(&mut self, text: &[u8]) -> Option<&Groups> {
        self.budget = self.regex.simple.as_ref().map_or(0, |simple| simple.budget(text, self.all_suit));
        self.next(text, 0)
    }

    /// The first match at or after `from`, in the text that was last given to [`Self::first`].
    #[inline]
    pub fn next(&mut self, text: &[u8], from: usize) -> Option<&Groups> {
        self.groups.0 = [UNSET; SLOTS];
        let simple = self.regex.simple.as_ref();
        let quick = simple.and_then(|simple| simple.find(text, from, &mut self.budget, &mut self.groups));
        quick.unwrap_or_else(|| self.find_with_engine(text, from)).then_some(&self.groups)
    }

    fn find_with_engine(&mut self, text: &[u8], from: usize) -> bool {
        let (engine, mut slots) = (&self.regex.engine, [None; SLOTS]);
        let cache = self.cache.get_or_insert_with(|| engine.create_cache());
        let wanted = &mut slots[..SLOTS.min(2 * self.regex.group_count)];
        let found = engine.search_slots_with(cache, &Input::new(text).range(from..), wanted).is_some();
        self.groups.0 = slots.map(|slot| slot.map_or(UNSET, NonMaxUsize::get));
        found
    }
}
