//! The log file: a checkpoint and the commits since.
//!
//! Keeping both in one file lets a single rename replace them together. A clean stop leaves the checkpoint alone in
//! the file, and that is its mark: no part of such a file can be taken for a torn end.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use staffa_disk::{Disk, FileWriter};
use staffa_types::{Code, Result, error};

use crate::state::State;
use crate::{encoding, frame};

pub const FILE_NAME: &str = "commit.log";
const UNFINISHED_FILE_NAME: &str = "commit.log.tmp";
const SMALLEST_TAIL_TO_CHECKPOINT: u64 = 16 << 20;

pub struct Log {
    disk: Arc<dyn Disk>,
    folder: PathBuf,
    /// `None` when a failure has left it unknown which file has the name. Only a checkpoint settles that.
    layout: Option<Layout>,
    /// `None` until the file is known to be durable and to end where the layout says.
    writer: Option<Box<dyn FileWriter>>,
    folder_is_durable: bool,
}

#[derive(Clone, Copy)]
struct Layout {
    salt: u64,
    checkpoint: u64,
    synced: u64,
    /// Where the writer stands; without one, how far the file may reach.
    length: u64,
}

impl Log {
    fn new(disk: Arc<dyn Disk>, folder: &Path, layout: Option<Layout>) -> Self {
        Self { disk, folder: folder.into(), layout, writer: None, folder_is_durable: false }
    }

    pub fn create(disk: Arc<dyn Disk>, folder: &Path) -> Result<(Self, State)> {
        let (mut log, state) = (Self::new(disk, folder, None), State::default());
        log.checkpoint(&state)?;
        Ok((log, state))
    }

    /// Needs no free space, so a full disk can still be read.
    pub fn recover(disk: Arc<dyn Disk>, folder: &Path) -> Result<(Self, State)> {
        let path = folder.join(FILE_NAME);
        let file = disk.read(&path)?;
        let (layout, state) = replay(&file).map_err(|cause| cause.context(format_args!("in {}", path.display())))?;
        // A killed process may have left all this in the page cache only, and callers will delete parts on its word.
        disk.sync_file(&path)?;
        disk.sync_dir(folder)?;
        Ok((Self::new(disk, folder, Some(layout)), state))
    }

    pub fn is_only_a_checkpoint(&self) -> bool {
        self.layout.is_some_and(|layout| layout.length == layout.checkpoint)
    }

    /// Waiting until the commits outweigh the checkpoint keeps the total work linear.
    pub fn wants_checkpoint(&self) -> bool {
        self.layout.is_none_or(|at| at.length - at.checkpoint > at.checkpoint.max(SMALLEST_TAIL_TO_CHECKPOINT))
    }

    /// Makes a frame durable, or takes it back. `before` is the state without it.
    pub fn write(&mut self, frame: &mut [u8], before: &State) -> Result<()> {
        self.sync_ancestors()?;
        let (mut writer, mut layout) = self.take_writer(before)?;
        frame::seal(frame, layout.salt, layout.length, layout.synced);
        if let Err(cause) = writer.append(frame).and_then(|()| writer.sync()) {
            drop(writer);
            // Bytes may now lie beyond the synced ones, so closing must not take the file for a bare checkpoint.
            self.layout = Some(Layout { length: layout.length + frame.len() as u64, ..layout });
            // Truncating works on a full disk; a fresh file works when this one has gone bad.
            return Err(match self.take_writer(before).map(drop).or_else(|_| self.checkpoint(before)) {
                Ok(()) => cause,
                Err(_) => error!(
                    UNKNOWN_STATUS_OF_TRANSACTION,
                    "{}. The commit may reappear after a restart",
                    cause.message()
                ),
            });
        }
        layout.length += frame.len() as u64;
        layout.synced = layout.length;

        // The commits are durable whether or not their witness can be written.
        let mut witness = frame::begin();
        frame::seal(&mut witness, layout.salt, layout.length, layout.synced);
        if writer.append(&witness).is_ok() {
            layout.length += witness.len() as u64;
            self.writer = Some(writer);
        }
        self.layout = Some(layout);
        Ok(())
    }

    /// The open writer, or a new one after everything that is not known to be synced has been cut off for good.
    fn take_writer(&mut self, state: &State) -> Result<(Box<dyn FileWriter>, Layout)> {
        let mut layout = match self.layout {
            Some(layout) => layout,
            None => self.replace_file(state)?,
        };
        if let Some(writer) = self.writer.take() {
            return Ok((writer, layout));
        }
        layout.length = layout.synced;
        let mut writer = self.disk.resume(&self.folder.join(FILE_NAME), layout.length)?;
        writer.sync()?;
        Ok((writer, layout))
    }

    /// Atomically replaces the file by one that holds just `state`.
    pub fn checkpoint(&mut self, state: &State) -> Result<()> {
        self.replace_file(state).map(drop)
    }

    fn replace_file(&mut self, state: &State) -> Result<Layout> {
        let (mut frame, salt) = (frame::begin(), fastrand::u64(..));
        state.to_records().iter().for_each(|record| encoding::encode(record, &mut frame));
        frame::seal(&mut frame, salt, 0, 0);

        let unfinished = self.folder.join(UNFINISHED_FILE_NAME);
        let written = self.disk.create(&unfinished).and_then(|mut file| file.append(&frame).and_then(|()| file.sync()));
        // Give the room back: commits can go on in the old file.
        written.inspect_err(|_| _ = self.disk.remove_file(&unfinished))?;

        (self.layout, self.writer) = (None, None);
        self.disk.rename(&unfinished, &self.folder.join(FILE_NAME))?;
        self.disk.sync_dir(&self.folder)?;
        let length = frame.len() as u64;
        Ok(*self.layout.insert(Layout { salt, checkpoint: length, synced: length, length }))
    }

    /// The folder's own name must be durable before the first commit. Doing it only then keeps starting quick.
    fn sync_ancestors(&mut self) -> Result<()> {
        if !self.folder_is_durable {
            for ancestor in self.folder.ancestors().skip(1) {
                match self.disk.sync_dir(ancestor) {
                    // A directory that we may not read is not one that we made.
                    Err(cause) if cause.code() == Code::PATH_ACCESS_DENIED => break,
                    result => result?,
                }
            }
            self.folder_is_durable = true;
        }
        Ok(())
    }
}

fn replay(file: &[u8]) -> Result<(Layout, State)> {
    let frames = frame::split(file)?;
    let mut state = State::default();
    for record in frames.bodies.iter().flat_map(|body| encoding::decode(body)) {
        let applied = state.apply(&record?);
        applied.map_err(|cause| error!(CORRUPTED_DATA, "A record contradicts earlier ones: {}", cause.message()))?;
    }
    let (checkpoint, length) = ((frame::HEADER_SIZE + frames.bodies[0].len()) as u64, frames.length as u64);
    Ok((Layout { salt: frames.salt, checkpoint, synced: length, length }, state))
}
