use staffa_columns::Builder;
use staffa_types::DataType::{self, *};
use staffa_types::{Code, Field, Zone};

use crate::{Style, calendar, decimal, parse_value, write_value};

fn respell(data_type: &DataType, text: &str, style: Style) -> Result<std::string::String, Code> {
    let mut builder = Builder::new(data_type);
    if let Err(error) = parse_value(data_type, text.as_bytes(), &mut builder) {
        assert_eq!(builder.byte_size(), Builder::new(data_type).byte_size());
        return Err(error.code());
    }
    let mut out = Vec::new();
    write_value(data_type, &builder.finish().repeat(2), 1, style, &mut out);
    Ok(out.try_into().unwrap())
}

#[test]
fn values_are_spelt_as_in_clickhouse() {
    let millis = DateTime64 { scale: 3, zone: Some(Zone::utc()) };
    let berlin = DateTime(Some(Zone::named("Europe/Berlin").unwrap()));
    let money = Decimal { precision: 9, scale: 3 };
    for (data_type, text, expected) in [
        (&Float64, "1e20", "100000000000000000000"),
        (&Float64, "1e21", "1e21"),
        (&Float64, "-1.5e-6", "-0.0000015"),
        (&Float64, "1.5e-7", "1.5e-7"),
        (&Float64, "-0.", "-0"),
        (&Float64, "-nan", "nan"),
        (&Float64, "-Infinity", "-inf"),
        (&Float32, "1.1", "1.1"),
        (&Float32, "1.25e15", "1250000000000000"),
        (&Int8, "-128", "-128"),
        (&UInt64, "+18446744073709551615", "18446744073709551615"),
        (&Int128, "-170141183460469231731687303715884105728", "-170141183460469231731687303715884105728"),
        (&Bool, "Yes", "true"),
        (&money, "-.05", "-0.05"),
        (&money, "1.2399", "1.239"),
        (&money, "1e5", "100000"),
        (&Date, "2020/2/29", "2020-02-29"),
        (&Date32, "19000101", "1900-01-01"),
        (&millis, "1969-12-31 23:59:58.05", "1969-12-31 23:59:58.050"),
        (&millis, "1600000000123", "2020-09-13 12:26:40.123"),
        (&berlin, "2020-07-02T03:04:05Z", "2020-07-02 05:04:05"),
        (&berlin, "2020-01-02 03:04:05-02:30", "2020-01-02 06:34:05"),
        (&berlin, "1600000000", "2020-09-13 14:26:40"),
        (&DataType::array(Date.nullable()), "[ '1970-01-02', null ]", "['1970-01-02',NULL]"),
    ] {
        assert_eq!(respell(data_type, text, Style::Raw).as_deref(), Ok(expected));
    }
}

#[test]
fn each_style_escapes_in_its_own_way() {
    let named = Tuple([Field::new("a", Float64), Field::new("b", String)].into());
    for (style, string, tuple) in [
        (Style::Escaped, "\\'\"/\\t\u{1}", r#"(nan,'"x""')"#),
        (Style::Quoted, "'\\'\"/\\t\u{1}'", r#"(nan,'"x""')"#),
        (Style::Csv, "\"'\"\"/\t\u{1}\"", r#""(nan,'""x""""')""#),
        (Style::Json, r#""'\"\/\t\u0001""#, r#"{"a":null,"b":"\"x\"\""}"#),
    ] {
        assert_eq!(respell(&String, "'\"/\t\u{1}", style).as_deref(), Ok(string));
        assert_eq!(respell(&named, r#"(nan, '"\x78""')"#, style).as_deref(), Ok(tuple));
    }
}

#[test]
fn what_does_not_fit_is_refused() {
    for (data_type, text, code) in [
        (UInt8, "300", Code::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE),
        (UInt32, "-1", Code::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE),
        (UInt32.nullable(), "1 ", Code::CANNOT_PARSE_TEXT),
        (Date, "2021-02-29", Code::CANNOT_PARSE_DATE),
        (Date, "1969-12-31", Code::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE),
        (DateTime(None), "2020-01-01 24:00:00", Code::CANNOT_PARSE_DATETIME),
        (DateTime64 { scale: 9, zone: None }, "2263-01-01", Code::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE),
        (Decimal { precision: 4, scale: 2 }, "100", Code::ARGUMENT_OUT_OF_BOUND),
        (DataType::array(String), "['a'", Code::CANNOT_READ_ARRAY_FROM_TEXT),
        (DataType::array(Int8), "[1]x", Code::CANNOT_READ_ARRAY_FROM_TEXT),
    ] {
        assert_eq!(respell(&data_type, text, Style::Raw), Err(code), "{text}");
    }
}

#[test]
fn floats_scale_by_their_shortest_form() {
    assert_eq!(decimal::from_f64(19.99, 2), Some(1999));
    assert_eq!(decimal::from_f32(-0.07, 9), Some(-70_000_000));
    assert_eq!(decimal::from_f64(1e-300, 2), Some(0));
    assert_eq!(decimal::from_f64(1e36, 2), None);
    assert_eq!(decimal::from_f64(f64::NAN, 2), None);
}

#[test]
fn the_calendar_counts_every_day() {
    let mut days = calendar::FOUR_DIGIT_YEARS;
    for (year, month) in (0..=9999).flat_map(|year| (1..=12).map(move |month| (year, month))) {
        for (day, number) in (1..=calendar::days_in_month(year, month)).zip(&mut days) {
            assert_eq!(calendar::civil_from_days(number), (year, month, day));
            assert_eq!(calendar::days_from_civil(year, month, day), number);
        }
    }
    assert_eq!((days.next(), calendar::civil_from_days(0)), (None, (1970, 1, 1)));
}
