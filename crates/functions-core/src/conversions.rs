//! CAST, and the functions that are named after the type they convert to.

use staffa_columns::Column;
use staffa_expr::{Call, Resolved, Scalar};
use staffa_text::calendar::days_from_civil;
use staffa_types::{DataType, IntervalUnit, Result, Value, Zone, bail};

use crate::cast::{self, Mode, is_date, parse_or_null};
use crate::select::select;

/// Reads the target type from a call's arguments after the first.
type Target = fn(&Call<'_>) -> Result<DataType>;

/// `toX`, `toXOrNull` and `toXOrZero`, with the arguments after the first, a text and its value, and the zero.
macro_rules! family {
    ($name:literal, $target:expr, $more:literal, $text:literal => $value:literal, $zero:literal) => {
        [
            convert(concat!("to", $name), $target)
                .doc(concat!("Converts a value to ", $name, ", as CAST does."))
                .example(concat!("to", $name, "('", $text, "'", $more, ")"), $value),
            Scalar::new(concat!("to", $name, "OrNull"))
                .doc(concat!("Reads a string as ", $name, ", or gives NULL if it is not one."))
                .example(concat!("to", $name, "OrNull('x'", $more, ")"), "\\N")
                .bind(|call| try_parse(call, $target, true)),
            Scalar::new(concat!("to", $name, "OrZero"))
                .doc(concat!("Reads a string as ", $name, ", or gives ", $zero, " if it is not one."))
                .example(concat!("to", $name, "OrZero('x'", $more, ")"), $zero)
                .bind(|call| try_parse(call, $target, false)),
        ]
    };
}

macro_rules! numbers {
    ($($name:literal: $variant:ident),+) => {
        [$(family!($name, |call| plain(call, DataType::$variant), "", "42" => "42", "0")),+]
    };
}

macro_rules! intervals {
    ($($unit:ident),+) => {[$(
        convert(concat!("toInterval", stringify!($unit)), |call| plain(call, DataType::Interval(IntervalUnit::$unit)))
            .doc(concat!("Converts a number to Interval", stringify!($unit), ", to add to a date or time."))
            .example(concat!("toInterval", stringify!($unit), "(2)"), "2")
    ),+]};
}

pub(crate) fn functions() -> Vec<Scalar> {
    let integers = numbers!(
        "UInt8": UInt8, "UInt16": UInt16, "UInt32": UInt32, "UInt64": UInt64, "UInt128": UInt128,
        "Int8": Int8, "Int16": Int16, "Int32": Int32, "Int64": Int64, "Int128": Int128
    );
    let floats = numbers!("Float32": Float32, "Float64": Float64);
    let others = [
        family!("Decimal32", |call| decimal(call, 9), ", 2", "1.25" => "1.25", "0"),
        family!("Decimal64", |call| decimal(call, 18), ", 2", "1.25" => "1.25", "0"),
        family!("Decimal128", |call| decimal(call, 38), ", 2", "1.25" => "1.25", "0"),
        family!("Date", |call| date(call, DataType::Date), "", "2024-02-29" => "2024-02-29", "1970-01-01"),
        family!("Date32", |call| date(call, DataType::Date32), "", "1950-06-01" => "1950-06-01", "1900-01-01"),
        family!("DateTime", date_time, ", 'UTC'", "2024-02-29" => "2024-02-29 00:00:00", "1970-01-01 00:00:00"),
        family!(
            "DateTime64", date_time64, ", 1, 'UTC'", "2024-02-29" => "2024-02-29 00:00:00.0", "1970-01-01 00:00:00.0"
        ),
    ];
    let families = integers.into_iter().chain(floats).chain(others).flatten();
    families
        .map(|scalar| if scalar.name == "toDate" { scalar.alias("DATE") } else { scalar })
        .chain(intervals!(Nanosecond, Microsecond, Millisecond, Second, Minute, Hour, Day, Week, Month, Quarter, Year))
        .chain(singles())
        .collect()
}

fn singles() -> Vec<Scalar> {
    vec![
        cast_function("CAST", Mode::Wrap)
            .any_case()
            .doc("Converts a value to a type. Integers wrap; a date or Decimal that does not fit is an error.")
            .example("CAST(300 AS UInt8)", "44"),
        cast_function("checkedCast", Mode::Checked)
            .doc("Converts a value to the type of the second argument as INSERT does: what does not fit is an error.")
            .example("checkedCast(2.5, toUInt8(0))", "2"),
        convert("toBool", |call| plain(call, DataType::Bool))
            .doc("Converts a value to Bool. Every number but zero is true.")
            .example("toBool(2)", "true"),
        Scalar::new("toString")
            .doc("A value as text. A time is shown in the zone, if one is given.")
            .example("toString(toDateTime(0), 'Asia/Tokyo')", "1970-01-01 09:00:00")
            .bind(|call| {
                call.expect_count(1..=2)?;
                if let Some(zone) = zone_argument(call, 1)? {
                    let in_zone = match *call.data_type(0) {
                        DataType::DateTime(_) => DataType::DateTime(Some(zone)),
                        DataType::DateTime64 { scale, .. } => DataType::DateTime64 { scale, zone: Some(zone) },
                        ref other => other.clone(),
                    };
                    call.convert(0, &in_zone)?;
                }
                converted(call, &DataType::String)
            }),
        Scalar::new("toUnixTimestamp")
            .doc("The seconds from 1970 to a time. A date or a string is read in the zone, if one is given.")
            .example("toUnixTimestamp('1970-01-02 00:00:00', 'Asia/Tokyo')", "54000")
            .bind(|call| {
                call.expect_count(1..=2)?;
                call.convert(0, &DataType::DateTime(zone_argument(call, 1)?))?;
                converted(call, &DataType::UInt32)
            }),
        retype("toNullable", DataType::nullable)
            .doc("The same value, in a type that can also hold NULL.")
            .example("toTypeName(toNullable(1))", "Nullable(UInt8)"),
        retype("toLowCardinality", DataType::low_cardinality)
            .doc("The same value, as LowCardinality.")
            .example("toTypeName(toLowCardinality('a'))", "LowCardinality(String)"),
    ]
}

fn cast_function(name: &'static str, mode: Mode) -> Scalar {
    Scalar::new(name).handles_nulls().exact_result_type().bind(move |call| {
        call.expect_count(2..=2)?;
        cast::resolve(call.arguments[0].data_type(), call.arguments[1].data_type(), mode, None)
    })
}

fn retype(name: &'static str, change: fn(&DataType) -> DataType) -> Scalar {
    Scalar::new(name).handles_nulls().bind(move |call| {
        call.expect_count(1..=1)?;
        let value = call.arguments[0].clone();
        let to = change(value.data_type());
        call.environment.cast(value, &to).map(Resolved::Rewrite)
    })
}

fn convert(name: &'static str, target: Target) -> Scalar {
    Scalar::new(name).bind(move |call| {
        let to = target(call)?;
        match zone_argument(call, if is_date(&to) { 1 } else { usize::MAX })? {
            Some(zone) => cast::resolve(call.data_type(0), &to, Mode::Wrap, Some(zone)),
            None => converted(call, &to),
        }
    })
}

fn converted(call: &mut Call<'_>, to: &DataType) -> Result<Resolved> {
    call.convert(0, to)?;
    Ok(Resolved::Rewrite(call.arguments[0].clone()))
}

fn try_parse(call: &mut Call<'_>, target: Target, or_null: bool) -> Result<Resolved> {
    let to = target(call)?;
    if *call.data_type(0) != DataType::String {
        return Err(call.illegal_types());
    }
    let zero = if to == DataType::Date32 { days_from_civil(1900, 1, 1) } else { 0 };
    let zero = Column::from_values(&to, &[Value::Int(zero.into())]);
    Ok(Resolved::new(if or_null { to.nullable() } else { to.clone() }, move |arguments, rows| {
        let parsed = parse_or_null(&arguments[0].flatten(), &to);
        Ok(match parsed.split_nulls() {
            (Some(failed), values) if !or_null => select(&failed, &zero.repeat(rows), &values),
            _ => parsed,
        })
    }))
}

fn plain(call: &Call<'_>, to: DataType) -> Result<DataType> {
    call.expect_count(1..=1).map(|()| to)
}

fn date(call: &Call<'_>, to: DataType) -> Result<DataType> {
    call.expect_count(1..=2).map(|()| to)
}

fn decimal(call: &Call<'_>, precision: u64) -> Result<DataType> {
    call.expect_count(2..=2)?;
    DataType::decimal(precision, scale_argument(call)?)
}

fn date_time(call: &Call<'_>) -> Result<DataType> {
    call.expect_count(1..=3)?;
    if call.arguments.len() == 1 || !call.data_type(1).is_integer() {
        call.expect_count(1..=2)?;
        return Ok(DataType::DateTime(result_zone(call, 1)?));
    }
    if scale_argument(call)? == 0 { Ok(DataType::DateTime(result_zone(call, 2)?)) } else { date_time64(call) }
}

fn date_time64(call: &Call<'_>) -> Result<DataType> {
    call.expect_count(1..=3)?;
    let scale = if call.arguments.len() > 1 { scale_argument(call)? } else { 3 };
    if scale > 9 {
        bail!(ARGUMENT_OUT_OF_BOUND, "The scale of DateTime64 must be 0 to 9, not {scale}");
    }
    Ok(DataType::DateTime64 { scale: scale as u8, zone: result_zone(call, 2)? })
}

fn scale_argument(call: &Call<'_>) -> Result<u64> {
    let scale = call.constant(1)?.as_int().filter(|_| call.data_type(1).is_integer());
    scale.map(|scale| u64::try_from(scale).unwrap_or(u64::MAX)).ok_or_else(|| call.illegal_types())
}

fn zone_argument(call: &Call<'_>, index: usize) -> Result<Option<Zone>> {
    (index < call.arguments.len()).then(|| Zone::named(&call.constant_string(index)?)).transpose()
}

/// A time keeps its zone unless it is given another.
fn result_zone(call: &Call<'_>, index: usize) -> Result<Option<Zone>> {
    Ok(zone_argument(call, index)?.or(call.data_type(0).explicit_zone()))
}
