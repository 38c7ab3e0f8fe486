//! Taking each row from one of several columns.

use staffa_columns::{Bits, Buffer, Column, Numbers, StringsBuilder, with_bits};

/// `a` where the mask is not zero, and `b` elsewhere. The two are of one type, each flat or constant.
pub(crate) fn select(mask: &[u8], a: &Column, b: &Column) -> Column {
    match a.resolve(0).0 {
        Column::Numbers(numbers) => {
            let primitive = numbers.primitive();
            with_bits!(primitive, T => Numbers::from(select_numbers::<T>(mask, a, b))).reinterpret(primitive).into()
        }
        Column::Nullable(_) => {
            let ((a_nulls, a), (b_nulls, b)) = (a.split_nulls(), b.split_nulls());
            let nulls = select(mask, &a_nulls.unwrap_or_default().into(), &b_nulls.unwrap_or_default().into());
            Column::nullable(nulls.numbers().buffer(), select(mask, &a, &b))
        }
        _ => pick(&mask.iter().map(|byte| u32::from(*byte == 0)).collect::<Vec<_>>(), &[a, b]),
    }
}

/// For each row, the branch of the first mask that is not zero. There is one more branch than there are masks.
pub(crate) fn first_match(masks: &[Buffer<u8>], branches: &[&Column], rows: usize) -> Column {
    let otherwise = branches[masks.len()];
    let values = match otherwise.resolve(0).0 {
        Column::Nullable(nullable) => &nullable.values,
        values => values,
    };
    if matches!(values, Column::Numbers(_)) {
        return masks
            .iter()
            .zip(branches)
            .rfold(otherwise.clone(), |later, (mask, branch)| select(mask, branch, &later));
    }
    pick(&choices(masks, rows), branches)
}

/// For each row, the number of the first mask that is not zero, or the count of masks.
pub(crate) fn choices(masks: &[Buffer<u8>], rows: usize) -> Vec<u32> {
    let mut choices = vec![masks.len() as u32; rows];
    for (index, mask) in masks.iter().enumerate().rev() {
        for (choice, byte) in choices.iter_mut().zip(&**mask) {
            *choice = if *byte != 0 { index as u32 } else { *choice };
        }
    }
    choices
}

fn select_numbers<T: Bits>(mask: &[u8], a: &Column, b: &Column) -> Vec<T> {
    let constant = |column: &Column| column.as_constant().map(|one| one.values::<T>()[0]);
    let choose = |byte: &u8, a: T, b: T| std::hint::select_unpredictable(*byte != 0, a, b);
    match (constant(a), constant(b)) {
        (Some(a), Some(b)) => mask.iter().map(|byte| choose(byte, a, b)).collect(),
        (Some(a), None) => mask.iter().zip(b.values()).map(|(byte, b)| choose(byte, a, *b)).collect(),
        (None, Some(b)) => mask.iter().zip(a.values()).map(|(byte, a)| choose(byte, *a, b)).collect(),
        (None, None) => {
            mask.iter().zip(a.values()).zip(b.values()).map(|((byte, a), b)| choose(byte, *a, *b)).collect()
        }
    }
}

fn pick(choices: &[u32], branches: &[&Column]) -> Column {
    // A row's place in a branch is its number, masked to zero if the branch is constant.
    let sources: Vec<(&Column, usize)> =
        branches.iter().map(|branch| branch.as_constant().map_or((*branch, usize::MAX), |one| (one, 0))).collect();
    let places = choices.iter().enumerate().map(|(row, choice)| (*choice as usize, row & sources[*choice as usize].1));
    if let Column::Strings(_) = sources[0].0 {
        let strings: Vec<_> = sources.iter().map(|(source, _)| source.strings()).collect();
        let parts: Vec<(&[u64], &[u8])> = strings.iter().map(|one| (&**one.offsets(), &**one.bytes())).collect();
        let room = strings.iter().map(|one| one.byte_range().len()).max().unwrap_or(0);
        let mut picked = StringsBuilder::with_capacity(choices.len(), room);
        for (choice, row) in places {
            let (offsets, bytes) = parts[choice];
            picked.push(&bytes[offsets[row] as usize..offsets[row + 1] as usize]);
        }
        return picked.finish().into();
    }
    let lengths = sources.iter().map(|(source, _)| source.len());
    let starts: Vec<_> = lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length))).collect();
    let rows: Vec<_> = places.map(|(choice, row)| (starts[choice] + row) as u32).collect();
    Column::concat(sources.iter().map(|(source, _)| *source)).take(&rows)
}
