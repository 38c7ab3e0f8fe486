//! Data types, single values, time zones and errors. Knows nothing of columns or SQL.

mod codes;
mod data_type;
mod error;
mod primitive;
pub mod quote;
mod supertype;
mod value;
mod zone;

pub use codes::Code;
pub use data_type::{DataType, Field, IntervalUnit};
pub use error::{Error, Result, suggestion};
pub use primitive::Primitive;
pub use supertype::common_supertype;
pub use value::Value;
pub use zone::{OffsetSpan, Zone};
