//! A backtracking matcher for patterns in which only single characters repeat.
//!
//! The regex engine finds capture groups a byte at a time. This one crosses a run such as `[^/]+` in one step. It gives
//! up, and leaves the text to the engine, when it has spent a number of steps linear in the text, or when working on
//! bytes could differ from working on characters.

use regex_syntax::hir::{Class, Hir, HirKind, Look};
use staffa_columns::Strings;

use super::{Groups, UNSET};
use crate::scan::{is_utf8, starts_character, used_bytes};

/// Also bounds the depth of recursion.
const MOST_STEPS: usize = 128;

pub(super) struct Simple {
    steps: Vec<Step>,
    needs: Text,
    is_anchored: bool,
}

/// The texts on which the steps mean what the pattern does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Text {
    Any,
    Utf8,
    Ascii,
}

#[repr(u8)]
enum Step {
    Word(Word),
    Run(Box<Run>),
    Start,
    End,
    /// Notes an end of a group. One that only some paths reach must be undone when its path fails.
    Save {
        slot: usize,
        undo: bool,
    },
    /// Tries the next step, and then this one.
    Either(usize),
    Jump(usize),
}

/// Up to eight literal bytes.
struct Word {
    bits: u64,
    mask: u64,
    length: usize,
}

struct Run {
    members: [bool; 256],
    stop: Stop,
    least: usize,
    most: usize,
    is_greedy: bool,
    /// What follows can match only after the longest run.
    is_possessive: bool,
}

enum Stop {
    Never,
    At(u8),
    AtAny([u8; 3]),
    Table,
}

impl Word {
    fn new(bytes: &[u8]) -> Self {
        let mut padded = [0; 8];
        padded[..bytes.len()].copy_from_slice(bytes);
        Self { bits: u64::from_le_bytes(padded), mask: u64::MAX >> (64 - 8 * bytes.len()), length: bytes.len() }
    }

    #[inline]
    fn starts(&self, text: &[u8]) -> bool {
        match text.first_chunk() {
            Some(chunk) => u64::from_le_bytes(*chunk) & self.mask == self.bits,
            None => {
                text.len() >= self.length
                    && text.iter().zip(&self.bits.to_le_bytes()[..self.length]).all(|(a, b)| a == b)
            }
        }
    }
}

impl Run {
    #[inline]
    fn longest(&self, text: &[u8]) -> usize {
        let text = &text[..text.len().min(self.most)];
        let stop = match self.stop {
            Stop::Never => None,
            Stop::At(byte) => memchr::memchr(byte, text),
            Stop::AtAny([a, b, c]) => memchr::memchr3(a, b, c, text),
            Stop::Table => text.iter().position(|byte| !self.members[usize::from(*byte)]),
        };
        stop.unwrap_or(text.len())
    }
}

impl Simple {
    pub fn new(hir: &Hir, is_anchored: bool) -> Option<Self> {
        let mut simple = Self { steps: Vec::new(), needs: Text::Any, is_anchored };
        simple.add(hir, false).filter(|()| hir.properties().is_utf8())?;
        for index in 0..simple.steps.len() {
            let (done, later) = simple.steps.split_at_mut(index + 1);
            if let Step::Run(run) = &mut done[index] {
                run.is_possessive = match later.iter().find(|step| !matches!(step, Step::Save { .. })) {
                    Some(Step::Word(word)) => !run.members[usize::from(word.bits as u8)],
                    Some(Step::End) => true,
                    None => run.is_greedy,
                    Some(_) => false,
                } || run.least == run.most;
            }
        }
        Some(simple)
    }

    fn add(&mut self, hir: &Hir, is_optional: bool) -> Option<()> {
        match hir.kind() {
            HirKind::Empty => {}
            HirKind::Literal(literal) => self.steps.extend(literal.0.chunks(8).map(Word::new).map(Step::Word)),
            HirKind::Class(_) => self.add_run(hir, 1, Some(1), true)?,
            HirKind::Look(Look::Start) => self.steps.push(Step::Start),
            HirKind::Look(Look::End) => self.steps.push(Step::End),
            HirKind::Look(_) => return None,
            HirKind::Repetition(repeated) if (repeated.min, repeated.max) == (0, Some(1)) => {
                let (sub, nothing) = (&*repeated.sub, &Hir::empty());
                self.add_choice(&if repeated.greedy { [sub, nothing] } else { [nothing, sub] })?;
            }
            HirKind::Repetition(repeated) => {
                self.add_run(&repeated.sub, repeated.min, repeated.max, repeated.greedy)?
            }
            HirKind::Capture(group) => {
                let slot = Some(2 * group.index as usize).filter(|slot| *slot < super::SLOTS)?;
                self.steps.push(Step::Save { slot, undo: is_optional });
                self.add(&group.sub, is_optional)?;
                self.steps.push(Step::Save { slot: slot + 1, undo: is_optional });
            }
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.add(part, is_optional))?,
            HirKind::Alternation(branches) => self.add_choice(&branches.iter().collect::<Vec<_>>())?,
        }
        (self.steps.len() <= MOST_STEPS).then_some(())
    }

    fn add_choice(&mut self, branches: &[&Hir]) -> Option<()> {
        let (last, earlier) = branches.split_last()?;
        let mut exits = Vec::new();
        for branch in earlier {
            let choice = self.steps.len();
            self.steps.push(Step::Either(0));
            self.add(branch, true)?;
            exits.push(self.steps.len());
            self.steps.push(Step::Jump(0));
            self.steps[choice] = Step::Either(self.steps.len());
        }
        self.add(last, true)?;
        for exit in exits {
            self.steps[exit] = Step::Jump(self.steps.len());
        }
        Some(())
    }

    fn add_run(&mut self, character: &Hir, least: u32, most: Option<u32>, is_greedy: bool) -> Option<()> {
        let ranges: Vec<(char, char)> = match character.kind() {
            HirKind::Class(Class::Unicode(class)) => class.iter().map(|range| (range.start(), range.end())).collect(),
            HirKind::Literal(literal) if matches!(*literal.0, [..0x80]) => {
                vec![(literal.0[0].into(), literal.0[0].into())]
            }
            _ => return None,
        };
        let members: [bool; 256] =
            std::array::from_fn(|byte| ranges.iter().any(|(low, high)| (*low..=*high).contains(&(byte as u8).into())));
        self.needs = self.needs.max(match ranges.last()? {
            (_, ..'\u{80}') => Text::Any,
            // Every long character is a member, and nothing is counted.
            (..='\u{80}', char::MAX) if least <= 1 && most.is_none() => Text::Utf8,
            _ => Text::Ascii,
        });
        let stop = match (0..=u8::MAX).filter(|byte| !members[usize::from(*byte)]).collect::<Vec<_>>()[..] {
            [] => Stop::Never,
            [only] => Stop::At(only),
            [a, b] => Stop::AtAny([a, b, b]),
            [a, b, c] => Stop::AtAny([a, b, c]),
            _ => Stop::Table,
        };
        let (least, most) = (least as usize, most.map_or(usize::MAX, |most| most as usize));
        self.steps.push(Step::Run(Box::new(Run { members, stop, least, most, is_greedy, is_possessive: false })));
        Some(())
    }

    /// Whether every row suits this matcher, which is much quicker to learn for all at once.
    pub fn suits_all(&self, strings: &Strings) -> bool {
        let starts_well = |text: &[u8]| text.first().is_none_or(|byte| starts_character(*byte));
        let bytes = used_bytes(strings);
        self.needs == Text::Any || bytes.is_ascii() || self.suits(bytes) && strings.iter().all(starts_well)
    }

    #[inline]
    fn suits(&self, text: &[u8]) -> bool {
        match self.needs {
            Text::Any => true,
            Text::Utf8 => is_utf8(text),
            Text::Ascii => text.is_ascii(),
        }
    }

    /// The steps that all searches of this text may take together: none if it does not suit this matcher.
    #[inline]
    pub fn budget(&self, text: &[u8], is_known_to_suit: bool) -> usize {
        if is_known_to_suit || self.suits(text) { 16 * text.len() + MOST_STEPS } else { 0 }
    }

    /// Whether there is a match at or after `from`, or `None` on giving up. The slots must be unset.
    #[inline]
    pub fn find(&self, text: &[u8], from: usize, budget: &mut usize, groups: &mut Groups) -> Option<bool> {
        let mut attempt = Attempt { steps: &self.steps, text, budget, slots: &mut groups.0 };
        attempt.spend(1)?;
        let mut start = from;
        if start > 0 && !attempt.is_boundary(start) {
            return None;
        }
        loop {
            if attempt.matches(0, start)? {
                attempt.slots[0] = start;
                return Some(true);
            }
            if self.is_anchored || start == text.len() {
                return Some(false);
            }
            start += 1;
            let skipped = match self.steps.iter().find(|step| !matches!(step, Step::Save { .. })) {
                Some(Step::Word(word)) => memchr::memchr(word.bits as u8, &text[start..]),
                _ => text[start..].iter().position(|byte| starts_character(*byte)),
            };
            start = skipped.map_or(text.len(), |skipped| start + skipped);
        }
    }
}

struct Attempt<'a> {
    steps: &'a [Step],
    text: &'a [u8],
    budget: &'a mut usize,
    slots: &'a mut [usize; super::SLOTS],
}

impl Attempt<'_> {
    #[inline]
    fn spend(&mut self, steps: usize) -> Option<()> {
        let left = self.budget.checked_sub(steps);
        *self.budget = left.unwrap_or(0);
        left.map(drop)
    }

    #[inline]
    fn is_boundary(&self, at: usize) -> bool {
        self.text.get(at).is_none_or(|byte| starts_character(*byte))
    }

    /// Whether the steps from `next` on match the text from `at` on.
    fn matches(&mut self, mut next: usize, mut at: usize) -> Option<bool> {
        self.spend(1)?;
        let (steps, text) = (self.steps, self.text);
        while let Some(step) = steps.get(next) {
            next += 1;
            match step {
                Step::Word(word) if word.starts(&text[at..]) => at += word.length,
                Step::Start if at == 0 => {}
                Step::End if at == text.len() => {}
                Step::Word(_) | Step::Start | Step::End => return Some(false),
                Step::Save { slot, undo: false } => self.slots[*slot] = at,
                Step::Save { slot, undo: true } => {
                    let is_match = self.matches(next, at)?;
                    self.slots[*slot] = if is_match { at } else { UNSET };
                    return Some(is_match);
                }
                Step::Jump(target) => next = *target,
                Step::Either(other) => {
                    let is_hopeless = matches!(&steps[next], Step::Word(word) if !word.starts(&text[at..]));
                    if !is_hopeless && self.matches(next, at)? {
                        return Some(true);
                    }
                    next = *other;
                }
                Step::Run(run) => {
                    let longest = run.longest(&text[at..]);
                    self.spend(longest)?;
                    if longest < run.least {
                        return Some(false);
                    }
                    if !run.is_possessive {
                        return self.try_ends(run, next, at, at + longest);
                    }
                    at += longest;
                }
            }
        }
        self.slots[1] = at;
        Some(true)
    }

    fn try_ends(&mut self, run: &Run, next: usize, start: usize, last: usize) -> Option<bool> {
        let (first, has_long_characters) = (start + run.least, run.members[0x80]);
        let follower = self.steps[next..].iter().find(|step| !matches!(step, Step::Save { .. }));
        for distance in 0..=last - first {
            let end = if run.is_greedy { last - distance } else { first + distance };
            let may_end = match follower {
                Some(Step::Word(word)) => self.text.get(end) == Some(&(word.bits as u8)),
                _ => true,
            };
            if may_end && (!has_long_characters || self.is_boundary(end)) && self.matches(next, end)? {
                return Some(true);
            }
        }
        Some(false)
    }
}
