//! From a filter's mask to the rows that it keeps.

/// For each byte, the positions of its set bits, lowest first.
static SET_BITS: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bit, mut found) = (0, 0);
        while bit < 8 {
            if byte >> bit & 1 == 1 {
                table[byte][found] = bit as u8;
                found += 1;
            }
            bit += 1;
        }
        byte += 1;
    }
    table
};

/// The positions of the bytes that are not zero.
pub fn positions(mask: &[u8]) -> Vec<u32> {
    assert!(u32::try_from(mask.len()).is_ok());
    let mut rows: Vec<u32> = Vec::with_capacity(mask.len() + 8);
    let (blocks, rest) = mask.as_chunks::<32>();
    let mut found = 0;
    for (block, bytes) in blocks.iter().enumerate() {
        let bits = nonzero_bits(bytes);
        if bits == 0 {
            continue;
        }
        for (step, byte) in bits.to_le_bytes().into_iter().enumerate() {
            let first = (block * 32 + step * 8) as u32;
            let eight = SET_BITS[usize::from(byte)].map(|bit| first + u32::from(bit));
            // SAFETY: `found` is at most the number of mask bytes before these eight, so eight more fit.
            unsafe { rows.as_mut_ptr().add(found).cast::<[u32; 8]>().write(eight) };
            found += byte.count_ones() as usize;
        }
    }
    // SAFETY: the first `found` positions were written above.
    unsafe { rows.set_len(found) };
    let first = blocks.len() * 32;
    rows.extend((0..rest.len()).filter(|row| rest[*row] != 0).map(|row| (first + row) as u32));
    rows
}

/// A bit for each byte, set where it is not zero, padded with zeros to whole 64-bit words.
pub fn mask_to_bits(mask: &[u8]) -> Vec<u8> {
    let (blocks, rest) = mask.as_chunks::<32>();
    let mut last = [0; 32];
    last[..rest.len()].copy_from_slice(rest);
    let words: Vec<_> = blocks.iter().chain([&last]).map(|bytes| nonzero_bits(bytes).to_le_bytes()).collect();
    let mut bits = words.into_flattened();
    bits.resize(mask.len().div_ceil(64) * 8, 0);
    bits
}

#[cfg(target_feature = "avx2")]
#[inline(always)]
fn nonzero_bits(bytes: &[u8; 32]) -> u32 {
    use std::arch::x86_64::*;
    // SAFETY: the build enables AVX2, and the unaligned load reads exactly `bytes`.
    unsafe {
        let zeros = _mm256_cmpeq_epi8(_mm256_loadu_si256(bytes.as_ptr().cast()), _mm256_setzero_si256());
        !_mm256_movemask_epi8(zeros) as u32
    }
}

#[cfg(not(target_feature = "avx2"))]
#[inline(always)]
fn nonzero_bits(bytes: &[u8; 32]) -> u32 {
    bytes.iter().enumerate().fold(0, |bits, (index, byte)| bits | u32::from(*byte != 0) << index)
}
