//! Turns trees back into SQL, on one line. Table definitions are stored as this text.

mod ddl;
mod expr;
mod heading;
mod query;
mod statement;
mod types;

use std::fmt::{self, Display, Formatter, Write};

pub use self::expr::bare;
use crate::keywords::{NOT_A_BARE_NAME, is_one_of};

/// Displays a name, in backquotes if it needs them.
pub struct Identifier<'a>(pub &'a str);

/// Displays bytes as a string literal.
pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Identifier<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if is_word(self.0) && !is_one_of(self.0.as_bytes(), NOT_A_BARE_NAME) {
            f.write_str(self.0)
        } else {
            quote(f, self.0.as_bytes(), '`')
        }
    }
}

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        quote(f, self.0, '\'')
    }
}

fn is_word(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn quote(f: &mut Formatter<'_>, bytes: &[u8], quote: char) -> fmt::Result {
    f.write_char(quote)?;
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\0' => f.write_str("\\0")?,
                '\x08' => f.write_str("\\b")?,
                '\x0c' => f.write_str("\\f")?,
                '\n' => f.write_str("\\n")?,
                '\r' => f.write_str("\\r")?,
                '\t' => f.write_str("\\t")?,
                _ if character == quote || character == '\\' => write!(f, "\\{character}")?,
                _ => f.write_char(character)?,
            }
        }
        for byte in chunk.invalid() {
            write!(f, "\\x{byte:02X}")?;
        }
    }
    f.write_char(quote)
}

fn separated<T: Display>(items: impl IntoIterator<Item = T> + Clone, separator: &str) -> impl Display {
    fmt::from_fn(move |f| {
        for (index, item) in items.clone().into_iter().enumerate() {
            if index > 0 {
                f.write_str(separator)?;
            }
            item.fmt(f)?;
        }
        Ok(())
    })
}

fn commas<T: Display>(items: &[T]) -> impl Display {
    separated(items, ", ")
}

fn names<'a>(names: &'a [String], separator: &'a str) -> impl Display {
    separated(names.iter().map(|name| Identifier(name)), separator)
}

fn flag(set: bool, text: &str) -> &str {
    if set { text } else { "" }
}

/// Writes ` KEYWORD value` if there is a value.
fn clause(f: &mut Formatter<'_>, keyword: &str, value: Option<impl Display>) -> fmt::Result {
    value.map_or(Ok(()), |value| write!(f, " {keyword} {value}"))
}

fn list_clause(f: &mut Formatter<'_>, keyword: &str, items: &[impl Display]) -> fmt::Result {
    clause(f, keyword, (!items.is_empty()).then(|| commas(items)))
}
