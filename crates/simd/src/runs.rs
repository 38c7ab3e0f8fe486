//! Expanding runs of equal values.

use bytemuck::Pod;

/// Repeats each of `values` until the next run starts.
///
/// Bit `i` of `starts`, which is padded to whole 64-bit words, is set where row `i` starts a run.
pub fn expand_runs<T: Pod>(mut values: Vec<T>, starts: &[u8], rows: usize) -> Vec<T> {
    let words = &starts.as_chunks::<8>().0[..rows.div_ceil(64)];
    let runs: usize = words.iter().map(|word| u64::from_le_bytes(*word).count_ones() as usize).sum();
    assert!(runs <= values.len() && (rows == 0 || starts[0] & 1 == 1), "the starts do not match the values");
    values.extend([T::zeroed(); 8]);
    let mut out: Vec<T> = Vec::with_capacity(words.len() * 64);
    // Counts the runs that start before the next row.
    let mut started = 0;
    for (index, word) in words.iter().enumerate() {
        // SAFETY: `out` has room for 64 rows for each word. The first row starts a run and `started` never passes `runs`,
        // so each `first` is one of the values, and the padding leaves eight to read from there.
        unsafe {
            let rows = out.as_mut_ptr().add(index * 64);
            if *word == [0; 8] {
                rows.cast::<[T; 64]>().write([*values.get_unchecked(started - 1); 64]);
                continue;
            }
            for (step, byte) in word.iter().enumerate() {
                let first = started + usize::from(byte & 1) - 1;
                rows.add(step * 8).cast::<[T; 8]>().write(spread(&*values.as_ptr().add(first).cast(), *byte));
                started += byte.count_ones() as usize;
            }
        }
    }
    // SAFETY: at least this many rows were written.
    unsafe { out.set_len(rows) };
    out
}

/// For each byte of starts, which value each of its eight rows takes, counted from the first row's.
static STEPS: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut row = 1;
        while row < 8 {
            table[byte][row] = table[byte][row - 1] + (byte >> row & 1) as u8;
            row += 1;
        }
        byte += 1;
    }
    table
};

#[inline(always)]
fn spread<T: Pod>(window: &[T; 8], starts: u8) -> [T; 8] {
    #[cfg(target_feature = "avx2")]
    if matches!(size_of::<T>(), 1 | 2 | 4 | 8) {
        return shuffle(window, starts);
    }
    STEPS[usize::from(starts)].map(|step| window[usize::from(step) % 8])
}

#[cfg(target_feature = "avx2")]
#[inline(always)]
fn shuffle<T: Pod>(window: &[T; 8], starts: u8) -> [T; 8] {
    use std::arch::x86_64::*;

    let mut rows = [T::zeroed(); 8];
    let steps = &STEPS[usize::from(starts)];
    // SAFETY: the build enables AVX2. Each arm reads within `window` and writes within `rows`, which hold eight values of
    // the width that it matches; a step is at most 4 at the fifth row.
    unsafe {
        let (from, to) = (window.as_ptr(), rows.as_mut_ptr());
        let picks = _mm_loadl_epi64(steps.as_ptr().cast());
        match size_of::<T>() {
            1 => _mm_storel_epi64(to.cast(), _mm_shuffle_epi8(_mm_loadl_epi64(from.cast()), picks)),
            2 => {
                let pairs = _mm_mullo_epi16(_mm_cvtepu8_epi16(picks), _mm_set1_epi16(0x0202));
                let pairs = _mm_add_epi16(pairs, _mm_set1_epi16(0x0100));
                _mm_storeu_si128(to.cast(), _mm_shuffle_epi8(_mm_loadu_si128(from.cast()), pairs));
            }
            4 => {
                let spread = _mm256_permutevar8x32_epi32(_mm256_loadu_si256(from.cast()), _mm256_cvtepu8_epi32(picks));
                _mm256_storeu_si256(to.cast(), spread);
            }
            _ => {
                for (half, starts) in [starts & 15, starts >> 4].into_iter().enumerate() {
                    let picks = _mm256_cvtepu8_epi64(_mm_loadl_epi64(STEPS[usize::from(starts)].as_ptr().cast()));
                    let pairs = _mm256_or_si256(_mm256_slli_epi64(picks, 1), _mm256_slli_epi64(picks, 33));
                    let pairs = _mm256_or_si256(pairs, _mm256_set1_epi64x(1 << 32));
                    let four = _mm256_loadu_si256(from.add(usize::from(steps[half * 4])).cast());
                    _mm256_storeu_si256(to.add(half * 4).cast(), _mm256_permutevar8x32_epi32(four, pairs));
                }
            }
        }
    }
    rows
}
