//! Work on all the bytes of a column at once, which is several times faster than work on each short row.

use memchr::memmem::Finder;
use staffa_columns::Strings;

pub(crate) fn used_bytes(strings: &Strings) -> &[u8] {
    &strings.bytes()[strings.byte_range()]
}

/// Reports each row that holds the needle, with the place where it first does.
#[inline]
pub(crate) fn first_hits(strings: &Strings, needle: &Finder<'_>, mut report: impl FnMut(usize, usize)) {
    let (offsets, length) = (&**strings.offsets(), needle.needle().len());
    if length == 0 {
        return (0..strings.len()).for_each(|row| report(row, 0));
    }
    let bytes = &strings.bytes()[..strings.byte_range().end];
    let mut row = 0;
    while let Some(distance) = needle.find(&bytes[offsets[row] as usize..]) {
        let hit = offsets[row] + distance as u64;
        while offsets.get(row + 16).is_some_and(|start| *start <= hit) {
            row += 16;
        }
        while offsets[row + 1] <= hit {
            row += 1;
        }
        // If this hit runs into the next row, so would any later one.
        if hit + length as u64 <= offsets[row + 1] {
            report(row, (hit - offsets[row]) as usize);
        }
        row += 1;
    }
}

/// 1 for each row that holds the needle and passes `confirm`.
#[inline]
pub(crate) fn containing(strings: &Strings, needle: &Finder<'_>, mut confirm: impl FnMut(usize) -> bool) -> Vec<u8> {
    let mut mask = vec![0; strings.len()];
    first_hits(strings, needle, |row, _| mask[row] = confirm(row).into());
    mask
}

/// The same rows with each byte replaced.
#[inline]
pub(crate) fn map_bytes(strings: &Strings, change: impl Fn(&u8) -> u8) -> Strings {
    let first = strings.offsets()[0];
    let offsets = match first {
        0 => strings.offsets().clone(),
        _ => strings.offsets().iter().map(|offset| offset - first).collect(),
    };
    Strings::new(offsets, used_bytes(strings).iter().map(change).collect::<Vec<_>>().into())
}

#[inline]
pub(crate) fn is_utf8(text: &[u8]) -> bool {
    text.is_ascii() || simdutf8::basic::from_utf8(text).is_ok()
}

#[inline]
pub(crate) fn starts_character(byte: u8) -> bool {
    byte as i8 >= -0x40
}

#[inline]
pub(crate) fn count_characters(text: &[u8]) -> usize {
    text.iter().filter(|byte| starts_character(**byte)).count()
}

/// The bytes that the first `count` characters take.
pub(crate) fn character_offset(text: &[u8], count: usize) -> usize {
    if count == 0 {
        0
    } else {
        (0..text.len()).filter(|at| starts_character(text[*at])).nth(count).unwrap_or(text.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hits_stay_inside_the_rows_of_a_slice() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut word = |most| (0..random.usize(..=most)).map(|_| random.u8(b'a'..=b'c')).collect::<Vec<_>>();
            let strings = (0..90).map(|_| word(5)).collect::<Strings>().slice(7..80);
            let needle = word(4);
            let (needle, mut found) = (Finder::new(&needle), vec![None; strings.len()]);
            first_hits(&strings, &needle, |row, at| found[row] = Some(at));
            assert_eq!(found, strings.iter().map(|text| needle.find(text)).collect::<Vec<_>>());
        }
    }
}
