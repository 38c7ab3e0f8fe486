use super::*;

fn code<T>(result: Result<T>) -> Option<Code> {
    result.err().map(|error| error.code())
}

fn check_contract(disk: &dyn Disk, root: &Path) -> Result<()> {
    let at = |name: &str| root.join(name);
    assert_eq!(code(disk.create(&at("a/b/f"))), Some(Code::FILE_DOESNT_EXIST));
    disk.create_dir_all(&at("a/b"))?;
    disk.write(&at("a/b/f"), b"to be replaced")?;
    disk.write(&at("a/b/f"), b"hello there")?;
    disk.resume(&at("a/b/f"), 6)?.append(b"you")?;
    assert_eq!(code(disk.resume(&at("a/b/f"), 10)), Some(Code::CANNOT_READ_ALL_DATA));
    disk.rename(&at("a/b"), &at("c"))?;
    assert_eq!(disk.read(&at("c/f"))?, b"hello you");
    assert_eq!(code(disk.open(&at("c/f"))?.read_at(8, &mut [0; 2])), Some(Code::CANNOT_READ_ALL_DATA));
    assert_eq!(code(disk.open(&at("c"))), Some(Code::CANNOT_OPEN_FILE));
    assert!(disk.rename(&at("a"), &at("c")).is_err());
    assert_eq!(disk.list(root)?, ["a", "c"]);
    assert_eq!(disk.canonicalize(&at("a/../c"))?, disk.canonicalize(root)?.join("c"));

    let guard = disk.lock(&at("lock"))?;
    assert_eq!(code(disk.lock(&at("lock"))), Some(Code::CANNOT_OPEN_FILE));
    drop(guard);
    drop(disk.lock(&at("lock"))?);

    disk.remove_file(&at("lock"))?;
    disk.remove_dir_all(&at("c"))?;
    disk.remove_dir_all(&at("c"))?;
    assert!(!disk.exists(&at("c/f"))? && !disk.exists(&at("lock"))?);
    disk.sync_dir(root)
}

#[test]
fn both_disks_keep_the_contract() -> Result<()> {
    check_contract(&LocalDisk, tempfile::tempdir().unwrap().path())?;
    check_contract(&MemoryDisk::new(), Path::new("/"))
}

#[test]
fn a_power_cut_keeps_only_what_is_synced() -> Result<()> {
    let (disk, path) = (MemoryDisk::new(), Path::new("/f"));
    let mut file = disk.create(path)?;
    file.append(b"safe")?;
    file.sync()?;
    assert!(!disk.power_cut().exists(path)?);
    disk.sync_dir(Path::new("/"))?;
    file.append(b" and not")?;
    let torn = (0..32).map(|seed| disk.torn_power_cut(seed).read(path)).collect::<Result<Vec<_>>>()?;
    assert!(torn.iter().all(|bytes| bytes.starts_with(b"safe")) && torn.iter().any(|bytes| bytes.contains(&0)));
    disk.write(path, b"x")?;
    disk.remove_file(path)?;
    assert_eq!(disk.power_cut().read(path)?, b"safe");
    Ok(())
}

#[test]
fn writes_fail_on_request_and_reads_go_on() -> Result<()> {
    let (disk, path) = (MemoryDisk::new(), Path::new("/f"));
    disk.fail_after(1);
    assert_eq!(code(disk.write(path, b"abcd")), Some(Code::NOT_ENOUGH_SPACE));
    assert_eq!(code(disk.sync_file(path)), Some(Code::NOT_ENOUGH_SPACE));
    assert_eq!(disk.read(path)?, b"ab");
    disk.stop_failing();
    disk.sync_file(path)
}
