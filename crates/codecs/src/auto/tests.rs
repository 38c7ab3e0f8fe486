use staffa_columns::NumbersBuilder;
use staffa_types::Value;

use super::*;

const PRIMITIVES: [Primitive; 12] = {
    use Primitive::*;
    [U8, U16, U32, U64, U128, I8, I16, I32, I64, I128, F32, F64]
};

/// Values of one of the shapes that the encodings are for.
fn sample(random: &mut fastrand::Rng, primitive: Primitive) -> Numbers {
    let rows = [0, 1, 2, 9, 64, 1023, 1024, 2500][random.usize(..8)];
    let (shape, run, shift) = (random.u8(..5), [1, 1, 5, 300][random.usize(..4)], random.u32(..128));
    let palette: Vec<i128> = (0..random.usize(1..40)).map(|_| random.i128(..) >> shift).collect();
    let (mut values, mut value) = (NumbersBuilder::new(primitive), palette[0]);
    for _ in 0..rows {
        if random.usize(..run) == 0 {
            value = match shape {
                0 => random.i128(..) >> shift,
                1 => value.wrapping_add(random.i128(-1..9)),
                2 => palette[random.usize(..palette.len())],
                _ => random.i128(-900..900),
            };
        }
        match (primitive.is_float(), shape) {
            (false, _) => values.push_value(&Value::Int(value)),
            (true, 0 | 2) => values.push_bytes(&value.to_le_bytes()[..primitive.width()]),
            (true, 4) if value % 97 == 0 => values.push_value(&Value::Float(-0.0)),
            (true, _) => values.push_value(&Value::Float(value as f64 / 100.0)),
        }
    }
    values.finish()
}

fn stored(values: &Numbers) -> Vec<u8> {
    let mut bytes = Vec::new();
    Chunk::encode(values).write(&mut bytes);
    bytes
}

#[test]
fn every_way_of_reading_gives_the_values_bit_for_bit() {
    let mut random = fastrand::Rng::with_seed(3);
    for primitive in PRIMITIVES.repeat(80) {
        let values = sample(&mut random, primitive);
        let chunk = Chunk::read(&mut &stored(&values)[..], primitive).unwrap();
        assert_eq!(chunk.column(None).flatten().numbers().bytes(), values.bytes());
        for one_in in [2, 20, 200] {
            let rows: Vec<u32> = (0..values.len() as u32).filter(|_| random.u32(..one_in) == 0).collect();
            assert_eq!(chunk.take(&rows).bytes(), values.take(&rows).bytes());
        }
        let mut is_odd =
            |values: Numbers| Ok(values.bytes().chunks(primitive.width()).map(|value| value[0] & 1).collect());
        if let Some(mask) = chunk.test(&mut is_odd).unwrap() {
            assert_eq!(mask, is_odd(values).unwrap());
        }
    }
}

#[test]
fn malformed_chunks_are_refused_or_decode_without_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    for primitive in PRIMITIVES.repeat(100) {
        let mut bytes = stored(&sample(&mut random, primitive));
        assert!(Chunk::read(&mut &bytes[..bytes.len() - 1], primitive).is_err());
        let reach = bytes.len().min([24, 400][random.usize(..2)]);
        bytes[random.usize(..reach)] = random.u8(..);
        if let Ok(chunk) = Chunk::read(&mut &bytes[..], primitive) {
            assert_eq!(chunk.decode().len(), chunk.rows());
        }
    }
}

#[test]
fn regular_data_is_small() {
    let rows = || 0..8192u64;
    assert!(stored(&rows().map(|row| 1_700_000_000 + row * 15).collect::<Vec<_>>().into()).len() < 32);
    assert!(stored(&rows().map(|row| (row * 7919 % 1000) as f64 / 100.0).collect::<Vec<_>>().into()).len() < 10_300);
    assert!(stored(&rows().map(|row| (row * row % 7) << 60).collect::<Vec<_>>().into()).len() < 2200);
}

/// A change here, or in the order in which FastLanes packs, would make stored data unreadable.
#[test]
fn the_stored_form_is_fixed() {
    let mut bytes = Vec::new();
    for primitive in &PRIMITIVES {
        for shape in [|n: i128| n * n % 101, |n| n / 9 * 77 % 120, |n| n * 3 + n % 2, |n| (n * n % 5) << 5] {
            let mut values = NumbersBuilder::new(*primitive);
            (0..1100).for_each(|n| values.push_value(&Value::Int(shape(n))));
            bytes.extend(stored(&values.finish()));
        }
    }
    assert_eq!(u128::from_le_bytes(crate::hash::frame_checksum(&bytes)), 126611161988814954427788344001897135087);
}
