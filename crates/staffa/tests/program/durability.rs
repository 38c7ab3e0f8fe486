//! What a data folder keeps, and what it refuses.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use crate::harness::{Server, local_in};

const CREATE: &str = "CREATE TABLE t (n UInt64, noise UInt64) PARTITION BY n % 2 ORDER BY n";
/// Too large to travel in the commit log.
const LARGE_INSERT: &str = "INSERT INTO t SELECT number, intHash64(number) FROM numbers(300000)";

#[test]
fn acknowledged_inserts_survive_a_stop_and_a_kill() {
    let folder = tempdir().unwrap();
    let mut server = Server::start(folder.path());
    server.query(CREATE);
    for (round, is_killed) in (1..).zip([true, false, true]) {
        server.query(LARGE_INSERT);
        for row in 0..10 {
            server.query(&format!("INSERT INTO t VALUES ({row}, 1)"));
        }
        let totals = "SELECT count(), sum(n), sum(noise) FROM t";
        let before = server.query(totals);
        assert!(before.starts_with(&format!("{}\t", round * 300_010)), "{before}");
        if is_killed {
            drop(server);
        } else {
            assert!(server.terminate().success());
        }
        server = Server::start(folder.path());
        assert_eq!(server.query(totals), before);
    }
}

#[test]
fn a_failed_insert_leaves_no_rows_and_no_files() {
    let folder = tempdir().unwrap();
    let insert = "INSERT INTO t SELECT 299999 - toInt64(number), intHash64(number) FROM numbers(300001) \
                  SETTINGS min_insert_block_size_rows = 100000";
    let error = local_in(folder.path(), &format!("{CREATE}; {insert}")).unwrap_err();
    assert!(error.contains("in column n"), "{error}");
    assert_eq!(local_in(folder.path(), "SELECT count() FROM t").unwrap(), "0\n");
    let tables = fs::read_dir(folder.path().join("data")).unwrap();
    assert_eq!(tables.flat_map(|table| fs::read_dir(table.unwrap().path()).unwrap()).count(), 0);
}

#[test]
fn one_process_has_a_folder_at_a_time() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let error = local_in(folder.path(), "SELECT 1").unwrap_err();
    assert!(error.contains("lock"), "{error}");
    drop(server);
    assert_eq!(local_in(folder.path(), "SELECT 1").unwrap(), "1\n");
}

#[test]
fn a_damaged_file_is_named() {
    let folder = tempdir().unwrap();
    let load = format!("{CREATE}; {LARGE_INSERT}; SELECT path FROM system.parts LIMIT 1");
    let part = local_in(folder.path(), &load).unwrap();
    let files = fs::read_dir(Path::new(part.trim())).unwrap().map(|entry| entry.unwrap().path());
    let largest = files.max_by_key(|path| path.metadata().unwrap().len()).unwrap();
    let mut bytes = fs::read(&largest).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&largest, bytes).unwrap();
    let error = local_in(folder.path(), "SELECT * FROM t FORMAT Null").unwrap_err();
    assert!(error.contains(largest.to_str().unwrap()), "{error}");
}
