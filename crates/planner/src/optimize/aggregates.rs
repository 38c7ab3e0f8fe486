//! Moves work from each row of an aggregation to each of its groups.

use std::ops::RangeInclusive;

use staffa_expr::{AggregateCall, Environment, Expr, Summary};
use staffa_plan::Plan;
use staffa_types::{DataType, Primitive, Result};

use super::walk::project;
use crate::lists::{AggregateList, ExprList};

pub fn rewrite(environment: &Environment<'_>, plan: &mut Plan) -> Result<()> {
    plan.inputs_mut().iter_mut().try_for_each(|input| rewrite(environment, input))?;
    let Plan::Aggregate(aggregation) = plan else { return Ok(()) };
    let (keys, mut outputs) = independent_keys(&aggregation.keys);
    let mut rewriter = Rewriter { environment, calls: AggregateList::default(), offset: keys.len(), count: None };
    for call in aggregation.aggregates.drain(..) {
        outputs.push(rewriter.rewrite(call)?);
    }
    (aggregation.keys, aggregation.aggregates) = (keys, rewriter.calls.calls);
    project(plan, outputs);
    Ok(())
}

/// The keys that do not follow from others, and every key in terms of those.
fn independent_keys(keys: &[Expr]) -> (Vec<Expr>, Vec<Expr>) {
    let mut smallest_first: Vec<_> = (0..keys.len()).collect();
    smallest_first.sort_by_key(|index| keys[*index].size());
    let (mut kept, mut outputs) = (ExprList::default(), keys.to_vec());
    for index in smallest_first {
        let key = &keys[index];
        let derived = kept.express(key, |_| None).ok().filter(|_| key.is_deterministic() && !key.inputs().is_empty());
        outputs[index] = derived.unwrap_or_else(|| kept.add(key));
    }
    (kept.exprs, outputs)
}

struct Rewriter<'a> {
    environment: &'a Environment<'a>,
    calls: AggregateList,
    offset: usize,
    count: Option<Expr>,
}

impl Rewriter<'_> {
    /// Adds the aggregates that `call` needs, and gives its value in terms of them.
    fn rewrite(&mut self, mut call: AggregateCall) -> Result<Expr> {
        let is_plain = |argument: &Expr| argument.size() == 1 && !argument.data_type().is_nullable();
        match (call.function.summary, &call.arguments[..]) {
            _ if call.distinct => {}
            (Summary::Count, [argument]) if is_plain(argument) => call.arguments.clear(),
            (Summary::Sum, [argument]) if call.filter.is_none() => {
                if let Some(term) = Term::of(argument, &call.result) {
                    return self.sum(&call, term);
                }
            }
            _ => {}
        }
        Ok(self.calls.add(call, self.offset))
    }

    /// The arithmetic is done at the width of the sum, where it wraps as the sum would.
    fn sum(&mut self, call: &AggregateCall, Term { operator, varying, constant }: Term<'_>) -> Result<Expr> {
        let environment = self.environment;
        let convert = |expr| environment.cast(expr, &call.result);
        let sum = self.calls.add(environment.aggregate(call.function.name, &[], vec![varying.clone()])?, self.offset);
        let mut other = convert(constant.clone())?;
        if operator != "multiply" {
            other = environment.call("multiply", vec![self.count(&call.result)?, other])?;
        }
        convert(environment.call(operator, vec![convert(sum)?, other])?)
    }

    fn count(&mut self, data_type: &DataType) -> Result<Expr> {
        let count = match self.count.take() {
            Some(count) => count,
            None => self.calls.add(self.environment.aggregate("count", &[], Vec::new())?, self.offset),
        };
        self.environment.cast(self.count.insert(count).clone(), data_type)
    }
}

/// `varying + constant`, `varying - constant` or `varying * constant`, of integers.
struct Term<'a> {
    operator: &'static str,
    varying: &'a Expr,
    constant: &'a Expr,
}

impl<'a> Term<'a> {
    /// The term that `expr` is, if its constant can be taken out of a sum of type `total`.
    fn of(expr: &'a Expr, total: &DataType) -> Option<Self> {
        let (function, [a, b]) = expr.as_call().filter(|_| expr.is_deterministic())? else { return None };
        let (varying, constant) = match function.name {
            "plus" | "multiply" if a.as_constant().is_some() => (b, a),
            "plus" | "multiply" | "minus" => (a, b),
            _ => return None,
        };
        let (values, results) = (range(varying.data_type())?, range(expr.data_type())?);
        range(constant.data_type())?;
        let number = constant.as_value()?.as_int()?;
        let apply = |value: &i128| match function.name {
            "plus" => value.checked_add(number),
            "minus" => value.checked_sub(number),
            _ => value.checked_mul(number),
        };
        let fits = |value| apply(value).is_some_and(|result| results.contains(&result));
        let width = |data_type: &DataType| data_type.primitive().map(Primitive::width);
        let is_exact = width(expr.data_type()) == width(total) || fits(values.start()) && fits(values.end());
        is_exact.then_some(Self { operator: function.name, varying, constant })
    }
}

/// The values of an integer type of at most 64 bits.
fn range(data_type: &DataType) -> Option<RangeInclusive<i128>> {
    let primitive = data_type.primitive().filter(|primitive| data_type.is_integer() && primitive.width() <= 8)?;
    let count = 1i128 << (8 * primitive.width());
    Some(if primitive.is_signed() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 })
}
