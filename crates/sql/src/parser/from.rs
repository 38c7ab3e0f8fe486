//! `FROM` and its joins.

use staffa_types::Result;

use super::Parser;
use super::errors::unsupported;
use super::expr::with_alias;
use crate::ast::{Join, JoinConstraint, JoinKind, JoinStrictness, Select, Table, TableJoin, TableSource};
use crate::keywords::{JOIN_KINDS, JOIN_STRICTNESSES};
use crate::lexer::Kind;

impl Parser<'_> {
    pub fn tables(&mut self, select: &mut Select) -> Result<()> {
        let outer_deepest = std::mem::replace(&mut self.deepest, self.depth);
        select.from = self.after("FROM", Self::table)?;
        while let Some(join) = self.join(select.from.is_some())? {
            // Joins are a list here, but a left-deep tree in a plan.
            self.push_down()?;
            select.joins.push(join);
        }
        self.deepest = self.deepest.max(outer_deepest);
        Ok(())
    }

    fn table(&mut self) -> Result<Table> {
        let source = self.table_source()?;
        let alias = self.loose_alias()?;
        if alias.is_some() && self.at("(") {
            return unsupported("A list of column names after a table's alias");
        }
        let is_final = self.eat("FINAL");
        self.refuse(&["SAMPLE"])?;
        Ok(Table { source, alias, is_final })
    }

    pub fn table_source(&mut self) -> Result<TableSource> {
        if self.eat("(") {
            self.refuse_in("FROM (", &["EXPLAIN", "DESCRIBE", "VALUES"])?;
            let query = self.query()?;
            self.expect(")")?;
            Ok(TableSource::Subquery(query))
        } else if self.token.kind == Kind::String {
            self.utf8_string().map(TableSource::File)
        } else if self.at("{") {
            unsupported("A query parameter")
        } else if !self.at_name() {
            Err(self.expected("a table, a table function or a subquery"))
        } else if self.ahead().at("(") {
            self.plain_call().map(TableSource::Function)
        } else {
            self.table_name().map(TableSource::Named)
        }
    }

    fn join(&mut self, has_table: bool) -> Result<Option<Join>> {
        let array_joins = [("ARRAY JOIN", false), ("INNER ARRAY JOIN", false), ("LEFT ARRAY JOIN", true)];
        if let Some(left) = self.eat_one_of(&array_joins) {
            let arrays = self.list(|parser| Ok(with_alias(parser.expr()?, parser.loose_alias()?)))?;
            return Ok(Some(Join::Array { left, arrays }));
        }
        let Some((global, kind, strictness)) = (if has_table { self.join_operator()? } else { None }) else {
            return Ok(None);
        };
        let table = self.table()?;
        let constraint = match kind {
            JoinKind::Cross | JoinKind::Paste => None,
            _ => Some(self.join_constraint()?),
        };
        Ok(Some(Join::Table(Box::new(TableJoin { global, kind, strictness, table, constraint }))))
    }

    fn join_operator(&mut self) -> Result<Option<(bool, JoinKind, Option<JoinStrictness>)>> {
        if self.eat(",") {
            return Ok(Some((false, JoinKind::Cross, None)));
        }
        self.refuse(&["NATURAL"])?;
        let start = *self;
        let global = self.eat("GLOBAL");
        let strictness = self.eat_one_of(JOIN_STRICTNESSES);
        let kind = self.eat_one_of(JOIN_KINDS);
        let may_be_outer = matches!(kind, Some(JoinKind::Left | JoinKind::Right | JoinKind::Full));
        let outer = may_be_outer && self.eat("OUTER");
        let strictness = strictness.or_else(|| self.eat_one_of(JOIN_STRICTNESSES));
        if may_be_outer && !outer {
            self.eat("OUTER");
        }
        if self.token.start == start.token.start && !self.at("JOIN") {
            return Ok(None);
        }
        self.expect("JOIN")?;
        let one_sided = matches!(strictness, Some(JoinStrictness::Semi | JoinStrictness::Anti));
        let kind = kind.unwrap_or(if one_sided { JoinKind::Left } else { JoinKind::Inner });
        if one_sided && !matches!(kind, JoinKind::Left | JoinKind::Right) {
            return Err(start.invalid("a SEMI or ANTI join must be LEFT or RIGHT"));
        }
        if strictness.is_some() && matches!(kind, JoinKind::Cross | JoinKind::Paste) {
            return Err(start.invalid("a CROSS or PASTE join cannot be ANY, ALL or ASOF"));
        }
        Ok(Some((global, kind, strictness)))
    }

    fn join_constraint(&mut self) -> Result<JoinConstraint> {
        if self.eat("ON") {
            self.aliased().map(JoinConstraint::On)
        } else if self.eat("USING (") {
            self.list_until(")", Self::aliased).map(JoinConstraint::Using)
        } else if self.eat("USING") {
            self.list(Self::aliased).map(JoinConstraint::Using)
        } else {
            Err(self.expected("ON or USING"))
        }
    }
}
