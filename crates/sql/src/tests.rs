use staffa_types::{Code, Error};

use crate::ast::{Expr, Insert, InsertSource, Literal, Statement, StatementKind};
use crate::{find_values_end, parse_columns, parse_expression, parse_statement, parse_type};

fn statement(sql: &str) -> Statement {
    parse_statement(sql.as_bytes(), 0).unwrap_or_else(|error| panic!("{sql}: {error}")).unwrap().0
}

fn expr(sql: &str) -> Expr {
    let (expr, end) = parse_expression(sql.as_bytes(), 0).unwrap_or_else(|error| panic!("{sql}: {error}"));
    assert_eq!(end, sql.len(), "{sql}");
    expr
}

fn error(sql: &str) -> Error {
    parse_statement(sql.as_bytes(), 0).expect_err(sql)
}

/// Lines of `input => expected`; a line without an arrow expects itself.
fn cases(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(|line| line.split_once(" => ").unwrap_or((line, line)))
}

#[test]
fn expressions_have_clickhouse_headings_and_print_back() {
    let table = r#"
        1+2*3-4 => minus(plus(1, multiply(2, 3)), 4)
        COUNT(*) => COUNT()
        count(DISTINCT x) => countDistinct(x)
        count(*) FILTER (WHERE x>2) => countIf(greater(x, 2))
        quantile(0.5)(x)
        [1,2,(1,'a'),(7,),()] => [1, 2, (1, 'a'), (7), ()]
        [1.0,1e100,1e20,1e21,1e-7,1e-6,-0,-0.0,- 2,+4,.5] => [1., 1e100, 100000000000000000000., 1e21, 1e-7, 0.000001, 0, -0., -2, 4, 0.5]
        [0x10,0b11,1_000,0x1p2,010,-inf,NaN,TRUE,null] => [16, 3, 1000, 4., 10, -inf, nan, true, NULL]
        [18446744073709551616,-9223372036854775808] => [18446744073709552000., -9223372036854775808]
        -(3) => negate(3)
        ['a\'b','a''b','\w\n\x41',x'41',$a$'$a$] => ['a\'b', 'a\'b', '\\w\nA', 'A', '\'']
        x IN (1,2) => in(x, (1, 2))
        x NOT IN (1) => notIn(x, 1)
        x = ANY (SELECT 1) => in(x, _subquery_1)
        EXISTS (SELECT 1) => exists(_subquery_1)
        cast(x AS Enum('a'=1)) => CAST(x, 'Enum(\'a\' = 1)')
        CAST(x AS double precision) => CAST(x, 'DOUBLE PRECISION')
        -x::Decimal(9,2) => negate(CAST(x, 'Decimal(9, 2)'))
        -1.50::Float32 => CAST('-1.50', 'Float32')
        [1, -2]::Array(Int8) => CAST('[1, -2]', 'Array(Int8)')
        [1-2]::Array(Int8) => CAST([minus(1, 2)], 'Array(Int8)')
        CASE WHEN x THEN 1 END => multiIf(x, 1, NULL)
        CASE x WHEN 1 THEN 2 ELSE 3 END => caseWithExpression(x, 1, 2, 3)
        EXTRACT(minute FROM d) => toMinute(d)
        EXTRACT(s, 'a') => extract(s, 'a')
        (x AS y)+1 => plus(y, 1)
        t.1.2[3].a => tupleElement(arrayElement(tupleElement(tupleElement(t, 1), 2), 3), 'a')
        `a b`+"c" => plus(a b, c)
        arrayMap(z,w->z,a,a) => arrayMap(lambda(tuple(z, w), z), a, a)
        f(a,(z->z)) => f(a, lambda(tuple(z), z))
        x NOT BETWEEN 1 AND 2 AND y => and(or(less(x, 1), greater(x, 2)), y)
        (x AND x) AND x AND x => and(and(x, x), x, x)
        s||s||s => concat(s, s, s)
        x?1:2 => if(x, 1, 2)
        NOT (x)+1 => not(plus(x, 1))
        x=1 IS NULL => isNull(equals(x, 1))
        x IS NOT FALSE => isDistinctFrom(x, false)
        INTERVAL '1 day 2 hours' => (toIntervalDay(1), toIntervalHour(2))
        DATE '2020-01-01' - INTERVAL 3 MONTH => minus(toDate('2020-01-01'), toIntervalMonth(3))
        interval > date => greater(interval, date)
        SUBSTRING(s FROM 1 FOR 2) => substring(s, 1, 2)
        TRIM(LEADING 'a' FROM s) => trimLeft(s, 'a')
        POSITION('a' IN s) => position(s, 'a')
        DATE_DIFF(day,a,b) => dateDiff('day', a, b)
        timestampSub(hour,1,d) => minus(d, toIntervalHour(1))
        `trim`(`null`) => trim(null)
        1 /* a /* b */ */ + 2 => plus(1, 2)
    "#;
    for (sql, heading) in cases(table) {
        let parsed = expr(sql);
        assert_eq!(parsed.heading(), heading, "{sql}");
        assert_eq!(expr(&parsed.to_string()), parsed, "{sql}");
    }
}

fn random_expr(random: &mut fastrand::Rng, depth: usize) -> Expr {
    const LEAVES: &[&str] =
        &["1", "-1", "1.50", "-inf", "NULL", r"'\xff\\'", "x", "a.b", "`not`", "`from`", "date", "day", "(SELECT 1)"];
    const FUNCTIONS: &str = "plus minus multiply negate not and or equals in notLike isNull isDistinctFrom array tuple \
        arrayElement tupleElement if concat CAST position substring extract dateDiff dateAdd exists any interval f";
    if depth == 0 {
        return expr(random.choice(LEAVES).unwrap());
    }
    match random.usize(..10) {
        0 => Expr::Lambda {
            parameters: vec!["p".into(); random.usize(..3)],
            body: random_expr(random, depth - 1).into(),
        },
        1 => Expr::Alias { expr: random_expr(random, depth - 1).unaliased().clone().into(), name: "n".into() },
        2 => random_expr(random, 0),
        _ => {
            let name = random.choice(FUNCTIONS.split_whitespace().collect::<Vec<_>>()).unwrap();
            Expr::call(name, (0..random.usize(..4)).map(|_| random_expr(random, depth - 1)).collect())
        }
    }
}

#[test]
fn random_trees_print_back_and_their_prefixes_do_not_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let tree = random_expr(&mut random, 4);
        let text = tree.to_string();
        assert_eq!(expr(&text), tree, "{text}");
        let prefix = &text.as_bytes()[..random.usize(..text.len())];
        assert!(parse_expression(prefix, 0).map_or(true, |(_, end)| end <= prefix.len()));
    }
}

#[test]
fn statements_print_back() {
    let table = "
        WITH 1 AS a, q AS (SELECT 2) SELECT DISTINCT t.*, * EXCEPT (a, b) FROM d.t AS t FINAL PREWHERE a WHERE b
        select a b, from 'f.csv' c group by all with totals having 1 order by all desc => SELECT a AS b FROM 'f.csv' AS c GROUP BY ALL WITH TOTALS HAVING 1 ORDER BY ALL DESC
        SELECT from, to FROM t GROUP BY ROLLUP(a) => SELECT `from`, to FROM t GROUP BY a WITH ROLLUP
        SELECT 1 ORDER BY a NULLS FIRST LIMIT 1, 2 BY a LIMIT 3, 4 WITH TIES => SELECT 1 ORDER BY a ASC NULLS FIRST LIMIT 2 OFFSET 1 BY a LIMIT 4 OFFSET 3 WITH TIES
        SELECT 1 OFFSET 1 ROW FETCH NEXT 2 ROWS ONLY => SELECT 1 LIMIT 2 OFFSET 1
        SELECT 1 FROM a, b LEFT ANY JOIN c USING x LEFT ARRAY JOIN z AS y JOIN f(1) ON 1 => SELECT 1 FROM a CROSS JOIN b ANY LEFT JOIN c USING (x) LEFT ARRAY JOIN z AS y INNER JOIN f(1) ON 1
        SELECT 1 UNION ALL SELECT 2 UNION DISTINCT SELECT 3 UNION ALL SELECT 4 => (SELECT 1 UNION DISTINCT SELECT 2 UNION DISTINCT SELECT 3) UNION ALL SELECT 4
        SELECT ((SELECT 1) UNION ALL (SELECT 2)), ((SELECT 1) + 1) => SELECT (SELECT 1 UNION ALL SELECT 2), (SELECT 1) + 1
        SELECT 1 SETTINGS a = 1 FORMAT Null SETTINGS b = 'x' => SELECT 1 SETTINGS a = 1 FORMAT `Null` SETTINGS b = 'x'
        CREATE OR REPLACE TABLE t (`a` UInt8 NOT NULL DEFAULT 1 COMMENT 'c' CODEC(Delta, ZSTD(3)), `b` ALIAS a + 1) ENGINE = M(a) PARTITION BY a % 2 ORDER BY (a, b) SETTINGS s = -1 COMMENT 'x'
        CREATE TABLE t (a int(11) unsigned, PRIMARY KEY a,) ORDER BY () ENGINE M() AS SELECT 1 => CREATE TABLE t (`a` INT UNSIGNED) ENGINE = M PRIMARY KEY a ORDER BY tuple() AS SELECT 1
        CREATE TABLE IF NOT EXISTS default.t AS d.u ENGINE = Memory
        CREATE DATABASE IF NOT EXISTS d ENGINE = Atomic
        DROP TABLE IF EXISTS a, d.b SYNC
        DROP DATABASE d
        TRUNCATE t => TRUNCATE TABLE t
        INSERT INTO t (a, b) SETTINGS s = 1 VALUES
        INSERT INTO TABLE FUNCTION file('a', CSV) (SELECT 1) => INSERT INTO FUNCTION file('a', CSV) SELECT 1
        OPTIMIZE TABLE t FINAL
        SET a = 1.5, b = DEFAULT
        USE d
        EXPLAIN PIPELINE a = 1, b = 0 SELECT 1
        SHOW TABLES FROM d LIKE 'a%' => SHOW TABLES FROM d WHERE name LIKE 'a%'
        SHOW DATABASES
        SHOW CREATE t => SHOW CREATE TABLE t
        DESC numbers(1) => DESCRIBE TABLE numbers(1)
        EXISTS t => EXISTS TABLE t
        SYSTEM STOP MERGES d.t
    ";
    for (sql, printed) in cases(table) {
        assert_eq!(statement(sql).to_string(), printed);
        assert_eq!(statement(printed), statement(sql), "{sql}");
    }
}

#[test]
fn scripts_stop_at_data() {
    let sql = b"; SELECT '\xff'; INSERT INTO t VALUES (';') /* ; */ ; INSERT INTO t FORMAT TSV \r\n\t'\xff";
    let (first, next) = parse_statement(sql, 0).unwrap().unwrap();
    assert_eq!(first.to_string(), r"SELECT '\xFF'");
    let (_, data) = parse_statement(sql, next).unwrap().unwrap();
    let end = find_values_end(sql, data);
    assert_eq!(&sql[data..end], b"(';') /* ; */ ");
    let (last, data) = parse_statement(sql, end).unwrap().unwrap();
    let StatementKind::Insert(Insert { source, .. }) = last.kind else { panic!("not an INSERT") };
    assert_eq!(source, InsertSource::Data { format: "TSV".into(), offset: data });
    assert_eq!(&sql[data..], b"\t'\xff");
    assert_eq!(parse_statement(b" ; -- a\n# b\n// c\n;", 0), Ok(None));
}

#[test]
fn types_and_structures() {
    let text = "Tuple(a Array(Nullable(String)), `b c` Enum8('x' = -1), DOUBLE PRECISION, DateTime64(3, 'UTC'))";
    assert_eq!(parse_type(text.as_bytes()).unwrap().to_string(), text);
    assert_eq!(parse_type(b"UInt8 x").unwrap_err().code(), Code::SYNTAX_ERROR);
    let columns = parse_columns(b"a UInt8, n.b String").unwrap();
    assert_eq!(columns.iter().map(ToString::to_string).collect::<Vec<_>>(), ["`a` UInt8", "`n.b` String"]);
    assert!(matches!(expr("-1_0.10"), Expr::Literal(Literal::Float(float)) if float.text == "-10.10"));
}

#[test]
fn errors_show_the_place() {
    let message =
        "Syntax error at line 2, column 9: expected an expression, found ')'\n '\u{fffd}é' + ) x\n        ^\n";
    assert_eq!(error("SELECT\n\t'\x1bé' + ) x\nFROM t").message(), message);
    assert!(error(&format!("SELECT {0} ) {0}", "1,".repeat(1000))).message().len() < 400);
    for sql in ["SELECT", "SELECT 'a", "SELECT 1 /*", "SELECT FROM t", "SELECT 1 2", "SELECT 1 -> 2", r"SELECT '\xz'"] {
        assert_eq!(error(sql).code(), Code::SYNTAX_ERROR, "{sql}");
    }
    let table = "
        SELECT sum(x) OVER () => OVER
        SELECT 1 ORDER BY x WITH FILL => WITH FILL
        SELECT 1 FROM t SAMPLE 0.1 => SAMPLE
        ALTER TABLE t DROP COLUMN a => ALTER
        CREATE VIEW v AS SELECT 1 => CREATE VIEW
        CREATE TABLE t (a Int8) ORDER BY (a DESC) => ASC or DESC in a table's key
    ";
    for (sql, what) in cases(table) {
        assert_eq!(
            (error(sql).code(), error(sql).message()),
            (Code::NOT_IMPLEMENTED, &*format!("{what} is not implemented"))
        );
    }
}

#[test]
fn depth_is_bounded_and_width_is_not() {
    let check = || {
        let nest =
            |opening: &str, closing: &str, count| format!("SELECT {}1{}", opening.repeat(count), closing.repeat(count));
        let shapes =
            [("(", ")"), ("f(", ")"), ("[", "]"), ("NOT ", ""), ("", "+1"), ("1-(", ")"), ("", "::T"), ("x->", "")];
        for (opening, closing) in shapes {
            let deep = statement(&nest(opening, closing, 990));
            assert!(statement(&deep.to_string()) == deep);
            assert_eq!(error(&nest(opening, closing, 5000)).code(), Code::TOO_DEEP_RECURSION);
        }
        for opening in ["(SELECT ", "* FROM (SELECT ", "(dateAdd(day, 1, ", "CAST(1 AS Array(", "(CASE WHEN "] {
            let sql = if opening.starts_with("CAST") {
                format!("SELECT 1::{}", "A(".repeat(5000))
            } else {
                nest(opening, "", 5000)
            };
            assert_eq!(error(&sql).code(), Code::TOO_DEEP_RECURSION, "{opening}");
        }
        assert_eq!(error(&nest("(", &format!("{})", "+1".repeat(100)), 100)).code(), Code::TOO_DEEP_RECURSION);
        assert_eq!(error(&nest("(", " BETWEEN 1 AND 2)", 60)).code(), Code::TOO_BIG_AST);
        assert_eq!(expr(&format!("[{}]", "1,".repeat(100_000))).children().count(), 100_000);
        assert_eq!(expr(&format!("{}x", "x = 1 OR ".repeat(9_999))).children().count(), 10_000);
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}
