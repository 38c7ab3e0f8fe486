use staffa_columns::{Batch, Column};
use staffa_expr::{Bounds, Environment, Evaluator, Expr, Registry, bounds_of};
use staffa_types::DataType::{self, *};
use staffa_types::{Code, Result, Value};

fn with_environment(test: impl FnOnce(&Environment<'_>)) {
    let scalars = crate::functions().into_iter().chain(staffa_functions_core::functions()).collect();
    test(&Environment { registry: &Registry::new(scalars, Vec::new()), now: std::time::UNIX_EPOCH, database: "" });
}

fn evaluate(expr: &Expr, columns: Vec<Column>) -> Result<Column> {
    let rows = columns.first().map_or(1, Column::len);
    Ok(Evaluator::new(std::slice::from_ref(expr), false).evaluate(&Batch::new(columns, rows))?.remove(0))
}

fn int(value: i128, data_type: DataType) -> Expr {
    Expr::literal(Value::Int(value), data_type)
}

#[test]
fn edge_values_give_the_right_answer_or_error() {
    let cents = || Decimal { precision: 15, scale: 2 };
    let cases = [
        ("intDiv", int(i64::MIN.into(), Int64), int(-1, Int8), Err(Code::ILLEGAL_DIVISION)),
        ("intDivOrZero", int(-128, Int8), int(-1, Int8), Ok(0)),
        ("intDiv", int(i64::MIN.into(), Int64), int(1, UInt8), Ok(i64::MIN.into())),
        ("modulo", int(i64::MIN.into(), Int64), int(10, UInt8), Ok(-8)),
        ("modulo", int(u64::MAX.into(), UInt64), int(-10, Int8), Ok(5)),
        ("modulo", int(751, cents()), int(2, UInt8), Ok(151)),
        ("minus", int(1, UInt8), int(6, cents()), Ok(94)),
        ("divide", int(1, UInt8), int(300, cents()), Ok(33)),
        ("divide", int(1, cents()), int(0, UInt8), Err(Code::ILLEGAL_DIVISION)),
        ("multiply", int(1 << 40, cents()), int(1 << 40, cents()), Err(Code::DECIMAL_OVERFLOW)),
        ("plus", int(i64::MAX.into(), cents()), int(1, cents()), Err(Code::DECIMAL_OVERFLOW)),
        ("minus", int(i64::MIN.into(), cents()), int(1, cents()), Err(Code::DECIMAL_OVERFLOW)),
        ("round", int(-255, cents()), int(1, UInt8), Ok(-260)),
        ("round", int(255, UInt8), int(i64::MIN.into(), Int64), Ok(0)),
        ("bitShiftLeft", int(1, UInt8), int(256, UInt16), Ok(0)),
    ];
    with_environment(|environment| {
        for (name, a, b, expected) in cases {
            let outcome = evaluate(&environment.call(name, vec![a, b]).unwrap(), Vec::new());
            assert_eq!(outcome.map(|one| one.value(0)).map_err(|e| e.code()), expected.map(Value::Int), "{name}");
        }
    });
}

#[test]
fn hashes_are_those_of_clickhouse() {
    let list = |items: &[i128]| Value::Array(items.iter().copied().map(Value::Int).collect());
    let nested = Expr::literal(Value::Array(vec![list(&[1]), list(&[2, 3])]), DataType::array(DataType::array(UInt8)));
    let pair = Value::Tuple(vec![Value::Int(1), Value::Int(2)]);
    let pairs = Expr::literal(Value::Array(vec![pair]), DataType::array(DataType::tuple([UInt8, UInt8])));
    let cases = [
        ("intHash32", vec![int(-1, Int8)], 3545659993),
        ("intHash64", vec![int(-1, Int8)], 14600443904207254319),
        ("cityHash64", vec![], 16324913028386710556),
        ("cityHash64", vec![int(-1, Int8)], 8055013221972926055),
        ("cityHash64", vec![int(1, Int128)], 201160255169616649),
        ("cityHash64", vec![int(150, Decimal { precision: 9, scale: 2 })], 8235273209324577223),
        ("cityHash64", vec![int(1000, DateTime64 { scale: 3, zone: None })], 8057258427480721779),
        ("cityHash64", vec![Expr::literal(Value::Float(1.5), Float32)], 17641193269776743632),
        ("cityHash64", vec![Expr::literal("a".into(), String), int(1, UInt8)], 11051256024482834174),
        ("cityHash64", vec![int(1, UInt8), nested], 13941429331868016984),
        ("cityHash64", vec![pairs], 4329461512316264284),
    ];
    with_environment(|environment| {
        for (name, arguments, expected) in cases {
            assert_eq!(environment.call(name, arguments).unwrap().as_value(), Some(Value::Int(expected)));
        }
    });
}

/// Covers the conversions, comparisons and IN too, since this crate is the first to have them all at hand.
#[test]
fn bounds_hold_every_result() {
    const BINARY: [&str; 22] = [
        "plus",
        "minus",
        "multiply",
        "divide",
        "intDiv",
        "intDivOrZero",
        "round",
        "floor",
        "equals",
        "notEquals",
        "less",
        "lessOrEquals",
        "greater",
        "greaterOrEquals",
        "and",
        "or",
        "least",
        "greatest",
        "in",
        "notIn",
        "CAST",
        "checkedCast",
    ];
    let zone = staffa_types::Zone::named("America/St_Johns").ok();
    let times = [Date, Date32, DateTime(zone), DateTime64 { scale: 3, zone }];
    let numbers = [UInt8, Int8, UInt16, Int32, UInt64, Int64, Int128, UInt128, Float32, Float64];
    let types =
        [&numbers[..], &times, &[Decimal { precision: 9, scale: 2 }, Decimal { precision: 38, scale: 10 }]].concat();
    // At 1257042660 the clocks of that zone went back from 00:01 to 23:01.
    let centres = [0, 0, 0, 127, 255, 65_535, 1_257_042_660, 1 << 31, 1 << 53, 1 << 63, -(1 << 63), i128::MAX - 200];
    let (mut random, mut checked) = (fastrand::Rng::with_seed(7), 0);
    with_environment(|environment| {
        for _ in 0..20_000 {
            let mut operand = |position: usize| {
                let (data_type, centre) = (random.choice(&types).unwrap().clone(), random.choice(centres).unwrap());
                let values: Vec<_> = (0..4).map(|_| Value::Int(centre + random.i128(-100..100))).collect();
                let column = Column::from_values(&data_type, &values);
                let column = column.take(&staffa_columns::sort_permutation(
                    std::slice::from_ref(&column),
                    &[Default::default()],
                    4,
                ));
                let is_constant = position == 1 && random.bool();
                (
                    if is_constant { Expr::constant(&column, data_type) } else { Expr::input(position, data_type) },
                    column,
                )
            };
            let ((a, left), (b, right)) = (operand(0), operand(1));
            let (name, arguments) = match random.usize(..BINARY.len() + 2).checked_sub(2) {
                Some(index) => (BINARY[index], vec![a, b]),
                None => (random.choice(["negate", "not", "ceil"]).unwrap(), vec![a]),
            };
            let Ok(expr) = environment.call(name, arguments) else { continue };
            let input = |position: usize| {
                let column = [&left, &right][position];
                Some(Bounds { low: column.slice(0..1), high: column.slice(3..4), nulls: None })
            };
            let Some(bounds) = bounds_of(&expr, 1, &input) else { continue };
            for pair in 0..16 {
                let Ok(result) = evaluate(&expr, vec![left.take(&[pair / 4]), right.take(&[pair % 4])]) else {
                    continue;
                };
                let (low, value, high) = (bounds.low.value(0), result.value(0), bounds.high.value(0));
                let is_outside = low > value || value > high;
                assert!(!is_outside, "{name} of {left:?}, {right:?}: {low:?} {value:?} {high:?}");
                checked += 1;
            }
        }
    });
    assert!(checked > 100_000);
}
