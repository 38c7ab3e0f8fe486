use std::path::Path;
use std::sync::Arc;

use staffa_columns::{Batch, Column};
use staffa_disk::{Disk, MemoryDisk};
use staffa_expr::Expr;
use staffa_part::{Compression, Schema, SchemaSettings};
use staffa_plan::Segment;
use staffa_runtime::{Context, MemoryBudget, Pipeline, batches_source};
use staffa_types::{DataType, Field, Result};

use super::*;

/// One UInt64 column, which is the key. A part of 20 rows or more is Wide.
fn definition(text: &str) -> Result<Definition> {
    let settings = SchemaSettings { index_granularity: 8, min_bytes_for_wide_part: 160 };
    let schema = Schema::new(
        vec![(Field::new("n", DataType::UInt64), Compression::Lz4)],
        vec![Expr::input(0, DataType::UInt64)],
        settings,
    )?;
    Ok(Definition {
        text: text.into(),
        schema: Arc::new(schema),
        partition_key: Vec::new(),
        max_merge_bytes: u64::MAX,
        extra: Arc::new(()),
    })
}

fn open(disk: &Arc<MemoryDisk>) -> Result<Store> {
    let options = StoreOptions { cache_bytes: 0, memory: MemoryBudget::new("Server", None, None) };
    Store::open(disk.clone(), Path::new("/db"), options, &definition)
}

fn rows(version: &TableVersion) -> Vec<u64> {
    let mut rows = Vec::new();
    for part in version.parts.iter() {
        let mut reader = part.reader(0).unwrap();
        for granule in 0..part.data.granules().unwrap() {
            rows.extend(reader.read(granule, None).unwrap().flatten().values::<u64>());
        }
    }
    rows.sort_unstable();
    rows
}

/// The table's rows, or `None` if it does not exist.
type Model = Option<Vec<u64>>;

fn contents(store: &Store) -> Model {
    store.snapshot().table("d", "t").map(rows)
}

#[derive(Clone, Debug)]
enum Step {
    /// Replaces the table if there is one.
    Create(Vec<u64>),
    Insert(Vec<u64>),
    Optimize,
    Truncate,
    Drop,
}

impl Step {
    fn after(&self, model: &Model) -> Model {
        match self {
            Self::Create(rows) => Some(rows.clone()),
            Self::Insert(rows) => model.as_ref().map(|old| [&old[..], rows].concat()),
            Self::Optimize => model.clone(),
            Self::Truncate => model.as_ref().map(|_| Vec::new()),
            Self::Drop => None,
        }
    }

    fn run(&self, store: &Store) -> Result<()> {
        let (context, snapshot) = (Context::unlimited(1), store.snapshot());
        let mut transaction = store.begin(&context);
        let (table, rows) = match (self, snapshot.table("d", "t").map(|version| version.table.clone())) {
            (Self::Create(rows), old) => {
                if !snapshot.has_database("d") {
                    transaction.create_database("d");
                }
                old.inspect(|old| transaction.drop_table(old));
                (transaction.create_table("d", "t", definition("")?), &rows[..])
            }
            (_, None) => return Ok(()),
            (Self::Insert(rows), Some(table)) => (table, &rows[..]),
            (Self::Optimize, Some(table)) => return store.optimize(&context, &table, true),
            (step, Some(table)) => {
                if matches!(step, Self::Drop) {
                    transaction.drop_table(&table)
                } else {
                    transaction.truncate(&table)
                }
                (table, &[][..])
            }
        };
        let batches = rows.chunks(25).map(|rows| Batch::new(vec![Column::from(rows.to_vec())], rows.len())).collect();
        transaction.insert(
            &table,
            BlockLimits { rows: 1, bytes: 0, partitions: 0 },
            &Pipeline::new(batches_source(batches, None)),
        )?;
        transaction.commit()
    }
}

fn workload(seed: u64) -> Vec<Step> {
    let (mut random, mut next) = (fastrand::Rng::with_seed(seed), 0);
    let step = |index| {
        let count = [1, 3, 25, 60][random.usize(..4)];
        next += count;
        match random.u8(..12) {
            choice if index == 0 || choice == 0 => Step::Create((next - count..next).collect()),
            1 => Step::Truncate,
            2 if index > 7 => Step::Drop,
            2..=4 => Step::Optimize,
            _ => Step::Insert((next - count..next).collect()),
        }
    };
    (0..10).map(step).collect()
}

#[test]
fn a_power_cut_at_any_operation_loses_nothing_acknowledged() {
    for seed in 0..3 {
        for cut in 0.. {
            let disk = Arc::new(MemoryDisk::new());
            disk.fail_after(cut);
            let (mut acknowledged, mut in_doubt, mut finished) = (None, None, false);
            if let Ok(store) = open(&disk) {
                finished = workload(seed).iter().all(|step| {
                    in_doubt = step.after(&acknowledged);
                    step.run(&store).inspect(|()| acknowledged = in_doubt.clone()).is_ok()
                });
                assert_eq!(contents(&store), acknowledged);
                finished = finished && store.close().is_ok();
            }
            for survivor in [disk.power_cut(), disk.torn_power_cut(cut)] {
                let store = open(&Arc::new(survivor)).unwrap();
                let found = contents(&store);
                assert!(found == acknowledged || found == in_doubt, "seed {seed}, cut {cut}");
                let more = Step::Insert((1000..1030).collect());
                more.run(&store).and_then(|()| Step::Optimize.run(&store)).unwrap();
                assert_eq!(contents(&store), more.after(&found));
            }
            if finished {
                assert!(cut > 50);
                break;
            }
        }
    }
}

#[test]
fn a_snapshot_keeps_its_parts_and_a_clean_stop_leaves_only_live_ones() {
    let disk = Arc::new(MemoryDisk::new());
    let store = open(&disk).unwrap();
    Step::Create((0..53).collect()).run(&store).unwrap();
    let before = store.snapshot();
    Step::Optimize.run(&store).and_then(|()| Step::Insert(vec![53]).run(&store)).unwrap();
    store.shared().delete_discarded();
    assert_eq!(rows(before.table("d", "t").unwrap()), Vec::from_iter(0..53));
    drop(before);
    store.close().unwrap();
    assert_eq!(disk.list(Path::new("/db/data/1")).unwrap(), ["all_1_3_1", "all_4_4_0"]);

    disk.create_dir_all(Path::new("/db/data/1/all_9_9_0")).unwrap();
    assert_eq!(contents(&open(&disk).unwrap()), Some(Vec::from_iter(0..54)));
    assert_eq!(disk.list(Path::new("/db/data/1/detached")).unwrap(), ["unexpected_all_9_9_0"]);
}

#[test]
fn readers_see_each_insert_whole_and_once_while_merges_run() {
    let store = open(&Arc::new(MemoryDisk::new())).unwrap();
    Step::Create(Vec::new()).run(&store).unwrap();
    std::thread::scope(|scope| {
        for writer in 0..3 {
            let store = &store;
            scope.spawn(move || {
                for insert in (writer..60).step_by(3) {
                    Step::Insert((insert * 30..insert * 30 + 30).collect()).run(store).unwrap();
                    let seen = contents(store).unwrap();
                    assert!(seen.contains(&(insert * 30)));
                    assert!(seen.chunks(30).all(|rows| rows.iter().copied().eq(rows[0]..rows[0] + 30)));
                }
            });
        }
    });
    while store.shared().merge_in_background(u64::MAX) {}
    assert_eq!(contents(&store), Some(Vec::from_iter(0..1800)));
    assert!(store.snapshot().table("d", "t").unwrap().parts.len() < 60);
}
