//! Hexadecimal text.

use staffa_expr::{Call, Resolved, Scalar};
use staffa_types::{DataType, Result, bail};

use crate::arguments::{Texts, build, editor};

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("hex")
            .any_case()
            .doc(
                "Two hexadecimal digits for each byte of a string or number. Integers and dates drop \
                 leading zero bytes.",
            )
            .example("hex('az')", "617A")
            .example("hex(256)", "0100")
            .bind(bind_hex),
        editor("unhex", unhex)
            .any_case()
            .doc("The bytes that pairs of hexadecimal digits name.")
            .example("unhex('617A')", "az"),
    ]
}

fn bind_hex(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(1..=1)?;
    let data_type = call.data_type(0);
    if *data_type == DataType::String {
        return Ok(Resolved::new(DataType::String, |arguments, rows| {
            let texts = Texts::new(&arguments[0]);
            build(rows, |row, out| {
                push_hex(texts.get(row).iter(), out);
                Ok(())
            })
        }));
    }
    let is_whole =
        data_type.is_integer() || matches!(data_type, DataType::Date | DataType::Date32 | DataType::DateTime(_));
    if !is_whole && !data_type.is_number() {
        bail!(ILLEGAL_COLUMN, "Function hex cannot take {data_type}");
    }
    Ok(Resolved::new(DataType::String, move |arguments, rows| {
        let numbers = arguments[0].flatten();
        let (bytes, width) = (numbers.numbers().bytes(), numbers.numbers().primitive().width());
        build(rows, |row, out| {
            let value = &bytes[row * width..][..width];
            if is_whole {
                push_hex(value[..=value.iter().rposition(|byte| *byte != 0).unwrap_or(0)].iter().rev(), out);
            } else {
                push_hex(value.iter(), out);
            }
            Ok(())
        })
    }))
}

fn push_hex<'a>(bytes: impl Iterator<Item = &'a u8>, out: &mut Vec<u8>) {
    out.extend(bytes.flat_map(|byte| [byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])));
}

/// As in ClickHouse, anything but a digit counts as -1.
fn unhex(text: &[u8], out: &mut Vec<u8>) {
    let digit = |byte: &u8| char::from(*byte).to_digit(16).map_or(u8::MAX, |digit| digit as u8);
    out.extend(text.rchunks(2).rev().map(|pair| pair.iter().fold(0, |high: u8, byte| (high << 4) | digit(byte))));
}
