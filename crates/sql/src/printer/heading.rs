//! The names that ClickHouse gives to result columns.

use crate::ast::{Expr, Literal};

impl Expr {
    /// The name of the column that this expression gives: its alias, or its text with every operator as a call.
    pub fn heading(&self) -> String {
        self.heading_with(&mut |_| None)
    }

    /// Like [`Self::heading`], but `rename` may name any part first. Some names depend on binding:
    /// `t.x + 1` is `plus(x, 1)` if `x` alone is not ambiguous, and subqueries are numbered through the whole query.
    pub fn heading_with(&self, rename: &mut dyn FnMut(&Expr) -> Option<String>) -> String {
        let mut heading = Heading { text: String::new(), subqueries: 0, rename };
        heading.expr(self);
        heading.text
    }
}

struct Heading<'a> {
    text: String,
    subqueries: usize,
    rename: &'a mut dyn FnMut(&Expr) -> Option<String>,
}

impl Heading<'_> {
    fn expr(&mut self, expr: &Expr) {
        if let Some(name) = (self.rename)(expr) {
            self.text += &name;
            return;
        }
        match expr {
            Expr::Alias { name, .. } => self.text += name,
            Expr::Identifier(parts) => self.text += &parts.join("."),
            Expr::Literal(Literal::Float(float)) => self.text += &float_heading(float.value),
            Expr::Literal(_) | Expr::Asterisk { .. } => self.text += &expr.to_string(),
            Expr::Subquery(_) => {
                self.subqueries += 1;
                self.text += &format!("_subquery_{}", self.subqueries);
            }
            Expr::Lambda { parameters, body } => {
                self.text += &format!("lambda(tuple({}), ", parameters.join(", "));
                self.expr(body);
                self.text.push(')');
            }
            Expr::Call(call) if call.name == "array" => self.list('[', &call.arguments, ']'),
            Expr::Call(call) if call.name == "tuple" => self.list('(', &call.arguments, ')'),
            Expr::Call(call) => {
                self.text += &call.name;
                if !call.parameters.is_empty() {
                    self.list('(', &call.parameters, ')');
                }
                self.list('(', &call.arguments, ')');
            }
        }
    }

    fn list(&mut self, opening: char, items: &[Expr], closing: char) {
        self.text.push(opening);
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.text += ", ";
            }
            self.expr(item);
        }
        self.text.push(closing);
    }
}

/// The shortest digits, with a point after a whole number: `1.`, `0.000001`, `1e-7`, `1e21`.
fn float_heading(value: f64) -> String {
    if value.is_nan() {
        "nan".to_owned()
    } else if value != 0.0 && !(1e-6..1e21).contains(&value.abs()) {
        format!("{value:e}")
    } else if value.fract() == 0.0 {
        format!("{value}.")
    } else {
        value.to_string()
    }
}
