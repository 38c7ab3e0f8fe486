use std::hash::{Hash, Hasher};

use super::Query;

/// Operators and special syntax are calls of ClickHouse's functions: `a + 1` is `plus(a, 1)`, `[a]` is `array(a)`,
/// `x::T` is `CAST(x, 'T')`, `x IN (1, 2)` is `in(x, tuple(1, 2))` and `x IN (1)` is `in(x, 1)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Literal(Literal),
    /// The parts of `a.b.c`; at least one.
    Identifier(Vec<String>),
    Call(Call),
    Lambda {
        parameters: Vec<String>,
        body: Box<Expr>,
    },
    /// `EXISTS (query)` is a call of `exists` on one of these.
    Subquery(Box<Query>),
    /// `*`, `t.*` or `* EXCEPT (a, b)`.
    Asterisk {
        qualifier: Vec<String>,
        except: Vec<String>,
    },
    /// `expr AS name`, which may stand anywhere in an expression. `expr` is not itself an alias.
    Alias {
        expr: Box<Expr>,
        name: String,
    },
}

/// `name(parameters)(arguments)`.
///
/// `f(DISTINCT x)` is named `fDistinct`, `f(x) FILTER (WHERE c)` is `fIf(x, c)`, and `count(*)` has no arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub name: String,
    pub parameters: Vec<Expr>,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Null,
    Bool(bool),
    UInt(u64),
    /// Always negative.
    Int(i64),
    /// Also an integer that does not fit 64 bits.
    Float(Float),
    String(Vec<u8>),
}

/// Compared by its text.
#[derive(Clone, Debug)]
pub struct Float {
    pub value: f64,
    /// The decimal digits as written, with the sign and without underscores; or `inf`, `-inf` or `nan`.
    pub text: String,
}

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Float {}

impl Hash for Float {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl Expr {
    pub fn call(name: impl Into<String>, arguments: Vec<Expr>) -> Self {
        Self::Call(Call { name: name.into(), parameters: Vec::new(), arguments })
    }

    pub fn identifier(name: impl Into<String>) -> Self {
        Self::Identifier(vec![name.into()])
    }

    pub fn string(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Literal(Literal::String(bytes.into()))
    }

    /// The name, if this is an identifier of one part.
    pub fn as_name(&self) -> Option<&str> {
        match self {
            Self::Identifier(parts) if parts.len() == 1 => Some(&parts[0]),
            _ => None,
        }
    }

    /// The arguments, if this is a call of `name` without parameters.
    pub fn as_call(&self, name: &str) -> Option<&[Expr]> {
        match self {
            Self::Call(call) if call.name == name && call.parameters.is_empty() => Some(&call.arguments),
            _ => None,
        }
    }

    pub fn unaliased(&self) -> &Self {
        match self {
            Self::Alias { expr, .. } => expr,
            _ => self,
        }
    }

    /// The expressions directly inside this one. A subquery has its own scope, and is not entered.
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let (first, second): (&[Expr], &[Expr]) = match self {
            Self::Call(call) => (&call.parameters, &call.arguments),
            Self::Lambda { body: expr, .. } | Self::Alias { expr, .. } => (std::slice::from_ref(expr), &[]),
            Self::Literal(_) | Self::Identifier(_) | Self::Subquery(_) | Self::Asterisk { .. } => (&[], &[]),
        };
        first.iter().chain(second)
    }
}
