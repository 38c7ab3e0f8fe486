//! Functions on dates and times.
//!
//! Invariants:
//! - A result outside the range of its type is an error. It is never wrapped or clamped.
//! - A bounding rule allows for clocks that go back.

mod current;
mod difference;
mod fields;
mod format;
mod moments;
mod shift;
mod truncate;

use staffa_expr::Scalar;

pub fn functions() -> Vec<Scalar> {
    let families = [
        current::functions,
        fields::functions,
        truncate::functions,
        shift::functions,
        difference::functions,
        format::functions,
    ];
    families.into_iter().flat_map(|family| family()).collect()
}
