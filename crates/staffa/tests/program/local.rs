//! `staffa local`.

use tempfile::tempdir;

use crate::harness::{local, local_in};

#[test]
fn standard_input_is_the_statements_or_the_data() {
    let folder = tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    assert_eq!(local(&["--path", path], "CREATE TABLE t (a UInt8, s String) ORDER BY a; SELECT 1").unwrap(), "1\n");
    local(&["--path", path, "--query", "INSERT INTO t FORMAT CSV"], "2,b\n1,a\n").unwrap();
    assert_eq!(local_in(folder.path(), "SELECT * FROM t ORDER BY a").unwrap(), "1\ta\n2\tb\n");
}

#[test]
fn the_first_error_ends_a_script() {
    let folder = tempdir().unwrap();
    let error = local_in(folder.path(), "CREATE DATABASE a; SELECT absent; CREATE DATABASE b").unwrap_err();
    assert!(error.starts_with("Code: 47. "), "{error}");
    assert_eq!(local_in(folder.path(), "EXISTS DATABASE a; EXISTS DATABASE b").unwrap(), "1\n0\n");
}

#[test]
fn the_tour_runs() {
    let tour = include_str!("../../../../examples/tour.sql");
    let shorter = tour.replace("numbers(3000000)", "numbers(30000)");
    assert_ne!(shorter, tour);
    let output = local(&["--echo", "--time", "--format", "PrettyCompact"], &shorter).unwrap();
    assert!(output.contains("│ 202501_1_1_0 │ 30000 │"), "{output}");
}
