//! Putting strings together.

use staffa_expr::{Call, Expr, Resolved, Scalar};
use staffa_types::{DataType, Result, bail};

use crate::arguments::{Texts, accept_integer, build, check_growth, constant_bytes, integers};

const MOST_COPIES: i64 = 1_000_000;

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("concat")
            .any_case()
            .doc("Joins the text of its arguments. Arrays are joined into an array, and tuples into a tuple.")
            .example("concat('a', 1, 'b')", "a1b")
            .example("concat([1], [2, 3])", "[1,2,3]")
            .bind(bind_concat),
        Scalar::new("concatWithSeparator")
            .alias("concat_ws")
            .doc("Joins the text of the later arguments, with the first between them.")
            .example("concatWithSeparator('-', 'a', 1)", "a-1")
            .bind(|call| {
                call.expect_count(1..)?;
                call.accept::<[u8]>(0)?;
                bind_join(call, true)
            }),
        Scalar::new("repeat")
            .any_case()
            .doc("A string repeated up to a million times.")
            .example("repeat('ab', 3)", "ababab")
            .bind(bind_repeat),
        Scalar::new("leftPad")
            .alias("lpad")
            .doc(
                "Cuts a string to a length in bytes, or fills it on the left with spaces or with copies of \
                 a string.",
            )
            .example("leftPad('7', 3, '0')", "007")
            .bind(|call| bind_pad(call, true)),
        Scalar::new("rightPad")
            .alias("rpad")
            .doc("`leftPad`, but filling on the right.")
            .example("rightPad('a', 4, 'xy')", "axyx")
            .bind(|call| bind_pad(call, false)),
    ]
}

fn bind_concat(call: &mut Call<'_>) -> Result<Resolved> {
    let (types, environment) = (call.data_types(), call.environment);
    if types.len() > 1 && types.iter().all(|data_type| matches!(data_type, DataType::Array(_))) {
        return environment.call("arrayConcat", call.arguments.clone()).map(Resolved::Rewrite);
    }
    let width = |data_type: &DataType| if let DataType::Tuple(fields) = data_type { Some(fields.len()) } else { None };
    let Some(widths) = types.iter().map(width).collect::<Option<Vec<_>>>().filter(|widths| widths.len() > 1) else {
        return bind_join(call, false);
    };
    let mut elements = Vec::new();
    for (tuple, width) in call.arguments.iter().zip(widths) {
        for place in 1..=width as u64 {
            let place = Expr::literal(place.into(), DataType::UInt64);
            elements.push(environment.call("tupleElement", vec![tuple.clone(), place])?);
        }
    }
    environment.call("tuple", elements).map(Resolved::Rewrite)
}

fn bind_join(call: &mut Call<'_>, has_separator: bool) -> Result<Resolved> {
    (0..call.arguments.len()).try_for_each(|index| call.convert(index, &DataType::String))?;
    Ok(Resolved::new(DataType::String, move |arguments, rows| {
        let mut parts = Vec::new();
        for argument in &arguments[usize::from(has_separator)..] {
            if has_separator && !parts.is_empty() {
                parts.push(Texts::new(&arguments[0]));
            }
            parts.push(Texts::new(argument));
        }
        build(rows, |row, out| {
            parts.iter().for_each(|part| out.extend_from_slice(part.get(row)));
            Ok(())
        })
    }))
}

fn bind_repeat(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(2..=2)?;
    call.accept::<[u8]>(0)?;
    accept_integer(call, 1)?;
    Ok(Resolved::new(DataType::String, |arguments, rows| {
        let (texts, counts) = (Texts::new(&arguments[0]), integers(&arguments[1]));
        let length = |row| Ok(texts.get(row).len() * checked_count(counts(row).max(0))?);
        check_growth((0..rows).map(length).sum::<Result<_>>()?)?;
        build(rows, |row, out| length(row).map(|length| fill(texts.get(row), length, out)))
    }))
}

fn bind_pad(call: &mut Call<'_>, on_left: bool) -> Result<Resolved> {
    call.expect_count(2..=3)?;
    call.accept::<[u8]>(0)?;
    accept_integer(call, 1)?;
    let mut filler = None;
    if call.arguments.len() == 3 {
        call.accept::<[u8]>(2)?;
        call.constant(2)?;
        filler = constant_bytes(call, 2).filter(|filler| !filler.is_empty());
    }
    let filler = filler.unwrap_or(vec![b' ']);
    Ok(Resolved::new(DataType::String, move |arguments, rows| {
        let (texts, lengths) = (Texts::new(&arguments[0]), integers(&arguments[1]));
        check_growth((0..rows).map(|row| checked_count(lengths(row))).sum::<Result<_>>()?)?;
        build(rows, |row, out| {
            let (text, length) = (texts.get(row), lengths(row) as usize);
            let missing = length.saturating_sub(text.len());
            fill(&filler, if on_left { missing } else { 0 }, out);
            out.extend_from_slice(&text[..length - missing]);
            fill(&filler, if on_left { 0 } else { missing }, out);
            Ok(())
        })
    }))
}

fn checked_count(count: i64) -> Result<usize> {
    match count {
        ..0 => bail!(INDEX_OF_POSITIONAL_ARGUMENT_IS_OUT_OF_RANGE, "A length cannot be negative: {count}"),
        0..=MOST_COPIES => Ok(count as usize),
        _ => bail!(TOO_LARGE_STRING_SIZE, "Cannot repeat or pad to {count}: the most is {MOST_COPIES}"),
    }
}

/// Appends `length` bytes of copies of `pattern`, which may be empty only if there are none.
fn fill(pattern: &[u8], length: usize, out: &mut Vec<u8>) {
    let start = out.len();
    out.extend_from_slice(&pattern[..pattern.len().min(length)]);
    while out.len() < start + length {
        let written = out.len() - start;
        out.extend_from_within(start..start + written.min(length - written));
    }
}
