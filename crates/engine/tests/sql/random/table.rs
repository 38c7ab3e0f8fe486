//! A random table `t`, with a unique column `id` and values at the edges of each type.

use fastrand::Rng;

use super::pick;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Integer,
    Float,
    Decimal,
    Text,
    Date,
    Time,
    Nested,
}

/// Each type's values, separated by `|`. The times surround changes of the zones' clocks.
#[rustfmt::skip]
const TYPES: &[(&str, Family, &str)] = &[
    ("Bool", Family::Integer, "true|false"),
    ("UInt8", Family::Integer, "0|1|2|3|100|127|128|254|255"),
    ("Int8", Family::Integer, "-128|-127|-2|-1|0|1|2|100|127"),
    ("UInt16", Family::Integer, "0|1|2|255|256|257|32768|65535"),
    ("Int16", Family::Integer, "-32768|-129|-1|0|1|128|256|32767"),
    ("UInt32", Family::Integer, "0|1|255|65536|16777217|2147483648|4294967295"),
    ("Int32", Family::Integer, "-2147483648|-65536|-1|0|1|300|16777217|2147483647"),
    ("UInt64", Family::Integer, "0|1|256|4294967296|9007199254740993|9223372036854775808|18446744073709551615"),
    ("Int64", Family::Integer, "-9223372036854775808|-4294967296|-1|0|1|256|9007199254740993|9223372036854775807"),
    ("UInt128", Family::Integer, "0|1|18446744073709551616|340282366920938463463374607431768211455"),
    ("Int128", Family::Integer, "-170141183460469231731687303715884105728|-1|0|1|170141183460469231731687303715884105727"),
    ("Float32", Family::Float, "nan|-inf|inf|0|0.1|-0.5|1|2.5|255.5|16777216|3e38"),
    ("Float64", Family::Float, "nan|-inf|inf|0|-0.|0.1|-0.5|1|2.5|-300|9007199254740992|1e300"),
    ("Decimal(9, 2)", Family::Decimal, "-9999999.99|-1.5|-0.01|0|0.07|0.1|1|2.5|256|9999999.99"),
    ("Decimal(18, 4)", Family::Decimal, "-99999999999999.9999|-0.5|0|0.0001|0.1|1|300.25|99999999999999.9999"),
    ("Decimal(38, 10)", Family::Decimal, "-1000000000000000000000|-1|0|0.1|2.5|1000000000000000000000.0000000001"),
    ("String", Family::Text, r"''|'a'|'a\0'|'ab'|'abc'|'a%'|'a\xff'|'a\xffb'|'b'|'B'|'é'|'\xff'|'\xff\xff'"),
    ("String", Family::Text, "''|'1'|'10'|'2'|'a long common prefix'|'a long common prefix 1'|'a long common prefix 2'"),
    ("Date", Family::Date, "'1970-01-01'|'1970-01-05'|'2023-12-31'|'2024-01-30'|'2024-01-31'|'2024-02-29'|'2024-03-01'|'2149-06-06'"),
    ("Date32", Family::Date, "'1900-01-01'|'1969-12-31'|'1970-01-01'|'2024-01-31'|'2024-02-29'|'2149-06-07'|'2299-12-31'"),
    ("DateTime", Family::Time, "0|1|3600|86399|1706659199|1706659200|1706745599|1709251199|1709251200|4294967295"),
    ("DateTime('America/New_York')", Family::Time, "0|1710053999|1710054000|1730611800|1730613599|1730613600|1730615400|1730617200"),
    ("DateTime('America/St_Johns')", Family::Time, "1289096999|1289097000|1289097059|1289097060|1289098800|1289100600|1289104200"),
    ("DateTime('Australia/Lord_Howe')", Family::Time, "1712413800|1712415599|1712415600|1712416500|1712417400|1728142199|1728142200"),
    ("DateTime64(3)", Family::Time, "'1900-01-01 00:00:00'|'1969-12-31 23:59:59.999'|'1970-01-01 00:00:00.001'|'2024-02-29 23:59:59.5'|'2024-03-01 00:00:00'|'2200-01-01 12:00:00'"),
    ("DateTime64(6, 'Europe/Berlin')", Family::Time, "'1950-06-01 00:00:00'|'2024-03-31 01:59:59.999999'|'2024-03-31 03:00:00'|'2024-10-27 02:30:00'|'2024-10-27 03:00:00'"),
    ("Array(Nullable(Int8))", Family::Nested, "[]|[0]|[1]|[1, 2]|[-1, 2, 3]|[NULL]"),
    ("Tuple(UInt8, String)", Family::Nested, "(0, '')|(0, 'a')|(1, '')|(1, 'b')|(255, 'a')"),
];

pub struct Column {
    pub name: String,
    pub data_type: String,
    pub family: Family,
    pub values: Vec<&'static str>,
}

pub struct Table {
    pub columns: Vec<Column>,
}

impl Table {
    pub fn new(rng: &mut Rng) -> Self {
        Self { columns: (0..6).map(|index| Column::new(rng, format!("c{index}"))).collect() }
    }

    /// The statements that make the table and leave it in several parts.
    pub fn setup(&self, rng: &mut Rng) -> String {
        let columns: Vec<_> =
            self.columns.iter().map(|column| format!("{} {}", column.name, column.data_type)).collect();
        // Long granules are stored as runs and dictionaries, and short ones give many bounds.
        let (granularity, most_rows) = pick(rng, &[(1, 50), (2, 100), (3, 100), (8, 100), (64, 400), (512, 1200)]);
        let can_partition = matches!(self.columns[3].family, Family::Integer | Family::Text | Family::Date);
        let partition = pick(rng, &["tuple()", "tuple()", "id % 2", if can_partition { "c3" } else { "tuple()" }]);
        let mut sql = format!(
            "CREATE TABLE t (id UInt32, {}) ENGINE = MergeTree PARTITION BY {partition} ORDER BY {} \
             SETTINGS index_granularity = {granularity}, min_bytes_for_wide_part = {}, allow_nullable_key = 1;\n\
             SYSTEM STOP MERGES t;\n",
            columns.join(", "),
            pick(rng, &["tuple()", "id", "c0", "(c0, c1)", "(c0, c1, c2)", "(id % 3, c0)"]),
            pick(rng, &[0, 1 << 30]),
        );
        let mut ids = 0..;
        for _ in 0..rng.usize(1..5) {
            let mut values: Vec<_> = self.columns.iter().map(|column| pick(rng, &column.values)).collect();
            let (count, run_length) = (rng.usize(1..most_rows), pick(rng, &[1, 2, 10, 40]));
            let rows = ids.by_ref().take(count).map(|id| {
                for (value, column) in values.iter_mut().zip(&self.columns) {
                    if rng.usize(..run_length) == 0 {
                        *value = pick(rng, &column.values);
                    }
                }
                format!("({id}, {})", values.join(", "))
            });
            sql += &format!("INSERT INTO t VALUES {};\n", rows.collect::<Vec<_>>().join(", "));
        }
        sql
    }
}

impl Column {
    fn new(rng: &mut Rng, name: String) -> Self {
        let (base, family, values) = pick(rng, TYPES);
        let (mut data_type, mut values) = (base.to_owned(), values.split('|').collect::<Vec<_>>());
        if family != Family::Nested && rng.u8(..3) == 0 {
            data_type = format!("Nullable({data_type})");
            values.push("NULL");
        }
        if matches!(family, Family::Text | Family::Integer | Family::Date) && rng.u8(..4) == 0 {
            data_type = format!("LowCardinality({data_type})");
        }
        Self { name, data_type, family, values }
    }
}
