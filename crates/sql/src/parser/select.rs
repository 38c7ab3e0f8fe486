//! `SELECT` and `UNION`.

use staffa_types::{Result, bail};

use super::Parser;
use super::errors::unsupported;
use super::expr::with_alias;
use crate::ast::{Expr, GroupBy, LimitBy, Literal, OrderKey, Query, Select, With};
use crate::keywords::{NOT_AN_ALIAS, is_one_of};
use crate::lexer::Kind;

const ROWS: &[&str] = &["ROWS", "ROW"];

impl Parser<'_> {
    pub fn at_select(&self) -> bool {
        self.at_any(&["SELECT", "WITH"]) || self.at_from_clause()
    }

    /// Whether this is the keyword `FROM` and not a column of that name.
    pub fn at_from_clause(&self) -> bool {
        if !self.at("FROM") {
            return false;
        }
        let next = self.ahead();
        next.at_operand() && (next.token.kind != Kind::Symbol || next.at_any(&["(", "{"]))
    }

    pub fn query(&mut self) -> Result<Query> {
        let first = self.query_term()?;
        self.unions(first)
    }

    /// `first` with whatever `UNION`s follow it.
    pub fn unions(&mut self, first: Query) -> Result<Query> {
        let mut queries = vec![first];
        let mut distinct_count = 0;
        while self.eat("UNION") {
            if self.eat("DISTINCT") {
                distinct_count = queries.len() + 1;
            } else if !self.eat("ALL") {
                bail!(EXPECTED_ALL_OR_DISTINCT, "Expected ALL or DISTINCT after UNION");
            }
            queries.push(self.query_term()?);
        }
        self.refuse(&["INTERSECT", "EXCEPT"])?;
        if distinct_count > 0 {
            let distinct = Query::Union { distinct: true, queries: queries.drain(..distinct_count).collect() };
            queries.insert(0, distinct);
        }
        Ok(if queries.len() == 1 { queries.remove(0) } else { Query::Union { distinct: false, queries } })
    }

    fn query_term(&mut self) -> Result<Query> {
        if !self.eat("(") {
            return self.nested(Self::select).map(Query::Select);
        }
        let query = self.nested(Self::query)?;
        self.expect(")")?;
        Ok(query)
    }

    fn select(&mut self) -> Result<Box<Select>> {
        let mut select = Box::<Select>::default();
        self.refuse(&["WITH RECURSIVE"])?;
        if self.eat("WITH") {
            select.with = self.list(Self::with_element)?;
        }
        self.tables(&mut select)?;
        self.expect("SELECT")?;
        self.projection(&mut select)?;
        if select.from.is_none() {
            self.tables(&mut select)?;
        }
        select.prewhere = self.after("PREWHERE", Self::aliased)?;
        select.filter = self.after("WHERE", Self::aliased)?;
        self.grouping(&mut select)?;
        select.having = self.after("HAVING", Self::aliased)?;
        self.refuse(&["WINDOW", "QUALIFY"])?;
        self.ordering(&mut select)?;
        self.limits(&mut select)?;
        if select.with_ties && select.order_by.is_empty() {
            bail!(WITH_TIES_WITHOUT_ORDER_BY, "WITH TIES needs ORDER BY");
        }
        select.settings = self.settings_clause()?;
        Ok(select)
    }

    fn with_element(&mut self) -> Result<With> {
        if self.at_name() {
            self.ahead().refuse_in("WITH name ", &["AS MATERIALIZED ("])?;
            if self.ahead().at("AS (") {
                let name = self.name()?;
                self.expect("AS")?;
                return Ok(With::Query { name, query: self.query_term()? });
            }
        }
        let expr = self.expr()?;
        if self.at("AS (") && matches!(expr, Expr::Call(_)) {
            return unsupported("A list of column names in WITH");
        }
        Ok(With::Expr(with_alias(expr, self.after("AS", Self::name)?)))
    }

    fn projection(&mut self, select: &mut Select) -> Result<()> {
        if self.eat("DISTINCT ON (") {
            let keys = self.list(Self::aliased)?;
            self.expect(")")?;
            select.limit_by = Some(LimitBy { limit: Expr::Literal(Literal::UInt(1)), offset: None, keys });
        } else {
            select.distinct = self.set_quantifier();
        }
        if self.at("TOP") && self.ahead().token.kind == Kind::Number {
            self.advance();
            select.limit = self.try_literal()?.map(Expr::Literal);
            select.with_ties = self.eat("WITH TIES");
        }
        loop {
            let expr = self.expr()?;
            select.columns.push(with_alias(expr, self.loose_alias()?));
            if !self.eat(",") || self.at_from_clause() || self.at_statement_end() {
                return Ok(());
            }
        }
    }

    /// Consumes `ALL` if it is a whole list of keys.
    fn all_keys(&mut self) -> bool {
        if !self.at("ALL") {
            return false;
        }
        let next = self.ahead();
        let ends = next.at_statement_end()
            || next.at_any(&[")", "ASC", "ASCENDING", "DESC", "DESCENDING", "NULLS"])
            || (is_one_of(next.text(), NOT_AN_ALIAS) && next.next_operator().is_none());
        ends && self.eat("ALL")
    }

    fn grouping(&mut self, select: &mut Select) -> Result<()> {
        if self.eat("GROUP BY") {
            self.refuse(&["GROUPING SETS"])?;
            select.with_rollup = self.eat("ROLLUP (");
            select.with_cube = !select.with_rollup && self.eat("CUBE (");
            select.group_by =
                Some(if self.all_keys() { GroupBy::All } else { GroupBy::Keys(self.list(Self::aliased)?) });
            if select.with_rollup || select.with_cube {
                self.expect(")")?;
            }
        }
        select.with_rollup |= self.eat("WITH ROLLUP");
        select.with_cube |= self.eat("WITH CUBE");
        select.with_totals = self.eat("WITH TOTALS");
        Ok(())
    }

    fn ordering(&mut self, select: &mut Select) -> Result<()> {
        if self.eat("ORDER BY") {
            select.order_by = if self.all_keys() {
                vec![self.direction(None)?]
            } else {
                self.list(|parser| {
                    let expr = parser.aliased()?;
                    parser.direction(Some(expr))
                })?
            };
        }
        Ok(())
    }

    fn direction(&mut self, expr: Option<Expr>) -> Result<OrderKey> {
        let descending = !self.eat_any(&["ASC", "ASCENDING"]) && self.eat_any(&["DESC", "DESCENDING"]);
        let nulls_first = !self.eat("NULLS LAST") && self.eat("NULLS FIRST");
        self.refuse(&["COLLATE", "WITH FILL", "INTERPOLATE"])?;
        Ok(OrderKey { expr, descending, nulls_first })
    }

    fn limits(&mut self, select: &mut Select) -> Result<()> {
        while select.limit.is_none() && self.eat("LIMIT") {
            let first = self.aliased()?;
            let (limit, offset) = match self.after(",", Self::aliased)? {
                Some(second) => (second, Some(first)),
                None => (first, self.after("OFFSET", Self::aliased)?),
            };
            if select.limit_by.is_none() && self.eat("BY") {
                if self.all_keys() {
                    return unsupported("LIMIT BY ALL");
                }
                select.limit_by = Some(LimitBy { limit, offset, keys: self.list(Self::aliased)? });
            } else {
                (select.limit, select.offset) = (Some(limit), offset);
                select.with_ties = self.eat("WITH TIES");
            }
        }
        if select.limit.is_none() {
            select.offset = self.after("OFFSET", Self::aliased)?;
            if select.offset.is_some() {
                self.eat_any(ROWS);
            }
            if self.eat_any(&["FETCH FIRST", "FETCH NEXT"]) {
                select.limit = Some(self.aliased()?);
                if !self.eat_any(ROWS) {
                    return Err(self.expected("ROW or ROWS"));
                }
                select.with_ties = self.eat("WITH TIES");
                if !select.with_ties {
                    self.expect("ONLY")?;
                }
            }
        }
        Ok(())
    }
}
