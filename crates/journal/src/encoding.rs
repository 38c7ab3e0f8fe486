//! Records as bytes.
//!
//! A number is a little-endian `u64`. Text (UTF-8) and contents are a number of bytes and those bytes; a list is a
//! number of items and those items. A record or change is a tag byte and its fields. Tags are never reassigned.
//!
//! | Tag | Record | Fields |
//! |---|---|---|
//! | 1 | commit | list of changes |
//! | 2 | prepare | id (text), list of changes |
//! | 3, 4 | decide: commit, abort | id (text) |
//! | 5 | highest table id | number |
//! | 6 | next block | table, number |
//!
//! | Tag | Change | Fields |
//! |---|---|---|
//! | 1, 2 | create, drop database | name |
//! | 3 | create table | id, database, name, definition |
//! | 4 | drop table | id |
//! | 5 | add part | table, next block, name, rows, bytes, time |
//! | 6 | add part with contents | as 5, then contents |
//! | 7, 8 | remove part, part stored | table, name |

use bytes::Bytes;
use staffa_types::{Result, bail, error};

use crate::change::{Change, Decision, PartRecord, Record};

pub fn encode(record: &Record, output: &mut Vec<u8>) {
    let mut output = Encoder(output);
    match record {
        Record::Commit(changes) => output.tag(1).changes(changes),
        Record::Prepare { id, changes } => output.tag(2).text(id).changes(changes),
        Record::Decide { id, decision: Decision::Commit } => output.tag(3).text(id),
        Record::Decide { id, decision: Decision::Abort } => output.tag(4).text(id),
        Record::HighestTableId(id) => output.tag(5).number(*id),
        Record::NextBlock { table, next_block } => output.tag(6).number(*table).number(*next_block),
    };
}

/// The records that fill `bytes`.
pub fn decode(bytes: &[u8]) -> impl Iterator<Item = Result<Record>> {
    let mut input = Decoder(bytes);
    std::iter::from_fn(move || (!input.0.is_empty()).then(|| input.record()))
}

struct Encoder<'a>(&'a mut Vec<u8>);

impl Encoder<'_> {
    fn tag(&mut self, tag: u8) -> &mut Self {
        self.0.push(tag);
        self
    }

    fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend_from_slice(&number.to_le_bytes());
        self
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.number(bytes.len() as u64).0.extend_from_slice(bytes);
        self
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    fn changes(&mut self, changes: &[Change]) -> &mut Self {
        changes.iter().fold(self.number(changes.len() as u64), Self::change)
    }

    fn change(&mut self, change: &Change) -> &mut Self {
        match change {
            Change::CreateDatabase { name } => self.tag(1).text(name),
            Change::DropDatabase { name } => self.tag(2).text(name),
            Change::CreateTable { id, database, name, definition } => {
                self.tag(3).number(*id).text(database).text(name).text(definition)
            }
            Change::DropTable { id } => self.tag(4).number(*id),
            Change::AddPart { table, part, next_block } => {
                self.tag(if part.contents.is_some() { 6 } else { 5 }).number(*table).number(*next_block);
                self.text(&part.name).number(part.rows).number(part.bytes).number(part.time);
                match &part.contents {
                    Some(contents) => self.bytes(contents),
                    None => self,
                }
            }
            Change::RemovePart { table, name } => self.tag(7).number(*table).text(name),
            Change::PartStored { table, name } => self.tag(8).number(*table).text(name),
        }
    }
}

struct Decoder<'a>(&'a [u8]);

impl<'a> Decoder<'a> {
    /// Every read comes through here, so no length can ask for more than the input holds.
    fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        let taken = usize::try_from(length).ok().and_then(|length| self.0.split_off(..length));
        taken.ok_or_else(|| error!(CORRUPTED_DATA, "A record ends too early"))
    }

    fn number(&mut self) -> Result<u64> {
        Ok(bytes::Buf::get_u64_le(&mut self.take(8)?))
    }

    fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.number()?;
        self.take(length)
    }

    fn text(&mut self) -> Result<String> {
        String::from_utf8(self.bytes()?.into()).map_err(|_| error!(CORRUPTED_DATA, "A record's text is not UTF-8"))
    }

    fn record(&mut self) -> Result<Record> {
        Ok(match self.take(1)?[0] {
            1 => Record::Commit(self.changes()?),
            2 => Record::Prepare { id: self.text()?, changes: self.changes()? },
            3 => Record::Decide { id: self.text()?, decision: Decision::Commit },
            4 => Record::Decide { id: self.text()?, decision: Decision::Abort },
            5 => Record::HighestTableId(self.number()?),
            6 => Record::NextBlock { table: self.number()?, next_block: self.number()? },
            tag => bail!(UNKNOWN_FORMAT_VERSION, "A record of kind {tag} needs a newer Staffa"),
        })
    }

    fn changes(&mut self) -> Result<Vec<Change>> {
        (0..self.number()?).map(|_| self.change()).collect()
    }

    fn change(&mut self) -> Result<Change> {
        Ok(match self.take(1)?[0] {
            1 => Change::CreateDatabase { name: self.text()? },
            2 => Change::DropDatabase { name: self.text()? },
            3 => Change::CreateTable {
                id: self.number()?,
                database: self.text()?,
                name: self.text()?,
                definition: self.text()?,
            },
            4 => Change::DropTable { id: self.number()? },
            tag @ (5 | 6) => {
                Change::AddPart { table: self.number()?, next_block: self.number()?, part: self.part(tag == 6)? }
            }
            7 => Change::RemovePart { table: self.number()?, name: self.text()? },
            8 => Change::PartStored { table: self.number()?, name: self.text()? },
            tag => bail!(UNKNOWN_FORMAT_VERSION, "A change of kind {tag} needs a newer Staffa"),
        })
    }

    fn part(&mut self, has_contents: bool) -> Result<PartRecord> {
        Ok(PartRecord {
            name: self.text()?,
            rows: self.number()?,
            bytes: self.number()?,
            time: self.number()?,
            // Copied, so that one small part does not keep the whole log in memory.
            contents: if has_contents { Some(Bytes::copy_from_slice(self.bytes()?)) } else { None },
        })
    }
}
