//! From written parts to visible ones: naming them, logging the commit and publishing the next snapshot.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use parking_lot::{Mutex, RwLock};
use staffa_journal::{Change, PartRecord, Sequence};
use staffa_part::{Folder, Location, Packed, Part, Written};
use staffa_types::{Code, Result, error};

use crate::folders::{OwnedFolder, UNFINISHED};
use crate::store::Shared;
use crate::{LivePart, PartName, Snapshot, Table};

/// A part of at most this many bytes travels in its commit, which spares it the syncs of a folder.
const LOGGED_PART_BYTES: usize = 256 << 10;

/// A part that is written and synced, but has no name yet. Dropping it deletes it.
pub struct NewPart {
    table: Arc<Table>,
    rows: u64,
    bytes: u64,
    content: Content,
}

enum Content {
    Logged(Packed),
    Folder(OwnedFolder),
}

pub enum Edit {
    CreateDatabase(String),
    DropDatabase(String),
    CreateTable(Arc<Table>),
    DropTable(Arc<Table>),
    /// The part takes the table's next block number.
    Insert {
        partition: String,
        part: NewPart,
    },
    Merge {
        sources: Vec<Arc<LivePart>>,
        name: PartName,
        part: NewPart,
    },
    /// The folder for a part that the log has carried so far.
    Store {
        logged: Arc<LivePart>,
        part: NewPart,
    },
    Truncate(Arc<Table>),
}

/// What a durable commit does to the snapshot.
enum Effect {
    CreateDatabase(String),
    DropDatabase(String),
    CreateTable(Arc<Table>),
    DropTable(Arc<Table>),
    Parts { table: Arc<Table>, removed: Vec<Arc<LivePart>>, added: Vec<Arc<LivePart>> },
}

#[derive(Default)]
pub struct Commits {
    visible: RwLock<Snapshot>,
    /// Held from naming a commit's parts until it has its place in the log.
    order: Mutex<Order>,
}

#[derive(Default)]
struct Order {
    next_blocks: HashMap<u64, u64>,
    /// Appended, and not yet published.
    pending: VecDeque<(Sequence, Vec<Effect>)>,
}

impl Commits {
    pub fn snapshot(&self) -> Snapshot {
        self.visible.read().clone()
    }

    pub fn restore(&self, snapshot: Snapshot, next_blocks: HashMap<u64, u64>) {
        *self.visible.write() = snapshot;
        self.order.lock().next_blocks = next_blocks;
    }
}

impl Shared {
    /// Gives `write` an unfinished folder. With `needs_folder`, even a small part ends up in it.
    pub fn write_part(
        &self,
        table: &Arc<Table>,
        needs_folder: bool,
        write: impl FnOnce(&Folder) -> Result<Written>,
    ) -> Result<NewPart> {
        let owned =
            OwnedFolder::new(table.path().join(format!("{UNFINISHED}{}", self.unfinished_number())), &self.signal);
        owned.set_obsolete(true);
        let folder = self.folder(owned.path());
        let Written { rows, bytes_on_disk, packed } = write(&folder)?;
        let content = match packed {
            Some(packed) if packed.0.len() <= LOGGED_PART_BYTES && !needs_folder => {
                owned.set_obsolete(false);
                Content::Logged(packed)
            }
            Some(packed) => packed.store(&folder).map(|()| Content::Folder(owned))?,
            None => Content::Folder(owned),
        };
        Ok(NewPart { table: table.clone(), rows, bytes: bytes_on_disk, content })
    }

    pub fn folder(&self, path: &Path) -> Folder {
        Folder { disk: self.disk.clone(), path: path.to_owned() }
    }

    pub fn live_part(&self, table: &Arc<Table>, name: PartName, record: &PartRecord) -> Arc<LivePart> {
        let path = table.path().join(&record.name);
        let (location, folder) = match &record.contents {
            Some(contents) => (Location::Packed(Packed(contents.clone())), None),
            None => (Location::Folder(self.folder(&path)), Some(OwnedFolder::new(path, &self.signal))),
        };
        let data = Arc::new(Part::new(table.definition.schema.clone(), location, self.cache.clone()));
        Arc::new(LivePart {
            name,
            rows: record.rows,
            bytes: record.bytes,
            time: record.time,
            data,
            folder,
            table: table.clone(),
        })
    }

    /// All of the edits or none. On success they are durable and visible.
    pub fn commit(&self, edits: Vec<Edit>) -> Result<()> {
        let dropped: Vec<u64> = edits
            .iter()
            .filter_map(
                |edit| if let Edit::DropTable(table) | Edit::Truncate(table) = edit { Some(table.id) } else { None },
            )
            .collect();
        let mut draft = Draft { shared: self, changes: Vec::new(), effects: Vec::new(), renamed: Vec::new() };
        let outcome = draft.append(edits).and_then(|sequence| {
            let outcome = self.journal.wait_durable(sequence);
            self.publish(&mut self.commits.order.lock(), sequence);
            outcome
        });
        if outcome.as_ref().is_err_and(|error| error.code() != Code::UNKNOWN_STATUS_OF_TRANSACTION) {
            // At once, because a merge that is tried again needs the same name.
            draft.renamed.iter().for_each(|part| drop(part.path().map(|path| self.disk.remove_dir_all(path))));
        }
        dropped.into_iter().for_each(|table| self.merges.cancel_background(table));
        self.signal.raise();
        outcome
    }

    /// Applies the pending commits up to `last`, waiting for any that are not yet settled.
    fn publish(&self, order: &mut Order, last: Sequence) {
        let mut snapshot = self.commits.snapshot();
        while let Some((sequence, effects)) = order.pending.pop_front_if(|(sequence, _)| *sequence <= last) {
            if self.journal.wait_durable(sequence).is_ok() {
                effects.into_iter().for_each(|effect| apply(effect, &mut snapshot));
            }
        }
        std::mem::swap(&mut *self.commits.visible.write(), &mut snapshot);
    }
}

struct Draft<'a> {
    shared: &'a Shared,
    changes: Vec<Change>,
    effects: Vec<Effect>,
    /// The parts whose folders have been given their final names.
    renamed: Vec<Arc<LivePart>>,
}

impl Draft<'_> {
    fn append(&mut self, edits: Vec<Edit>) -> Result<Sequence> {
        let Shared { commits, disk, journal, .. } = self.shared;
        let mut order = commits.order.lock();
        edits.into_iter().try_for_each(|edit| self.add(edit, &mut order))?;
        // The folders above a new part may be new too.
        let mut folders: Vec<&Path> =
            self.renamed.iter().flat_map(|part| part.table.path().ancestors().take(3)).collect();
        folders.sort_unstable();
        folders.dedup();
        folders.into_iter().try_for_each(|folder| disk.sync_dir(folder))?;
        let sequence = journal.append(std::mem::take(&mut self.changes))?;
        order.pending.push_back((sequence, std::mem::take(&mut self.effects)));
        Ok(sequence)
    }

    fn add(&mut self, edit: Edit, order: &mut Order) -> Result<()> {
        let (change, effect) = match edit {
            Edit::CreateDatabase(name) => (Change::CreateDatabase { name: name.clone() }, Effect::CreateDatabase(name)),
            Edit::DropDatabase(name) => (Change::DropDatabase { name: name.clone() }, Effect::DropDatabase(name)),
            Edit::DropTable(table) => (Change::DropTable { id: table.id }, Effect::DropTable(table)),
            Edit::CreateTable(table) => {
                let (database, name, definition) =
                    (table.database.clone(), table.name.clone(), table.definition.text.clone());
                (Change::CreateTable { id: table.id, database, name, definition }, Effect::CreateTable(table))
            }
            Edit::Insert { partition, part } => {
                let next = order.next_blocks.entry(part.table.id).or_insert(1);
                let block = std::mem::replace(next, *next + 1);
                return self.replace(
                    Vec::new(),
                    PartName { partition, min_block: block, max_block: block, level: 0 },
                    part,
                );
            }
            Edit::Merge { sources, name, part } => return self.replace(sources, name, part),
            Edit::Store { logged, part } => {
                let (table, (record, stored)) =
                    (logged.table.clone(), self.name(part, logged.name.clone(), logged.time)?);
                let change = Change::PartStored { table: table.id, name: record.name };
                (change, Effect::Parts { table, removed: vec![logged], added: vec![stored] })
            }
            Edit::Truncate(table) => {
                // It must name every part that the log has by now, visible or not.
                self.shared.publish(order, Sequence::MAX);
                let version = self.shared.commits.snapshot().version_of(&table).cloned();
                let removed =
                    version.ok_or_else(|| error!(UNKNOWN_TABLE, "Table {} was dropped", table.name))?.parts.to_vec();
                self.changes.extend(removed.iter().map(|part| removal(part)));
                self.effects.push(Effect::Parts { table, removed, added: Vec::new() });
                return Ok(());
            }
        };
        self.changes.push(change);
        self.effects.push(effect);
        Ok(())
    }

    fn replace(&mut self, removed: Vec<Arc<LivePart>>, name: PartName, part: NewPart) -> Result<()> {
        let now = self.shared.disk.now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let (table, next_block) = (part.table.clone(), name.max_block + 1);
        let (record, live) = self.name(part, name, now)?;
        self.changes.extend(removed.iter().map(|part| removal(part)));
        self.changes.push(Change::AddPart { table: table.id, part: record, next_block });
        match self.effects.last_mut() {
            Some(Effect::Parts { table: same, added, .. }) if same.id == table.id && removed.is_empty() => {
                added.push(live)
            }
            _ => self.effects.push(Effect::Parts { table, removed, added: vec![live] }),
        }
        Ok(())
    }

    fn name(&mut self, part: NewPart, name: PartName, time: u64) -> Result<(PartRecord, Arc<LivePart>)> {
        let contents = if let Content::Logged(packed) = &part.content { Some(packed.0.clone()) } else { None };
        let record = PartRecord { name: name.to_string(), rows: part.rows, bytes: part.bytes, time, contents };
        let live = self.shared.live_part(&part.table, name, &record);
        if let (Content::Folder(unfinished), Some(path)) = (&part.content, live.path()) {
            self.shared.disk.rename(unfinished.path(), path)?;
            unfinished.set_obsolete(false);
            self.renamed.push(live.clone());
        }
        Ok((record, live))
    }
}

fn removal(part: &LivePart) -> Change {
    Change::RemovePart { table: part.table.id, name: part.name.to_string() }
}

/// The log has checked the commit, so whatever it names is there.
fn apply(effect: Effect, snapshot: &mut Snapshot) {
    match effect {
        Effect::CreateDatabase(name) => snapshot.databases.insert_mut(name, Default::default()),
        Effect::DropDatabase(name) => {
            let tables = snapshot.databases.get(&name).into_iter().flat_map(|tables| tables.values());
            tables.for_each(|version| version.table.folder.set_obsolete(true));
            snapshot.databases.remove_mut(&name);
        }
        Effect::CreateTable(table) => {
            table.folder.set_obsolete(false);
            snapshot.set(table, Vec::new());
        }
        Effect::DropTable(table) => {
            table.folder.set_obsolete(true);
            snapshot.databases.get_mut(&table.database).map(|tables| tables.remove_mut(&table.name));
        }
        Effect::Parts { table, removed, mut added } => {
            // By name, since a part may have been given its folder after the commit's author saw it.
            for part in snapshot.version_of(&table).into_iter().flat_map(|version| version.parts.iter()) {
                match removed.binary_search_by(|other| other.name.cmp(&part.name)) {
                    Ok(_) => part.folder.iter().for_each(|folder| folder.set_obsolete(true)),
                    Err(_) => added.push(part.clone()),
                }
            }
            snapshot.set(table, added);
        }
    }
}
