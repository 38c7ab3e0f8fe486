//! The names that one SELECT defines.

use hashbrown::HashMap;
use staffa_sql::ast;
use staffa_types::{Field, Result, bail};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub parent: Option<&'a Scope<'a>>,
    pub with: &'a [ast::With],
    pub aliases: &'a Aliases<'a>,
    pub source: &'a Source<'a>,
}

impl<'a> Scope<'a> {
    /// This scope, and then those around it.
    pub fn outwards(&'a self) -> impl Iterator<Item = &'a Scope<'a>> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }

    /// A named subquery and the scope of its definition, which holds only the ones before it.
    pub fn named_query(&'a self, wanted: &str) -> Option<(&'a ast::Query, Scope<'a>)> {
        self.outwards().find_map(|scope| {
            scope.with.iter().enumerate().find_map(|(index, with)| match with {
                ast::With::Query { name, query } if name == wanted => {
                    Some((query, Scope { with: &scope.with[..index], ..*scope }))
                }
                _ => None,
            })
        })
    }
}

#[derive(Clone, Copy)]
pub struct Alias<'a> {
    pub expr: &'a ast::Expr,
    /// It is defined in WITH, so a subquery may use it on its own columns.
    pub inherited: bool,
}

pub struct Aliases<'a>(HashMap<&'a str, Alias<'a>>);

impl<'a> Aliases<'a> {
    pub fn collect(with: &'a [ast::With], others: impl IntoIterator<Item = &'a ast::Expr>) -> Result<Self> {
        let mut aliases = Self(HashMap::new());
        for with in with {
            if let ast::With::Expr(expr) = with {
                aliases.add(expr, true)?;
            }
        }
        for expr in others {
            aliases.add(expr, false)?;
        }
        Ok(aliases)
    }

    fn add(&mut self, node: &'a ast::Expr, inherited: bool) -> Result<()> {
        if let ast::Expr::Alias { expr, name } = node {
            let first = self.0.entry(name).or_insert(Alias { expr, inherited }).expr;
            if !std::ptr::eq(first, &**expr) && *first != **expr {
                bail!(MULTIPLE_EXPRESSIONS_FOR_ALIAS, "Multiple expressions {first} and {expr} for alias {name}");
            }
        }
        node.children().try_for_each(|child| self.add(child, inherited))
    }

    pub fn get(&self, name: &str) -> Option<(&'a str, Alias<'a>)> {
        self.0.get_key_value(name).map(|(name, alias)| (*name, *alias))
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.keys().copied()
    }
}

/// The columns that FROM gives.
#[derive(Default)]
pub struct Source<'a> {
    pub fields: &'a [Field],
    positions: HashMap<&'a str, usize>,
    /// What may stand before a column's name: `t`, or `db.t`.
    qualifiers: Vec<Vec<String>>,
}

impl<'a> Source<'a> {
    pub fn new(fields: &'a [Field], qualifiers: Vec<Vec<String>>) -> Self {
        let positions = fields.iter().enumerate().rev().map(|(position, field)| (field.name.as_str(), position));
        Self { fields, positions: positions.collect(), qualifiers }
    }

    pub fn is_named(&self, qualifier: &[String]) -> bool {
        self.qualifiers.iter().any(|name| name == qualifier)
    }

    /// The column that a dotted name starts with, and the parts after it. A column's own name may hold dots.
    pub fn column<'p>(&self, parts: &'p [String]) -> Option<(usize, &'p [String])> {
        const MOST_PARTS: usize = 16;
        if let [name] = parts {
            return Some((*self.positions.get(name.as_str())?, &[]));
        }
        (1..=parts.len().min(MOST_PARTS))
            .rev()
            .find_map(|count| Some((*self.positions.get(parts[..count].join(".").as_str())?, &parts[count..])))
    }

    /// As [`Self::column`], for a name that starts with the table's.
    pub fn qualified_column<'p>(&self, parts: &'p [String]) -> Option<(usize, &'p [String])> {
        self.qualifiers.iter().find_map(|qualifier| self.column(parts.strip_prefix(&qualifier[..])?))
    }
}
