//! A shared, immutable slice of numbers.

use std::marker::PhantomData;
use std::ops::{Deref, Range};

use bytemuck::Pod;
use bytes::Bytes;

#[derive(Clone, Default)]
pub struct Buffer<T> {
    /// Always aligned for `T`, or empty.
    bytes: Bytes,
    element: PhantomData<T>,
}

struct Owner<T>(Vec<T>);

impl<T: Pod> AsRef<[u8]> for Owner<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Pod + Send> Buffer<T> {
    /// Shares the bytes if they are aligned for `T`, and copies them if not.
    pub fn from_bytes(bytes: Bytes) -> Self {
        assert!(bytes.len().is_multiple_of(size_of::<T>()));
        if bytes.as_ptr().cast::<T>().is_aligned() {
            Self { bytes, element: PhantomData }
        } else {
            bytemuck::pod_collect_to_vec::<u8, T>(&bytes).into()
        }
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { bytes: self.bytes.slice(range.start * size_of::<T>()..range.end * size_of::<T>()), element: PhantomData }
    }
}

#[inline]
pub(crate) fn view<T: Pod>(bytes: &[u8]) -> &[T] {
    if bytes.is_empty() { &[] } else { bytemuck::cast_slice(bytes) }
}

impl<T: Pod + Send> From<Vec<T>> for Buffer<T> {
    fn from(values: Vec<T>) -> Self {
        Self { bytes: Bytes::from_owner(Owner(values)), element: PhantomData }
    }
}

impl<T: Pod + Send> FromIterator<T> for Buffer<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        view(&self.bytes)
    }
}
