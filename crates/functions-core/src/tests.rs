use std::cmp::Ordering::{Equal, Greater, Less};

use staffa_columns::{Batch, Column};
use staffa_expr::{Environment, Evaluator, Expr, Registry};
use staffa_types::DataType::{self, *};
use staffa_types::Value::{Float, Int, Null};
use staffa_types::{Code, Result, Value, Zone};

const CENTS: DataType = Decimal { precision: 9, scale: 2 };

/// Calls a function on one row. The first `varying` arguments are columns, and the rest constants.
fn call(name: &str, arguments: &[(Value, DataType)], varying: usize) -> Result<Value> {
    let registry = Registry::new(crate::functions(), Vec::new());
    let environment = Environment { registry: &registry, now: std::time::UNIX_EPOCH, database: "" };
    let (mut columns, mut exprs) = (Vec::new(), Vec::new());
    for (position, (value, data_type)) in arguments.iter().cloned().enumerate() {
        columns.push(Column::from_values(&data_type, std::slice::from_ref(&value)));
        exprs.push(if position < varying { Expr::input(position, data_type) } else { Expr::literal(value, data_type) });
    }
    Ok(Evaluator::new(&[environment.call(name, exprs)?], false).evaluate(&Batch::new(columns, 1))?[0].value(0))
}

fn utc() -> DataType {
    DateTime(Some(Zone::utc()))
}

#[test]
fn comparisons_are_exact_across_types() {
    let as_columns_too = [
        ((Int(u64::MAX.into()), UInt64), (Int(-1), Int64), Greater),
        ((Int(-1), Int8), (Int(255), UInt8), Less),
        ((Value::UInt128(u128::MAX), UInt128), (Int(-1), Int128), Greater),
        ((Value::UInt128(5), UInt128), (Int(5), Int8), Equal),
        ((Int((1 << 53) + 1), Int64), (Float((1u64 << 53) as f64), Float64), Greater),
        ((Int(i64::MAX.into()), Int64), (Float((1u64 << 63) as f64), Float64), Less),
        ((Int(-3), Int16), (Float(-2.5), Float64), Less),
        ((Float(0.1), Float32), (Float(0.1), Float64), Greater),
        ((Int(1), Decimal { precision: 38, scale: 37 }), (Int(100), UInt8), Less),
        ((Int(150), CENTS), (Int(15), Decimal { precision: 18, scale: 1 }), Equal),
        ((Int(1), Date), (Int(86_401), utc()), Less),
        ((Int(7), CENTS), (Float(0.07), Float64), Equal),
        ((Int(-7), CENTS), (Float(-0.071), Float64), Greater),
        (("abcdefgh1".into(), String), ("abcdefgh2".into(), String), Less),
        (("a\0".into(), String), ("a".into(), String), Greater),
    ];
    let with_text = [
        ((Int(0), Date), ("1900-01-01".into(), String), Greater),
        ((Int(1), Date), ("1970-01-02 00:00:01".into(), String), Less),
        ((Int(150), CENTS), ("1.501".into(), String), Less),
        ((Int(0), UInt8), ("256".into(), String), Less),
    ];
    for (a, b, order) in as_columns_too.into_iter().chain(with_text) {
        let most_varying = if b.1 == String && a.1 != String { 0 } else { 2 };
        for (arguments, order) in [([a.clone(), b.clone()], order), ([b, a], order.reverse())] {
            let answers = [
                ("equals", order.is_eq()),
                ("notEquals", order.is_ne()),
                ("less", order.is_lt()),
                ("lessOrEquals", order.is_le()),
                ("greater", order.is_gt()),
                ("greaterOrEquals", order.is_ge()),
            ];
            for ((name, expected), varying) in
                answers.into_iter().flat_map(|one| (0..=most_varying).map(move |n| (one, n)))
            {
                assert_eq!(call(name, &arguments, varying), Ok(Int(expected.into())), "{name} {arguments:?} {varying}");
            }
        }
    }
}

#[test]
fn checked_casts_refuse_what_plain_casts_wrap() {
    let (range, overflow) = (|| Err(Code::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE), || Err(Code::DECIMAL_OVERFLOW));
    let millis = || DateTime64 { scale: 3, zone: Some(Zone::utc()) };
    let cases = [
        ((Int(300), UInt16), UInt8, Ok(Int(44)), range()),
        (("300".into(), String), UInt8, Ok(Int(44)), range()),
        ((Int(-1), Int8), UInt32, Ok(Int(u32::MAX.into())), range()),
        ((Value::UInt128(u128::MAX), UInt128), Int128, Ok(Int(-1)), range()),
        ((Float(-1.5), Float64), UInt8, Ok(Int(255)), range()),
        ((Float(255.9), Float64), UInt8, Ok(Int(255)), Ok(Int(255))),
        ((Float(f64::NAN), Float64), Int64, Err(Code::CANNOT_CONVERT_TYPE), Err(Code::CANNOT_CONVERT_TYPE)),
        ((Float(19.99), Float64), CENTS, Ok(Int(1999)), Ok(Int(1999))),
        ((Int(10_000_000), UInt32), CENTS, overflow(), overflow()),
        ((Int(1999), millis()), utc(), Ok(Int(1)), Ok(Int(1))),
        ((Int(-1500), millis()), Date32, Ok(Int(-1)), Ok(Int(-1))),
        ((Int(-1), Date32), Date, range(), range()),
        ((Null, Int8.nullable()), Int16, Err(Code::CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN), Ok(Int(0))),
        ((Null, String.nullable()), Date.nullable(), Ok(Null), Ok(Null)),
        (("x".into(), String), Int8.nullable(), Ok(Null), Err(Code::CANNOT_PARSE_TEXT)),
        (
            (Value::Array(vec![Int(256)]), DataType::array(Int16)),
            DataType::array(Int8),
            Ok(Value::Array(vec![Int(0)])),
            range(),
        ),
    ];
    for (value, to, plain, checked) in cases {
        let arguments = [value, (Null, to)];
        assert_eq!(call("CAST", &arguments, 1).map_err(|error| error.code()), plain, "{arguments:?}");
        assert_eq!(call("checkedCast", &arguments, 1).map_err(|error| error.code()), checked, "{arguments:?}");
    }
}

#[test]
fn every_kind_of_set_finds_exactly_its_candidates() {
    for (count, step) in [(0, 1), (3, 1), (50, 3), (50, 1 << 40)] {
        let candidates: Vec<_> = (0..count).map(|index| (index - 2) * step).collect();
        let set = (Value::Array(candidates.iter().copied().map(Int).collect()), DataType::array(Int64));
        for value in [-2 * step - 1, -2 * step, -1, 0, 1, 47 * step, 48 * step, i64::MIN.into()] {
            for data_type in [Int64, Int128, Float64] {
                let found = call("in", &[(Int(value), data_type), set.clone()], 1);
                assert_eq!(found, Ok(Int(candidates.contains(&value).into())), "{value} among {count}");
            }
        }
    }
}
