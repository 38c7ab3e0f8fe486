//! Splitting a string into an array.

use memchr::memmem::Finder;
use staffa_columns::{Column, StringsBuilder};
use staffa_expr::{Call, Expr, Resolved, Scalar};
use staffa_types::{DataType, Result, bail};

use crate::arguments::Texts;

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("splitByChar")
            .doc("The parts of the second argument between occurrences of one byte. A third limits their number.")
            .example("splitByChar(',', 'a,,b')", "['a','','b']")
            .bind(|call| bind(call, true)),
        Scalar::new("splitByString")
            .doc("`splitByChar` for a separator of any length. An empty one splits into bytes.")
            .example("splitByString(', ', 'a, b')", "['a','b']")
            .bind(|call| bind(call, false)),
    ]
}

fn bind(call: &mut Call<'_>, is_one_byte: bool) -> Result<Resolved> {
    call.expect_count(2..=3)?;
    call.accept::<[u8]>(1)?;
    let separator = Finder::new(call.constant(0)?.as_bytes().ok_or_else(|| call.illegal_types())?).into_owned();
    let length = separator.needle().len();
    if is_one_byte && length != 1 {
        bail!(BAD_ARGUMENTS, "The separator of function {} must be exactly one byte", call.name);
    }
    let mut most = usize::MAX;
    if call.arguments.len() == 3 {
        let limit = call.constant(2)?.as_int().ok_or_else(|| call.illegal_types())?;
        most = usize::try_from(limit).ok().filter(|limit| *limit > 0).unwrap_or(most);
    }
    // An array cannot be NULL.
    if call.arguments[1].data_type().is_nullable() {
        let choices = vec![call.arguments[1].clone(), Expr::literal("".into(), DataType::String)];
        call.arguments[1] = call.environment.call("ifNull", choices)?;
    }
    Ok(Resolved::new(DataType::array(DataType::String), move |arguments, rows| {
        let (texts, mut offsets) = (Texts::new(&arguments[1]), vec![0]);
        let mut parts = StringsBuilder::with_capacity(rows, arguments[1].byte_size());
        for text in (0..rows).map(|row| texts.get(row)) {
            if length == 0 {
                text.chunks(1).take(most).for_each(|byte| parts.push(byte));
            } else {
                let mut start = 0;
                for end in separator.find_iter(text).chain([text.len()]).take(most) {
                    parts.push(&text[start..end]);
                    start = end + length;
                }
            }
            offsets.push(parts.len() as u64);
        }
        Ok(Column::array(offsets.into(), parts.finish().into()))
    }))
}
