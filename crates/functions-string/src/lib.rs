//! Functions on strings: searching, regular expressions, editing and URLs.
//!
//! Invariants:
//! - A string is any bytes. Invalid UTF-8 is never an error.
//! - A kernel touches only the bytes of its own rows, since they may be a small slice of a large dictionary.

mod arguments;
mod case;
mod encoding;
mod join;
mod like;
mod parts;
mod readable;
mod regex;
mod replace;
mod scan;
mod search;
mod split;
mod url;

use staffa_expr::Scalar;

pub fn functions() -> Vec<Scalar> {
    let families = [
        like::functions,
        search::functions,
        replace::functions,
        join::functions,
        parts::functions,
        case::functions,
        split::functions,
        encoding::functions,
        readable::functions,
        url::functions,
    ];
    families.into_iter().flat_map(|family| family()).collect()
}
