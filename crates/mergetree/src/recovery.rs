//! Making the first snapshot from the log, and clearing away the folders that the log does not name.
//!
//! Such a folder is deleted only if it is known to be unfinished, merged into a live part, or of a dropped table. Any
//! other is set aside in `detached/`. A part that the log names is taken on trust: if it is damaged or missing, the
//! queries that need it fail.

use std::collections::HashMap;
use std::path::Path;

use staffa_journal::{State, TableState};
use staffa_types::{Result, error};

use crate::folders::{DETACHED, TABLES, UNFINISHED};
use crate::store::Shared;
use crate::{Definition, PartName, Snapshot};

pub fn recover(shared: &Shared, bind: &dyn Fn(&str) -> Result<Definition>) -> Result<()> {
    let (state, mut snapshot, mut next_blocks) = (shared.journal.state(), Snapshot::default(), HashMap::new());
    state.databases().for_each(|name| snapshot.databases.insert_mut(name.to_owned(), Default::default()));
    for stored in state.tables() {
        let in_table =
            |error: staffa_types::Error| error.context(format_args!("in table {}.{}", stored.database, stored.name));
        let table =
            shared.table(Some(stored.id), &stored.database, &stored.name, bind(&stored.definition).map_err(in_table)?);
        let mut parts = Vec::new();
        for record in stored.parts() {
            let name = PartName::parse(&record.name)
                .ok_or_else(|| in_table(error!(BAD_DATA_PART_NAME, "Bad part name {}", record.name)))?;
            parts.push(shared.live_part(&table, name, record));
        }
        clear_table(shared, table.path(), stored, &parts.iter().map(|part| &part.name).collect::<Vec<_>>())?;
        next_blocks.insert(stored.id, stored.next_block);
        snapshot.set(table, parts);
    }
    clear_tables(shared, &state)?;
    shared.commits.restore(snapshot, next_blocks);
    Ok(())
}

fn list(shared: &Shared, folder: &Path) -> Result<Vec<String>> {
    if shared.disk.exists(folder)? { shared.disk.list(folder) } else { Ok(Vec::new()) }
}

fn clear_tables(shared: &Shared, state: &State) -> Result<()> {
    let tables = shared.root.join(TABLES);
    for name in list(shared, &tables)? {
        match name.parse::<u64>().ok().filter(|id| id.to_string() == name) {
            Some(id) if state.table(id).is_some() => {}
            Some(id) if id <= state.highest_table_id() => shared.disk.remove_dir_all(&tables.join(name))?,
            Some(_) => set_aside(shared, &tables, &name, &shared.root)?,
            None => {}
        }
    }
    Ok(())
}

fn clear_table(shared: &Shared, folder: &Path, table: &TableState, live: &[&PartName]) -> Result<()> {
    for name in list(shared, folder)? {
        let (record, parsed) = (table.part(&name), PartName::parse(&name));
        if record.is_some_and(|record| record.contents.is_none()) || table.is_held(&name) {
            continue;
        }
        // With a record, this is a copy of a part that the log still carries.
        let is_replaced = parsed.as_ref().is_some_and(|parsed| live.iter().any(|live| live.replaces(parsed)));
        if name.starts_with(UNFINISHED) || record.is_some() || is_replaced {
            shared.disk.remove_dir_all(&folder.join(name))?;
        } else if parsed.is_some() {
            set_aside(shared, folder, &name, folder)?;
        }
    }
    Ok(())
}

fn set_aside(shared: &Shared, folder: &Path, name: &str, home: &Path) -> Result<()> {
    let (disk, detached) = (&shared.disk, home.join(DETACHED));
    disk.create_dir_all(&detached)?;
    let mut target = detached.join(format!("unexpected_{name}"));
    for attempt in 1.. {
        if !disk.exists(&target)? {
            break;
        }
        target = detached.join(format!("unexpected_{name}_try{attempt}"));
    }
    tracing::warn!("No commit names {}; it is now {}", folder.join(name).display(), target.display());
    disk.sync_dir(home)?;
    disk.rename(&folder.join(name), &target)?;
    disk.sync_dir(&detached)?;
    disk.sync_dir(folder)
}
