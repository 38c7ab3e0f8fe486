//! Picking values by index.

/// `values[index]` for each index.
pub fn gather<T: Copy, I: Copy + Into<u32>>(values: &[T], indices: &[I]) -> Vec<T> {
    let mut picked = Vec::new();
    gather_into(values, indices, &mut picked);
    picked
}

/// [`gather`] for `rows` that strictly ascend, as a filter leaves them. Where few are missing, it copies whole stretches.
pub fn keep_rows<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    const STRETCH: usize = 32;
    if (values.len() - rows.len()) * 4 * STRETCH > values.len() {
        return gather(values, rows);
    }
    let (stretches, rest) = rows.as_chunks::<STRETCH>();
    let mut kept = Vec::with_capacity(rows.len());
    for rows in stretches {
        match values[rows[0] as usize..].first_chunk::<STRETCH>() {
            Some(stretch) if (rows[STRETCH - 1] - rows[0]) as usize == STRETCH - 1 => kept.extend_from_slice(stretch),
            _ => gather_into(values, rows, &mut kept),
        }
    }
    gather_into(values, rest, &mut kept);
    kept
}

pub fn gather_into<T: Copy, I: Copy + Into<u32>>(values: &[T], indices: &[I], out: &mut Vec<T>) {
    out.extend(indices.iter().map(|index| values[(*index).into() as usize]));
}

/// Appends `source[offsets[row]..offsets[row + 1]]` to `bytes` for each row, and the new length of `bytes` to `ends`.
///
/// Short strings are copied in whole 32-byte steps, past their end, which spares a call to `memcpy` for each.
pub fn append_byte_ranges(source: &[u8], offsets: &[u64], rows: &[u32], bytes: &mut Vec<u8>, ends: &mut Vec<u64>) {
    const STEP: usize = 32;
    const AHEAD: usize = 12;
    let range = |row: u32| (offsets[row as usize] as usize, offsets[row as usize + 1] as usize);
    ends.reserve(rows.len());
    for (index, row) in rows.iter().enumerate() {
        if let Some(later) = rows.get(index + AHEAD) {
            crate::prefetch(source, offsets[*later as usize] as usize);
            crate::prefetch(source, offsets[*later as usize + 1] as usize);
            crate::prefetch(offsets, rows.get(index + 2 * AHEAD).map_or(0, |row| *row as usize));
        }
        let (start, end) = range(*row);
        let value = &source[start..end];
        if value.len() <= 8 * STEP && end + STEP <= source.len() {
            bytes.reserve(value.len() + STEP);
            // SAFETY: the steps touch at most `value.len() + STEP` bytes, which `source` has from `start` on and
            // `bytes` has reserved. The length then covers only bytes that were written.
            unsafe {
                let (from, to) = (source.as_ptr().add(start), bytes.as_mut_ptr().add(bytes.len()));
                let mut done = 0;
                loop {
                    to.add(done).cast::<[u8; STEP]>().write(from.add(done).cast::<[u8; STEP]>().read());
                    done = std::hint::black_box(done + STEP);
                    if done >= value.len() {
                        break;
                    }
                }
                bytes.set_len(bytes.len() + value.len());
            }
        } else {
            bytes.extend_from_slice(value);
        }
        ends.push(bytes.len() as u64);
    }
}
