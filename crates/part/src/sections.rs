//! A file with a frame for each column, so that one column's metadata can be read without the rest.
//!
//! It starts with a directory: a frame that holds a chunk of the other frames' lengths, and then a header.

use staffa_codecs::{Chunk, Compression, frame};
use staffa_columns::{Numbers, Primitive};
use staffa_disk::FileReader;
use staffa_types::{Result, error};

use crate::files::read_range;

pub fn write<'a>(header: &[u8], sections: impl Iterator<Item = &'a [u8]>) -> Result<Vec<u8>> {
    let (mut body, mut lengths) = (Vec::new(), Vec::new());
    for section in sections {
        let start = body.len();
        frame::write(section, Compression::Lz4, &mut body)?;
        lengths.push((body.len() - start) as u64);
    }
    let (mut directory, mut file) = (Vec::new(), Vec::new());
    write_numbers(lengths, &mut directory);
    directory.extend_from_slice(header);
    frame::write(&directory, Compression::Lz4, &mut file)?;
    file.append(&mut body);
    Ok(file)
}

pub struct Directory {
    /// Where each section starts, and then where the last ends.
    offsets: Vec<u64>,
    pub header: Vec<u8>,
}

impl Directory {
    pub fn read(file: &dyn FileReader) -> Result<Self> {
        let mut frame_header = [0; frame::HEADER_BYTES];
        file.read_at(0, &mut frame_header)?;
        let length = frame::length(&frame_header)? as u64;
        let bytes = read_range(file, 0, length)?;
        let content = frame::read(&mut &bytes[..])?;
        let mut rest = &*content;
        let offsets = running_totals(length, &read_numbers(&mut rest)?);
        Ok(Self { offsets, header: rest.to_vec() })
    }

    pub fn section(&self, file: &dyn FileReader, index: usize) -> Result<Vec<u8>> {
        let ends = self.offsets.get(index..index + 2).ok_or_else(|| error!(CORRUPTED_DATA, "A column is missing"))?;
        Ok(frame::read(&mut &read_range(file, ends[0], ends[1] - ends[0])?[..])?.into_owned())
    }
}

pub fn write_numbers(numbers: Vec<u64>, out: &mut Vec<u8>) {
    Chunk::encode(&Numbers::from(numbers)).write(out);
}

pub fn read_numbers(input: &mut &[u8]) -> Result<Vec<u64>> {
    Ok(Chunk::read(input, Primitive::U64)?.decode().values().to_vec())
}

/// `first`, and then the total after each of `steps`.
pub fn running_totals(first: u64, steps: &[u64]) -> Vec<u64> {
    let mut total = first;
    let later = steps.iter().map(|step| {
        total = total.saturating_add(*step);
        total
    });
    std::iter::once(first).chain(later).collect()
}
