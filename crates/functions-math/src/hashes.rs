//! Hashes with ClickHouse's values, since they end up in sampling and sharding keys.

use naive_cityhash::cityhash64;
use staffa_columns::{Column, Primitive};
use staffa_expr::kernel::{Output, map};
use staffa_expr::numeric::wrap;
use staffa_expr::{Resolved, Scalar};
use staffa_types::{DataType, Result, bail};

use crate::arithmetic::integer;

/// What `cityHash64` gives when there is nothing to hash.
const HASH_OF_NOTHING: u64 = 0xe28d_bde7_fe22_e41c;

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        of_integer("intHash32", int_hash32).doc("A 32-bit hash of an integer.").example("intHash32(1)", "1343103100"),
        of_integer("intHash64", int_hash64)
            .doc("A 64-bit hash of an integer.")
            .example("intHash64(1)", "10577349846663553072"),
        Scalar::new("cityHash64")
            .doc("A 64-bit hash of any values, built on CityHash 1.0.2.")
            .example("cityHash64('a', 1)", "11051256024482834174")
            .example("cityHash64([1, 2])", "5171949009262398126")
            .bind(|call| {
                let types = call.data_types();
                Ok(Resolved::new(DataType::UInt64, move |arguments, rows| {
                    let mut hashes = None;
                    for (data_type, argument) in types.iter().zip(arguments) {
                        mix(&mut hashes, data_type, &argument.flatten())?;
                    }
                    Ok(hashes.unwrap_or_else(|| vec![HASH_OF_NOTHING; rows]).into())
                }))
            }),
    ]
}

fn of_integer<R: Output>(name: &'static str, hash: impl Fn(u64) -> R + Copy + Send + Sync + 'static) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(1..=1)?;
        if !call.data_type(0).is_integer() && !call.data_type(0).is_date_or_time() {
            return Err(call.illegal_types());
        }
        Ok(Resolved::new(R::data_type(), move |arguments, _| {
            map(&wrap(&arguments[0], Primitive::U64), |value: &u64| hash(*value))
        }))
    })
}

/// Thomas Wang's 64-to-32-bit mix, with rotations for its shifts, and salted.
#[inline]
fn int_hash32(value: u64) -> u32 {
    let mut key = value ^ 0x75d9_543d_e018_bf45;
    key = (!key).wrapping_add(key << 18);
    key = (key ^ key.rotate_right(31)).wrapping_mul(21);
    key ^= key.rotate_right(11);
    key = key.wrapping_add(key << 6);
    (key ^ key.rotate_right(22)) as u32
}

/// MurmurHash3's finalizer, salted.
#[inline]
fn int_hash64(value: u64) -> u64 {
    let mut key = value ^ 0x4cf2_d2ba_ae6d_a887;
    key = (key ^ key >> 33).wrapping_mul(0xff51_afd7_ed55_8ccd);
    key = (key ^ key >> 33).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
    key ^ key >> 33
}

/// CityHash's reduction of 128 bits to 64.
#[inline]
fn combine(low: u64, high: u64) -> u64 {
    const MULTIPLIER: u64 = 0x9ddf_ea08_eb38_2d69;
    let stir = |value: u64| {
        let product = value.wrapping_mul(MULTIPLIER);
        product ^ product >> 47
    };
    stir(high ^ stir(low ^ high)).wrapping_mul(MULTIPLIER)
}

/// Adds a flat column to each row's hash. The first column's hashes are taken as they are.
fn mix(hashes: &mut Option<Vec<u64>>, data_type: &DataType, column: &Column) -> Result<()> {
    let mut absorb = |next: Vec<u64>| match hashes {
        Some(hashes) => hashes.iter_mut().zip(next).for_each(|(hash, next)| *hash = combine(*hash, next)),
        None => *hashes = Some(next),
    };
    match (data_type.without_low_cardinality(), column) {
        (_, Column::Strings(strings)) => absorb(strings.iter().map(cityhash64).collect()),
        (data_type, Column::Numbers(numbers)) => {
            let width = numbers.primitive().width();
            absorb(if width > 8 || matches!(data_type, DataType::Decimal { .. } | DataType::DateTime64 { .. }) {
                numbers.bytes().chunks(width).map(cityhash64).collect()
            } else {
                let bits = wrap(&numbers.clone().reinterpret(integer(false, width)).into(), Primitive::U64);
                bits.values().iter().copied().map(int_hash64).collect()
            });
        }
        (DataType::Tuple(fields), _) if fields.is_empty() => absorb(vec![HASH_OF_NOTHING; column.len()]),
        (DataType::Tuple(fields), Column::Tuple(tuple)) => {
            fields.iter().zip(&tuple.fields).try_for_each(|(field, column)| mix(hashes, &field.data_type, column))?;
        }
        (DataType::Array(element), Column::Array(array)) => {
            absorb((0..column.len()).map(|row| int_hash64(array.range(row).len() as u64)).collect());
            let mut elements = None;
            mix(&mut elements, element, &array.elements.slice(array.used_range()))?;
            let mut elements = elements.into_iter().flatten();
            for (row, hash) in hashes.iter_mut().flatten().enumerate() {
                *hash = elements.by_ref().take(array.range(row).len()).fold(*hash, combine);
            }
        }
        _ => bail!(NOT_IMPLEMENTED, "Hashing {data_type} inside an array or a tuple is not implemented"),
    }
    Ok(())
}
