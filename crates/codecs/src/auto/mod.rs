//! The `Auto` codec: light encodings, picked for each chunk, that are kept in the cache as they are.
//!
//! A chunk is a varint row count, a layout byte and its nodes (see [`bytes`]). Layout 0 is one node of the values' own
//! width, or for 128 bits a node of low halves and one of high halves. Layout `1 + e` is for floats: a node of 64-bit
//! integers, each to be divided by `10^e`.

mod bytes;
mod choose;
mod decimal;
mod node;
#[cfg(test)]
mod tests;
mod word;

use staffa_columns::plain::{read_bytes, read_varint, write_varint};
use staffa_columns::{Column, Numbers, Primitive, Strings};
use staffa_types::Result;

use self::bytes::malformed;
use self::choose::{Level, encode};
use self::node::{Form, Node};
use crate::{Compression, frame};

/// Numbers in their stored encoding.
pub struct Chunk {
    primitive: Primitive,
    rows: usize,
    body: Body,
}

enum Body {
    U8(Node<u8>),
    U16(Node<u16>),
    U32(Node<u32>),
    U64(Node<u64>),
    Decimal { exponent: u8, integers: Node<u64> },
    Halves { low: Node<u64>, high: Node<u64> },
}

/// Runs `$single` on the node of a chunk that has only one.
macro_rules! each_body {
    ($body:expr, $node:ident => $single:expr, $halves:pat => $double:expr) => {
        match $body {
            Body::U8($node) => $single,
            Body::U16($node) => $single,
            Body::U32($node) => $single,
            Body::U64($node) | Body::Decimal { integers: $node, .. } => $single,
            $halves => $double,
        }
    };
}

impl Chunk {
    pub fn encode(values: &Numbers) -> Self {
        let primitive = values.primitive();
        let signed = primitive.is_signed() && !primitive.is_float();
        let mut body = match primitive.width() {
            1 => Body::U8(encode(values.values(), signed, Level::Runs)),
            2 => Body::U16(encode(values.values(), signed, Level::Runs)),
            4 => Body::U32(encode(values.values(), signed, Level::Runs)),
            8 => Body::U64(encode(values.values(), signed, Level::Runs)),
            _ => {
                let half = |shift: u32| {
                    let halves: Vec<u64> =
                        values.values::<u128>().iter().map(|value| (value >> shift) as u64).collect();
                    encode(&halves, signed, Level::Runs)
                };
                Body::Halves { low: half(0), high: half(64) }
            }
        };
        if let Some((exponent, integers)) = primitive.is_float().then(|| decimal::encode(values)).flatten() {
            let decimal = Body::Decimal { exponent, integers: encode(&integers, true, Level::Runs) };
            body = std::cmp::min_by_key(body, decimal, Body::byte_size);
        }
        Self { primitive, rows: values.len(), body }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The memory that it takes.
    pub fn byte_size(&self) -> usize {
        self.body.byte_size()
    }

    /// A hint that it is about to be read.
    pub fn prefetch(&self) {
        each_body!(&self.body, node => node.prefetch(), Body::Halves { low, .. } => low.prefetch());
    }

    pub fn decode(&self) -> Numbers {
        each_body!(&self.body, node => self.finish(node.decode().into()),
            Body::Halves { low, high } => self.join(low.decode(), high.decode()))
    }

    /// All the values, or those at the ascending `rows`. A chunk of one value gives a constant column.
    pub fn column(&self, rows: Option<&[u32]>) -> Column {
        let is_constant = each_body!(&self.body, node => matches!(node.form, Form::Constant(_)), _ => false);
        match rows {
            _ if is_constant && self.rows > 0 => {
                Column::from(self.take(&[0])).repeat(rows.map_or(self.rows, <[u32]>::len))
            }
            Some(rows) => self.take(rows).into(),
            None => self.decode().into(),
        }
    }

    /// The values at `rows`, which strictly ascend.
    pub fn take(&self, rows: &[u32]) -> Numbers {
        each_body!(&self.body, node => self.finish(node.keep(rows).into()),
            Body::Halves { low, high } => self.join(low.keep(rows), high.keep(rows)))
    }

    /// The mask that `test` gives for the values, found by testing each run or dictionary entry once. `None` if the chunk
    /// has neither.
    pub fn test(&self, test: &mut dyn FnMut(Numbers) -> Result<Vec<u8>>) -> Result<Option<Vec<u8>>> {
        each_body!(&self.body, node => node.test(&mut |values| test(self.finish(values.into()))), _ => Ok(None))
    }

    fn finish(&self, words: Numbers) -> Numbers {
        match self.body {
            Body::Decimal { exponent, .. } => decimal::decode(words.values().to_vec(), exponent, self.primitive),
            _ => words.reinterpret(self.primitive),
        }
    }

    fn join(&self, low: Vec<u64>, high: Vec<u64>) -> Numbers {
        let values: Vec<u128> =
            low.iter().zip(high).map(|(low, high)| u128::from(high) << 64 | u128::from(*low)).collect();
        self.finish(values.into())
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        write_varint(self.rows as u64, out);
        out.push(if let Body::Decimal { exponent, .. } = self.body { 1 + exponent } else { 0 });
        each_body!(&self.body, node => node.write(out), Body::Halves { low, high } => {
            low.write(out);
            high.write(out);
        });
    }

    /// Reads a chunk from the front of `input`.
    pub fn read(input: &mut &[u8], primitive: Primitive) -> Result<Self> {
        let rows = usize::try_from(read_varint(input)?).ok().filter(|rows| *rows <= frame::MAX_BYTES);
        let rows = rows.ok_or_else(malformed)?;
        let body = match (read_bytes(input, 1)?[0], primitive.width()) {
            (0, 1) => Body::U8(Node::read(input, rows, Level::Runs)?),
            (0, 2) => Body::U16(Node::read(input, rows, Level::Runs)?),
            (0, 4) => Body::U32(Node::read(input, rows, Level::Runs)?),
            (0, 8) => Body::U64(Node::read(input, rows, Level::Runs)?),
            (0, _) => {
                Body::Halves { low: Node::read(input, rows, Level::Runs)?, high: Node::read(input, rows, Level::Runs)? }
            }
            (layout, _) if primitive.is_float() && usize::from(layout) <= decimal::POWERS.len() => {
                Body::Decimal { exponent: layout - 1, integers: Node::read(input, rows, Level::Runs)? }
            }
            _ => return Err(malformed()),
        };
        Ok(Self { primitive, rows, body })
    }

    /// Appends the chunk as a frame of its own.
    pub fn write_frame(&self, compression: Compression, out: &mut Vec<u8>) -> Result<()> {
        if self.rows > frame::MAX_BYTES {
            staffa_types::bail!(TOO_LARGE_ARRAY_SIZE, "The arrays of one granule hold more than 2^30 elements");
        }
        let mut content = Vec::with_capacity(self.byte_size());
        self.write(&mut content);
        frame::write_auto(&content, compression, out)
    }

    pub fn read_frame(input: &mut &[u8], primitive: Primitive) -> Result<Self> {
        Self::read(&mut &*frame::read(input)?, primitive)
    }
}

impl Body {
    fn byte_size(&self) -> usize {
        each_body!(self, node => node.byte_size(), Self::Halves { low, high } => low.byte_size() + high.byte_size())
    }
}

/// Appends a frame with a chunk of the strings' lengths, and then their bytes. `offsets` point into `bytes`.
pub fn write_string_page(offsets: &[u64], bytes: &[u8], compression: Compression, out: &mut Vec<u8>) -> Result<()> {
    let lengths: Vec<u32> = offsets.windows(2).map(|ends| (ends[1] - ends[0]) as u32).collect();
    let bytes = &bytes[offsets[0] as usize..offsets[lengths.len()] as usize];
    let mut content = Vec::with_capacity(bytes.len() + 2 * lengths.len() + 16);
    Chunk::encode(&lengths.into()).write(&mut content);
    content.extend_from_slice(bytes);
    frame::write_auto(&content, compression, out)
}

pub fn read_string_page(input: &mut &[u8]) -> Result<Strings> {
    let content = frame::read(input)?.into_owned();
    let mut rest = &content[..];
    let lengths = Chunk::read(&mut rest, Primitive::U32)?.decode();
    let mut offsets = Vec::with_capacity(lengths.len() + 1);
    let mut end = (content.len() - rest.len()) as u64;
    offsets.push(end);
    offsets.extend(lengths.values::<u32>().iter().map(|length| {
        end += u64::from(*length);
        end
    }));
    if end != content.len() as u64 {
        return Err(malformed());
    }
    Ok(Strings::new(offsets.into(), content.into()))
}
