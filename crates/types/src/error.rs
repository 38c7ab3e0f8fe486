//! The one error type. Clients see ClickHouse's codes, so every failure names one.

use std::fmt;

use crate::Code;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Boxed, so that a `Result` costs little more than its value.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<(Code, String)>);

impl Error {
    #[cold]
    pub fn new(code: Code, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new((code, message.to_string())))
    }

    pub fn code(&self) -> Code {
        self.0.0
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }

    /// Says where it happened: `Cannot parse 'x'` becomes `Cannot parse 'x': in row 3`.
    #[cold]
    pub fn context(mut self, place: impl fmt::Display) -> Self {
        self.0.1 = format!("{}: {place}", self.0.1);
        self
    }

    /// What a caught panic becomes: it ends one query, not the process.
    #[cold]
    pub fn from_panic(payload: &(dyn std::any::Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        crate::error!(LOGICAL_ERROR, "Internal error: {}", text.unwrap_or("panic"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = self.message();
        let stop = if message.ends_with(['.', '?', '\n']) { "" } else { "." };
        write!(f, "Code: {}. DB::Exception: {message}{stop} ({})", self.code().number(), self.code().name())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// `error!(ILLEGAL_DIVISION, "Division by {n}")` builds an [`Error`].
#[macro_export]
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::Error::new($crate::Code::$code, format_args!($($message)+))
    };
}

/// Returns `Err(error!(...))`.
#[macro_export]
macro_rules! bail {
    ($($arguments:tt)+) => {
        return Err($crate::error!($($arguments)+))
    };
}

/// `. Maybe you meant 'x'?` for the candidate nearest to a misspelt name, or nothing if none is near.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const LONGEST_NAME: usize = 128;
    if name.len() > LONGEST_NAME {
        return String::new();
    }
    let name = name.to_lowercase();
    let distances = candidates.into_iter().map(|other| (strsim::osa_distance(&name, &other.to_lowercase()), other));
    match distances.min() {
        Some((distance, nearest)) if distance <= name.len().div_ceil(3) => format!(". Maybe you meant '{nearest}'?"),
        _ => String::new(),
    }
}
