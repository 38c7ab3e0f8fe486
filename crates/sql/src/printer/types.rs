use std::fmt::{self, Display, Formatter};

use super::{Identifier, Quoted, commas};
use crate::ast::{TypeArgument, TypeSyntax};
use crate::parser::is_long_type_name;

impl Display for TypeSyntax {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if is_long_type_name(&self.name) {
            f.write_str(&self.name)?;
        } else {
            Identifier(&self.name).fmt(f)?;
        }
        if !self.arguments.is_empty() || self.name == "Tuple" {
            write!(f, "({})", commas(&self.arguments))?;
        }
        Ok(())
    }
}

impl Display for TypeArgument {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(data_type) => data_type.fmt(f),
            Self::Named(name, data_type) => write!(f, "{} {data_type}", Identifier(name)),
            Self::Literal(literal) => literal.fmt(f),
            Self::Enum(label, value) => write!(f, "{} = {value}", Quoted(label)),
        }
    }
}
