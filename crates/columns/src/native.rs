//! Rust's numbers as column values, and the macros that pick one for a [`Primitive`].

use std::fmt::Debug;
use std::hash::Hash;

use bytemuck::Pod;
use staffa_types::{Primitive, Value};

use crate::numbers::Words;

pub trait Native: Pod + PartialOrd + Default + Debug + Send + Sync {
    const PRIMITIVE: Primitive;
    /// The unsigned integer of the same width.
    type Bits: Bits;

    fn to_value(self) -> Value;
    /// Converts as `as` does. A value that is no number gives zero.
    fn from_value(value: &Value) -> Self;
}

/// An unsigned integer. Code that only moves values works on these, so it exists once for each width.
pub trait Bits: Native<Bits = Self> + Ord + Hash {
    #[doc(hidden)]
    fn vector(words: &mut Words) -> &mut Vec<Self>;
}

macro_rules! native {
    ($($native:ty: $primitive:ident, $bits:ty, $variant:ident;)+) => {$(
        impl Native for $native {
            const PRIMITIVE: Primitive = Primitive::$primitive;
            type Bits = $bits;

            fn to_value(self) -> Value {
                Value::$variant(self.into())
            }

            #[allow(clippy::unnecessary_cast)]
            fn from_value(value: &Value) -> Self {
                match value {
                    Value::Int(value) => *value as Self,
                    Value::UInt128(value) => *value as Self,
                    Value::Float(value) => *value as Self,
                    _ => Self::default(),
                }
            }
        }
    )+};
}

native! {
    u8: U8, u8, Int; u16: U16, u16, Int; u32: U32, u32, Int; u64: U64, u64, Int; u128: U128, u128, UInt128;
    i8: I8, u8, Int; i16: I16, u16, Int; i32: I32, u32, Int; i64: I64, u64, Int; i128: I128, u128, Int;
    f32: F32, u32, Float; f64: F64, u64, Float;
}

macro_rules! bits {
    ($($bits:ty: $variant:ident),+) => {$(
        impl Bits for $bits {
            #[inline]
            fn vector(words: &mut Words) -> &mut Vec<Self> {
                match words {
                    Words::$variant(vector) => vector,
                    _ => panic!("a builder was given a number of another width"),
                }
            }
        }
    )+};
}

bits!(u8: U8, u16: U16, u32: U32, u64: U64, u128: U128);

/// `with_native!(primitive, T => body)` runs `body` with `T` as the matching Rust number.
#[macro_export]
macro_rules! with_native {
    ($primitive:expr, $T:ident => $body:expr) => {
        $crate::with_integer!($primitive, $T => $body, else match $primitive {
            $crate::Primitive::F32 => { type $T = f32; $body }
            _ => { type $T = f64; $body }
        })
    };
}

/// `with_integer!(primitive, T => body, else other)` is [`with_native`] for integers; floats give `other`.
#[macro_export]
macro_rules! with_integer {
    ($primitive:expr, $T:ident => $body:expr, else $other:expr) => {
        match $primitive {
            $crate::Primitive::U8 => {
                type $T = u8;
                $body
            }
            $crate::Primitive::U16 => {
                type $T = u16;
                $body
            }
            $crate::Primitive::U32 => {
                type $T = u32;
                $body
            }
            $crate::Primitive::U64 => {
                type $T = u64;
                $body
            }
            $crate::Primitive::U128 => {
                type $T = u128;
                $body
            }
            $crate::Primitive::I8 => {
                type $T = i8;
                $body
            }
            $crate::Primitive::I16 => {
                type $T = i16;
                $body
            }
            $crate::Primitive::I32 => {
                type $T = i32;
                $body
            }
            $crate::Primitive::I64 => {
                type $T = i64;
                $body
            }
            $crate::Primitive::I128 => {
                type $T = i128;
                $body
            }
            $crate::Primitive::F32 | $crate::Primitive::F64 => $other,
        }
    };
}

/// `with_bits!(primitive, T => body)` runs `body` with `T` as the unsigned integer of the same width.
#[macro_export]
macro_rules! with_bits {
    ($primitive:expr, $T:ident => $body:expr) => {
        match $primitive.width() {
            1 => {
                type $T = u8;
                $body
            }
            2 => {
                type $T = u16;
                $body
            }
            4 => {
                type $T = u32;
                $body
            }
            8 => {
                type $T = u64;
                $body
            }
            _ => {
                type $T = u128;
                $body
            }
        }
    };
}
