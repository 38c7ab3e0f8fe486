//! The functions that the rest of SQL is built on: conversions, comparisons, logic, conditionals and IN.
//!
//! Invariants:
//! - A comparison is exact, whatever the two types.
//! - A kernel follows from the function's name, arguments and result type, since equal expressions are computed once.
//! - A bounding rule allows for NaN in any set of floats, whether or not its bounds show one.

mod cast;
mod compare;
mod conditional;
mod conversions;
mod logic;
mod membership;
mod nulls;
mod select;
#[cfg(test)]
mod tests;
mod utility;

use staffa_expr::Scalar;

pub fn functions() -> Vec<Scalar> {
    let families = [
        conversions::functions,
        compare::functions,
        logic::functions,
        conditional::functions,
        nulls::functions,
        membership::functions,
        utility::functions,
    ];
    families.into_iter().flat_map(|family| family()).collect()
}
