//! The settings that a table keeps.

use staffa_mergetree::Definition;
use staffa_part::SchemaSettings;
use staffa_sql::ast::Setting;
use staffa_types::{Result, bail, error, suggestion};

use crate::settings::{literal_text, parse_flag, parse_number};

pub struct TableSettings {
    pub schema: SchemaSettings,
    pub allow_nullable_key: bool,
    pub allow_floating_point_partition_key: bool,
    pub max_merge_bytes: u64,
}

const NAMES: [&str; 5] = [
    "allow_floating_point_partition_key",
    "allow_nullable_key",
    "index_granularity",
    "max_bytes_to_merge_at_max_space_in_pool",
    "min_bytes_for_wide_part",
];

impl TableSettings {
    pub fn new(given: &[Setting]) -> Result<Self> {
        let mut settings = Self {
            schema: SchemaSettings::default(),
            allow_nullable_key: false,
            allow_floating_point_partition_key: false,
            max_merge_bytes: Definition::DEFAULT_MAX_MERGE_BYTES,
        };
        for Setting { name, value } in given {
            let value = value.as_ref().ok_or_else(|| error!(BAD_ARGUMENTS, "Setting {name} needs a value"))?;
            let value = literal_text(value);
            let (number, flag) = (|| parse_number(name, &value), || parse_flag(name, &value));
            match name.as_str() {
                "allow_floating_point_partition_key" => settings.allow_floating_point_partition_key = flag()?,
                "allow_nullable_key" => settings.allow_nullable_key = flag()?,
                "index_granularity" => settings.schema.index_granularity = number()? as usize,
                "max_bytes_to_merge_at_max_space_in_pool" => settings.max_merge_bytes = number()?,
                "min_bytes_for_wide_part" => settings.schema.min_bytes_for_wide_part = number()?,
                _ => {
                    bail!(UNKNOWN_SETTING, "Unknown setting '{name}' for storage MergeTree{}", suggestion(name, NAMES))
                }
            }
        }
        Ok(settings)
    }
}
