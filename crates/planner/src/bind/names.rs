//! What an identifier or an asterisk stands for, and the heading that a column gets.

use staffa_expr::Expr;
use staffa_sql::ast;
use staffa_types::{DataType, Error, Result, bail, error, suggestion};

use super::Binder;

impl<'a> Binder<'a> {
    pub(super) fn identifier(&mut self, parts: &[String]) -> Result<Expr> {
        match self.resolve(parts)? {
            Some(expr) => Ok(expr),
            None => Err(self.unknown(parts)),
        }
    }

    /// Looks among the aliases, then the columns, then the queries around this one.
    pub(super) fn resolve(&mut self, parts: &[String]) -> Result<Option<Expr>> {
        let source = self.scope.source;
        if let Some((name, alias)) = self.scope.aliases.get(&parts[0])
            && self.may_expand(name, 0)
            && (parts.len() == 1
                || source
                    .column(parts)
                    .or_else(|| source.qualified_column(parts))
                    .is_none_or(|(_, rest)| !rest.is_empty()))
        {
            let aliased = self.alias(name, alias.expr)?;
            if let Some(expr) = self.element(aliased, &parts[1..])? {
                return Ok(Some(expr));
            }
        }
        for (position, rest) in source.column(parts).into_iter().chain(source.qualified_column(parts)) {
            if let Some(expr) = self.element(self.column(position), rest)? {
                return Ok(Some(expr));
            }
        }
        self.resolve_outside(parts)
    }

    fn resolve_outside(&mut self, parts: &[String]) -> Result<Option<Expr>> {
        let correlated = || {
            error!(
                NOT_IMPLEMENTED,
                "Correlated subqueries are not implemented: {} is from an outer query",
                parts.join(".")
            )
        };
        for (level, outer) in self.scope.outwards().enumerate().skip(1) {
            let is_column = outer.source.column(parts).or_else(|| outer.source.qualified_column(parts)).is_some();
            let expr = match outer.aliases.get(&parts[0]) {
                Some((name, alias)) if alias.inherited && self.may_expand(name, level) => {
                    self.expand(name, level, alias.expr)?
                }
                _ if is_column => return Err(correlated()),
                Some((name, alias)) if !alias.inherited => {
                    let expr = Binder::new(self.statement, outer, self.depth).alias(name, alias.expr)?;
                    Some(expr).filter(|expr| expr.inputs().is_empty()).ok_or_else(correlated)?
                }
                _ => continue,
            };
            return self.element(expr, &parts[1..]);
        }
        Ok(None)
    }

    /// Inside its own definition a name is not the alias.
    fn may_expand(&mut self, name: &str, level: usize) -> bool {
        let Some(index) = self.expanding.iter().rposition(|other| *other == (name, level)) else { return true };
        self.cycles += usize::from(index + 1 < self.expanding.len());
        false
    }

    pub(super) fn is_expanding(&self, name: &str) -> bool {
        self.expanding.iter().any(|(other, _)| *other == name)
    }

    pub(super) fn alias(&mut self, name: &'a str, definition: &'a ast::Expr) -> Result<Expr> {
        if let Some((expr, height)) = self.bound.get(name).cloned() {
            self.reach(self.depth + height)?;
            return Ok(expr);
        }
        let (cycles, deepest) = (self.cycles, std::mem::replace(&mut self.deepest, self.depth));
        let expr = self.expand(name, 0, definition)?;
        // In `SELECT a + 1 AS b, b + 1 AS a`, what an alias means depends on where the cycle was entered.
        if self.cycles == cycles {
            self.bound.insert(name, (expr.clone(), self.deepest - self.depth));
        }
        self.deepest = self.deepest.max(deepest);
        Ok(expr)
    }

    fn expand(&mut self, name: &'a str, level: usize, definition: &'a ast::Expr) -> Result<Expr> {
        self.expanding.push((name, level));
        let expr = self.expr(definition);
        self.expanding.pop();
        expr
    }

    pub(super) fn column(&self, position: usize) -> Expr {
        Expr::input(position, self.scope.source.fields[position].data_type.clone())
    }

    /// Follows names through nested tuples.
    fn element(&self, mut expr: Expr, path: &[String]) -> Result<Option<Expr>> {
        for name in path {
            let DataType::Tuple(fields) = expr.data_type() else { return Ok(None) };
            let Some(index) = fields.iter().position(|field| field.name == *name) else { return Ok(None) };
            let number = Expr::literal((index as u64 + 1).into(), DataType::UInt64);
            expr = self.function("tupleElement", vec![expr, number])?;
        }
        Ok(Some(expr))
    }

    fn unknown(&self, parts: &[String]) -> Error {
        let name = parts.join(".");
        if self.is_expanding(&name) {
            return error!(
                UNKNOWN_IDENTIFIER,
                "Unknown identifier '{name}': it is an alias defined in terms of itself"
            );
        }
        let columns = self.scope.source.fields.iter().map(|field| field.name.as_str());
        let aliases = self.scope.aliases.names().filter(|alias| !self.is_expanding(alias));
        let hint = suggestion(&parts[parts.len() - 1], columns.chain(aliases));
        error!(UNKNOWN_IDENTIFIER, "Unknown identifier '{name}'{hint}")
    }

    /// The positions of the columns that an asterisk stands for.
    pub(super) fn asterisk(&self, qualifier: &[String], except: &[String]) -> Result<Vec<usize>> {
        let source = self.scope.source;
        if !qualifier.is_empty() && !source.is_named(qualifier) {
            bail!(UNKNOWN_IDENTIFIER, "Unknown table '{}' before an asterisk", qualifier.join("."));
        }
        self.statement.charge(self.width())?;
        Ok((0..self.width()).filter(|position| !except.contains(&source.fields[*position].name)).collect())
    }

    /// `subqueries` counts those in earlier headings. A table's name is left out where the rest means the same.
    pub(super) fn heading(&self, expr: &ast::Expr, subqueries: &mut usize) -> String {
        let source = self.scope.source;
        expr.heading_with(&mut |part| match part {
            ast::Expr::Subquery(_) => {
                *subqueries += 1;
                Some(format!("_subquery_{subqueries}"))
            }
            ast::Expr::Identifier(parts) if parts.len() > 1 && source.column(parts).is_none() => {
                let (position, rest) = source.qualified_column(parts)?;
                let name = &source.fields[position].name;
                let path = || std::iter::once(name).chain(rest).map(String::as_str).collect::<Vec<_>>().join(".");
                self.scope.aliases.get(name).is_none().then(path)
            }
            _ => None,
        })
    }
}
