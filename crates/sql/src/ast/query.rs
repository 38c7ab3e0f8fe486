use super::{Call, Expr, Setting, TableName};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    Select(Box<Select>),
    /// Two or more queries. `UNION DISTINCT` covers everything to its left, so
    /// `a UNION ALL b UNION DISTINCT c UNION ALL d` is `all(distinct(a, b, c), d)`.
    Union {
        distinct: bool,
        queries: Vec<Query>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Select {
    pub with: Vec<With>,
    pub distinct: bool,
    pub columns: Vec<Expr>,
    pub from: Option<Table>,
    /// Applied to `from` in order.
    pub joins: Vec<Join>,
    pub prewhere: Option<Expr>,
    pub filter: Option<Expr>,
    pub group_by: Option<GroupBy>,
    pub with_rollup: bool,
    pub with_cube: bool,
    pub with_totals: bool,
    pub having: Option<Expr>,
    /// `ORDER BY ALL` is one key whose `expr` is `None`.
    pub order_by: Vec<OrderKey>,
    /// Also `DISTINCT ON (keys)`.
    pub limit_by: Option<LimitBy>,
    pub limit: Option<Expr>,
    pub offset: Option<Expr>,
    pub with_ties: bool,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum With {
    /// `expr AS name`: normally an [`Expr::Alias`].
    Expr(Expr),
    /// `name AS (query)`.
    Query { name: String, query: Query },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    pub source: TableSource,
    pub alias: Option<String>,
    pub is_final: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TableSource {
    Named(TableName),
    Function(Call),
    Subquery(Query),
    /// `FROM 'path'`.
    File(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Join {
    Table(Box<TableJoin>),
    /// `[LEFT] ARRAY JOIN arrays`.
    Array {
        left: bool,
        arrays: Vec<Expr>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TableJoin {
    pub global: bool,
    pub kind: JoinKind,
    pub strictness: Option<JoinStrictness>,
    pub table: Table,
    /// `None` exactly when the kind is `Cross` or `Paste`.
    pub constraint: Option<JoinConstraint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    /// Also a comma.
    Cross,
    Paste,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JoinStrictness {
    All,
    Any,
    Asof,
    Semi,
    Anti,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum JoinConstraint {
    On(Expr),
    Using(Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GroupBy {
    All,
    Keys(Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OrderKey {
    /// `None` for `ALL`.
    pub expr: Option<Expr>,
    pub descending: bool,
    /// NULLs come last in either direction unless this is set.
    pub nulls_first: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LimitBy {
    pub limit: Expr,
    pub offset: Option<Expr>,
    pub keys: Vec<Expr>,
}
