//! Fixed-width values, back to back.

use std::ops::Range;

use bytes::Bytes;
use staffa_types::{Primitive, Value};

use crate::buffer::view;
use crate::{Bits, Buffer, Native, with_bits, with_native};

#[derive(Clone)]
pub struct Numbers {
    primitive: Primitive,
    bytes: Bytes,
}

impl Numbers {
    pub fn from_bytes(primitive: Primitive, bytes: Bytes) -> Self {
        Self { primitive, bytes: with_bits!(primitive, T => Buffer::<T>::from_bytes(bytes).bytes().clone()) }
    }

    pub fn primitive(&self) -> Primitive {
        self.primitive
    }

    pub fn len(&self) -> usize {
        self.bytes.len() >> self.primitive.width().trailing_zeros()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The values as any number of the same width.
    #[inline]
    pub fn values<T: Native>(&self) -> &[T] {
        assert_eq!(size_of::<T>(), self.primitive.width());
        view(&self.bytes)
    }

    pub fn buffer<T: Native>(&self) -> Buffer<T> {
        assert_eq!(size_of::<T>(), self.primitive.width());
        Buffer::from_bytes(self.bytes.clone())
    }

    /// The same bits, read as another number of the same width.
    pub fn reinterpret(self, primitive: Primitive) -> Self {
        assert_eq!(primitive.width(), self.primitive.width());
        Self { primitive, ..self }
    }

    pub fn value(&self, row: usize) -> Value {
        with_native!(self.primitive, T => self.values::<T>()[row].to_value())
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        let width = self.primitive.width();
        Self { primitive: self.primitive, bytes: self.bytes.slice(rows.start * width..rows.end * width) }
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        with_bits!(self.primitive, T => Self::from(crate::gather(self.values::<T>(), rows))).reinterpret(self.primitive)
    }
}

impl<T: Native> From<Buffer<T>> for Numbers {
    fn from(values: Buffer<T>) -> Self {
        Self { primitive: T::PRIMITIVE, bytes: values.bytes().clone() }
    }
}

impl<T: Native> From<Vec<T>> for Numbers {
    fn from(values: Vec<T>) -> Self {
        Buffer::from(values).into()
    }
}

#[doc(hidden)]
pub enum Words {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
    U64(Vec<u64>),
    U128(Vec<u128>),
}

macro_rules! each_width {
    ($words:expr, $vector:ident => $body:expr) => {
        match $words {
            Words::U8($vector) => $body,
            Words::U16($vector) => $body,
            Words::U32($vector) => $body,
            Words::U64($vector) => $body,
            Words::U128($vector) => $body,
        }
    };
}

pub struct NumbersBuilder {
    primitive: Primitive,
    words: Words,
}

impl NumbersBuilder {
    pub fn new(primitive: Primitive) -> Self {
        let words = match primitive.width() {
            1 => Words::U8(Vec::new()),
            2 => Words::U16(Vec::new()),
            4 => Words::U32(Vec::new()),
            8 => Words::U64(Vec::new()),
            _ => Words::U128(Vec::new()),
        };
        Self { primitive, words }
    }

    pub fn primitive(&self) -> Primitive {
        self.primitive
    }

    pub fn len(&self) -> usize {
        each_width!(&self.words, vector => vector.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn bytes(&self) -> &[u8] {
        each_width!(&self.words, vector => bytemuck::cast_slice(vector))
    }

    /// Takes any number of the builder's width.
    #[inline]
    pub fn push<T: Native>(&mut self, value: T) {
        T::Bits::vector(&mut self.words).push(bytemuck::cast(value));
    }

    pub fn push_value(&mut self, value: &Value) {
        with_native!(self.primitive, T => self.push(T::from_value(value)));
    }

    /// Takes one value as little-endian bytes.
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        each_width!(&mut self.words, vector => vector.push(bytemuck::pod_read_unaligned(bytes)));
    }

    pub fn append(&mut self, values: &Numbers, rows: Range<usize>) {
        each_width!(&mut self.words, vector => vector.extend_from_slice(&values.values()[rows]));
    }

    pub fn append_rows(&mut self, values: &Numbers, rows: &[u32]) {
        each_width!(&mut self.words, vector => staffa_simd::gather_into(values.values(), rows, vector));
    }

    pub fn reserve(&mut self, rows: usize) {
        each_width!(&mut self.words, vector => vector.reserve(rows));
    }

    /// Cuts the values short, or adds zeros.
    pub fn resize(&mut self, rows: usize) {
        each_width!(&mut self.words, vector => vector.resize(rows, 0));
    }

    /// A column of some of the values so far.
    pub fn take(&self, rows: &[u32]) -> Numbers {
        each_width!(&self.words, vector => Numbers::from(crate::gather(vector, rows))).reinterpret(self.primitive)
    }

    pub fn finish(self) -> Numbers {
        each_width!(self.words, vector => Numbers::from(vector)).reinterpret(self.primitive)
    }
}
