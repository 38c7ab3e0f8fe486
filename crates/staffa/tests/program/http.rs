//! The HTTP interface.

use std::fs;
use std::io::Cursor;

use tempfile::{TempDir, tempdir};
use ureq::SendBody;

use crate::harness::Server;

fn start() -> (TempDir, Server) {
    let folder = tempdir().unwrap();
    let server = Server::start(&folder.path().join("db"));
    (folder, server)
}

#[test]
fn a_query_comes_in_the_url_the_body_or_both() {
    let (_folder, server) = start();
    assert_eq!(server.get("/ping").ok(), "Ok.\n");
    assert_eq!(server.get("/").ok(), "Ok.\n");
    assert_eq!(server.get("/?query=SELECT 1%2B1").ok(), "2\n");
    assert_eq!(server.post("/?query=SELECT", "3").ok(), "3\n");
    assert_eq!(server.post("/?database=system", "SELECT * FROM one").ok(), "0\n");
    let reply = server.post("/?default_format=JSONEachRow", "SELECT 1 AS a");
    assert_eq!(reply.headers["content-type"], "application/x-ndjson; charset=UTF-8");
    assert_eq!(reply.ok(), "{\"a\":1}\n");
    assert_eq!(server.query("SELECT number FROM numbers(400000)").lines().count(), 400_000);
}

#[test]
fn a_session_keeps_its_settings_to_itself() {
    let (_folder, server) = start();
    let select = "SELECT 1, 2 FORMAT CSV";
    server.post("/?session_id=a", "SET format_csv_delimiter = '|'").ok();
    assert_eq!(server.post("/?session_id=a", select).ok(), "1|2\n");
    assert_eq!(server.post("/?session_id=a&format_csv_delimiter=:", select).ok(), "1:2\n");
    assert_eq!(server.post("/?session_id=b", select).ok(), "1,2\n");
    assert_eq!(server.post("/?session_id=c&session_check=1", select).failure(), (500, 372));
}

#[test]
fn errors_have_a_status_and_a_code() {
    let (_folder, server) = start();
    assert_eq!(server.post("/", "SELEC 1").failure(), (400, 62));
    assert_eq!(server.post("/", "SELECT * FROM absent").failure(), (404, 60));
    assert_eq!(server.post("/?no_such_setting=1", "SELECT 1").failure(), (404, 115));
    assert_eq!(server.post("/?user=other", "SELECT 1").failure(), (403, 516));
    assert_eq!(server.post("/", "CREATE TABLE t (a UInt8) ENGINE = Kafka").failure(), (501, 48));
}

#[test]
fn a_late_error_never_looks_like_a_whole_result() {
    let (_folder, server) = start();
    let sql = "SELECT number, intDiv(1, 900000 - number) FROM numbers(1000000) SETTINGS max_threads = 1";
    assert!(server.try_send(server.request("POST", "/").body(sql).unwrap()).is_err());
    assert_eq!(server.post("/?wait_end_of_query=1", sql).failure(), (500, 153));
}

#[test]
fn a_streamed_insert_is_all_or_nothing() {
    let (_folder, server) = start();
    server.query("CREATE TABLE t (a UInt32, s String) ORDER BY a");
    let rows: String = (0..200_000).map(|row| format!("{row},row {row}\n")).collect();
    let insert = |rows: String| {
        let target = "/?query=INSERT INTO t FORMAT CSV&min_insert_block_size_rows=50000";
        server.post(target, SendBody::from_owned_reader(Cursor::new(rows)))
    };
    let failed = insert(rows.clone() + "oops,x\n");
    assert_eq!(failed.failure().0, 400);
    assert!(failed.body.contains("in column a: in row 200001"), "{}", failed.body);
    assert_eq!(server.query("SELECT count() FROM system.parts"), "0\n");
    insert(rows).ok();
    assert_eq!(server.query("SELECT count(), sum(a), max(s) FROM t"), "200000\t19999900000\trow 99999\n");
}

#[test]
fn get_changes_nothing() {
    let (_folder, server) = start();
    assert_eq!(server.get("/?query=CREATE DATABASE d").failure().1, 164);
    assert_eq!(server.get("/?query=INSERT INTO FUNCTION file('a.csv') SELECT 1").failure().1, 164);
    assert_eq!(server.query("EXISTS DATABASE d"), "0\n");
}

#[test]
fn other_sites_are_refused() {
    let (_folder, server) = start();
    let send = |name: &str, value: &str| {
        server.try_send(server.request("POST", "/").header(name, value).body("SELECT 1").unwrap()).unwrap()
    };
    assert_eq!(send("origin", "http://site.example").failure(), (403, 497));
    assert_eq!(send("host", "site.example").failure(), (403, 497));
    assert_eq!(send("origin", &server.url).ok(), "1\n");
}

#[test]
fn file_reaches_only_user_files() {
    let (folder, server) = start();
    let (inside, outside) = (folder.path().join("db/user_files"), folder.path().join("outside.csv"));
    fs::write(inside.join("inside.csv"), "1\n").unwrap();
    fs::write(&outside, "2\n").unwrap();
    std::os::unix::fs::symlink(&outside, inside.join("link.csv")).unwrap();
    std::os::unix::fs::symlink(folder.path(), inside.join("up")).unwrap();
    assert_eq!(server.query("SELECT * FROM file('inside.csv')"), "1\n");
    for path in ["../../outside.csv", "link.csv", "up/outside.csv", outside.to_str().unwrap()] {
        assert_eq!(server.post("/", format!("SELECT * FROM file('{path}')")).failure().1, 291, "{path}");
        let write = format!("INSERT INTO FUNCTION file('{path}') SELECT 3");
        assert_eq!(server.post("/?engine_file_truncate_on_insert=1", write).failure().1, 291, "{path}");
    }
    assert_eq!(fs::read_to_string(outside).unwrap(), "2\n");
}
