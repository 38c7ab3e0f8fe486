//! The right side of IN: a subquery, a table, a constant or a list.

use staffa_columns::Column;
use staffa_expr::Expr;
use staffa_sql::ast;
use staffa_types::{Code, DataType, Result, Value};

use super::{Binder, literal};

impl<'a> Binder<'a> {
    pub(super) fn membership(&mut self, value: &'a ast::Expr, set: &'a ast::Expr, negated: bool) -> Result<Expr> {
        let value = self.expr(value)?;
        let set = match set {
            ast::Expr::Identifier(parts) => self.named_set(value.data_type(), parts)?,
            _ if let ast::Expr::Subquery(query) = set.unaliased() => {
                self.set_of(value.data_type(), self.subquery(query)?)?
            }
            ast::Expr::Call(call)
                if matches!(call.name.as_str(), "tuple" | "array") && !is_nested(value.data_type()) =>
            {
                match literal::long_array(&call.arguments).filter(|_| !value.data_type().base().is_decimal()) {
                    Some(array) => array,
                    None => {
                        let items = call.arguments.iter().map(|item| self.candidate(value.data_type(), item));
                        let items = items.collect::<Result<Vec<_>>>()?;
                        let Some(tuple) = constant_tuple(&items) else { return self.any_equal(value, items, negated) };
                        tuple
                    }
                }
            }
            _ => self.candidate(value.data_type(), set)?,
        };
        if set.as_constant().is_some() {
            return self.function(if negated { "notIn" } else { "in" }, vec![value, set]);
        }
        self.varying_set(value, set, negated)
    }

    fn candidate(&mut self, sought: &DataType, expr: &'a ast::Expr) -> Result<Expr> {
        let bound = self.expr(expr)?;
        Ok(self.exact_against(sought, expr, bound))
    }

    /// A name after IN is an expression if it can be one, and otherwise a table.
    fn named_set(&mut self, sought: &DataType, parts: &[String]) -> Result<Expr> {
        if let Some(expr) = self.resolve(parts)? {
            return Ok(expr);
        }
        let name = match parts {
            [table] => ast::TableName { database: None, table: table.clone() },
            [database, table] => ast::TableName { database: Some(database.clone()), table: table.clone() },
            _ => return self.identifier(parts),
        };
        match self.named_table(&name) {
            Err(error) if error.code() == Code::UNKNOWN_TABLE => self.identifier(parts),
            table => self.set_of(sought, table?),
        }
    }

    fn varying_set(&self, value: Expr, set: Expr, negated: bool) -> Result<Expr> {
        if nesting(set.data_type()) <= nesting(value.data_type()) {
            return self.any_equal(value, vec![set], negated);
        }
        match set.as_call() {
            Some((function, items)) if matches!(function.name, "tuple" | "array") => {
                self.any_equal(value, items.to_vec(), negated)
            }
            _ => self.negate_if(negated, self.function("has", vec![set, value])?),
        }
    }

    fn any_equal(&self, value: Expr, items: Vec<Expr>, negated: bool) -> Result<Expr> {
        let has_nulls = items.iter().any(|item| item.data_type().is_nullable());
        let tests = items.into_iter().map(|item| self.function("equals", vec![value.clone(), item]));
        let mut tests = tests.collect::<Result<Vec<_>>>()?;
        let mut found = if tests.len() == 1 { tests.remove(0) } else { self.function("or", tests)? };
        if has_nulls {
            // A NULL in the list matches nothing: only a NULL on the left gives NULL.
            let known = self.function("ifNull", vec![found, Expr::literal(Value::Int(0), DataType::UInt8)])?;
            let null = Expr::literal(Value::Null, DataType::null());
            found = self.function("if", vec![self.function("isNull", vec![value])?, null, known])?;
        }
        self.negate_if(negated, found)
    }

    fn negate_if(&self, negated: bool, found: Expr) -> Result<Expr> {
        if negated { self.function("not", vec![found]) } else { Ok(found) }
    }
}

fn is_nested(data_type: &DataType) -> bool {
    nesting(data_type) > 0
}

fn nesting(data_type: &DataType) -> usize {
    match data_type {
        DataType::Array(element) => 1 + nesting(element),
        DataType::Tuple(fields) => 1 + fields.iter().map(|field| nesting(&field.data_type)).max().unwrap_or(0),
        _ => 0,
    }
}

/// A tuple, because the items need no common type.
fn constant_tuple(items: &[Expr]) -> Option<Expr> {
    let columns = items.iter().map(|item| item.as_constant().cloned()).collect::<Option<Vec<_>>>()?;
    let data_type = DataType::tuple(items.iter().map(|item| item.data_type().clone()));
    Some(Expr::constant(&Column::tuple(1, columns), data_type))
}
