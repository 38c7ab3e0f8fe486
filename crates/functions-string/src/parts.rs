//! Measuring a string, and taking or rearranging parts of it.

use std::ops::Range;

use staffa_columns::slice_range;
use staffa_expr::{Call, Resolved, Scalar, kernel};
use staffa_types::{DataType, Result, Value, bail};

use crate::arguments::{Texts, accept_integer, accept_strings, build, constant_bytes, integers};
use crate::scan::{character_offset, count_characters};

pub(crate) fn functions() -> Vec<Scalar> {
    let left = |size, count, _| slice_range(size, 1, count);
    let right = |size: usize, count: i64, _| match count {
        0.. => size - size.min(count as usize)..size,
        _ => size.min(count.unsigned_abs() as usize)..size,
    };
    vec![
        Scalar::new("lengthUTF8")
            .alias("char_length")
            .alias("character_length")
            .doc("The number of characters in a UTF-8 string.")
            .example("lengthUTF8('été')", "3")
            .unary(|text: &[u8]| count_characters(text) as u64),
        slicer("substring", 3, false, slice_range)
            .any_case()
            .alias("substr")
            .alias("mid")
            .alias("byteSlice")
            .doc(
                "The bytes from a place, counted from 1, for a length or to the end. Negative numbers \
                 count from the end.",
            )
            .example("substring('staffa', 2, 3)", "taf")
            .example("substring('staffa', -2)", "fa"),
        slicer("substringUTF8", 3, true, slice_range)
            .doc("`substring`, counted in characters.")
            .example("substringUTF8('été', 2)", "té"),
        slicer("left", 2, false, left)
            .any_case()
            .doc("The first bytes of a string. A negative count gives all but the last.")
            .example("left('staffa', 2)", "st"),
        slicer("right", 2, false, right)
            .any_case()
            .doc("The last bytes of a string. A negative count gives all but the first.")
            .example("right('staffa', 2)", "fa"),
        trimmer("trimLeft", true, false)
            .alias("ltrim")
            .doc("Removes spaces, or any of the given bytes, from the start.")
            .example("trimLeft('xxax', 'x')", "ax"),
        trimmer("trimRight", false, true)
            .alias("rtrim")
            .doc("Removes spaces, or any of the given bytes, from the end.")
            .example("trimRight('xaxx', 'x')", "xa"),
        trimmer("trimBoth", true, true)
            .alias("trim")
            .doc("Removes spaces, or any of the given bytes, from both ends.")
            .example("trimBoth('  a ')", "a"),
        Scalar::new("reverse")
            .any_case()
            .doc("The bytes of a string, or the elements of an array, in the opposite order.")
            .example("reverse('abc')", "cba")
            .bind(bind_reverse),
    ]
}

/// `part` is given the size of the string and the two numbers. A missing second one is as large as can be.
fn slicer(name: &'static str, most: usize, in_characters: bool, part: fn(usize, i64, i64) -> Range<usize>) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(2..=most)?;
        call.accept::<[u8]>(0)?;
        (1..call.arguments.len()).try_for_each(|index| accept_integer(call, index))?;
        if most == 3 && call.arguments[0].as_constant().is_none() && call.arguments[1].as_value() == Some(Value::Int(0))
        {
            bail!(ZERO_ARRAY_OR_TUPLE_INDEX, "The places in a string are counted from 1");
        }
        Ok(Resolved::new(DataType::String, move |arguments, rows| {
            let (texts, first) = (Texts::new(&arguments[0]), integers(&arguments[1]));
            let second = arguments.get(2).map(integers);
            build(rows, |row, out| {
                let text = texts.get(row);
                let part = |size| part(size, first(row), second.map_or(i64::MAX, |second| second(row)));
                if in_characters && !text.is_ascii() {
                    let characters = part(count_characters(text));
                    let rest = &text[character_offset(text, characters.start)..];
                    out.extend_from_slice(&rest[..character_offset(rest, characters.len())]);
                } else {
                    out.extend_from_slice(&text[part(text.len())]);
                }
                Ok(())
            })
        }))
    })
}

fn trimmer(name: &'static str, at_start: bool, at_end: bool) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(1..=2)?;
        accept_strings(call, call.arguments.len())?;
        let mut removed = vec![b' '];
        if call.arguments.len() == 2 {
            call.constant(1)?;
            removed = constant_bytes(call, 1).unwrap_or_default();
        }
        let is_removed: [bool; 256] = std::array::from_fn(|byte| removed.contains(&(byte as u8)));
        Ok(Resolved::new(DataType::String, move |arguments, _| {
            kernel::map_to_strings(&arguments[0], |text: &[u8], out| {
                let rest = &text[text.iter().take_while(|byte| at_start && is_removed[usize::from(**byte)]).count()..];
                let tail = rest.iter().rev().take_while(|byte| at_end && is_removed[usize::from(**byte)]).count();
                out.extend_from_slice(&rest[..rest.len() - tail]);
                Ok(())
            })
        }))
    })
}

fn bind_reverse(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(1..=1)?;
    if matches!(call.data_type(0), DataType::Array(_)) {
        return call.environment.call("arrayReverse", call.arguments.clone()).map(Resolved::Rewrite);
    }
    call.accept::<[u8]>(0)?;
    Ok(Resolved::new(DataType::String, |arguments, _| {
        kernel::map_to_strings(&arguments[0], |text: &[u8], out| {
            out.extend(text.iter().rev());
            Ok(())
        })
    }))
}
