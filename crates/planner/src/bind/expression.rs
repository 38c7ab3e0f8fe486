//! Expressions and calls.

use staffa_expr::Expr;
use staffa_sql::{MAX_DEPTH, ast, parse_type};
use staffa_types::{Result, Value, bail};

use super::{Binder, MAX_SIZE, literal, resolve_type};

const COMPARISONS: [&str; 6] = ["equals", "notEquals", "less", "lessOrEquals", "greater", "greaterOrEquals"];

impl<'a> Binder<'a> {
    /// Binds an expression that the plan will hold.
    pub(super) fn whole_expr(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let bound = self.expr(expr)?;
        self.statement.charge(bound.size())?;
        Ok(bound)
    }

    /// As [`Self::whole_expr`], in a place that sees single rows.
    pub(super) fn row_expr(&mut self, expr: &'a ast::Expr, place: &str) -> Result<Expr> {
        let bound = self.whole_expr(expr)?;
        self.refuse_aggregates(&bound, place)?;
        Ok(bound)
    }

    pub(super) fn has_aggregate(&self, expr: &Expr) -> bool {
        expr.inputs().last().is_some_and(|last| *last >= self.width())
    }

    pub(super) fn refuse_aggregates(&self, expr: &Expr, place: &str) -> Result<()> {
        if let Some(index) = expr.inputs().last().and_then(|last| last.checked_sub(self.width())) {
            let name = self.aggregates.calls[index].function.name;
            bail!(ILLEGAL_AGGREGATION, "Aggregate function {name} is found in {place}");
        }
        Ok(())
    }

    pub(super) fn reach(&mut self, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            bail!(TOO_DEEP_AST, "An expression is more than {MAX_DEPTH} levels deep once its aliases are expanded");
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
    }

    pub(super) fn expr(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        self.reach(self.depth + 1)?;
        self.statement.charge(1)?;
        self.depth += 1;
        let bound = match expr {
            ast::Expr::Literal(value) => Ok(literal::scalar(value)),
            ast::Expr::Identifier(parts) => self.identifier(parts),
            ast::Expr::Alias { expr, name } => self.alias(name, expr),
            ast::Expr::Call(call) => self.call(call),
            ast::Expr::Subquery(query) => self.scalar_subquery(query),
            ast::Expr::Lambda { .. } => bail!(NOT_IMPLEMENTED, "Lambda functions are not implemented"),
            ast::Expr::Asterisk { .. } => bail!(UNSUPPORTED_METHOD, "An asterisk can stand only in a list"),
        }?;
        self.depth -= 1;
        if bound.size() > MAX_SIZE {
            bail!(TOO_BIG_AST, "An expression has more than {MAX_SIZE} parts once its aliases are expanded");
        }
        Ok(bound)
    }

    pub(super) fn list(&mut self, exprs: &'a [ast::Expr]) -> Result<Vec<Expr>> {
        let mut bound = Vec::with_capacity(exprs.len());
        for expr in exprs {
            if let ast::Expr::Asterisk { qualifier, except } = expr {
                bound.extend(self.asterisk(qualifier, except)?.into_iter().map(|position| self.column(position)));
            } else {
                bound.push(self.expr(expr)?);
            }
        }
        Ok(bound)
    }

    fn call(&mut self, call: &'a ast::Call) -> Result<Expr> {
        let name = call.name.as_str();
        if self.statement.planner.environment.registry.aggregate(name).is_some() {
            return self.aggregate(call);
        }
        let bound = match (name, &call.arguments[..]) {
            ("in" | "globalIn", [value, set]) => self.membership(value, set, false),
            ("notIn" | "globalNotIn", [value, set]) => self.membership(value, set, true),
            ("exists", [ast::Expr::Subquery(query)]) => self.exists(query),
            ("array", items) if let Some(array) = literal::long_array(items) => Ok(array),
            (_, [left, right]) if COMPARISONS.contains(&name) => self.comparison(name, left, right),
            (_, arguments) if matches!(name, "accurateCast" | "_CAST") || name.eq_ignore_ascii_case("CAST") => {
                self.cast(name, arguments)
            }
            (_, arguments) => self.list(arguments).and_then(|arguments| self.function(name, arguments)),
        };
        if bound.is_ok() && !call.parameters.is_empty() {
            bail!(FUNCTION_CANNOT_HAVE_PARAMETERS, "Function {name} cannot have parameters");
        }
        bound
    }

    fn comparison(&mut self, name: &str, left: &'a ast::Expr, right: &'a ast::Expr) -> Result<Expr> {
        let (a, b) = (self.expr(left)?, self.expr(right)?);
        let a = self.exact_against(b.data_type(), left, a);
        let b = self.exact_against(a.data_type(), right, b);
        self.function(name, vec![a, b])
    }

    fn cast(&mut self, name: &str, arguments: &'a [ast::Expr]) -> Result<Expr> {
        let [value, target] = arguments else {
            bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function {name} takes a value and the name of a type");
        };
        let value = self.expr(value)?;
        let Some(Value::String(target)) = self.expr(target)?.as_value() else {
            bail!(ILLEGAL_TYPE_OF_ARGUMENT, "The second argument of {name} must be a constant string naming a type");
        };
        let (environment, target) = (self.statement.planner.environment, resolve_type(&parse_type(&target)?)?);
        if name == "accurateCast" { environment.checked_cast(value, &target) } else { environment.cast(value, &target) }
    }

    fn aggregate(&mut self, call: &'a ast::Call) -> Result<Expr> {
        let (parameters, arguments) = (self.list(&call.parameters)?, self.list(&call.arguments)?);
        for argument in &arguments {
            self.statement.charge(argument.size())?;
            self.refuse_aggregates(argument, "another aggregate function")?;
        }
        let bound = self.statement.planner.environment.aggregate(&call.name, &parameters, arguments)?;
        Ok(self.aggregates.add(bound, self.width()))
    }
}
