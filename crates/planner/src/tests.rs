//! The shapes of plans, which the results of SQL tests cannot show.

use std::sync::Arc;
use std::time::SystemTime;

use staffa_columns::Batch;
use staffa_expr::{Environment, Expr, Registry};
use staffa_plan::{FastPaths, Plan, Storage, Table};
use staffa_sql::{ast, parse_statement};
use staffa_types::{Code, DataType, Field, Result, bail};

use crate::{Catalog, Planned, Planner, explain};

/// An empty table, and a catalog that gives it for any name.
#[derive(Clone)]
struct Empty(Vec<Field>);

impl Table for Empty {
    fn name(&self) -> String {
        "t".to_owned()
    }

    fn fields(&self) -> &[Field] {
        &self.0
    }

    fn storage(&self) -> Storage<'_> {
        Storage::Segments(&[])
    }
}

impl Catalog for Empty {
    fn table(&self, _: Option<&str>, _: &str) -> Result<Arc<dyn Table>> {
        Ok(self.one_row())
    }

    fn table_function(&self, _: &str, _: &[Expr]) -> Result<Arc<dyn Table>> {
        Ok(self.one_row())
    }

    fn one_row(&self) -> Arc<dyn Table> {
        Arc::new(self.clone())
    }

    fn run(&self, _: &Plan) -> Result<Vec<Batch>> {
        Ok(Vec::new())
    }

    fn check_inner_settings(&self, _: &[ast::Setting]) -> Result<()> {
        bail!(UNKNOWN_SETTING, "There are no settings")
    }
}

fn plan(sql: &str) -> Result<Planned> {
    let scalars = staffa_functions_core::functions().into_iter().chain(staffa_functions_math::functions());
    let registry = Registry::new(scalars.collect(), staffa_aggregates::functions());
    let environment = Environment { registry: &registry, now: SystemTime::UNIX_EPOCH, database: "db" };
    let columns =
        [("a", DataType::Int16), ("b", DataType::UInt64), ("s", DataType::String), ("d", DataType::decimal(9, 2)?)];
    let catalog = Empty(columns.map(|(name, data_type)| Field::new(name, data_type)).into());
    let ast::StatementKind::Query(query) = parse_statement(sql.as_bytes(), 0)?.unwrap().0.kind else { panic!("{sql}") };
    let planned = Planner::new(&environment, &catalog, FastPaths::default()).plan_query(&query)?;
    assert!(planned.plan.types().iter().eq(planned.fields.iter().map(|field| &field.data_type)), "{sql}");
    Ok(planned)
}

#[track_caller]
fn check(sql: &str, steps: &[&str]) {
    let lines = explain(&plan(sql).unwrap().plan);
    assert_eq!(lines.iter().map(|line| line.trim_start()).collect::<Vec<_>>(), steps);
}

#[test]
fn filters_reach_the_scan_in_order() {
    check("SELECT count(b) FROM t WHERE 1", &["Aggregate [count()]", "Scan t []"]);
    check(
        "SELECT s FROM (SELECT s, a + 1 AS x FROM t WHERE b > 2) WHERE x = 3 AND s != ''",
        &["Scan t [s] where [greater(b, 2), equals(plus(a, 1), 3), notEquals(s, '')]"],
    );
    check(
        "SELECT a, count() AS c FROM t GROUP BY 1 HAVING c > 1 AND a < 5",
        &["Filter greater(count(), 1)", "Aggregate [count()] by [a]", "Scan t [a] where [less(a, 5)]"],
    );
    check(
        "SELECT a FROM (SELECT a FROM t LIMIT 3) WHERE a IN (1, 2)",
        &["Filter in(a, (1,2))", "Limit 3", "Scan t [a]"],
    );
    check(
        "SELECT s FROM (SELECT s, a FROM t UNION ALL SELECT s, 7 FROM t) WHERE s = 'x'",
        &["Union", "Scan t [s] where [equals(s, 'x')]", "Scan t [s] where [equals(s, 'x')]"],
    );
}

#[test]
fn a_nondeterministic_value_is_computed_once() {
    check("SELECT rand() AS r FROM t WHERE r > 5", &["Filter greater(rand(), 5)", "Project [rand()]", "Scan t []"]);
}

#[test]
fn literals_are_exact_against_decimals() {
    check("WITH 0.06 AS x SELECT a FROM t WHERE d <= x + 0.01", &["Scan t [a] where [lessOrEquals(d, 0.07)]"]);
}

#[test]
fn a_sort_with_a_limit_reads_and_computes_the_rest_afterwards() {
    check(
        "SELECT s, a + 1 FROM t WHERE a > 0 ORDER BY b DESC LIMIT 10 OFFSET 5",
        &[
            "Project [s, plus(a, 1)]",
            "Fetch t [s, a]",
            "Limit 10 offset 5",
            "Sort [b DESC] limit 15",
            "Scan t [b, #row] where [greater(a, 0)] top-N by b DESC",
        ],
    );
}

#[test]
fn aggregations_do_only_what_is_needed() {
    check(
        "SELECT 1, a - 1, a, count() AS c FROM t GROUP BY 1, 2, 3 ORDER BY c DESC, a LIMIT 3",
        &[
            "Project [1, minus(a, 1), a, count()]",
            "Limit 3",
            "Sort [count() DESC, a] limit 3",
            "Project [count(), a]",
            "Aggregate [count()] by [a] keep top 3 with ties by count() DESC",
            "Scan t [a]",
        ],
    );
    check("SELECT s FROM t GROUP BY ALL LIMIT 2", &["Limit 2", "Aggregate [] by [s] keep any 2", "Scan t [s]"]);
    check(
        "SELECT sum(a + 2), sum(3 * a) FROM t",
        &[
            "Project [plus(sum(a), multiply(CAST(count() AS Int64), 2)), multiply(sum(a), 3)]",
            "Aggregate [sum(a), count()]",
            "Scan t [a]",
        ],
    );
    check("SELECT count() FROM t GROUP BY 'x'", &["Filter notEquals(count(), 0)", "Aggregate [count()]", "Scan t []"]);
}

#[test]
fn aliases_hide_columns_except_in_their_own_definition() {
    check(
        "SELECT a + 1 AS b, b + 2 AS a FROM t",
        &["Project [plus(plus(b, 2), 1), plus(plus(a, 1), 2)]", "Scan t [a, b]"],
    );
    check("WITH 1 AS x SELECT * FROM (SELECT x + 1 AS x FROM t)", &["Project [2]", "Scan t []"]);
    let fields = plan("SELECT db.t.a + 1, b + 1 AS b, t.b, * EXCEPT (a, b, d) FROM t").unwrap().fields;
    assert_eq!(fields.iter().map(|field| &field.name).collect::<Vec<_>>(), ["plus(a, 1)", "b", "t.b", "s"]);
}

#[test]
fn bad_queries_are_refused() {
    let chain = |count: usize, link: fn(usize) -> String| (1..count).map(link).collect::<Vec<_>>().join(", ");
    let doubling = chain(60, |n| format!("x{0} + x{0} AS x{n}", n - 1));
    let deep = chain(2000, |n| format!("x{} + 1 AS x{n}", n - 1));
    let unions = chain(40, |n| format!("q{n} AS (SELECT * FROM q{0} UNION ALL SELECT * FROM q{0})", n - 1));
    let cases = [
        (format!("SELECT b AS x0, {doubling} FROM t"), Code::TOO_BIG_AST),
        (format!("SELECT b AS x0, {deep} FROM t"), Code::TOO_DEEP_AST),
        (format!("SELECT x1999, b AS x0, {deep} FROM t"), Code::TOO_DEEP_AST),
        (format!("WITH {unions} SELECT * FROM q39"), Code::TOO_BIG_AST),
        ("SELECT x + 1 AS y, y + 1 AS x FROM t".into(), Code::UNKNOWN_IDENTIFIER),
        ("SELECT 1 AS x, 2 AS x".into(), Code::MULTIPLE_EXPRESSIONS_FOR_ALIAS),
        ("SELECT a, count() FROM t".into(), Code::NOT_AN_AGGREGATE),
        ("SELECT sum(a) AS x FROM t WHERE x > 1".into(), Code::ILLEGAL_AGGREGATION),
        ("SELECT (SELECT u.a FROM t) FROM t AS u".into(), Code::NOT_IMPLEMENTED),
        ("SELECT * FROM (SELECT 1 SETTINGS x = 1)".into(), Code::UNKNOWN_SETTING),
        ("SELECT CAST(1 AS Strng)".into(), Code::UNKNOWN_TYPE),
        ("SELECT CAST(1 AS Nullable(Array(INT)))".into(), Code::ILLEGAL_TYPE_OF_ARGUMENT),
    ];
    let check_all = move || {
        for (sql, code) in cases {
            assert_eq!(plan(&sql).err().map(|error| error.code()), Some(code), "{sql:.80}");
        }
    };
    std::thread::Builder::new().stack_size(staffa_runtime::STACK_BYTES).spawn(check_all).unwrap().join().unwrap();
}
