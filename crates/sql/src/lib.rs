//! ClickHouse's SQL as text and as a tree.
//!
//! Invariants:
//! - Nothing here knows which functions, types, tables or settings exist.
//! - The data after an `INSERT` is never parsed, and need not be text.
//! - A parsed tree is no deeper than [`MAX_DEPTH`] allows, so code that walks it may recurse.
//! - `Display` gives text that parses back to an equal tree.

pub mod ast;
mod keywords;
mod lexer;
mod operators;
mod parser;
mod printer;
#[cfg(test)]
mod tests;

pub use lexer::find_values_end;
pub use parser::{MAX_DEPTH, parse_columns, parse_expression, parse_statement, parse_type};
pub use printer::{Identifier, Quoted, bare};
