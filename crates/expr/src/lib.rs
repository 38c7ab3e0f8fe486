//! Typed expressions and their evaluation, and the traits and registry of functions. Holds no function itself, and
//! knows no SQL text and no column names.

mod aggregate;
mod bounds;
mod evaluate;
mod expr;
mod function;
pub mod kernel;
mod memo;
pub mod numeric;
mod registry;

pub use aggregate::{Aggregate, AggregateCall, AggregateEntry, AggregateFunction, Groups, States, Summary};
pub use bounds::{Bounds, bounds_of};
pub use evaluate::Evaluator;
pub use expr::{Expr, Kind};
pub use function::{Bounding, Call, Documentation, Function, Kernel, Nulls, Resolved, Scalar, ShortCircuit};
pub use memo::Memo;
pub use registry::{Environment, Registry};
