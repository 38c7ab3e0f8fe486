//! A request's body, for a statement's threads to read.

use std::io::{self, Read};

use axum::body::{Body, BodyDataStream, Bytes};
use futures_util::StreamExt;
use staffa_types::{Error, Result, error};
use tokio::runtime::Handle;

/// A body up to this size is gathered on the network thread, which saves the statement from waiting for it.
const GATHERED_BYTES: usize = 1 << 20;

/// Appends the start of the body to `text`, and returns the rest if there may be any.
pub async fn gather(body: Body, text: &mut Vec<u8>) -> Result<Option<BodyDataStream>> {
    let mut chunks = body.into_data_stream();
    while text.len() < GATHERED_BYTES {
        let Some(chunk) = chunks.next().await else { return Ok(None) };
        text.extend_from_slice(&chunk.map_err(broken)?);
    }
    Ok(Some(chunks))
}

fn broken(cause: axum::Error) -> Error {
    error!(CANNOT_READ_ALL_DATA, "Cannot read the request's body: {cause}")
}

/// Blocks, also when dropped, so it must stay off the network thread.
pub struct Upload {
    chunks: BodyDataStream,
    current: Bytes,
    runtime: Handle,
}

impl Upload {
    pub fn new(chunks: BodyDataStream) -> Self {
        Self { chunks, current: Bytes::new(), runtime: Handle::current() }
    }
}

impl Read for Upload {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.is_empty() {
            let Some(chunk) = self.runtime.block_on(self.chunks.next()) else { return Ok(0) };
            self.current = chunk.map_err(|cause| io::Error::other(broken(cause)))?;
        }
        (&self.current.split_to(buffer.len().min(self.current.len()))[..]).read(buffer)
    }
}

impl Drop for Upload {
    /// Closing a connection with unread bytes resets it, and the client would never see why its statement failed.
    fn drop(&mut self) {
        while let Some(Ok(_)) = self.runtime.block_on(self.chunks.next()) {}
    }
}
