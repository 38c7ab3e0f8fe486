//! Functions of numbers: arithmetic, rounding, real functions, bits, random numbers and hashes.
//!
//! Invariants:
//! - Integers wrap, and a Decimal that overflows its storage is an error.
//! - Arithmetic widens its operands inside the kernel, so plans and bounding rules see the values as they were written.

mod arithmetic;
mod bits;
mod hashes;
mod random;
mod real;
mod rounding;
#[cfg(test)]
mod tests;

use staffa_expr::Scalar;

pub fn functions() -> Vec<Scalar> {
    let families = [
        arithmetic::functions,
        rounding::functions,
        real::functions,
        bits::functions,
        random::functions,
        hashes::functions,
    ];
    families.into_iter().flat_map(|family| family()).collect()
}
