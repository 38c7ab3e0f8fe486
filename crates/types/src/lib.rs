mod codes;
mod error;
pub use codes::Code;
pub use error::{Error, Result, suggestion};
