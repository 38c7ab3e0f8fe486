//! The frames of the log file, and how a torn end is told from damage.
//!
//! The file is a sequence of frames, each a 32-byte little-endian header and a body of whole records.
//!
//! | Bytes | Field |
//! |---|---|
//! | 8 | salt: random per file, so that neither stale blocks nor users' data pass for a header |
//! | 8 | how many bytes of the file were synced when this frame was written |
//! | 8 | length of the body |
//! | 4 | CRC-32 of the body |
//! | 4 | CRC-32 of the frame's offset (8 bytes) and the 28 bytes above |
//!
//! The first frame is the checkpoint. It is synced before the file gets its name, so it is never torn. Each later
//! frame holds the commits that shared a sync, and an empty frame follows as a witness that the sync ended.
//!
//! Unsynced bytes may be lost in any order, so a good frame after a bad one proves nothing. A bad frame is damage if
//! a later header says that it had been synced; otherwise it is where the torn end begins.

use bytes::{Buf, BufMut};
use staffa_types::{Result, bail};

pub const HEADER_SIZE: usize = 32;

/// Room for a header, to which the caller appends the body.
pub fn begin() -> Vec<u8> {
    vec![0; HEADER_SIZE]
}

/// Fills in the header of a frame from [`begin`].
pub fn seal(frame: &mut [u8], salt: u64, offset: u64, synced: u64) {
    let (header, body) = frame.split_at_mut(HEADER_SIZE);
    let (fields, checksum) = header.split_at_mut(HEADER_SIZE - 4);
    let mut output = &mut *fields;
    output.put_u64_le(salt);
    output.put_u64_le(synced);
    output.put_u64_le(body.len() as u64);
    output.put_u32_le(crc32fast::hash(body));
    checksum.copy_from_slice(&header_checksum(offset, fields));
}

fn header_checksum(offset: u64, fields: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&offset.to_le_bytes());
    hasher.update(fields);
    hasher.finalize().to_le_bytes()
}

struct Header {
    salt: u64,
    synced: u64,
    length: u64,
    body_checksum: u32,
}

fn header_at(file: &[u8], offset: usize) -> Option<Header> {
    let (mut fields, checksum) = file[offset..].get(..HEADER_SIZE)?.split_at(HEADER_SIZE - 4);
    (checksum == header_checksum(offset as u64, fields)).then(|| Header {
        salt: fields.get_u64_le(),
        synced: fields.get_u64_le(),
        length: fields.get_u64_le(),
        body_checksum: fields.get_u32_le(),
    })
}

/// The salt and body of an intact frame.
fn frame_at(file: &[u8], offset: usize) -> Option<(u64, &[u8])> {
    let header = header_at(file, offset)?;
    let body = file[offset + HEADER_SIZE..].get(..usize::try_from(header.length).ok()?)?;
    (crc32fast::hash(body) == header.body_checksum).then_some((header.salt, body))
}

pub struct Frames<'a> {
    pub salt: u64,
    /// The checkpoint comes first.
    pub bodies: Vec<&'a [u8]>,
    /// The length of the file without its torn end.
    pub length: usize,
}

pub fn split(file: &[u8]) -> Result<Frames<'_>> {
    let Some((salt, checkpoint)) = frame_at(file, 0) else {
        bail!(CORRUPTED_DATA, "The checkpoint is damaged");
    };
    let (mut bodies, mut end) = (vec![checkpoint], HEADER_SIZE + checkpoint.len());
    while let Some((_, body)) = frame_at(file, end).filter(|frame| frame.0 == salt) {
        bodies.push(body);
        end += HEADER_SIZE + body.len();
    }
    let is_witness = |found| header_at(file, end + found).is_some_and(|header| header.synced > end as u64);
    if memchr::memmem::find_iter(&file[end..], &salt.to_le_bytes()).any(is_witness) {
        bail!(CORRUPTED_DATA, "The record at byte {end} is damaged");
    }
    Ok(Frames { salt, bodies, length: end })
}
