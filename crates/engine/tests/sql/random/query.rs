//! Random queries whose answer has only one right order.

use fastrand::Rng;

use super::pick;
use super::table::{Column, Family, Table};

// Functions of `$`, separated by `|`.
const OF_NUMBERS: &str = "$ + 1|$ - 200|100 - $|$ * 2|$ * -3|$ * 0|$ / 2|$ / -2|1 / $|-$|abs($)|intDiv($, 3)|intDiv($, -1)|\
    $ % 3|round($)|round($, -1)|floor($)|ceil($, -2)|trunc($)|toFloat32($)|toFloat64($)|toString($)|toBool($)|\
    least($, 2)|greatest($, 1)|ifNull($, 1)|toNullable($)|$ + 0.5|$ + inf|$ * inf|$ + 9223372036854775807";
const OF_EXACT_NUMBERS: &str = "toUInt8($)|toInt8($)|toInt16($)|toUInt32($)|toInt64($)|toUInt64($)|toInt128($)|\
    toDecimal128($, 1)|toDateTime($)|toDate($)";
const OF_TEXT: &str = "length($)|lower($)|substring($, 1, 2)|concat($, 'a')|toString($)|empty($)|notEmpty($)|\
    toUInt8OrNull($)|least($, 'ab')|ifNull($, 'a')|toLowCardinality($)";
const OF_DATES: &str = "toYear($)|toMonth($)|toYYYYMM($)|toYYYYMMDD($)|toISOYear($)|toDayOfWeek($)|toMonday($)|\
    toStartOfWeek($)|toStartOfMonth($)|toStartOfYear($)|toStartOfDay($)|toDate($)|toDate32($)|toDateTime($)|\
    toDateTime64($, 2)|$ + 1|$ - 1|addDays($, 1)|addMonths($, 1)|subtractYears($, 1)|toUInt16($)|toInt64($)|toString($)";
const OF_TIMES: &str = "toHour($)|toStartOfHour($)|toStartOfMinute($)|toStartOfFifteenMinutes($)|toYYYYMMDDhhmmss($)|\
    toStartOfInterval($, INTERVAL 2 HOUR)|toStartOfInterval($, INTERVAL 7 SECOND)|toTimezone($, 'Asia/Kolkata')|\
    addHours($, 1)|toUnixTimestamp($)|dateTrunc('day', $)";
const OF_NESTED: &str = "toString($)|materialize($)";

const NUMBERS: &[&str] =
    &["0", "1", "-1", "0.1", "2.5", "255", "256", "-129", "1e30", "nan", "18446744073709551615", "NULL"];
const PATTERNS: &[&str] =
    &["", "%", "a%", "ab%", "a_", "%b", "%a%", "a%c", r"a\\%", r"a\xff%", r"\xff%", "a long%1", "1%"];
const COMPARISONS: &[&str] = &["=", "!=", "<", "<=", ">", ">="];

pub fn query(rng: &mut Rng, table: &Table) -> String {
    let filter = condition(rng, table, 2);
    let maybe_filter = if rng.bool() { &filter } else { "1" };
    let [a, b, c] = [(); 3].map(|()| Term::new(rng, table).text);
    let limit = format!("LIMIT {} OFFSET {}", pick(rng, &[1, 3, 10, 1000]), pick(rng, &[0, 0, 2]));
    let [first, second] = [(); 2].map(|()| pick(rng, &["", "DESC", "NULLS FIRST", "DESC NULLS FIRST"]));
    let [key, other] = [(); 2].map(|()| &column(rng, table).name);
    // Zero and minus zero are two groups that sort as equal.
    let tie = if table.columns.iter().any(|column| column.name == *key && column.family == Family::Float) {
        ", 3"
    } else {
        ""
    };
    match rng.u8(..10) {
        0..4 => format!("SELECT count(), sum(intHash32(id)) FROM t WHERE {filter}"),
        4 => format!("SELECT id, {a}, {filter} FROM t WHERE {maybe_filter} ORDER BY id"),
        5 | 6 => format!("SELECT *, {c} FROM t WHERE {maybe_filter} ORDER BY {a} {first}, {b} {second}, id {limit}"),
        7 => format!(
            "SELECT {key}, {other}, count() AS n, sum(id + 1), min(id) AS m, uniqExact({c}) FROM t WHERE {maybe_filter} \
             GROUP BY 1, 2 ORDER BY n {first}, m {limit}"
        ),
        8 => {
            format!(
                "SELECT {key}, count(), max(id) FROM t WHERE {maybe_filter} GROUP BY 1 ORDER BY 1 {first}{tie} {limit}"
            )
        }
        _ => {
            format!("SELECT count(), min(id) AS m, count({c}) FROM t WHERE {maybe_filter} GROUP BY {a}, {b} ORDER BY m")
        }
    }
}

fn condition(rng: &mut Rng, table: &Table, depth: u8) -> String {
    if depth > 0 && rng.bool() {
        let [left, right] = [(); 2].map(|()| condition(rng, table, depth - 1));
        return format!("({}({left} {} {right}))", pick(rng, &["", "", "NOT "]), pick(rng, &["AND", "OR"]));
    }
    let term = Term::new(rng, table);
    let [x, y] = [(); 2].map(|()| term.constant(rng));
    let (text, not, comparison) = (&term.text, pick(rng, &["", "NOT "]), pick(rng, COMPARISONS));
    let is_text = term.column.family == Family::Text;
    match rng.u8(..12) {
        0 => format!("({text} IS {not}NULL)"),
        1 | 2 => format!("({text} {not}IN ({x}, {y}))"),
        3 => format!("({text} {not}BETWEEN {x} AND {y})"),
        4 => format!("({not}({x} {comparison} {text}))"),
        5 => format!("({text} {comparison} {})", Term::of(rng, term.column).text),
        6 | 7 if is_text => format!("({} {not}LIKE '{}')", term.column.name, pick(rng, PATTERNS)),
        8 if is_text => format!("({not}startsWith({}, {}))", term.column.name, pick(rng, &term.column.values)),
        _ => format!("({not}({text} {comparison} {x}))"),
    }
}

fn column<'a>(rng: &mut Rng, table: &'a Table) -> &'a Column {
    &table.columns[rng.usize(..table.columns.len())]
}

/// A column, or a function of one.
struct Term<'a> {
    column: &'a Column,
    function: &'static str,
    text: String,
}

impl<'a> Term<'a> {
    fn new(rng: &mut Rng, table: &'a Table) -> Self {
        let column = column(rng, table);
        Self::of(rng, column)
    }

    fn of(rng: &mut Rng, column: &'a Column) -> Self {
        let lists: &[&str] = match column.family {
            _ if rng.u8(..3) == 0 => &["$"],
            Family::Integer | Family::Decimal | Family::Float => &[OF_NUMBERS, OF_EXACT_NUMBERS],
            Family::Text => &[OF_TEXT],
            Family::Date => &[OF_DATES],
            Family::Time => &[OF_DATES, OF_TIMES],
            Family::Nested => &[OF_NESTED],
        };
        let function = pick(rng, &lists.iter().flat_map(|list| list.split('|')).collect::<Vec<_>>());
        Self { column, function, text: format!("({})", function.replace('$', &column.name)) }
    }

    /// Mostly a value that the term takes in some row.
    fn constant(&self, rng: &mut Rng) -> String {
        if matches!(self.column.family, Family::Integer | Family::Decimal | Family::Float) && rng.u8(..4) == 0 {
            return pick(rng, NUMBERS).into();
        }
        let data_type = self.column.data_type.replace('\'', "''");
        let value = format!("CAST({}, '{data_type}')", pick(rng, &self.column.values));
        format!("({})", self.function.replace('$', &value))
    }
}
