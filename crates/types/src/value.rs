//! One value outside a column: for constants, settings and other cold paths.

/// A value as it is stored, so it means something only beside its type: a date is its day number, and a decimal its
/// scaled integer.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Null,
    /// Every type that is held as an integer, except UInt128.
    Int(i128),
    UInt128(u128),
    Float(f64),
    String(Vec<u8>),
    Array(Vec<Value>),
    Tuple(Vec<Value>),
}

impl Value {
    pub fn as_int(&self) -> Option<i128> {
        match self {
            Self::Int(value) => Some(*value),
            Self::UInt128(value) => i128::try_from(*value).ok(),
            _ => None,
        }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::String(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        str::from_utf8(self.as_bytes()?).ok()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Int(number.into())
    }
}
