//! What the log records.

use bytes::Bytes;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    CreateDatabase {
        name: String,
    },
    /// Drops the tables that are still in it too.
    DropDatabase {
        name: String,
    },
    CreateTable {
        id: u64,
        database: String,
        name: String,
        definition: String,
    },
    /// Drops its parts too.
    DropTable {
        id: u64,
    },
    /// Also raises the table's next block number to at least `next_block`, for good.
    AddPart {
        table: u64,
        part: PartRecord,
        next_block: u64,
    },
    RemovePart {
        table: u64,
        name: String,
    },
    /// The part's folder is now written and synced, so the log can forget its contents.
    PartStored {
        table: u64,
        name: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartRecord {
    pub name: String,
    pub rows: u64,
    pub bytes: u64,
    pub time: u64,
    /// A small part travels in the log. `None` means that it has a synced folder.
    pub contents: Option<Bytes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Commit,
    Abort,
}

/// One atomic step from a state to the next.
pub(crate) enum Record {
    Commit(Vec<Change>),
    Prepare {
        id: String,
        changes: Vec<Change>,
    },
    Decide {
        id: String,
        decision: Decision,
    },
    /// This and the next are for checkpoints: counters outlive the tables and parts that raised them.
    HighestTableId(u64),
    NextBlock {
        table: u64,
        next_block: u64,
    },
}
