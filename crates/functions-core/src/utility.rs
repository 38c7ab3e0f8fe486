//! Functions that describe values and the server, or that exist to test queries.

use std::time::Duration;

use staffa_columns::Column;
use staffa_expr::{Bounding, Call, Expr, Resolved, Scalar};
use staffa_types::{DataType, Result, Value, Zone, bail};

/// Clients switch features on by ClickHouse's version.
const COMPATIBLE_VERSION: &str = "25.8.1.1";
const LONGEST_SLEEP_SECONDS: f64 = 3.0;

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        Scalar::new("toTypeName")
            .handles_nulls()
            .doc("The name of the argument's type.")
            .example("toTypeName(-1)", "Int8")
            .bind(|call| call.expect_count(1..=1).map(|()| text(&call.arguments[0].data_type().pretty_name(0)))),
        // Being nondeterministic keeps it from being folded.
        unchanged("materialize", Column::flatten)
            .nondeterministic()
            .doc("The same value, but never a constant.")
            .example("materialize(1)", "1"),
        unchanged("identity", Column::clone).doc("The same value.").example("identity('a')", "a"),
        Scalar::new("ignore")
            .handles_nulls()
            .exact_result_type()
            .doc("Computes its arguments, and gives 0.")
            .example("ignore(1, NULL)", "0")
            .bind(|_| Ok(Resolved::new(DataType::UInt8, |_, rows| Ok(zeros(rows))))),
        Scalar::new("throwIf")
            .doc("Fails the query, with the message if one is given, where a condition is true. Otherwise gives 0.")
            .example("throwIf(1 > 2, 'impossible')", "0")
            .bind(bind_throw_if),
        Scalar::new("sleep")
            .nondeterministic()
            .doc("Waits for up to three seconds for each batch of rows, and gives 0.")
            .example("sleep(0.001)", "0")
            .bind(bind_sleep),
        fact("version", |_| text(COMPATIBLE_VERSION))
            .any_case()
            .doc("The version of ClickHouse that clients should take this server for.")
            .example("version() != ''", "1"),
        fact("staffaVersion", |_| text(env!("CARGO_PKG_VERSION")))
            .doc("The version of Staffa.")
            .example("staffaVersion() != ''", "1"),
        fact("currentDatabase", |call| text(call.environment.database))
            .alias("database")
            .alias("schema")
            .alias("current_database")
            .doc("The database in which tables are looked for.")
            .example("currentDatabase() != ''", "1"),
        fact("timezone", |_| text(Zone::system().name()))
            .any_case()
            .alias("serverTimezone")
            .doc("The zone in which times are shown when their type names none.")
            .example("timezone() != ''", "1"),
        Scalar::new("byteSize")
            .handles_nulls()
            .exact_result_type()
            .doc("The bytes that the arguments take in memory, uncompressed.")
            .example("byteSize('abc', 1)", "12")
            .bind(|call| {
                call.expect_count(1..)?;
                // A bare NULL is its flag alone.
                for argument in call.arguments.iter_mut().filter(|argument| *argument.data_type() == DataType::null()) {
                    *argument = Expr::literal(Value::Int(0), DataType::UInt8);
                }
                Ok(Resolved::new(DataType::UInt64, |arguments, rows| {
                    let size = |row| arguments.iter().map(|argument| byte_size(argument, row) as u64).sum();
                    Ok((0..rows).map(size).collect::<Vec<u64>>().into())
                }))
            }),
    ]
}

fn text(text: &str) -> Resolved {
    Resolved::Rewrite(Expr::literal(text.into(), DataType::String))
}

fn zeros(rows: usize) -> Column {
    Column::defaults(&DataType::UInt8, rows)
}

fn fact(name: &'static str, value: fn(&Call<'_>) -> Resolved) -> Scalar {
    Scalar::new(name).bind(move |call| call.expect_count(0..=0).map(|()| value(call)))
}

fn unchanged(name: &'static str, reshape: fn(&Column) -> Column) -> Scalar {
    Scalar::new(name).handles_nulls().exact_result_type().bind(move |call| {
        call.expect_count(1..=1)?;
        Ok(Resolved::new(call.arguments[0].data_type().clone(), move |arguments, _| Ok(reshape(&arguments[0])))
            .bounding(Bounding::Increasing))
    })
}

fn bind_throw_if(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(1..=2)?;
    call.arguments[0] = call.environment.condition(call.arguments[0].clone())?;
    let message = match call.arguments.len() {
        2 => call.constant_string(1)?,
        _ => "Value passed to 'throwIf' function is non-zero".to_owned(),
    };
    Ok(Resolved::new(DataType::UInt8, move |arguments, rows| {
        if arguments[0].mask().iter().any(|byte| *byte != 0) {
            bail!(FUNCTION_THROW_IF_VALUE_IS_NON_ZERO, "{message}");
        }
        Ok(zeros(rows))
    }))
}

fn bind_sleep(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(1..=1)?;
    call.accept::<f64>(0)?;
    let duration = match call.constant(0)? {
        Value::Float(seconds) if (0.0..=LONGEST_SLEEP_SECONDS).contains(&seconds) => Duration::from_secs_f64(seconds),
        Value::Float(seconds) if seconds > 0.0 && seconds.is_finite() => {
            bail!(TOO_SLOW, "Cannot sleep for {seconds} seconds: the most is {LONGEST_SLEEP_SECONDS}")
        }
        _ => bail!(BAD_ARGUMENTS, "The time to sleep must be finite, and not negative"),
    };
    Ok(Resolved::new(DataType::UInt8, move |_, rows| {
        std::thread::sleep(duration);
        Ok(zeros(rows))
    }))
}

fn byte_size(column: &Column, row: usize) -> usize {
    let (column, row) = column.resolve(row);
    match column {
        Column::Numbers(numbers) => numbers.primitive().width(),
        Column::Strings(strings) => strings.get(row).len() + size_of::<u64>(),
        _ => column.slice(row..row + 1).byte_size(),
    }
}
