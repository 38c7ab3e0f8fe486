//! Lists of the columns that a step computes, in which equal entries are shared.

use hashbrown::HashMap;
use staffa_expr::{AggregateCall, Expr};
use staffa_types::DataType;

/// An input for each of the types, in order.
pub fn inputs(types: impl IntoIterator<Item = DataType>) -> Vec<Expr> {
    types.into_iter().enumerate().map(|(position, data_type)| Expr::input(position, data_type)).collect()
}

#[derive(Default)]
pub struct ExprList {
    pub exprs: Vec<Expr>,
    positions: HashMap<Expr, usize>,
}

impl ExprList {
    pub fn position(&mut self, expr: &Expr) -> usize {
        *self.positions.entry(expr.clone()).or_insert_with(|| {
            self.exprs.push(expr.clone());
            self.exprs.len() - 1
        })
    }

    pub fn contains(&self, expr: &Expr) -> bool {
        self.positions.contains_key(expr)
    }

    /// Adds the expression, and gives the input by which the next step reads it.
    pub fn add(&mut self, expr: &Expr) -> Expr {
        Expr::input(self.position(expr), expr.data_type().clone())
    }

    /// The expression as the next step would compute it from this list. `other` gives the new position of an input
    /// outside every entry; the error is the first for which it has none.
    pub fn express(&self, expr: &Expr, other: impl Fn(usize) -> Option<usize>) -> Result<Expr, usize> {
        let mut missing = None;
        let expressed = expr.replace(&mut |part| {
            let position = match self.positions.get(part) {
                Some(position) => *position,
                None => {
                    let input = part.as_input()?;
                    other(input).unwrap_or_else(|| *missing.get_or_insert(input))
                }
            };
            Some(Expr::input(position, part.data_type().clone()))
        });
        missing.map_or(Ok(expressed), Err)
    }
}

#[derive(Default)]
pub struct AggregateList {
    pub calls: Vec<AggregateCall>,
    by_expressions: HashMap<Vec<Expr>, Vec<usize>>,
}

impl AggregateList {
    /// Adds the call, and gives the input by which it is read if `offset` columns come before the aggregates.
    pub fn add(&mut self, call: AggregateCall, offset: usize) -> Expr {
        let data_type = call.result.clone();
        let similar = self.by_expressions.entry(call.expressions().chain(&call.parameters).cloned().collect());
        let similar = similar.or_default();
        let index = similar.iter().copied().find(|index| self.calls[*index] == call).unwrap_or_else(|| {
            similar.push(self.calls.len());
            self.calls.push(call);
            self.calls.len() - 1
        });
        Expr::input(offset + index, data_type)
    }
}
