use super::{Call, Expr, Query, Setting, TableName, TypeSyntax};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CreateTable {
    pub or_replace: bool,
    pub if_not_exists: bool,
    pub name: TableName,
    pub columns: Vec<ColumnDefinition>,
    /// `AS other_table`.
    pub as_table: Option<TableName>,
    pub engine: Option<Call>,
    pub partition_by: Option<Expr>,
    /// Wherever it was written: on columns, among them or after the engine.
    pub primary_key: Option<Expr>,
    /// A key of several columns, or of none, is a call of `tuple`.
    pub order_by: Option<Expr>,
    pub settings: Vec<Setting>,
    pub comment: Option<String>,
    /// `AS SELECT ...`.
    pub as_query: Option<Query>,
}

/// Has a type, a default or both.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ColumnDefinition {
    pub name: String,
    pub data_type: Option<TypeSyntax>,
    /// `NULL` or `NOT NULL`.
    pub nullable: Option<bool>,
    pub default: Option<(DefaultKind, Expr)>,
    pub comment: Option<String>,
    pub codecs: Vec<Call>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultKind {
    Default,
    Materialized,
    Alias,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CreateDatabase {
    pub if_not_exists: bool,
    pub name: String,
    pub engine: Option<Call>,
    pub comment: Option<String>,
}
