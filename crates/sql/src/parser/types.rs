//! Type names and their arguments.

use staffa_types::Result;

use super::Parser;
use super::errors::unsupported;
use crate::ast::{Literal, TypeArgument, TypeSyntax};
use crate::keywords::is_one_of;

/// A name comes before any other that it begins with.
const LONG_NAMES: &[&str] = &[
    "DOUBLE PRECISION",
    "CHAR VARYING",
    "CHAR LARGE OBJECT",
    "CHARACTER VARYING",
    "CHARACTER LARGE OBJECT",
    "NCHAR VARYING",
    "NCHAR LARGE OBJECT",
    "BINARY VARYING",
    "BINARY LARGE OBJECT",
    "NATIONAL CHAR VARYING",
    "NATIONAL CHAR",
    "NATIONAL CHARACTER VARYING",
    "NATIONAL CHARACTER LARGE OBJECT",
    "NATIONAL CHARACTER",
];

/// MySQL's integers, which take a display width that means nothing, and `SIGNED` or `UNSIGNED`.
const MYSQL_INTEGERS: &[&str] = &["TINYINT", "SMALLINT", "MEDIUMINT", "INT", "INTEGER", "BIGINT", "INT1"];

const SIGNS: &[(&str, &str)] = &[("SIGNED", "SIGNED"), ("UNSIGNED", "UNSIGNED")];

impl Parser<'_> {
    pub fn data_type(&mut self) -> Result<TypeSyntax> {
        if !self.at_name() {
            return Err(self.expected("a type"));
        }
        let mut name = match LONG_NAMES.iter().find(|name| self.eat(name)) {
            Some(&name) => name.to_owned(),
            None => self.name()?,
        };
        if name.eq_ignore_ascii_case("JSON") && self.at("(") {
            return unsupported("JSON with parameters");
        }
        let mut arguments =
            if self.eat("(") { self.nested(|parser| parser.list_until(")", Self::type_argument))? } else { Vec::new() };
        if is_one_of(name.as_bytes(), MYSQL_INTEGERS) {
            if matches!(arguments[..], [TypeArgument::Literal(Literal::UInt(_))]) {
                arguments.clear();
            }
            if let Some(sign) = self.eat_one_of(SIGNS) {
                name = format!("{} {sign}", name.to_ascii_uppercase());
            }
        }
        Ok(TypeSyntax { name, arguments })
    }

    fn type_argument(&mut self) -> Result<TypeArgument> {
        if self.at_name() {
            let next = self.ahead();
            if next.at("=") {
                return unsupported("A type with named parameters");
            }
            let is_long_name = self.at_any(LONG_NAMES)
                || (is_one_of(self.text(), MYSQL_INTEGERS) && next.at_any(&["SIGNED", "UNSIGNED"]));
            if next.at_name() && !is_long_name {
                return Ok(TypeArgument::Named(self.name()?, self.data_type()?));
            }
        }
        match self.try_literal()? {
            Some(Literal::String(label)) if self.eat("=") => Ok(TypeArgument::Enum(label, self.enum_value()?)),
            Some(literal) => Ok(TypeArgument::Literal(literal)),
            None => self.data_type().map(TypeArgument::Type),
        }
    }

    fn enum_value(&mut self) -> Result<i64> {
        let start = *self;
        let value = match self.try_literal()? {
            Some(Literal::UInt(value)) => i64::try_from(value).ok(),
            Some(Literal::Int(value)) => Some(value),
            _ => None,
        };
        value.ok_or_else(|| start.expected("an integer"))
    }
}

/// Whether `name` is several words that are read as one name.
pub fn is_long_type_name(name: &str) -> bool {
    let is_integer = |(first, second)| MYSQL_INTEGERS.contains(&first) && SIGNS.iter().any(|sign| sign.0 == second);
    LONG_NAMES.contains(&name) || name.split_once(' ').is_some_and(is_integer)
}
