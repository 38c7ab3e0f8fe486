//! The machine numbers that fixed-width columns hold.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
}

impl Primitive {
    /// The integer of `width` bytes, if there is one.
    pub fn integer(signed: bool, width: usize) -> Option<Self> {
        use Primitive::*;
        let choices = if signed { [I8, I16, I32, I64, I128] } else { [U8, U16, U32, U64, U128] };
        choices.into_iter().find(|choice| choice.width() == width)
    }

    /// In bytes.
    pub fn width(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
            Self::U128 | Self::I128 => 16,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Floats count as signed.
    pub fn is_signed(self) -> bool {
        !matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::U128)
    }
}
