//! Finding a function by name and binding a call of it.

use std::sync::Arc;
use std::time::SystemTime;

use hashbrown::HashMap;
use staffa_columns::Batch;
use staffa_types::{DataType, Result, Value, bail, error, suggestion};

use crate::{AggregateCall, AggregateEntry, Call, Evaluator, Expr, Function, Kind, Nulls, Resolved, Scalar};

pub struct Registry {
    scalars: Vec<Scalar>,
    aggregates: Vec<AggregateEntry>,
    exact: HashMap<&'static str, Entry>,
    lower_case: HashMap<String, Entry>,
}

#[derive(Clone, Copy)]
enum Entry {
    Scalar(usize),
    Aggregate(usize),
}

impl Registry {
    pub fn new(scalars: Vec<Scalar>, aggregates: Vec<AggregateEntry>) -> Self {
        let (mut exact, mut lower_case) = (HashMap::new(), HashMap::new());
        let mut add = |entry: Entry, name: &'static str, any_case: bool, aliases: &[&'static str]| {
            assert!(exact.insert(name, entry).is_none(), "{name} is registered twice");
            let spellings = aliases.iter().chain(any_case.then_some(&name));
            lower_case.extend(spellings.map(|spelling| (spelling.to_ascii_lowercase(), entry)));
        };
        for (index, scalar) in scalars.iter().enumerate() {
            add(Entry::Scalar(index), scalar.name, scalar.any_case, &scalar.aliases);
        }
        for (index, aggregate) in aggregates.iter().enumerate() {
            add(Entry::Aggregate(index), aggregate.name, aggregate.any_case, &aggregate.aliases);
        }
        Self { scalars, aggregates, exact, lower_case }
    }

    pub fn scalars(&self) -> &[Scalar] {
        &self.scalars
    }

    pub fn aggregates(&self) -> &[AggregateEntry] {
        &self.aggregates
    }

    fn find(&self, name: &str) -> Option<Entry> {
        self.exact.get(name).or_else(|| self.lower_case.get(&name.to_ascii_lowercase())).copied()
    }

    pub fn scalar(&self, name: &str) -> Option<&Scalar> {
        if let Entry::Scalar(index) = self.find(name)? { Some(&self.scalars[index]) } else { None }
    }

    /// The aggregate function in `name`, and the combinators after it, innermost first: `sumIf` is `sum` with `If`.
    pub fn aggregate(&self, name: &str) -> Option<(&AggregateEntry, Vec<&'static str>)> {
        let (mut base, mut combinators) = (name, Vec::new());
        loop {
            match self.find(base) {
                Some(Entry::Aggregate(index)) => return Some((&self.aggregates[index], combinators)),
                Some(Entry::Scalar(_)) => return None,
                None => {}
            }
            let suffix = ["If", "Distinct"]
                .into_iter()
                .find(|suffix| base.ends_with(suffix) && !combinators.contains(suffix))?;
            base = &base[..base.len() - suffix.len()];
            combinators.insert(0, suffix);
        }
    }
}

/// What binding may depend on, besides the arguments.
pub struct Environment<'a> {
    pub registry: &'a Registry,
    /// When the statement began.
    pub now: SystemTime,
    pub database: &'a str,
}

impl Environment<'_> {
    /// Binds a call of a scalar function, and folds it if its arguments are constant.
    pub fn call(&self, name: &str, arguments: Vec<Expr>) -> Result<Expr> {
        let Some(scalar) = self.registry.scalar(name) else {
            let hint = suggestion(name, self.registry.exact.keys().copied());
            bail!(UNKNOWN_FUNCTION, "Function with name '{name}' does not exist{hint}");
        };
        self.bind(scalar, arguments)
    }

    /// [`Self::call`] with the entry at hand, which need not be in the registry.
    pub fn bind(&self, scalar: &Scalar, arguments: Vec<Expr>) -> Result<Expr> {
        let propagates = scalar.nulls == Nulls::Propagate;
        if propagates && arguments.iter().any(|argument| argument.data_type().base() == &DataType::Nothing) {
            return Ok(Expr::literal(Value::Null, DataType::null()));
        }
        let mut varying = arguments.iter().filter(|argument| argument.as_constant().is_none());
        let is_coded = |argument: &Expr| matches!(argument.data_type(), DataType::LowCardinality(_));
        let stays_coded = scalar.keeps_low_cardinality
            && arguments.iter().any(is_coded)
            && varying.next().is_none_or(is_coded)
            && varying.next().is_none();
        let mut call = Call { name: scalar.name, arguments, environment: self, nulls: scalar.nulls };
        let (mut result, kernel, bounding) = match (scalar.binder)(&mut call)? {
            Resolved::Rewrite(expr) => return Ok(expr),
            Resolved::Kernel { result, kernel, bounding } => (result, kernel, bounding),
        };
        if propagates && call.arguments.iter().any(|argument| argument.data_type().is_nullable()) {
            result = Some(result.nullable()).filter(DataType::is_nullable).ok_or_else(|| call.illegal_types())?;
        }
        if stays_coded {
            result = result.low_cardinality();
        }
        let Scalar { name, deterministic, nulls, short_circuit, .. } = *scalar;
        let function = Function { name, deterministic, nulls, short_circuit, bounding, kernel };
        Ok(fold(Expr::new(Kind::Call(Arc::new(function), call.arguments), result)))
    }

    /// Converts as `CAST` does: integers wrap.
    pub fn cast(&self, expr: Expr, to: &DataType) -> Result<Expr> {
        self.convert_with("CAST", expr, to)
    }

    /// Converts as INSERT does: a value that does not fit is an error.
    pub fn checked_cast(&self, expr: Expr, to: &DataType) -> Result<Expr> {
        self.convert_with("checkedCast", expr, to)
    }

    /// A conversion takes its target as the type of a constant second argument, so functions need not parse type names.
    fn convert_with(&self, function: &str, expr: Expr, to: &DataType) -> Result<Expr> {
        if expr.data_type() == to {
            return Ok(expr);
        }
        self.call(function, vec![expr, Expr::literal(Value::Null, to.clone())])
    }

    /// The expression as UInt8 or Nullable(UInt8), true where it is not zero.
    pub fn condition(&self, expr: Expr) -> Result<Expr> {
        match expr.data_type().base() {
            DataType::UInt8 | DataType::Bool | DataType::Nothing => Ok(expr),
            number if number.is_number() => {
                self.call("notEquals", vec![expr, Expr::literal(Value::Int(0), DataType::UInt8)])
            }
            other => Err(error!(ILLEGAL_TYPE_OF_ARGUMENT, "Illegal type {other} of a condition: it must be a number")),
        }
    }

    /// Binds a call of an aggregate function, with its combinators.
    pub fn aggregate(&self, name: &str, parameters: &[Expr], arguments: Vec<Expr>) -> Result<AggregateCall> {
        let found = self.registry.aggregate(name);
        let (entry, combinators) =
            found.ok_or_else(|| error!(UNKNOWN_FUNCTION, "Unknown aggregate function {name}"))?;
        entry.bind_call(self, &combinators, parameters, arguments)
    }
}

/// A call that fails stays as it is: it may be in a branch that no row takes.
fn fold(expr: Expr) -> Expr {
    if !expr.inputs().is_empty() || !expr.is_deterministic() {
        return expr;
    }
    match Evaluator::new(std::slice::from_ref(&expr), false).evaluate(&Batch::new(Vec::new(), 1)) {
        Ok(columns) => Expr::constant(&columns[0], expr.data_type().clone()),
        Err(_) => expr,
    }
}
