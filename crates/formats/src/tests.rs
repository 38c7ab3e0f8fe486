use std::io::Cursor;

use staffa_columns::{BATCH_ROWS, Batch, Column};
use staffa_types::DataType::*;
use staffa_types::{Code, DataType, Field, Result, Value, Zone, error};

use crate::*;

type Text = std::string::String;

fn fields(columns: &[(&str, DataType)]) -> Vec<Field> {
    columns.iter().map(|(name, data_type)| Field::new(*name, data_type.clone())).collect()
}

fn stream(bytes: &[u8]) -> Input {
    Input::Stream(Box::new(Cursor::new(bytes.to_vec())))
}

/// The fields include the masks.
fn read(
    format: &str,
    input: Input,
    request: ReadRequest,
    settings: &FormatSettings,
) -> Result<(Vec<Field>, Vec<Batch>)> {
    let Opened { mut fields, masks, source } = reader(Format::from_name(format)?, input, request, settings)?;
    fields.extend(masks.iter().map(|_| Field::new("omitted", UInt8)));
    let (mut reader, mut batches) = (source.open(), Vec::new());
    while reader.claim()?.is_some() {
        while let Some(batch) = reader.read()? {
            batches.push(batch);
        }
    }
    Ok((fields, batches))
}

fn write(format: &str, (fields, batches): &(Vec<Field>, Vec<Batch>), settings: &FormatSettings) -> Vec<u8> {
    let (mut writer, mut out) = (writer(Format::from_name(format).unwrap(), fields, settings).unwrap(), Vec::new());
    batches.iter().for_each(|batch| writer.write(batch, &mut out).unwrap());
    writer.finish(&mut out).unwrap();
    out
}

fn convert(from: &str, bytes: &[u8], request: ReadRequest, to: &str) -> Result<Vec<u8>> {
    let settings = FormatSettings::default();
    Ok(write(to, &read(from, stream(bytes), request, &settings)?, &settings))
}

fn as_values(from: &str, bytes: impl AsRef<[u8]>, request: ReadRequest) -> Result<Text> {
    convert(from, bytes.as_ref(), request, "Values").map(|text| text.try_into().unwrap())
}

fn pair() -> ReadRequest {
    ReadRequest::new(&fields(&[("a", UInt8), ("b", String)]))
}

fn parse_type(name: &str) -> Result<DataType> {
    [String, UInt8].into_iter().find(|known| known.to_string() == name).ok_or(error!(UNKNOWN_TYPE, "{name}"))
}

fn infer(format: &str, input: &mut Input) -> Vec<Field> {
    infer_schema(Format::from_name(format).unwrap(), input, &FormatSettings::default(), &parse_type).unwrap()
}

fn every_type() -> (Vec<Field>, Vec<u8>) {
    let time = |scale| DateTime64 { scale, zone: Some(Zone::utc()) };
    let named = Tuple(fields(&[("a", Int8), ("b", String.nullable())]).into());
    let columns = [
        (Bool, "true", "false"),
        (UInt8, "200", "0"),
        (UInt16, "60000", "0"),
        (UInt32, "4000000000", "0"),
        (UInt64, "10000000000000000000", "0"),
        (UInt128, "340282366920938463463374607431768211455", "0"),
        (Int8, "-1", "1"),
        (Int16, "-2", "2"),
        (Int32.nullable(), "NULL", "3"),
        (Int64, "-4", "4"),
        (Int128.nullable(), "-5", "NULL"),
        (Float32, "1.1", "-0"),
        (Float64, "1e100", "2.5"),
        (Decimal { precision: 9, scale: 2 }, "1.5", "-0.01"),
        (Decimal { precision: 18, scale: 4 }, "-1.5", "0"),
        (Decimal { precision: 38, scale: 10 }, "1234567890123456789012.5", "0"),
        (String, r#"'a\'"\\\t\n,}é)'"#, "''"),
        (String.nullable().low_cardinality(), "NULL", "'x'"),
        (Date, "'2149-06-06'", "'1970-01-01'"),
        (Date32, "'1950-01-01'", "'2200-01-01'"),
        (time(3), "'1960-01-01 00:00:05.120'", "'2020-01-01 00:00:00.000'"),
        (time(9), "'2020-01-01 00:00:05.123456789'", "'1970-01-01 00:00:00.000000000'"),
        (DataType::null(), "NULL", "NULL"),
        (DataType::array(DataType::array(UInt8.nullable())), "[[1,NULL],[]]", "[]"),
        (DataType::tuple([UInt8, String]), "(1,'a')", "(2,'\"')"),
        (DataType::array(named), "[(1,NULL),(2,'b')]", "[]"),
    ];
    let (first, second): (Vec<_>, Vec<_>) = columns.iter().map(|column| (column.1, column.2)).unzip();
    let fields = columns.iter().zip(1..).map(|(column, number)| Field::new(format!("f{number}"), column.0.clone()));
    (fields.collect(), format!("({}),({})", first.join(","), second.join(",")).into_bytes())
}

#[test]
fn every_type_survives_every_format() {
    let (fields, values) = every_type();
    let lossless = |(name, format): &(&str, Format)| format.is_readable() && !name.contains("Raw");
    for (name, _) in Format::names().filter(lossless) {
        let bytes = convert("Values", &values, ReadRequest::new(&fields), name).unwrap();
        assert_eq!(
            as_values(name, bytes, ReadRequest::new(&fields)).unwrap(),
            str::from_utf8(&values).unwrap(),
            "{name}"
        );
    }
}

#[test]
fn output_is_clickhouses() {
    let columns =
        fields(&[("n", UInt64), ("s", String), ("u", UInt8.nullable()), ("t", DataType::tuple([Bool, Date]))]);
    let values = br"(0,'a\nbb',NULL,(true,'1970-01-02')),(500,'\xe6\x97\xa5\e/',1,(false,'1970-01-02'))";
    for (format, expected) in [
        ("TSVWithNames", "n\ts\tu\tt\n0\ta\\nbb\t\\N\t(true,'1970-01-02')\n500\t日\x1b/\t1\t(false,'1970-01-02')\n"),
        ("TSVRaw", "0\ta\nbb\t\\N\t(true,'1970-01-02')\n500\t日\x1b/\t1\t(false,'1970-01-02')\n"),
        (
            "CSVWithNames",
            "\"n\",\"s\",\"u\",\"t.1\",\"t.2\"\n0,\"a\nbb\",\\N,true,\"1970-01-02\"\n500,\"日\x1b/\",1,false,\"1970-01-02\"\n",
        ),
        (
            "JSONEachRow",
            r#"{"n":0,"s":"a\nbb","u":null,"t":[true,"1970-01-02"]}
{"n":500,"s":"日\u001B\/","u":1,"t":[false,"1970-01-02"]}
"#,
        ),
        (
            "PrettyCompact",
            "   ┌───n─┬─s────┬────u─┬─t────────────────────┐
1. │   0 │ a   ↴│ ᴺᵁᴸᴸ │ (true,'1970-01-02')  │
   │     │↳bb   │      │                      │
2. │ 500 │ 日␛/ │    1 │ (false,'1970-01-02') │
   └─────┴──────┴──────┴──────────────────────┘
",
        ),
    ] {
        assert_eq!(
            str::from_utf8(&convert("Values", values, ReadRequest::new(&columns), format).unwrap()),
            Ok(expected)
        );
    }
}

#[test]
fn settings_shape_the_output() {
    let mut settings = FormatSettings::default();
    settings.set("output_format_pretty_max_rows", "2").unwrap();
    settings.set("output_format_json_quote_64bit_integers", "1").unwrap();
    let batch = |number: u64| Batch::new(vec![vec![number].into()], 1);
    let table = (fields(&[("number", UInt64)]), (0..3).map(batch).collect());
    let expected =
        "   ┌─number─┐\n1. │      0 │\n   ─ ─ ─ ─ ─ \n3. │      2 │\n   └────────┘\nShowed 2 out of 3 rows.\n";
    assert_eq!(str::from_utf8(&write("PrettyCompact", &table, &settings)), Ok(expected));
    assert!(write("JSONEachRow", &table, &settings).starts_with(br#"{"number":"0"}"#));
    assert_eq!(settings.set("format_csv_delimiter", "ab").unwrap_err().code(), Code::BAD_ARGUMENTS);
    assert!(Format::from_name("Parqet").unwrap_err().message().ends_with("'Parquet'?"));
}

#[test]
fn files_are_read_as_people_save_them() {
    let utf16: Vec<_> = "\u{feff}a,b\r\n1,x\r\n2,é".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (format, bytes) in [
        ("CSV", &utf16[..]),
        ("CSV", "\u{feff}b,a\r\nString,UInt8\r\n x ,1\r\n\"é\" ,\"2\"\r\n\r\n".as_bytes()),
        ("CSVWithNames", "a,size,b\n1,5\" nail,x\n2,\"two\nlines\",é".as_bytes()),
        ("TSV", "1\tx\r\n2\t\\xc3\\xa9".as_bytes()),
        ("JSONEachRow", br#"[ {"b":"x", "z":{"y":["}"]}, "a":true}, {"a":"2","b":"\u00e9"} ]"#),
        ("Values", "(1, 'x' /* ) */) -- it's\n, (2,'é',);\n".as_bytes()),
    ] {
        assert_eq!(as_values(format, bytes, pair()).unwrap(), "(1,'x'),(2,'é')", "{format}");
    }
}

#[test]
fn bad_input_says_where_it_is() {
    for (format, text, place) in [
        ("CSV", "1,x\n300,y", "'300' as UInt8: it is outside the type's range: in column a: in row 2"),
        ("CSV", "1,\"x\n2,y\n", "in column b: in row 1"),
        ("CSV", "1,x\r2,y\r", "in column b: in row 1"),
        ("TSV", "1\tx\n2\n", "found 1 in '2\\n': in row 2"),
        ("TSV", "1\tx\ty\n", "in row 1"),
        ("CSV", "1,x\n,\r\n", "for a default: in column a: in row 2"),
        ("TSVWithNames", "a\tb\r1\tx\r", "a carriage return alone: 'a\\tb\\r1\\tx\\r'"),
        ("CSVWithNames", "a,bb\n1,x", "in the header"),
        ("JSONEachRow", r#"{"a":1}{"a":1,"bb":"x"}"#, "in row 2"),
        ("JSONEachRow", r#"{"a":1,"a":2}"#, "in row 1"),
        ("JSONEachRow", r#"{"a":1}{"a":1"#, "in row 2"),
        ("JSONEachRow", r#"[{"a":1},"#, "array of rows"),
        ("Values", "(1,'x'),(2)", "in row 2"),
        ("Values", "(1,'x'); SELECT", "in row 2"),
        ("Parquet", "PAR1", "too small. Size is 4 but need 8"),
    ] {
        let error = as_values(format, text, pair()).unwrap_err();
        assert!(error.message().ends_with(place), "{error}");
    }
}

#[test]
fn omitted_cells_are_reported() {
    let nullable = ReadRequest::new(&fields(&[("a", UInt8.nullable())]));
    let parquet = convert("Values", b"(7),(NULL)", nullable, "Parquet").unwrap();
    let request = |wanted: &[usize]| ReadRequest { wanted: wanted.to_vec(), with_default: vec![0, 1], ..pair() };
    for (format, text) in
        [("CSV", "7,\n\\N,"), ("JSONEachRow", r#"{"a":7}{"a":null,"z":1}"#), ("Values", "(7,DEFAULT),(NULL,null)")]
    {
        assert_eq!(as_values(format, text, request(&[1, 0])).unwrap(), "('',7,1,0),('',0,1,1)");
        assert_eq!(as_values(format, text, request(&[0])).unwrap(), "(7,0),(0,1)");
    }
    assert_eq!(as_values("Parquet", parquet, request(&[1, 0])).unwrap(), "('',7,1,0),('',NULL,1,1)");
}

#[test]
fn expressions_go_to_the_evaluator() {
    let evaluator: Evaluator = Box::new(|text, data_type| {
        assert_eq!(text, b"1 + (2), 'x')");
        Ok((Column::from_values(data_type, &[Value::Int(3)]), 7))
    });
    let request = ReadRequest { evaluator: Some(evaluator), ..pair() };
    assert_eq!(as_values("Values", "(1 + (2), 'x'), (4, 'y')", request).unwrap(), "(3,'x'),(4,'y')");
}

#[test]
fn long_inputs_are_cut_between_rows() {
    let rows = 2 * BATCH_ROWS + 1;
    let text =
        |row: usize| format!("\"{}\\\n',)}}", "x".repeat(if row == 9 { 300_000 } else { row % 23 })).into_bytes();
    let strings = (0..rows).map(text).collect::<staffa_columns::Strings>();
    let table = (fields(&[("s", String)]), vec![Batch::new(vec![strings.clone().into()], rows)]);
    let settings = FormatSettings::default();
    for format in ["CSV", "TSV", "JSONEachRow", "Values", "Parquet"] {
        let input = stream(&write(format, &table, &settings));
        let (_, batches) = read(format, input, ReadRequest::new(&table.0), &settings).unwrap();
        assert_eq!(batches.len(), 3);
        assert!(Batch::concat(&batches).columns[0].strings().iter().eq(strings.iter()), "{format}");
    }
}

#[test]
fn parquet_keeps_any_bytes_and_shares_dictionaries() {
    let strings = (0..2 * BATCH_ROWS).map(|row| [0xff, row as u8]).collect::<staffa_columns::Strings>();
    let seconds = Column::from(vec![5_u32]).repeat(strings.len());
    let table = (
        fields(&[("s", String), ("t", DateTime(None))]),
        vec![Batch::new(vec![strings.into(), seconds], 2 * BATCH_ROWS)],
    );
    let settings = FormatSettings::default();
    let input = stream(&write("Parquet", &table, &settings));
    let (fields, batches) = read("Parquet", input, ReadRequest::new(&table.0), &settings).unwrap();
    let (Column::Coded(first), Column::Coded(second)) = (&batches[0].columns[0], &batches[1].columns[0]) else {
        panic!()
    };
    assert_eq!(first.dictionary.id(), second.dictionary.id());
    assert_eq!(batches[1].columns[0].value(3), Value::String(vec![0xff, 3]));
    assert_eq!(
        (fields[1].data_type.to_string(), batches[0].columns[1].value(0)),
        ("DateTime64(3, 'UTC')".into(), Value::Int(5000))
    );
}

#[test]
fn schemas_are_inferred_and_then_read() {
    for (format, text, expected) in [
        (
            "CSV",
            "1,1.5,1e3,\"1\",true,2020-01-02,2020-01-02T03:04:05Z,\"[1,2]\",,00501\n-1,1,1,1,false,,2020-01-02,[],,1",
            "c1 Int64?, c2 Float64?, c3 String?, c4 String?, c5 Bool?, c6 Date?, c7 DateTime?, c8 Array(Int64?), c9 String?, \
             c10 String?",
        ),
        ("CSV", "1.2E+03,1e-05,TRUE\n1,1,False", "c1 Float64?, c2 Float64?, c3 Bool?"),
        ("CSV", "a,b,\nx,1,\n", "a String?, b Int64?,  String?"),
        ("CSV", "x,\ny,1\n", "c1 String?, c2 Int64?"),
        ("TSV", "a\tb\nx\t\ny\t1\n", "a String?, b Int64?"),
        ("CSV", "a,b\nx,y", "c1 String?, c2 String?"),
        ("CSV", "a,b\nx,1\nz,\n", "a String?, b Int64?"),
        ("CSV", "a,b\nString,UInt8\nx,1", "a String, b UInt8"),
        ("TSVWithNames", "a\tb\tc\n[1.5,1]\t[1,'a']\t18446744073709551615", "a Array(Float64?), b String?, c UInt64?"),
        (
            "JSONEachRow",
            r#"{"k":true,"l":1,"e":{"y":1,"x":"a"},"h":{},"t":"2020-01-02 03:04:05.1"} {"k":1,"l":"a","e":{"z":[1]}}"#,
            "k Int64?, l String?, e Tuple(x String?, y Int64?, z Array(Int64?)), h String?, t DateTime64(9)?",
        ),
    ] {
        let mut input = stream(text.as_bytes());
        let fields = infer(format, &mut input);
        let described: Vec<_> =
            fields.iter().map(|field| format!("{} {}", field.name, brief(&field.data_type))).collect();
        assert_eq!(described.join(", "), expected);
        assert!(read(format, input, ReadRequest::new(&fields), &FormatSettings::default()).unwrap().1[0].rows > 0);
    }
}

#[test]
fn the_wrong_separator_is_named() {
    for (format, text, separator) in [("CSV", "a;b\n1;2\n", "';'"), ("TSVWithNames", "a,b\n1,2\n", "','")] {
        let (format, mut input) = (Format::from_name(format).unwrap(), stream(text.as_bytes()));
        let error = infer_schema(format, &mut input, &FormatSettings::default(), &parse_type).unwrap_err();
        assert!(error.message().contains(separator), "{error}");
    }
}

/// `Nullable(T)` as `T?`.
fn brief(data_type: &DataType) -> Text {
    match data_type {
        Nullable(inner) => format!("{inner}?"),
        Array(element) => format!("Array({})", brief(element)),
        Tuple(elements) => {
            let elements: Vec<_> =
                elements.iter().map(|field| format!("{} {}", field.name, brief(&field.data_type))).collect();
            format!("Tuple({})", elements.join(", "))
        }
        _ => data_type.to_string(),
    }
}
