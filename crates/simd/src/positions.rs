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
    let bits = mask_to_bits(mask);
    let words = || bits.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
    let count: usize = words().map(|word| word.count_ones() as usize).sum();
    let mut rows: Vec<u32> = Vec::with_capacity(count + 8);
    let (start, mut found) = (rows.as_mut_ptr(), 0);
    // Always writing eight, of which some count, leaves no branch to mispredict.
    let mut write = |eight: [u32; 8], counted: u32| {
        // SAFETY: `found` never passes `count`, so eight more fit.
        unsafe { start.add(found).cast::<[u32; 8]>().write(eight) };
        found += counted as usize;
    };
    if count * 12 > mask.len() {
        for (index, byte) in bits.iter().enumerate() {
            write(SET_BITS[usize::from(*byte)].map(|bit| index as u32 * 8 + u32::from(bit)), byte.count_ones());
        }
    } else if count > 0 {
        for (index, mut word) in words().enumerate() {
            loop {
                let counted = word.count_ones().min(8);
                let lowest = |_| {
                    let row = (index as u32 * 64).wrapping_add(word.trailing_zeros());
                    word &= word.wrapping_sub(1);
                    row
                };
                write(std::array::from_fn(lowest), counted);
                if word == 0 {
                    break;
                }
            }
        }
    }
    // SAFETY: every set bit has had its position written.
    unsafe { rows.set_len(count) };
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
