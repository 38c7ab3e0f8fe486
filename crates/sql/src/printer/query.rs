use std::fmt::{self, Display, Formatter};

use super::{Identifier, Quoted, clause, commas, flag, list_clause};
use crate::ast::{GroupBy, Join, JoinConstraint, OrderKey, Query, Select, Table, TableJoin, TableSource, With};
use crate::keywords::{JOIN_KINDS, JOIN_STRICTNESSES, spelling};

impl Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Select(select) => select.fmt(f),
            Self::Union { distinct, queries } => queries.iter().enumerate().try_for_each(|(index, query)| {
                f.write_str(flag(index > 0, if *distinct { " UNION DISTINCT " } else { " UNION ALL " }))?;
                if matches!(query, Self::Select(_)) { query.fmt(f) } else { write!(f, "({query})") }
            }),
        }
    }
}

impl Display for Select {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.with.is_empty() {
            write!(f, "WITH {} ", commas(&self.with))?;
        }
        write!(f, "SELECT {}{}", flag(self.distinct, "DISTINCT "), commas(&self.columns))?;
        clause(f, "FROM", self.from.as_ref())?;
        self.joins.iter().try_for_each(|join| write!(f, " {join}"))?;
        clause(f, "PREWHERE", self.prewhere.as_ref())?;
        clause(f, "WHERE", self.filter.as_ref())?;
        clause(f, "GROUP BY", self.group_by.as_ref())?;
        f.write_str(flag(self.with_rollup, " WITH ROLLUP"))?;
        f.write_str(flag(self.with_cube, " WITH CUBE"))?;
        f.write_str(flag(self.with_totals, " WITH TOTALS"))?;
        clause(f, "HAVING", self.having.as_ref())?;
        list_clause(f, "ORDER BY", &self.order_by)?;
        if let Some(limit_by) = &self.limit_by {
            write!(f, " LIMIT {}", limit_by.limit)?;
            clause(f, "OFFSET", limit_by.offset.as_ref())?;
            list_clause(f, "BY", &limit_by.keys)?;
        }
        clause(f, "LIMIT", self.limit.as_ref())?;
        clause(f, "OFFSET", self.offset.as_ref())?;
        f.write_str(flag(self.with_ties, " WITH TIES"))?;
        list_clause(f, "SETTINGS", &self.settings)
    }
}

impl Display for With {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expr(expr) => expr.fmt(f),
            Self::Query { name, query } => write!(f, "{} AS ({query})", Identifier(name)),
        }
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)?;
        clause(f, "AS", self.alias.as_deref().map(Identifier))?;
        f.write_str(flag(self.is_final, " FINAL"))
    }
}

impl Display for TableSource {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => name.fmt(f),
            Self::Function(call) => call.fmt(f),
            Self::Subquery(query) => write!(f, "({query})"),
            Self::File(path) => Quoted(path.as_bytes()).fmt(f),
        }
    }
}

impl Display for Join {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(join) => join.fmt(f),
            Self::Array { left, arrays } => write!(f, "{}ARRAY JOIN {}", flag(*left, "LEFT "), commas(arrays)),
        }
    }
}

impl Display for TableJoin {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(flag(self.global, "GLOBAL "))?;
        if let Some(strictness) = self.strictness {
            write!(f, "{} ", spelling(JOIN_STRICTNESSES, strictness))?;
        }
        write!(f, "{} JOIN {}", spelling(JOIN_KINDS, self.kind), self.table)?;
        match &self.constraint {
            Some(JoinConstraint::On(condition)) => write!(f, " ON {condition}"),
            Some(JoinConstraint::Using(columns)) => write!(f, " USING ({})", commas(columns)),
            None => Ok(()),
        }
    }
}

impl Display for GroupBy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("ALL"),
            Self::Keys(keys) => commas(keys).fmt(f),
        }
    }
}

impl Display for OrderKey {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.expr {
            Some(expr) => expr.fmt(f)?,
            None => f.write_str("ALL")?,
        }
        write!(f, " {}{}", if self.descending { "DESC" } else { "ASC" }, flag(self.nulls_first, " NULLS FIRST"))
    }
}
