//! LIKE and ILIKE. Only `_`, and letter case beyond ASCII, need a regular expression.

use std::sync::OnceLock;

use memchr::memmem::{self, Finder};
use staffa_columns::{Column, Strings};
use staffa_expr::{Bounding, Resolved, Scalar};
use staffa_types::{DataType, Result, bail};

use crate::arguments::{accept_strings, constant_bytes, with_patterns};
use crate::regex::Regex;
use crate::scan;
use crate::search::prefix_bounding;

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        like("like", false, false)
            .doc(
                "Whether a text fits a pattern, in which `%` is any characters, `_` is one, and `\\` \
                 escapes them.",
            )
            .example("like('staffa', 's%f_')", "1"),
        like("notLike", false, true).doc("The opposite of `like`.").example("notLike('staffa', '%aff%')", "0"),
        like("ilike", true, false).doc("`like`, in any letter case.").example("ilike('Staffa', 's%FA')", "1"),
        like("notILike", true, true).doc("The opposite of `ilike`.").example("notILike('É', 'é')", "0"),
    ]
}

fn like(name: &'static str, any_case: bool, negated: bool) -> Scalar {
    Scalar::new(name).bind(move |call| {
        accept_strings(call, 2)?;
        let kernel = with_patterns(call, move |patterns| Like::new(patterns[0], any_case, negated), Like::apply)?;
        let bounding = match constant_bytes(call, 1) {
            Some(pattern) if !any_case => {
                let tokens = tokens(&pattern)?;
                let prefix: Vec<u8> = tokens.iter().map_while(|token| token.byte()).collect();
                let is_enough = tokens[prefix.len()..] == [Token::Any];
                if prefix.is_empty() { Bounding::Unknown } else { prefix_bounding(prefix, is_enough, negated) }
            }
            _ => Bounding::Unknown,
        };
        Ok(Resolved::Kernel { result: DataType::UInt8, kernel, bounding })
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Byte(u8),
    One,
    Any,
}

impl Token {
    fn byte(self) -> Option<u8> {
        if let Self::Byte(byte) = self { Some(byte) } else { None }
    }
}

fn tokens(mut pattern: &[u8]) -> Result<Vec<Token>> {
    let mut tokens = Vec::with_capacity(pattern.len());
    loop {
        let (token, rest) = match pattern {
            [] => return Ok(tokens),
            [b'\\'] => bail!(CANNOT_PARSE_ESCAPE_SEQUENCE, "A LIKE pattern cannot end with a single backslash"),
            [b'\\', byte @ (b'%' | b'_' | b'\\'), rest @ ..] => (Token::Byte(*byte), rest),
            [b'%', rest @ ..] => (Token::Any, rest),
            [b'_', rest @ ..] => (Token::One, rest),
            [byte, rest @ ..] => (Token::Byte(*byte), rest),
        };
        if token != Token::Any || tokens.last() != Some(&Token::Any) {
            tokens.push(token);
        }
        pattern = rest;
    }
}

struct Like {
    tokens: Vec<Token>,
    any_case: bool,
    negated: bool,
    /// In lower case for ILIKE.
    shape: Option<Shape>,
    regex: OnceLock<Result<Regex>>,
}

enum Shape {
    Exact(Vec<u8>),
    Pieces { prefix: Vec<u8>, middle: Vec<Finder<'static>>, suffix: Vec<u8> },
}

impl Like {
    fn new(pattern: &[u8], any_case: bool, negated: bool) -> Result<Self> {
        let tokens = tokens(pattern)?;
        let fold = |byte: u8| if any_case { byte.to_ascii_lowercase() } else { byte };
        let pieces: Option<Vec<Vec<u8>>> = tokens
            .split(|token| *token == Token::Any)
            .map(|piece| piece.iter().map(|token| token.byte().map(fold)).collect())
            .collect();
        let shape = match pieces.filter(|_| !any_case || pattern.is_ascii()).as_deref() {
            Some([whole]) => Some(Shape::Exact(whole.clone())),
            Some([prefix, middle @ .., suffix]) => {
                let middle = middle.iter().map(|piece| Finder::new(piece).into_owned()).collect();
                Some(Shape::Pieces { prefix: prefix.clone(), middle, suffix: suffix.clone() })
            }
            _ => None,
        };
        Ok(Self { tokens, any_case, negated, shape, regex: OnceLock::new() })
    }

    fn apply(&self, strings: &Strings) -> Result<Column> {
        let mut mask = match &self.shape {
            Some(shape) if !self.any_case => self.mask(shape, strings)?,
            Some(shape) if !self.may_fold_to_ascii(strings) => {
                self.mask(shape, &scan::map_bytes(strings, u8::to_ascii_lowercase))?
            }
            _ => self.regex()?.mask(strings),
        };
        if self.negated {
            mask.iter_mut().for_each(|byte| *byte ^= 1);
        }
        Ok(mask.into())
    }

    fn is_substring(&self) -> bool {
        let [Token::Any, needle @ .., Token::Any] = &self.tokens[..] else { return false };
        needle.iter().all(|token| token.byte().is_some())
    }

    /// The Kelvin sign and the long s are the only other forms of ASCII letters. ClickHouse looks for them only
    /// where it uses a regular expression, which is not for `%needle%`.
    fn may_fold_to_ascii(&self, strings: &Strings) -> bool {
        !self.is_substring()
            && [(b'k', "\u{212a}"), (b's', "\u{17f}")].into_iter().any(|(letter, form)| {
                self.tokens.iter().filter_map(|token| token.byte()).any(|byte| byte.to_ascii_lowercase() == letter)
                    && memmem::find(scan::used_bytes(strings), form.as_bytes()).is_some()
            })
    }

    fn mask(&self, shape: &Shape, strings: &Strings) -> Result<Vec<u8>> {
        let (prefix, middle, suffix) = match shape {
            Shape::Exact(whole) => return Ok(strings.iter().map(|text| (text == whole).into()).collect()),
            Shape::Pieces { prefix, middle, suffix } => (&prefix[..], &middle[..], &suffix[..]),
        };
        let fits = |text: &[u8]| {
            let rest = text.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
            let after = |rest| {
                middle
                    .iter()
                    .try_fold(rest, |rest: &[u8], piece| Some(&rest[piece.find(rest)? + piece.needle().len()..]))
            };
            rest.and_then(after).is_some()
        };
        let mut mask = match (prefix, middle, suffix) {
            (_, [], []) => return Ok(strings.iter().map(|text| text.starts_with(prefix).into()).collect()),
            ([], [], _) => return Ok(strings.iter().map(|text| text.ends_with(suffix).into()).collect()),
            ([], [needle], []) => return Ok(scan::containing(strings, needle, |_| true)),
            _ => match middle.iter().max_by_key(|piece| piece.needle().len()) {
                Some(longest) => scan::containing(strings, longest, |row| fits(strings.get(row))),
                None => strings.iter().map(|text| fits(text).into()).collect(),
            },
        };
        // An inner `%` crosses only valid UTF-8: in ClickHouse `'a\xffb' LIKE 'a%b'` is 0.
        let mut searcher = None;
        for (hit, text) in mask.iter_mut().zip(strings.iter()) {
            if *hit != 0 && !scan::is_utf8(text) {
                let regex = self.regex()?;
                *hit = searcher.get_or_insert_with(|| regex.searcher()).is_match(text).into();
            }
        }
        Ok(mask)
    }

    fn regex(&self) -> Result<&Regex> {
        let compile = || {
            let mut pattern = Vec::from(if self.any_case { "(?i)" } else { "" });
            let mut tokens = &self.tokens[..];
            match tokens {
                [Token::Any, rest @ ..] => tokens = rest,
                _ => pattern.push(b'^'),
            }
            let open_ended = tokens.strip_suffix(&[Token::Any]);
            for token in open_ended.unwrap_or(tokens) {
                match *token {
                    Token::Byte(byte) if byte.is_ascii_punctuation() => pattern.extend([b'\\', byte]),
                    Token::Byte(byte) => pattern.push(byte),
                    Token::One => pattern.push(b'.'),
                    Token::Any => pattern.extend(b".*"),
                }
            }
            pattern.extend(open_ended.is_none().then_some(b'$'));
            Regex::new(&pattern)
        };
        self.regex.get_or_init(compile).as_ref().map_err(Clone::clone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_without_a_regex_agree_with_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = |pieces: &[&[u8]]| -> Vec<u8> {
            (0..random.usize(..6)).flat_map(|_| pieces[random.usize(..pieces.len())]).copied().collect()
        };
        for round in 0..400 {
            let pieces: [&[u8]; 7] = [b"a", b"A", b"s", b"%", "é".as_bytes(), b"\xff", "\u{17f}".as_bytes()];
            let pattern = word(&[b"%", b"%", b"a", b"A", b"s", b"\\%", "é".as_bytes()]);
            let like = Like::new(&pattern, round % 2 == 0, false).unwrap();
            let variety = if round % 3 == 0 && !like.is_substring() { 7 } else { 6 };
            let strings = (0..60).map(|_| word(&pieces[..variety])).collect::<Strings>().slice(5..55);
            let expected = like.regex().unwrap().mask(&strings);
            assert_eq!(like.apply(&strings).unwrap().values::<u8>(), expected, "{}", pattern.escape_ascii());
        }
    }
}
