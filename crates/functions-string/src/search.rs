//! Finding one string or a regular expression in another.

use memchr::memmem::{self, Finder};
use staffa_columns::Column;
use staffa_expr::{Bounding, Call, Resolved, Scalar, kernel};
use staffa_types::{DataType, Result};

use crate::arguments::{Texts, accept_strings, build, constant_bytes, with_patterns};
use crate::regex::Regex;
use crate::scan;

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        position("position", Search::Bytes)
            .any_case()
            .doc(
                "The byte, from 1, at which a needle first occurs in a text, or 0. A third argument says \
                 where to start.",
            )
            .example("position('staffa', 'a')", "3")
            .example("position('staffa', 'a', 4)", "6"),
        position("positionCaseInsensitive", Search::AnyCase)
            .alias("instr")
            .doc("`position`, with ASCII letters in any case.")
            .example("positionCaseInsensitive('Staffa', 'sT')", "1"),
        position("positionUTF8", Search::Characters)
            .doc("`position`, counted in characters.")
            .example("positionUTF8('été', 't')", "2"),
        Scalar::new("startsWith")
            .doc("Whether a text starts with a prefix, compared as bytes.")
            .example("startsWith('staffa', 'st')", "1")
            .bind(|call| {
                accept_strings(call, 2)?;
                let prefix = constant_bytes(call, 1);
                Ok(Resolved::new(DataType::UInt8, |arguments, _| {
                    kernel::zip(&arguments[0], &arguments[1], <[u8]>::starts_with)
                })
                .bounding(prefix.map_or(Bounding::Unknown, |prefix| prefix_bounding(prefix, true, false))))
            }),
        Scalar::new("endsWith")
            .doc("Whether a text ends with a suffix, compared as bytes.")
            .example("endsWith('staffa', 'fa')", "1")
            .binary(<[u8]>::ends_with),
        Scalar::new("match")
            .alias("regexp_matches")
            .alias("regexp_like")
            .doc("Whether a regular expression, in RE2's syntax, matches any part of a text.")
            .example("match('staffa', 'f+a$')", "1")
            .bind(|call| {
                accept_strings(call, 2)?;
                let kernel = with_patterns(
                    call,
                    |patterns| Regex::new(patterns[0]),
                    |regex, texts| Ok(regex.mask(texts).into()),
                )?;
                Ok(Resolved::new(DataType::UInt8, kernel))
            }),
        Scalar::new("extract")
            .doc("The first group of a regular expression's first match, or all of the match if it has no group.")
            .example("extract('id=42;', 'id=([0-9]+)')", "42")
            .bind(bind_extract),
    ]
}

/// For a condition that holds only of strings that start with `prefix`, and of all of those if that `is_enough`.
pub(crate) fn prefix_bounding(prefix: Vec<u8>, is_enough: bool, negated: bool) -> Bounding {
    Bounding::Custom(Box::new(move |arguments, rows| {
        let (low, high, prefix) = (Texts::new(&arguments[0].low), Texts::new(&arguments[0].high), &prefix[..]);
        let (least, most): (Vec<u8>, Vec<u8>) = (0..rows)
            .map(|row| {
                let (low, high) = (low.get(row), high.get(row));
                let all = is_enough && low.starts_with(prefix) && high.starts_with(prefix);
                let some = high >= prefix && (low < prefix || low.starts_with(prefix));
                if negated { (u8::from(!some), u8::from(!all)) } else { (all.into(), some.into()) }
            })
            .unzip();
        Ok((least.into(), most.into()))
    }))
}

fn bind_extract(call: &mut Call<'_>) -> Result<Resolved> {
    accept_strings(call, 2)?;
    call.constant(1)?;
    let kernel = with_patterns(
        call,
        |patterns| Regex::new(patterns[0]),
        |regex, texts| {
            let (mut searcher, group) = (regex.searcher_of(texts), usize::from(regex.group_count() > 1));
            build(texts.len(), |row, out| {
                let text = texts.get(row);
                out.extend_from_slice(&text[searcher.first(text).map_or(0..0, |groups| groups.range(group))]);
                Ok(())
            })
        },
    )?;
    Ok(Resolved::new(DataType::String, kernel))
}

#[derive(Clone, Copy, PartialEq)]
enum Search {
    Bytes,
    AnyCase,
    Characters,
}

impl Search {
    fn length(self, text: &[u8]) -> usize {
        if self == Self::Characters { scan::count_characters(text) } else { text.len() }
    }
}

fn position(name: &'static str, search: Search) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(2..=3)?;
        for index in 0..2 {
            call.accept::<[u8]>(index)?;
            if search == Search::AnyCase {
                call.arguments[index] = call.environment.call("lower", vec![call.arguments[index].clone()])?;
            }
        }
        if call.arguments.len() == 3 {
            if call.data_type(2).primitive().is_none_or(|start| start.is_signed()) {
                return Err(call.illegal_types());
            }
            call.accept::<u64>(2)?;
        }
        let Some(needle) = constant_bytes(call, 1).filter(|_| call.arguments.len() == 2) else {
            return Ok(Resolved::new(DataType::UInt64, move |arguments, rows| Ok(positions(search, arguments, rows))));
        };
        let needle = Finder::new(&needle).into_owned();
        Ok(Resolved::new(DataType::UInt64, move |arguments, rows| {
            let (texts, mut places) = (arguments[0].flatten(), vec![0u64; rows]);
            let texts = texts.strings();
            scan::first_hits(texts, &needle, |row, at| places[row] = search.length(&texts.get(row)[..at]) as u64 + 1);
            Ok(places.into())
        }))
    })
}

fn positions(search: Search, arguments: &[Column], rows: usize) -> Column {
    let (texts, needles) = (Texts::new(&arguments[0]), Texts::new(&arguments[1]));
    let starts = arguments.get(2).map(Column::flatten);
    let place = |row| {
        let text = texts.get(row);
        let skipped = starts.as_ref().map_or(0, |starts| starts.values::<u64>()[row].saturating_sub(1) as usize);
        if skipped > search.length(text) {
            return 0;
        }
        let from = if search == Search::Characters { scan::character_offset(text, skipped) } else { skipped };
        memmem::find(&text[from..], needles.get(row)).map_or(0, |at| search.length(&text[..from + at]) as u64 + 1)
    };
    (0..rows).map(place).collect::<Vec<u64>>().into()
}
