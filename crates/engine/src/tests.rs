//! What SQL alone cannot reach.

use std::io::Cursor;

use crate::*;

fn run(engine: &Engine, script: &str) -> Result<String> {
    let mut text = Vec::new();
    Script::new(script.as_bytes(), None, Format::TSV).run(&mut engine.session(), &mut Formatted::new(&mut text))?;
    Ok(String::from_utf8(text).unwrap())
}

#[test]
fn tables_and_their_defaults_survive_reopening() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Engine::open(Options { path: Some(folder.path().into()), ..Options::default() }).unwrap();
    let engine = open();
    run(
        &engine,
        "CREATE TABLE t (c DEFAULT b * 2, a UInt8, b DEFAULT a + 1) ORDER BY a; INSERT INTO t VALUES (7, 1, NULL)",
    )
    .unwrap();
    engine.close().unwrap();
    let rows = run(&open(), "INSERT INTO t (a) FORMAT CSV\n2\n\nSELECT * FROM t ORDER BY a").unwrap();
    assert_eq!(rows, "7\t1\t2\n6\t2\t3\n");
}

#[test]
fn max_query_size_bounds_the_text_and_not_the_data() {
    let engine = Engine::open(Options::default()).unwrap();
    run(&engine, "CREATE TABLE t (a UInt8) ORDER BY a").unwrap();
    let execute = |sql: &str, rest: String| {
        let request = Request { rest: Some(Box::new(Cursor::new(rest))), ..Request::new(sql) };
        engine.session().execute(request, &mut Collected::default())
    };
    assert_eq!(
        execute("INSERT INTO t FOR", format!("MAT TSV\n{}", "1\n".repeat(200_000))).unwrap().written_rows,
        200_000
    );
    assert_eq!(execute("SELECT 1", " ".repeat(300_000) + "+ 1").unwrap_err().code(), Code::SYNTAX_ERROR);
}

#[test]
fn a_cancelled_statement_changes_nothing() {
    let engine = Engine::open(Options::default()).unwrap();
    let request =
        Request::new("CREATE TABLE t ORDER BY () AS SELECT number FROM system.numbers WHERE number % 1000003 = 1");
    let cancel = request.cancel.clone();
    std::thread::spawn(move || cancel.cancel());
    let error = engine.session().execute(request, &mut Collected::default()).unwrap_err();
    assert_eq!(error.code(), Code::QUERY_WAS_CANCELLED);
    assert_eq!(run(&engine, "EXISTS t").unwrap(), "0\n");
}

#[test]
fn files_stay_inside_their_folder() {
    let folder = tempfile::tempdir().unwrap();
    let inside = folder.path().join("inside");
    let engine = Engine::open(Options { path: None, files: FileAccess::Within(inside.clone()) }).unwrap();
    std::os::unix::fs::symlink(folder.path(), inside.join("link")).unwrap();
    for path in ["../a.csv", "link/a.csv", "absent/../../a.csv"] {
        let error = run(&engine, &format!("INSERT INTO FUNCTION file('{path}') SELECT 1")).unwrap_err();
        assert_eq!(error.code(), Code::DATABASE_ACCESS_DENIED);
    }
    let write = "INSERT INTO FUNCTION file('new/a.csv') SELECT 1; SELECT * FROM 'new/a.csv'";
    assert_eq!(run(&engine, write).unwrap(), "1\n");
    assert_eq!(run(&engine, write).unwrap_err().code(), Code::FILE_ALREADY_EXISTS);
}
