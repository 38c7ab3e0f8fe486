use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use staffa_disk::{Disk, LocalDisk, MemoryDisk};
use staffa_types::{Code, Result};

use super::*;

const FOLDER: &str = "/var/db";
const LOG: &str = "/var/db/commit.log";

fn open(disk: &MemoryDisk) -> Result<Journal> {
    Journal::open(Arc::new(disk.clone()), Path::new(FOLDER))
}

fn code<T>(result: Result<T>) -> Option<Code> {
    result.err().map(|error| error.code())
}

fn create() -> Vec<Change> {
    let table = Change::CreateTable { id: 7, database: "d".into(), name: "t".into(), definition: "x".into() };
    vec![Change::CreateDatabase { name: "d".into() }, table]
}

fn add(block: u64) -> Change {
    let contents = block.is_multiple_of(2).then(|| vec![block as u8; 20].into());
    let part = PartRecord { name: block.to_string(), rows: 1, bytes: 2, time: 3, contents };
    Change::AddPart { table: 7, part, next_block: block + 1 }
}

fn remove(block: u64) -> Change {
    Change::RemovePart { table: 7, name: block.to_string() }
}

fn with_table(disk: &MemoryDisk) -> Result<Journal> {
    let journal = open(disk)?;
    journal.commit(create())?;
    Ok(journal)
}

/// The live parts, or `None` before there is a table.
type Model = Option<BTreeSet<u64>>;

fn parts(journal: &Journal) -> Model {
    Some(journal.state().table(7)?.parts().map(|part| part.name.parse().unwrap()).collect())
}

/// Carries on through failures, and returns what a restart may find: the acknowledged model, then any in doubt.
fn run_workload(disk: &MemoryDisk, seed: u64) -> Vec<Model> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut allowed = vec![None];
    let Ok(mut journal) = open(disk) else { return allowed };
    for block in (0..40).step_by(2) {
        let mut next = allowed[0].clone().unwrap_or_default();
        let mut changes = if allowed[0].is_none() { create() } else { Vec::new() };
        changes.extend(rng.bool().then(|| next.pop_first()).flatten().map(remove));
        changes.extend([add(block), add(block + 1)]);
        next.extend([block, block + 1]);
        match code(journal.commit(changes)) {
            None => allowed = vec![Some(next)],
            Some(Code::UNKNOWN_STATUS_OF_TRANSACTION) => allowed.push(Some(next)),
            Some(code) => assert_eq!(code, Code::NOT_ENOUGH_SPACE),
        }
        assert_eq!(parts(&journal), allowed[0]);
        match rng.u8(..8) {
            0 | 1 => _ = journal.checkpoint(),
            2 | 3 => {
                if rng.bool() && journal.close().is_ok() {
                    allowed.truncate(1);
                }
                drop(journal);
                let Ok(reopened) = open(disk) else { return allowed };
                journal = reopened;
                assert!(allowed.contains(&parts(&journal)));
                allowed = vec![parts(&journal)];
            }
            _ => {}
        }
    }
    allowed
}

/// Cuts the power at every step of recovery and of the first commit after it.
fn check_recovery(disk: &MemoryDisk, allowed: &[Model]) -> Result<()> {
    for step in 0.. {
        let disk = disk.power_cut();
        disk.fail_after(step);
        let mut seen = None;
        let finished = open(&disk).and_then(|journal| {
            seen = Some(parts(&journal));
            journal.commit(vec![Change::CreateDatabase { name: "later".into() }])
        });
        let journal = open(&disk.torn_power_cut(step))?;
        assert!(allowed.contains(&parts(&journal)) && seen.is_none_or(|seen| seen == parts(&journal)));
        if finished.is_ok() {
            assert!(journal.state().has_database("later"));
            break;
        }
    }
    Ok(())
}

#[test]
fn acknowledged_commits_survive_a_failure_at_every_step() -> Result<()> {
    for seed in 0..2 {
        let whole = MemoryDisk::new();
        run_workload(&whole, seed);
        for step in 0..=whole.operations() {
            for failures in [1, 2, 4, u64::MAX] {
                let disk = MemoryDisk::new();
                disk.fail_some(step, failures);
                let allowed = run_workload(&disk, seed);
                assert!(allowed.contains(&parts(&open(&disk.power_cut())?)));
                for luck in 0..8 {
                    assert!(allowed.contains(&parts(&open(&disk.torn_power_cut(step * 8 + luck))?)));
                }
                if failures == u64::MAX {
                    check_recovery(&disk.torn_power_cut(step), &allowed)?;
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_flipped_byte_is_reported_or_loses_nothing() -> Result<()> {
    for clean in [false, true] {
        let disk = MemoryDisk::new();
        let journal = with_table(&disk)?;
        journal.commit(vec![add(1), add(2)])?;
        if clean {
            journal.close()?;
        }
        let expected = journal.state();
        drop(journal);
        let good = disk.read(Path::new(LOG))?;
        for offset in 0..good.len() {
            let mut bad = good.clone();
            bad[offset] ^= 1 << (offset % 8);
            disk.write(Path::new(LOG), &bad)?;
            if !clean && offset >= good.len() - frame::HEADER_SIZE {
                assert_eq!(open(&disk)?.state(), expected, "only the last witness is lost");
            } else {
                let error = open(&disk).err().unwrap();
                assert!(error.code() == Code::CORRUPTED_DATA && error.message().contains(LOG));
            }
        }
    }
    Ok(())
}

#[test]
fn a_folder_that_is_locked_newer_or_without_its_log_is_refused() -> Result<()> {
    let disk = MemoryDisk::new();
    let journal = with_table(&disk)?;
    assert_eq!(code(open(&disk)), Some(Code::CANNOT_OPEN_FILE));
    journal.close()?;
    assert_eq!(code(journal.commit(vec![add(1)])), Some(Code::ABORTED));
    disk.remove_file(Path::new(LOG))?;
    assert_eq!(code(open(&disk)), Some(Code::FILE_DOESNT_EXIST));
    let version = Path::new("/var/db/format_version");
    disk.write(version, b"2\n")?;
    assert_eq!(code(open(&disk)), Some(Code::UNKNOWN_FORMAT_VERSION));
    disk.remove_file(version)?;
    disk.create_dir_all(Path::new("/var/db/data/7"))?;
    assert_eq!(code(open(&disk)), Some(Code::FILE_DOESNT_EXIST));
    Ok(())
}

#[test]
fn refused_commits_and_idle_stops_write_nothing() -> Result<()> {
    let disk = MemoryDisk::new();
    with_table(&disk)?.close()?;
    let journal = open(&disk)?;
    let (operations, state) = (disk.operations(), journal.state());
    assert_eq!(code(journal.commit(vec![add(1), remove(2)])), Some(Code::NO_SUCH_DATA_PART));
    assert_eq!(code(journal.commit(vec![add(1), add(1)])), Some(Code::DUPLICATE_DATA_PART));
    assert_eq!(code(journal.commit(vec![Change::DropTable { id: 7 }, add(1)])), Some(Code::UNKNOWN_TABLE));
    journal.close()?;
    assert_eq!((disk.operations(), journal.state()), (operations, state));
    Ok(())
}

#[test]
fn undecided_commits_and_counters_survive_restarts() -> Result<()> {
    let disk = MemoryDisk::new();
    let journal = with_table(&disk)?;
    journal.commit(vec![add(1), add(2), add(4), Change::PartStored { table: 7, name: "4".into() }])?;
    journal.prepare("a", vec![remove(1), add(5)])?;
    journal.prepare("b", vec![remove(2), add(8)])?;
    assert_eq!(open(&disk.power_cut())?.state(), journal.state());
    journal.close()?;
    assert_eq!(open(&disk)?.state(), journal.state());

    let journal = open(&disk)?;
    assert_eq!((parts(&journal), journal.state().undecided().count()), (Some([1, 2, 4].into()), 2));
    for change in [remove(1), add(5), Change::DropDatabase { name: "d".into() }] {
        assert_eq!(code(journal.commit(vec![change])), Some(Code::PART_IS_TEMPORARILY_LOCKED));
    }
    journal.decide("a", Decision::Commit)?;
    journal.decide("b", Decision::Abort)?;
    assert_eq!(code(journal.decide("b", Decision::Commit)), Some(Code::INVALID_TRANSACTION));
    assert_eq!(parts(&open(&disk.power_cut())?), Some([2, 4, 5].into()));
    journal.checkpoint()?;
    assert_eq!(open(&disk.power_cut())?.state().table(7).unwrap().next_block, 9);
    journal.commit(vec![Change::DropTable { id: 7 }])?;
    journal.close()?;
    assert_eq!(open(&disk)?.state().highest_table_id(), 7);
    Ok(())
}

#[test]
fn a_group_shares_one_sync_and_one_fate() -> Result<()> {
    let disk = MemoryDisk::new();
    let journal = with_table(&disk)?;
    let before = disk.operations();
    let (first, second) = (journal.append(vec![add(1)])?, journal.append(vec![add(2)])?);
    assert_eq!(parts(&journal), Some([].into()));
    journal.wait_durable(first)?;
    journal.wait_durable(second)?;
    assert_eq!(disk.operations() - before, 3, "a write, a sync and a witness");

    let (third, fourth) = (journal.append(vec![add(3)])?, journal.append(vec![remove(3)])?);
    disk.fail_some(1, 1);
    assert_eq!(code(journal.wait_durable(fourth)), Some(Code::NOT_ENOUGH_SPACE));
    journal.commit(vec![add(4)])?;
    assert!(journal.wait_durable(third).is_err() && journal.wait_durable(second).is_ok());
    assert_eq!(parts(&open(&disk.power_cut())?), Some([1, 2, 4].into()));
    Ok(())
}

#[test]
fn threads_commit_while_checkpoints_run() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let journal = Journal::open(Arc::new(LocalDisk), folder.path())?;
    journal.commit(create())?;
    std::thread::scope(|scope| {
        for thread in 0..16 {
            let journal = &journal;
            scope.spawn(move || (0..20).for_each(|n| journal.commit(vec![add(thread * 20 + n)]).unwrap()));
        }
        (0..3).try_for_each(|_| journal.checkpoint())
    })?;
    drop(journal);
    assert_eq!(parts(&Journal::open(Arc::new(LocalDisk), folder.path())?), Some((0..320).collect()));
    Ok(())
}
