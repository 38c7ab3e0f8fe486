//! The syntax tree. Names keep the case they were written in, without quotes or escapes.

mod ddl;
mod expr;
mod query;
mod statement;
mod types;

pub use ddl::*;
pub use expr::*;
pub use query::*;
pub use statement::*;
pub use types::*;
