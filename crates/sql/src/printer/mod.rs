//! Turns trees back into SQL, on one line. Table definitions are stored as this text.

mod ddl;
mod expr;
mod heading;
mod query;
mod statement;
mod types;

use std::fmt::{self, Display, Formatter};

use staffa_types::quote::{is_word, quote};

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
