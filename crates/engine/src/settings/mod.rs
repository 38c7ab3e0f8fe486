//! A session's or a statement's settings.

mod list;

use std::collections::BTreeMap;

use staffa_formats::FormatSettings;
use staffa_plan::FastPaths;
use staffa_sql::ast::{Literal, Setting};
use staffa_types::{Result, bail, error, suggestion};

pub use self::list::{Effect, Entry, entries};

#[derive(Clone)]
pub struct Settings {
    pub max_threads: u64,
    pub max_memory_usage: u64,
    pub max_partitions_per_insert_block: u64,
    pub max_query_size: u64,
    pub min_insert_block_size_rows: u64,
    pub min_insert_block_size_bytes: u64,
    pub engine_file_truncate_on_insert: bool,
    pub formats: FormatSettings,
    pub fast_paths: FastPaths,
    /// The text of each value that was set.
    pub changed: BTreeMap<&'static str, String>,
}

impl Default for Settings {
    fn default() -> Self {
        let mut settings = Self {
            max_threads: 0,
            max_memory_usage: 0,
            max_partitions_per_insert_block: 0,
            max_query_size: 0,
            min_insert_block_size_rows: 0,
            min_insert_block_size_bytes: 0,
            engine_file_truncate_on_insert: false,
            formats: FormatSettings::default(),
            fast_paths: FastPaths::default(),
            changed: BTreeMap::new(),
        };
        for entry in entries().iter().filter(|entry| matches!(entry.effect, Effect::Number(_) | Effect::Flag(_))) {
            settings.store(entry, &entry.default).expect("a setting's default is valid");
        }
        settings
    }
}

impl Settings {
    pub fn apply(&mut self, setting: &Setting) -> Result<()> {
        match &setting.value {
            Some(value) => self.set(&setting.name, &literal_text(value)),
            None => self.reset(find(&setting.name)?),
        }
    }

    /// `value` has no quotes.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let entry = find(name)?;
        self.store(entry, value)?;
        self.changed.insert(&entry.name, value.into());
        Ok(())
    }

    fn reset(&mut self, entry: &'static Entry) -> Result<()> {
        self.changed.remove(entry.name.as_str());
        // Some format settings tell being unset from having their default value.
        let mut fresh = Self::default();
        self.changed.iter().try_for_each(|(name, value)| fresh.set(name, value))?;
        *self = fresh;
        Ok(())
    }

    fn store(&mut self, entry: &Entry, value: &str) -> Result<()> {
        let name = &entry.name;
        match entry.effect {
            Effect::Number(_) if name == "max_threads" && value == "auto" => self.max_threads = 0,
            Effect::Number(field) => *field(self) = parse_number(name, value)?,
            Effect::Flag(field) => *field(self) = parse_flag(name, value)?,
            Effect::Format => self.formats.set(name, value)?,
            Effect::FastPath(switch) => {
                let on = parse_flag(name, value)?;
                self.fast_paths.switch(switch).into_iter().for_each(|switch| *switch = on);
            }
            Effect::Fixed if value == entry.default => {}
            Effect::Fixed if parse_flag(name, value).is_ok_and(|on| entry.default == if on { "1" } else { "0" }) => {}
            Effect::Fixed => bail!(NOT_IMPLEMENTED, "Setting {name} is supported only as '{}'", entry.default),
            Effect::None => {}
        }
        Ok(())
    }
}

pub fn exists(name: &str) -> bool {
    entries().iter().any(|entry| entry.name == name)
}

fn find(name: &str) -> Result<&'static Entry> {
    let entries = entries();
    entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).map(|index| &entries[index]).map_err(|_| {
        let hint = suggestion(name, entries.iter().map(|entry| entry.name.as_str()));
        error!(UNKNOWN_SETTING, "Unknown setting '{name}'{hint}")
    })
}

pub fn literal_text(value: &Literal) -> String {
    match value {
        Literal::String(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        Literal::Bool(flag) => u8::from(*flag).to_string(),
        Literal::Float(float) => float.value.to_string(),
        _ => value.to_string(),
    }
}

/// Takes ClickHouse's suffixes, as in `10G` and `512Mi`.
pub fn parse_number(name: &str, text: &str) -> Result<u64> {
    let (digits, suffix) =
        text.split_at(text.find(|character: char| !character.is_ascii_digit()).unwrap_or(text.len()));
    let (unit, base) = suffix.strip_suffix('i').map_or((suffix, 1000_u64), |unit| (unit, 1024));
    let power = match unit {
        "" if suffix.is_empty() => Some(0),
        "k" | "K" => Some(1),
        "M" => Some(2),
        "G" => Some(3),
        "T" => Some(4),
        _ => None,
    };
    let number = power.and_then(|power| digits.parse::<u64>().ok()?.checked_mul(base.pow(power)));
    number.ok_or_else(|| error!(CANNOT_PARSE_INPUT_ASSERTION_FAILED, "Setting {name} must be a number, not '{text}'"))
}

pub fn parse_flag(name: &str, text: &str) -> Result<bool> {
    match text {
        _ if text == "1" || text.eq_ignore_ascii_case("true") => Ok(true),
        _ if text == "0" || text.eq_ignore_ascii_case("false") => Ok(false),
        _ => bail!(CANNOT_PARSE_BOOL, "Setting {name} must be 0 or 1, not '{text}'"),
    }
}
