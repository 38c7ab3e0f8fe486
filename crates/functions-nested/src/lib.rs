//! Functions on arrays and tuples.
//!
//! Invariants:
//! - A function that only moves elements lists their positions and takes them, so it exists once for all types.
//! - A constant array is read in place, never copied for each row.

mod access;
mod arrays;
mod construct;
mod rearrange;
mod reduce;
mod search;
mod size;

use staffa_expr::Scalar;

pub fn functions() -> Vec<Scalar> {
    let families = [
        construct::functions,
        access::functions,
        size::functions,
        search::functions,
        rearrange::functions,
        reduce::functions,
    ];
    families.into_iter().flat_map(|family| family()).collect()
}
