//! Letter case.

use staffa_columns::Strings;
use staffa_expr::{Resolved, Scalar, kernel};
use staffa_types::DataType;

use crate::arguments::accept_strings;
use crate::scan::{map_bytes, used_bytes};

pub(crate) fn functions() -> Vec<Scalar> {
    let lower = |strings: &Strings| map_bytes(strings, u8::to_ascii_lowercase);
    let upper = |strings: &Strings| map_bytes(strings, u8::to_ascii_uppercase);
    vec![
        case("lower", lower, None)
            .any_case()
            .alias("lcase")
            .doc("Puts ASCII letters in lower case.")
            .example("lower('AbÉ')", "abÉ"),
        case("upper", upper, None)
            .any_case()
            .alias("ucase")
            .doc("Puts ASCII letters in upper case.")
            .example("upper('aBé')", "ABé"),
        case("lowerUTF8", lower, Some(push_lower))
            .doc("Puts the letters of any script in lower case.")
            .example("lowerUTF8('ÉTÉ')", "été"),
        case("upperUTF8", upper, Some(push_upper))
            .doc("Puts the letters of any script in upper case.")
            .example("upperUTF8('straße')", "STRASSE"),
    ]
}

fn case(name: &'static str, ascii: fn(&Strings) -> Strings, unicode: Option<fn(&str, &mut Vec<u8>)>) -> Scalar {
    Scalar::new(name).bind(move |call| {
        accept_strings(call, 1)?;
        Ok(Resolved::new(DataType::String, move |arguments, _| {
            let texts = ascii(arguments[0].flatten().strings());
            let Some(unicode) = unicode.filter(|_| !used_bytes(&texts).is_ascii()) else { return Ok(texts.into()) };
            kernel::map_to_strings(&texts.into(), |text: &[u8], out| {
                if text.is_ascii() {
                    out.extend_from_slice(text);
                    return Ok(());
                }
                for chunk in text.utf8_chunks() {
                    unicode(chunk.valid(), out);
                    out.extend_from_slice(chunk.invalid());
                }
                Ok(())
            })
        }))
    })
}

fn push_lower(text: &str, out: &mut Vec<u8>) {
    // Sigma alone depends on its neighbours, which only the method that allocates looks at.
    if text.contains('Σ') {
        out.extend(text.to_lowercase().bytes())
    } else {
        push(text.chars().flat_map(char::to_lowercase), out)
    }
}

fn push_upper(text: &str, out: &mut Vec<u8>) {
    push(text.chars().flat_map(char::to_uppercase), out);
}

fn push(characters: impl Iterator<Item = char>, out: &mut Vec<u8>) {
    characters.for_each(|character| out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()));
}
