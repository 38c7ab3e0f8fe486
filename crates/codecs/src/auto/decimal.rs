//! Floats that were written as short decimals, stored as integers over a power of ten.

use staffa_columns::{Numbers, Primitive};

pub const POWERS: [f64; 13] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12];

/// Integers of up to 51 bits convert through the bits of this float, which vectorizes without AVX-512.
const MAGIC: f64 = (3u64 << 51) as f64;

#[inline]
fn to_float(integer: u64, power: f64) -> f64 {
    (f64::from_bits(integer.wrapping_add(MAGIC.to_bits())) - MAGIC) / power
}

/// The smallest exponent at which every value comes back bit for bit, and the integers.
pub fn encode(values: &Numbers) -> Option<(u8, Vec<u64>)> {
    let single = values.primitive() == Primitive::F32;
    let floats: Vec<f64> = match single {
        true => values.values::<f32>().iter().map(|value| f64::from(*value)).collect(),
        false => values.values::<f64>().to_vec(),
    };
    let integer = |value: f64, power: f64| (value * power + MAGIC).to_bits().wrapping_sub(MAGIC.to_bits());
    let survives = |value: f64, power: f64| {
        let back = to_float(integer(value, power), power);
        !value.is_nan() && if single { f64::from(back as f32) } else { back }.to_bits() == value.to_bits()
    };
    let exponent = POWERS.iter().position(|power| floats.iter().all(|value| survives(*value, *power)))?;
    Some((exponent as u8, floats.iter().map(|value| integer(*value, POWERS[exponent])).collect()))
}

pub fn decode(integers: Vec<u64>, exponent: u8, primitive: Primitive) -> Numbers {
    let floats = integers.into_iter().map(|integer| to_float(integer, POWERS[usize::from(exponent)]));
    match primitive {
        Primitive::F32 => floats.map(|value| value as f32).collect::<Vec<_>>().into(),
        _ => floats.collect::<Vec<_>>().into(),
    }
}
