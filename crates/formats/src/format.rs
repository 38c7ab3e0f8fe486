//! The formats, by name and by file extension.

use std::path::Path;

use staffa_types::{Result, error, suggestion};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    TabSeparated(Header),
    TabSeparatedRaw(Header),
    Csv(Header),
    JsonEachRow,
    Values,
    Parquet,
    PrettyCompact,
    Null,
}

/// The rows that come before the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Header {
    None,
    Names,
    NamesAndTypes,
}

/// A format's own name comes before its aliases.
const NAMES: &[(Format, &[&str])] = {
    use Format::*;
    use Header::{Names, NamesAndTypes, None};
    &[
        (TabSeparated(None), &["TabSeparated", "TSV"]),
        (TabSeparated(Names), &["TabSeparatedWithNames", "TSVWithNames"]),
        (TabSeparated(NamesAndTypes), &["TabSeparatedWithNamesAndTypes", "TSVWithNamesAndTypes"]),
        (TabSeparatedRaw(None), &["TabSeparatedRaw", "TSVRaw", "Raw"]),
        (TabSeparatedRaw(Names), &["TabSeparatedRawWithNames", "TSVRawWithNames", "RawWithNames"]),
        (
            TabSeparatedRaw(NamesAndTypes),
            &["TabSeparatedRawWithNamesAndTypes", "TSVRawWithNamesAndTypes", "RawWithNamesAndTypes"],
        ),
        (Csv(None), &["CSV"]),
        (Csv(Names), &["CSVWithNames"]),
        (Csv(NamesAndTypes), &["CSVWithNamesAndTypes"]),
        (JsonEachRow, &["JSONEachRow", "JSONLines", "JSONL", "NDJSON"]),
        (Values, &["Values"]),
        (Parquet, &["Parquet"]),
        (
            PrettyCompact,
            &["PrettyCompact", "PrettyCompactMonoBlock", "PrettyCompactNoEscapes", "PrettyCompactNoEscapesMonoBlock"],
        ),
        (Null, &["Null"]),
    ]
};

impl Format {
    pub const TSV: Self = Self::TabSeparated(Header::None);

    /// Every name and alias.
    pub fn names() -> impl Iterator<Item = (&'static str, Self)> {
        NAMES.iter().flat_map(|(format, names)| names.iter().map(|name| (*name, *format)))
    }

    pub fn from_name(name: &str) -> Result<Self> {
        let found = Self::names().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, format)| format).ok_or_else(|| {
            error!(UNKNOWN_FORMAT, "Unknown format {name}{}", suggestion(name, Self::names().map(|(known, _)| known)))
        })
    }

    /// By the file's extension, which may be any format's name.
    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        if extension.eq_ignore_ascii_case("json") { Some(Self::JsonEachRow) } else { Self::from_name(extension).ok() }
    }

    pub fn name(self) -> &'static str {
        Self::names().find(|(_, format)| *format == self).map_or("", |(name, _)| name)
    }

    pub fn is_readable(self) -> bool {
        !matches!(self, Self::PrettyCompact | Self::Null)
    }

    pub fn content_type(self) -> &'static str {
        match self {
            Self::TabSeparated(_) | Self::TabSeparatedRaw(_) => "text/tab-separated-values; charset=UTF-8",
            Self::Csv(Header::None) => "text/csv; charset=UTF-8; header=absent",
            Self::Csv(_) => "text/csv; charset=UTF-8; header=present",
            Self::JsonEachRow => "application/x-ndjson; charset=UTF-8",
            Self::Parquet => "application/octet-stream",
            Self::Values | Self::PrettyCompact | Self::Null => "text/plain; charset=UTF-8",
        }
    }
}
