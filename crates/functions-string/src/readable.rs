//! Large numbers, written for people.

use std::io::Write;

use staffa_expr::{Resolved, Scalar, kernel};
use staffa_text::number::write_float;
use staffa_types::DataType;

const SIZES: &[&str] = &[" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", " ZiB", " YiB"];
#[rustfmt::skip]
const QUANTITIES: &[&str] = &[
    "", " thousand", " million", " billion", " trillion", " quadrillion", " quintillion", " sextillion", " septillion",
    " octillion", " nonillion", " decillion", " undecillion", " duodecillion", " tredecillion", " quattuordecillion",
    " quindecillion", " sexdecillion", " septendecillion", " octodecillion", " novemdecillion", " vigintillion",
];

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        readable("formatReadableSize", 1024.0, SIZES)
            .alias("format_bytes")
            .doc("A number of bytes in KiB, MiB and so on.")
            .example("formatReadableSize(1536)", "1.50 KiB"),
        readable("formatReadableQuantity", 1000.0, QUANTITIES)
            .doc("A number in thousands, millions and so on.")
            .example("formatReadableQuantity(1234567)", "1.23 million"),
    ]
}

fn readable(name: &'static str, step: f64, units: &'static [&str]) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(1..=1)?;
        call.accept::<f64>(0)?;
        Ok(Resolved::new(DataType::String, move |arguments, _| {
            kernel::map_to_strings(&arguments[0], |value: &f64, out| {
                let (mut value, mut unit) = (*value, 0);
                while value.abs() >= step && unit + 1 < units.len() {
                    (value, unit) = (value / step, unit + 1);
                }
                // Odd eighths are the exact ties, which ClickHouse rounds away from zero and Rust to even.
                if value.abs() * 8.0 % 2.0 == 1.0 {
                    value += 0.001f64.copysign(value);
                }
                if value.is_finite() {
                    write!(out, "{value:.2}").expect("a vector takes any bytes");
                } else {
                    write_float(value, out);
                }
                out.extend_from_slice(units[unit].as_bytes());
                Ok(())
            })
        }))
    })
}
