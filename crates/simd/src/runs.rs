//! Expanding runs of equal values.

use bytemuck::Pod;

/// Repeats each of `values` until the next run starts. Bit `i` of `starts` is set where row `i` starts a run.
pub fn expand_runs<T: Pod>(values: &[T], starts: &[u8], rows: usize) -> Vec<T> {
    let mut out = Vec::with_capacity(rows);
    let starts = &starts[..rows.div_ceil(8)];
    assert!(rows == 0 || starts[0] & 1 == 1, "the first row starts no run");
    // `started` counts the runs before the next row.
    #[cfg(target_feature = "avx2")]
    let mut started = avx2::expand(values, &starts[..rows / 8], &mut out);
    #[cfg(not(target_feature = "avx2"))]
    let mut started = 0;
    out.extend((out.len()..rows).map(|row| {
        started += usize::from(starts[row / 8] >> (row % 8) & 1);
        values[started - 1]
    }));
    out
}

#[cfg(target_feature = "avx2")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::Pod;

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

    /// Fills the empty `out` with eight rows for each byte of `starts`, and returns the runs that they started.
    pub fn expand<T: Pod>(values: &[T], starts: &[u8], out: &mut Vec<T>) -> usize {
        if size_of::<T>() > 8 {
            return 0;
        }
        assert!(out.is_empty() && out.capacity() >= starts.len() * 8);
        let mut started = 0;
        for (index, byte) in starts.iter().enumerate() {
            let first = started + usize::from(byte & 1) - 1;
            let last;
            let window = match values[first..].first_chunk() {
                Some(window) => window,
                None => {
                    last = last_window(&values[first..], usize::from(STEPS[usize::from(*byte)][7]));
                    &last
                }
            };
            // SAFETY: the capacity was checked above.
            unsafe { out.as_mut_ptr().add(index * 8).cast::<[T; 8]>().write(spread(window, *byte)) };
            started += byte.count_ones() as usize;
        }
        // SAFETY: all of these rows were written.
        unsafe { out.set_len(starts.len() * 8) };
        started
    }

    #[inline(always)]
    fn last_window<T: Pod>(rest: &[T], last_used: usize) -> [T; 8] {
        if last_used == 0 {
            return [rest[0]; 8];
        }
        std::array::from_fn(|index| rest[index.min(last_used)])
    }

    #[inline(always)]
    fn spread<T: Pod>(window: &[T; 8], starts: u8) -> [T; 8] {
        let mut rows = [T::zeroed(); 8];
        let steps = &STEPS[usize::from(starts)];
        // SAFETY: the build enables AVX2. Each arm reads within `window` and writes within `rows`, which hold eight
        // values of the width that it matches; a step is at most 4 at the fifth row.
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
                    let spread =
                        _mm256_permutevar8x32_epi32(_mm256_loadu_si256(from.cast()), _mm256_cvtepu8_epi32(picks));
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
}
