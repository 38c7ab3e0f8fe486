//! General-purpose compression, under ClickHouse's method bytes.

use std::borrow::Cow;

use staffa_types::{Result, bail, error};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compression {
    None,
    #[default]
    Lz4,
    Zstd {
        level: i32,
    },
}

pub(crate) const NONE: u8 = 0x02;
const LZ4: u8 = 0x82;
const ZSTD: u8 = 0x90;

impl Compression {
    /// The method byte and the compressed bytes. Input that shrinks by less than an eighth is left as it is, since it
    /// reads faster so.
    pub(crate) fn apply(self, bytes: &[u8]) -> Result<(u8, Cow<'_, [u8]>)> {
        const TOO_SHORT_TO_GAIN: usize = 32;
        let (method, compressed) = match self {
            _ if bytes.len() < TOO_SHORT_TO_GAIN => return Ok((NONE, bytes.into())),
            Self::None => return Ok((NONE, bytes.into())),
            Self::Lz4 => (LZ4, lz4::block::compress(bytes, None, false)),
            Self::Zstd { level } => (ZSTD, zstd::bulk::compress(bytes, level)),
        };
        let compressed = compressed.map_err(|cause| error!(CANNOT_COMPRESS, "Cannot compress: {cause}"))?;
        Ok(if compressed.len() < bytes.len() - bytes.len() / 8 {
            (method, compressed.into())
        } else {
            (NONE, bytes.into())
        })
    }
}

pub(crate) fn decompress(method: u8, compressed: &[u8], size: usize) -> Result<Cow<'_, [u8]>> {
    let bytes = match method {
        NONE => Ok(compressed.into()),
        LZ4 => lz4::block::decompress(compressed, Some(i32::try_from(size).unwrap_or(-1))).map(Cow::from),
        ZSTD => zstd::bulk::decompress(compressed, size).map(Cow::from),
        _ => bail!(UNKNOWN_CODEC, "Unknown compression method {method:#04x}"),
    };
    match bytes {
        Ok(bytes) if bytes.len() == size => Ok(bytes),
        Ok(bytes) => Err(error!(CANNOT_DECOMPRESS, "A frame holds {} bytes, not the {size} it declares", bytes.len())),
        Err(cause) => Err(error!(CANNOT_DECOMPRESS, "Cannot decompress: {cause}")),
    }
}
