//! The hashes that ClickHouse's part format uses, in their stored byte order.

use naive_cityhash::{U128, cityhash128, cityhash128_with_seed};

fn stored(low: u64, high: u64) -> [u8; 16] {
    (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
}

/// CityHash128, version 1.0.2.
pub fn frame_checksum(bytes: &[u8]) -> [u8; 16] {
    let hash = cityhash128(bytes);
    stored(hash.lo, hash.hi)
}

/// The hash of a whole file in `checksums.txt`: CityHash128 of each 2 KiB, seeded with the hash so far.
#[derive(Default)]
pub struct FileHasher {
    state: (u64, u64),
    pending: Vec<u8>,
}

impl FileHasher {
    const PIECE: usize = 2048;

    pub fn update(&mut self, mut bytes: &[u8]) {
        if !self.pending.is_empty() {
            let (head, rest) = bytes.split_at(bytes.len().min(Self::PIECE - self.pending.len()));
            self.pending.extend_from_slice(head);
            if self.pending.len() < Self::PIECE {
                return;
            }
            self.state = chain(self.state, &self.pending);
            self.pending.clear();
            bytes = rest;
        }
        let (pieces, rest) = bytes.as_chunks::<{ Self::PIECE }>();
        self.state = pieces.iter().fold(self.state, |state, piece| chain(state, piece));
        self.pending.extend_from_slice(rest);
    }

    pub fn finish(self) -> [u8; 16] {
        let (low, high) = if self.pending.is_empty() { self.state } else { chain(self.state, &self.pending) };
        stored(low, high)
    }
}

fn chain((lo, hi): (u64, u64), piece: &[u8]) -> (u64, u64) {
    let hash = cityhash128_with_seed(piece, U128 { lo, hi });
    (hash.lo, hash.hi)
}

/// ClickHouse's `sipHash128`. It is SipHash-2-4 with a zero key whose last state is folded in halves, which is not the
/// standard 128-bit variant, so no library has it.
pub fn sip_hash_128(bytes: &[u8]) -> [u8; 16] {
    fn round(v: &mut [u64; 4]) {
        for (a, b, c, d, first, second) in [(0, 1, 2, 3, 13, 16), (2, 1, 0, 3, 17, 21)] {
            v[a] = v[a].wrapping_add(v[b]);
            v[b] = v[b].rotate_left(first) ^ v[a];
            v[a] = v[a].rotate_left(32);
            v[c] = v[c].wrapping_add(v[d]);
            v[d] = v[d].rotate_left(second) ^ v[c];
        }
    }
    let mut v = [*b"somepseu", *b"dorandom", *b"lygenera", *b"tedbytes"].map(u64::from_be_bytes);
    let (words, rest) = bytes.as_chunks::<8>();
    let mut last = [0; 8];
    last[..rest.len()].copy_from_slice(rest);
    last[7] = bytes.len() as u8;
    for word in words.iter().chain([&last]).map(|word| u64::from_le_bytes(*word)) {
        v[3] ^= word;
        (0..2).for_each(|_| round(&mut v));
        v[0] ^= word;
    }
    v[2] ^= 0xff;
    (0..4).for_each(|_| round(&mut v));
    stored(v[0] ^ v[1], v[2] ^ v[3])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_are_those_of_clickhouse() {
        assert_eq!(u128::from_be_bytes(frame_checksum(b"abc")), 0xfe48775795f10f907e0db2556317a913);
        assert_eq!(u128::from_le_bytes(sip_hash_128(&[b'x'; 130])), 0x554236ddee77840ae0e407f77512d565);
        let bytes: Vec<u8> = (1..=5000).map(|n| n as u8).collect();
        for piece in [1, 7, 2048, 3000, 5000] {
            let mut hasher = FileHasher::default();
            bytes.chunks(piece).for_each(|piece| hasher.update(piece));
            assert_eq!(u128::from_be_bytes(hasher.finish()), 0x3a0fa2dcb1a5c93c2d33d5e17c359a8e);
        }
    }
}
