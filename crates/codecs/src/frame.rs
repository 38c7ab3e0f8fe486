//! ClickHouse's frames: a checksum, a method byte, two sizes and a payload.

use std::borrow::Cow;

use staffa_columns::plain::read_bytes;
use staffa_types::{Result, bail};

use crate::Compression;
use crate::compression::decompress;
use crate::hash::frame_checksum;

pub const HEADER_BYTES: usize = 25;
const CHECKSUM_BYTES: usize = 16;
/// A frame holds at most this much, so a damaged size cannot ask for unbounded memory. It also bounds one string.
pub const MAX_BYTES: usize = 1 << 30;
/// Staffa's own method. The payload is the method byte of an outer compression, and what that made of the content.
const AUTO: u8 = 0xe0;

/// Appends a frame that ClickHouse can read.
pub fn write(content: &[u8], compression: Compression, out: &mut Vec<u8>) -> Result<()> {
    let (method, payload) = compression.apply(within_limit(content)?)?;
    seal(&[method], content.len(), &payload, out);
    Ok(())
}

pub(crate) fn write_auto(content: &[u8], compression: Compression, out: &mut Vec<u8>) -> Result<()> {
    let (method, payload) = compression.apply(within_limit(content)?)?;
    seal(&[AUTO, method], content.len(), &payload, out);
    Ok(())
}

fn within_limit(content: &[u8]) -> Result<&[u8]> {
    if content.len() > MAX_BYTES {
        bail!(TOO_LARGE_STRING_SIZE, "One string, or one granule of a column, takes more than 1 GiB");
    }
    Ok(content)
}

fn seal(methods: &[u8], size: usize, payload: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    out.extend([0; CHECKSUM_BYTES]);
    out.push(methods[0]);
    out.extend(((8 + methods.len() + payload.len()) as u32).to_le_bytes());
    out.extend((size as u32).to_le_bytes());
    out.extend_from_slice(&methods[1..]);
    out.extend_from_slice(payload);
    let (checksum, covered) = out[start..].split_at_mut(CHECKSUM_BYTES);
    checksum.copy_from_slice(&frame_checksum(covered));
}

/// The length of the whole frame that starts with `header`.
pub fn length(header: &[u8; HEADER_BYTES]) -> Result<usize> {
    let (length, size) = (CHECKSUM_BYTES + number_at(header, 17), number_at(header, 21));
    if !(HEADER_BYTES..=HEADER_BYTES + 1 + MAX_BYTES).contains(&length) || size > MAX_BYTES {
        bail!(CORRUPTED_DATA, "A frame declares an impossible size");
    }
    Ok(length)
}

fn number_at(header: &[u8; HEADER_BYTES], offset: usize) -> usize {
    u32::from_le_bytes([header[offset], header[offset + 1], header[offset + 2], header[offset + 3]]) as usize
}

/// Verifies the frame at the front of `input`, moves past it, and returns its content.
pub fn read<'a>(input: &mut &'a [u8]) -> Result<Cow<'a, [u8]>> {
    let Some(header) = input.first_chunk() else {
        bail!(CANNOT_READ_ALL_DATA, "The data ends inside a frame's header")
    };
    let (checksum, covered) = read_bytes(input, length(header)?)?.split_at(CHECKSUM_BYTES);
    if frame_checksum(covered) != checksum {
        bail!(CHECKSUM_DOESNT_MATCH, "Checksum doesn't match: corrupted data");
    }
    let mut payload = &covered[HEADER_BYTES - CHECKSUM_BYTES..];
    let method = if covered[0] == AUTO { read_bytes(&mut payload, 1)?[0] } else { covered[0] };
    decompress(method, payload, number_at(header, 21))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_damaged_byte_is_noticed() {
        let content = b"to be or not to be, ".repeat(9);
        for compression in [Compression::None, Compression::Lz4, Compression::Zstd { level: 1 }] {
            let mut frame = Vec::new();
            write_auto(&content, compression, &mut frame).unwrap();
            assert_eq!(*read(&mut &frame[..]).unwrap(), content);
            for index in 0..frame.len() {
                let mut damaged = frame.clone();
                damaged[index] ^= 0x10;
                assert!(read(&mut &damaged[..]).is_err() && read(&mut &frame[..index]).is_err());
            }
        }
    }
}
