//! The fold of all records. Its maps are persistent, so a snapshot costs O(1) and a change O(log n).

use rpds::{RedBlackTreeMapSync as Map, RedBlackTreeSetSync as Set};
use staffa_types::{Error, Result, bail, error};

use crate::change::{Change, Decision, PartRecord, Record};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// Each database's table ids, by table name.
    databases: Map<String, Map<String, u64>>,
    tables: Map<u64, TableState>,
    prepared: Map<String, Vec<Change>>,
    highest_table_id: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableState {
    pub id: u64,
    pub database: String,
    pub name: String,
    pub definition: std::sync::Arc<str>,
    /// Starts at 1 and never falls, so part names are not reused.
    pub next_block: u64,
    parts: Map<String, PartRecord>,
    /// The parts that undecided commits add or remove. Nobody else may, so a decision cannot be refused.
    held: Set<String>,
}

impl TableState {
    /// The live parts, by name.
    pub fn parts(&self) -> impl Iterator<Item = &PartRecord> {
        self.parts.values()
    }

    pub fn part(&self, name: &str) -> Option<&PartRecord> {
        self.parts.get(name)
    }

    /// Whether an undecided commit adds or removes this part. Its folder must be left alone, live or not.
    pub fn is_held(&self, name: &str) -> bool {
        self.held.contains(name)
    }

    fn check_not_held(&self, name: &str) -> Result<()> {
        if self.is_held(name) {
            bail!(PART_IS_TEMPORARILY_LOCKED, "Part {name} of table {} is held by an undecided commit", self.name);
        }
        Ok(())
    }

    fn no_such_part(&self, name: &str) -> Error {
        error!(NO_SUCH_DATA_PART, "No part {name} in table {}.{}", self.database, self.name)
    }
}

impl State {
    pub fn databases(&self) -> impl Iterator<Item = &str> {
        self.databases.keys().map(String::as_str)
    }

    pub fn has_database(&self, name: &str) -> bool {
        self.databases.contains_key(name)
    }

    /// All tables, by id.
    pub fn tables(&self) -> impl Iterator<Item = &TableState> {
        self.tables.values()
    }

    pub fn table(&self, id: u64) -> Option<&TableState> {
        self.tables.get(&id)
    }

    /// Counts dropped tables too; 0 before the first.
    pub fn highest_table_id(&self) -> u64 {
        self.highest_table_id
    }

    /// The prepared commits that await a decision, by id.
    pub fn undecided(&self) -> impl Iterator<Item = (&str, &[Change])> {
        self.prepared.iter().map(|(id, changes)| (id.as_str(), changes.as_slice()))
    }

    /// Records that rebuild this state from an empty one.
    pub(crate) fn to_records(&self) -> Vec<Record> {
        let databases = self.databases().map(|name| Change::CreateDatabase { name: name.into() });
        let mut records = vec![Record::HighestTableId(self.highest_table_id), Record::Commit(databases.collect())];
        for table in self.tables() {
            let (id, database, name) = (table.id, table.database.clone(), table.name.clone());
            let mut changes =
                vec![Change::CreateTable { id, database, name, definition: table.definition.to_string() }];
            changes.extend(table.parts().map(|part| Change::AddPart { table: id, part: part.clone(), next_block: 0 }));
            records.extend([Record::Commit(changes), Record::NextBlock { table: id, next_block: table.next_block }]);
        }
        records
            .extend(self.undecided().map(|(id, changes)| Record::Prepare { id: id.into(), changes: changes.into() }));
        records
    }

    /// May stop halfway on an error: apply to a clone, and keep that on success.
    pub(crate) fn apply(&mut self, record: &Record) -> Result<()> {
        match record {
            Record::Commit(changes) => self.apply_changes(changes)?,
            Record::Prepare { id, changes } => self.prepare(id, changes)?,
            Record::Decide { id, decision } => self.decide(id, *decision)?,
            Record::HighestTableId(id) => self.highest_table_id = self.highest_table_id.max(*id),
            Record::NextBlock { table, next_block } => self.raise_next_block(*table, *next_block)?,
        }
        Ok(())
    }

    fn apply_changes(&mut self, changes: &[Change]) -> Result<()> {
        changes.iter().try_for_each(|change| self.apply_change(change))
    }

    fn apply_change(&mut self, change: &Change) -> Result<()> {
        match change {
            Change::CreateDatabase { name } => {
                if self.has_database(name) {
                    bail!(DATABASE_ALREADY_EXISTS, "Database {name} already exists");
                }
                self.databases.insert_mut(name.clone(), Map::default());
            }
            Change::DropDatabase { name } => {
                for &id in self.database_mut(name)?.clone().values() {
                    self.drop_table(id)?;
                }
                self.databases.remove_mut(name);
            }
            Change::CreateTable { id, database, name, definition } => {
                if self.tables.contains_key(id) {
                    bail!(TABLE_ALREADY_EXISTS, "A table with id {id} already exists");
                }
                let names = self.database_mut(database)?;
                if names.contains_key(name) {
                    bail!(TABLE_ALREADY_EXISTS, "Table {database}.{name} already exists");
                }
                names.insert_mut(name.clone(), *id);
                let table = TableState {
                    id: *id,
                    database: database.clone(),
                    name: name.clone(),
                    definition: definition.as_str().into(),
                    next_block: 1,
                    parts: Map::default(),
                    held: Set::default(),
                };
                self.tables.insert_mut(*id, table);
                self.highest_table_id = self.highest_table_id.max(*id);
            }
            Change::DropTable { id } => self.drop_table(*id)?,
            Change::AddPart { table, part, next_block } => {
                self.raise_next_block(*table, *next_block)?;
                let table = self.table_mut(*table)?;
                table.check_not_held(&part.name)?;
                if table.parts.contains_key(&part.name) {
                    bail!(DUPLICATE_DATA_PART, "Part {} already exists in table {}", part.name, table.name);
                }
                table.parts.insert_mut(part.name.clone(), part.clone());
            }
            Change::RemovePart { table, name } => {
                let table = self.table_mut(*table)?;
                table.check_not_held(name)?;
                if !table.parts.remove_mut(name) {
                    return Err(table.no_such_part(name));
                }
            }
            Change::PartStored { table, name } => {
                let table = self.table_mut(*table)?;
                match table.parts.get_mut(name) {
                    Some(part) => part.contents = None,
                    None => return Err(table.no_such_part(name)),
                }
            }
        }
        Ok(())
    }

    fn drop_table(&mut self, id: u64) -> Result<()> {
        let table = self.table_mut(id)?.clone();
        table.held.iter().try_for_each(|name| table.check_not_held(name))?;
        self.database_mut(&table.database)?.remove_mut(&table.name);
        self.tables.remove_mut(&id);
        Ok(())
    }

    fn prepare(&mut self, id: &str, changes: &[Change]) -> Result<()> {
        if self.prepared.contains_key(id) {
            bail!(INVALID_TRANSACTION, "Commit {id} is already prepared");
        }
        self.clone().apply_changes(changes)?;
        for change in changes {
            let (table, name) = part_to_hold(change)?;
            self.table_mut(table)?.held.insert_mut(name.into());
            if let Change::AddPart { next_block, .. } = change {
                self.raise_next_block(table, *next_block)?;
            }
        }
        self.prepared.insert_mut(id.into(), changes.into());
        Ok(())
    }

    fn decide(&mut self, id: &str, decision: Decision) -> Result<()> {
        let Some(changes) = self.prepared.get(id).cloned() else {
            bail!(INVALID_TRANSACTION, "Commit {id} is not prepared, or is already decided");
        };
        self.prepared.remove_mut(id);
        for change in &changes {
            let (table, name) = part_to_hold(change)?;
            self.table_mut(table)?.held.remove_mut(name);
        }
        match decision {
            Decision::Commit => self.apply_changes(&changes),
            Decision::Abort => Ok(()),
        }
    }

    fn raise_next_block(&mut self, table: u64, next_block: u64) -> Result<()> {
        let table = self.table_mut(table)?;
        table.next_block = table.next_block.max(next_block);
        Ok(())
    }

    fn database_mut(&mut self, name: &str) -> Result<&mut Map<String, u64>> {
        self.databases.get_mut(name).ok_or_else(|| error!(UNKNOWN_DATABASE, "Database {name} does not exist"))
    }

    fn table_mut(&mut self, id: u64) -> Result<&mut TableState> {
        self.tables.get_mut(&id).ok_or_else(|| error!(UNKNOWN_TABLE, "The table with id {id} does not exist any more"))
    }
}

fn part_to_hold(change: &Change) -> Result<(u64, &str)> {
    match change {
        Change::AddPart { table, part, .. } => Ok((*table, &part.name)),
        Change::RemovePart { table, name } => Ok((*table, name)),
        _ => bail!(NOT_IMPLEMENTED, "A prepared commit can only add and remove parts"),
    }
}
