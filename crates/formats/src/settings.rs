//! The settings that formats honour, under ClickHouse's names.

use staffa_text::number::parse_bool;
use staffa_types::{Result, bail, error, suggestion};

macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $default:expr,)+) => {
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct FormatSettings {
            $($(#[$doc])* pub $name: $type,)+
        }

        impl Default for FormatSettings {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        impl FormatSettings {
            pub const NAMES: &[&str] = &[$(stringify!($name)),+];

            /// `value` is the setting's text, without quotes.
            pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
                let invalid = || error!(BAD_ARGUMENTS, "Setting {name} cannot be {}", staffa_text::excerpt(value.as_bytes()));
                match name {
                    $(stringify!($name) => self.$name = Setting::parse(value).ok_or_else(invalid)?,)+
                    _ => bail!(UNKNOWN_SETTING, "Unknown setting {name}{}", suggestion(name, Self::NAMES.iter().copied())),
                }
                Ok(())
            }

            pub fn get(&self, name: &str) -> Option<String> {
                match name {
                    $(stringify!($name) => Some(self.$name.show()),)+
                    _ => None,
                }
            }
        }
    };
}

settings! {
    format_csv_delimiter: u8 = b',',
    format_csv_null_representation: String = "\\N".into(),
    format_tsv_null_representation: String = "\\N".into(),
    input_format_csv_detect_header: bool = true,
    input_format_csv_skip_first_lines: usize = 0,
    input_format_max_rows_to_read_for_schema_inference: usize = 25_000,
    /// Unless it is set, an unknown field is skipped only if no column that needs a value is left without one.
    input_format_skip_unknown_fields: Option<bool> = None,
    input_format_tsv_detect_header: bool = true,
    input_format_tsv_skip_first_lines: usize = 0,
    input_format_with_names_use_header: bool = true,
    output_format_json_quote_64bit_integers: bool = false,
    output_format_parquet_compression_method: String = "zstd".into(),
    output_format_parquet_row_group_size: usize = 1_000_000,
    output_format_pretty_max_rows: usize = 1000,
}

trait Setting: Sized {
    fn parse(text: &str) -> Option<Self>;
    fn show(&self) -> String;
}

impl Setting for bool {
    fn parse(text: &str) -> Option<Self> {
        parse_bool(text.as_bytes()).ok()
    }

    fn show(&self) -> String {
        u8::from(*self).to_string()
    }
}

impl Setting for Option<bool> {
    fn parse(text: &str) -> Option<Self> {
        bool::parse(text).map(Some)
    }

    fn show(&self) -> String {
        self.unwrap_or(true).show()
    }
}

impl Setting for usize {
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn show(&self) -> String {
        self.to_string()
    }
}

/// A delimiter.
impl Setting for u8 {
    fn parse(text: &str) -> Option<Self> {
        match text.as_bytes() {
            [byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Some(*byte),
            _ => None,
        }
    }

    fn show(&self) -> String {
        char::from(*self).into()
    }
}

impl Setting for String {
    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }

    fn show(&self) -> String {
        self.clone()
    }
}
