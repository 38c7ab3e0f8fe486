//! Making a part of written columns: the marks, the bounds, the primary index and the other small files.

use std::collections::BTreeMap;

use staffa_codecs::hash::FileHasher;
use staffa_codecs::{Compression, frame};
use staffa_columns::{Column, plain};
use staffa_runtime::Context;
use staffa_types::Result;

use super::column::WrittenColumn;
use super::stream::Content;
use crate::marks::Overview;
use crate::{Folder, Packed, Schema, files, sections};

/// A part that is ready to be committed.
pub struct Written {
    pub rows: u64,
    pub bytes_on_disk: u64,
    /// A Compact part is handed back in memory, and nothing was written to the folder. The caller may store it there.
    pub packed: Option<Packed>,
}

/// The part's granules, and the sorting key at the start of each and at the last row.
pub struct Index {
    pub granule_starts: Vec<u64>,
    pub keys: Vec<u8>,
}

impl Index {
    pub fn new(schema: &Schema, rows: u64) -> Self {
        let granule_starts = (0..rows).step_by(schema.settings.index_granularity).chain([rows]).collect();
        Self { granule_starts, keys: Vec::new() }
    }

    /// Takes the sorted rows from `first_row` on: they are the rows of `keys` in the given order.
    pub fn add_keys(&mut self, keys: &[Column], order: &[u32], first_row: u64) {
        let (end, last_row) = (first_row + order.len() as u64, self.granule_starts[self.granule_starts.len() - 1] - 1);
        let marks = &self.granule_starts[self.granule_starts.partition_point(|start| *start < first_row)..];
        for row in marks.iter().map(|start| last_row.min(*start)).take_while(|row| *row < end) {
            keys.iter().for_each(|key| plain::write(key, order[(row - first_row) as usize] as usize, &mut self.keys));
        }
    }
}

/// `folder` is given if the columns were written to it.
pub fn assemble(
    context: &Context,
    schema: &Schema,
    index: Index,
    columns: Vec<WrittenColumn>,
    folder: Option<&Folder>,
) -> Result<Written> {
    let rows = index.granule_starts[index.granule_starts.len() - 1];
    let uncompressed_bytes = columns.iter().map(|column| column.uncompressed_bytes).collect();
    let overview = Overview { compact: folder.is_none(), granule_starts: index.granule_starts, uncompressed_bytes };
    let (mut listing, mut data, mut marks) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (column, layout) in columns.iter().zip(&schema.columns) {
        let marks = marks.push_mut(Vec::new());
        for (stream, name) in column.streams.iter().zip(&layout.streams) {
            stream.marks.write(data.len() as u64, marks);
            match &stream.content {
                Content::InMemory(bytes) => data.extend_from_slice(bytes),
                Content::InFile { hash } => drop(listing.insert(format!("{name}.bin"), (stream.marks.bytes(), *hash))),
            }
        }
    }
    let mut primary_index = Vec::new();
    index.keys.chunks(1 << 20).try_for_each(|keys| frame::write(keys, Compression::Lz4, &mut primary_index))?;
    let mut small = vec![
        (files::COUNT, rows.to_string().into_bytes()),
        (files::MARKS, sections::write(&overview.write(), marks.iter().map(Vec::as_slice))?),
        (files::BOUNDS, sections::write(&[], columns.iter().map(|column| &column.bounds[..]))?),
    ];
    small.extend((!schema.sorting_key.is_empty()).then_some((files::PRIMARY_INDEX, primary_index)));
    small.extend(overview.compact.then_some((files::COMPACT_DATA, data)));
    for (name, content) in &small {
        let mut hasher = FileHasher::default();
        hasher.update(content);
        listing.insert((*name).to_owned(), (content.len() as u64, hasher.finish()));
    }
    let unlisted =
        [(files::COLUMNS, schema.columns_text().into_bytes()), (files::CHECKSUMS, checksums_file(&listing)?)];
    let listed_bytes: u64 = listing.values().map(|(size, _)| size).sum();
    let bytes_on_disk = listed_bytes + unlisted.iter().map(|(_, content)| content.len() as u64).sum::<u64>();
    let names: Vec<&str> = listing.keys().map(String::as_str).chain(unlisted.iter().map(|(name, _)| *name)).collect();
    small.extend(unlisted);
    let Some(Folder { disk, path }) = folder else {
        return Ok(Written { rows, bytes_on_disk, packed: Some(Packed::new(&small)) });
    };
    small.iter().try_for_each(|(name, content)| disk.write(&path.join(name), content))?;
    context.for_each(names.len(), &|index| disk.sync_file(&path.join(names[index])))?;
    disk.sync_dir(path)?;
    Ok(Written { rows, bytes_on_disk, packed: None })
}

fn checksums_file(listing: &BTreeMap<String, (u64, [u8; 16])>) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    plain::write_varint(listing.len() as u64, &mut content);
    for (name, (size, hash)) in listing {
        plain::write_string(name.as_bytes(), &mut content);
        plain::write_varint(*size, &mut content);
        content.extend_from_slice(hash);
        // Not "compressed": encoded data has no one uncompressed form whose hash could follow.
        content.push(0);
    }
    let mut file = b"checksums format version: 4\n".to_vec();
    frame::write(&content, Compression::Lz4, &mut file)?;
    Ok(file)
}
