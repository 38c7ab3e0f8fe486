//! A bound expression: typed, with columns named by position.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use staffa_columns::{Column, plain};
use staffa_types::{DataType, Value};

use crate::Function;

/// Cheap to clone. Two are equal when they compute the same thing in the same way.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

struct Node {
    kind: Kind,
    data_type: DataType,
    hash: u64,
    /// Sorted. Kept here, like the hash, because aliases can make a tree exponentially larger than its text.
    inputs: Vec<usize>,
    deterministic: bool,
    size: usize,
}

pub enum Kind {
    /// A column of the input batch.
    Input(usize),
    /// A flat column of one row.
    Constant(Column),
    Call(Arc<Function>, Vec<Expr>),
}

impl Expr {
    pub fn input(position: usize, data_type: DataType) -> Self {
        Self::new(Kind::Input(position), data_type)
    }

    /// The first row of `column`.
    pub fn constant(column: &Column, data_type: DataType) -> Self {
        Self::new(Kind::Constant(column.take(&[0]).flatten()), data_type)
    }

    pub fn literal(value: Value, data_type: DataType) -> Self {
        Self::new(Kind::Constant(Column::from_values(&data_type, &[value])), data_type)
    }

    pub(crate) fn new(kind: Kind, data_type: DataType) -> Self {
        let hasher = foldhash::fast::FixedState::default();
        let (hash, inputs, deterministic, size) = match &kind {
            Kind::Input(position) => (hasher.hash_one(position), vec![*position], true, 1),
            Kind::Constant(column) => (hasher.hash_one(constant_bytes(column)), Vec::new(), true, 1),
            Kind::Call(function, arguments) => {
                let mut inputs: Vec<_> = arguments.iter().flat_map(Self::inputs).copied().collect();
                inputs.sort_unstable();
                inputs.dedup();
                let deterministic = function.deterministic && arguments.iter().all(Self::is_deterministic);
                let size = arguments.iter().fold(1usize, |size, argument| size.saturating_add(argument.size()));
                (hasher.hash_one((function.name, arguments)), inputs, deterministic, size)
            }
        };
        Self(Arc::new(Node { kind, data_type, hash, inputs, deterministic, size }))
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub fn data_type(&self) -> &DataType {
        &self.0.data_type
    }

    /// The positions of the columns that it reads, ascending.
    pub fn inputs(&self) -> &[usize] {
        &self.0.inputs
    }

    /// Whether equal inputs always give equal results.
    pub fn is_deterministic(&self) -> bool {
        self.0.deterministic
    }

    /// Its nodes, with a shared one counted wherever it is used. Walking it takes this long.
    pub fn size(&self) -> usize {
        self.0.size
    }

    pub fn as_input(&self) -> Option<usize> {
        if let Kind::Input(position) = self.kind() { Some(*position) } else { None }
    }

    pub fn as_constant(&self) -> Option<&Column> {
        if let Kind::Constant(column) = self.kind() { Some(column) } else { None }
    }

    pub fn as_value(&self) -> Option<Value> {
        self.as_constant().map(|column| column.value(0))
    }

    pub fn as_call(&self) -> Option<(&Function, &[Self])> {
        if let Kind::Call(function, arguments) = self.kind() { Some((function, arguments)) } else { None }
    }

    /// Replaces each outermost part for which `replacement` has an answer. The answer must be of the same type.
    pub fn replace(&self, replacement: &mut dyn FnMut(&Self) -> Option<Self>) -> Self {
        replacement(self).unwrap_or_else(|| match self.kind() {
            Kind::Call(function, arguments) => {
                let arguments = arguments.iter().map(|argument| argument.replace(replacement)).collect();
                Self::new(Kind::Call(function.clone(), arguments), self.data_type().clone())
            }
            _ => self.clone(),
        })
    }

    /// The same expression over columns that have moved.
    pub fn renumber(&self, new_position: impl Fn(usize) -> usize) -> Self {
        self.replace(&mut |part| Some(Self::input(new_position(part.as_input()?), part.data_type().clone())))
    }
}

fn constant_bytes(column: &Column) -> Vec<u8> {
    let mut bytes = Vec::new();
    plain::write(column, 0, &mut bytes);
    bytes
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        let same_parts = || match (self.kind(), other.kind()) {
            (Kind::Input(a), Kind::Input(b)) => a == b,
            (Kind::Constant(a), Kind::Constant(b)) => constant_bytes(a) == constant_bytes(b),
            (Kind::Call(f, a), Kind::Call(g, b)) => f.name == g.name && a == b,
            _ => false,
        };
        Arc::ptr_eq(&self.0, &other.0)
            || self.0.hash == other.0.hash && self.data_type() == other.data_type() && same_parts()
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}
