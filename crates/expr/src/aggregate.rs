//! Aggregate functions: the entry that describes one, and the states of many groups.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use staffa_columns::{Column, expand_runs, mask_to_bits};
use staffa_types::{DataType, Result, bail};

use crate::{Call, Documentation, Environment, Expr, Nulls};

/// Which group each row of a batch belongs to.
#[derive(Clone, Copy)]
pub enum Groups<'a> {
    One {
        group: u32,
        rows: usize,
    },
    Each(&'a [u32]),
    /// The rows `starts[i]..starts[i + 1]`, of which there are some, belong to `groups[i]`.
    Runs {
        groups: &'a [u32],
        starts: &'a [u32],
    },
}

impl<'a> Groups<'a> {
    /// Each row's group.
    pub fn each(self) -> Cow<'a, [u32]> {
        match self {
            Self::One { group, rows } => vec![group; rows].into(),
            Self::Each(groups) => groups.into(),
            Self::Runs { groups, starts } => {
                let rows = starts[groups.len()] as usize;
                let mut mask = vec![0; rows];
                starts[..groups.len()].iter().for_each(|start| mask[*start as usize] = 1);
                expand_runs(groups.to_vec(), &mask_to_bits(&mask), rows).into()
            }
        }
    }
}

/// One function's states, side by side, for groups numbered from zero.
pub trait States: Any + Send + Sync {
    /// Adds groups that have seen no row, or drops the last ones.
    fn resize(&mut self, groups: usize);

    /// The arguments are in any form, and hold no Nullable column unless the function handles NULL.
    fn update(&mut self, groups: Groups<'_>, arguments: &[Column]) -> Result<()>;

    /// Adds the state `from[i]` of `other`, whose rows came later, to the state `into[i]`.
    fn merge(&mut self, into: &[u32], other: &dyn States, from: &[u32]) -> Result<()>;

    /// A hint that these groups are about to be merged from.
    fn prefetch(&self, _groups: Range<usize>) {}

    fn finish(&self, groups: &[u32]) -> Result<Column>;

    /// Must be quick: it is asked after every batch.
    fn byte_size(&self) -> usize;
}

impl dyn States {
    /// The other side of a merge, which is always of the same function.
    pub fn downcast<T: States>(&self) -> &T {
        (self as &dyn Any).downcast_ref().expect("merged the states of different functions")
    }
}

/// What a function computes, where the planner or the executor can find it more cheaply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Summary {
    Count,
    Sum,
    Mean,
    /// The least or the greatest value.
    Extreme,
    Other,
}

/// An aggregate function bound to the types of its arguments.
pub struct Aggregate {
    /// Leaves out the Nullable that follows from the arguments.
    pub result: DataType,
    pub states: Box<dyn Fn() -> Box<dyn States> + Send + Sync>,
}

impl Aggregate {
    pub fn new<S: States>(result: DataType, states: impl Fn() -> S + Send + Sync + 'static) -> Self {
        Self { result, states: Box::new(move || Box::new(states())) }
    }
}

/// An aggregate function as one query uses it.
pub struct AggregateFunction {
    /// Without combinators.
    pub name: &'static str,
    pub summary: Summary,
    pub nulls: Nulls,
    /// Whether the result depends on the order of the rows.
    pub ordered: bool,
    /// Whether a group with no row that counts gives NULL.
    pub null_if_empty: bool,
    pub states: Box<dyn Fn() -> Box<dyn States> + Send + Sync>,
}

/// The executor applies `filter` and `distinct`, and drops rows with a NULL argument, so no function has to.
#[derive(Clone)]
pub struct AggregateCall {
    pub function: Arc<AggregateFunction>,
    pub parameters: Vec<Expr>,
    pub arguments: Vec<Expr>,
    /// Only the rows where this is true count.
    pub filter: Option<Expr>,
    /// Rows of one group with equal arguments count once.
    pub distinct: bool,
    pub result: DataType,
}

impl AggregateCall {
    /// The arguments, then the filter.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.arguments.iter().chain(&self.filter)
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.arguments.iter_mut().chain(&mut self.filter)
    }
}

impl PartialEq for AggregateCall {
    fn eq(&self, other: &Self) -> bool {
        (self.function.name, self.distinct, &self.filter) == (other.function.name, other.distinct, &other.filter)
            && (&self.parameters, &self.arguments) == (&other.parameters, &other.arguments)
    }
}

type Binder = fn(&mut Call<'_>, &[Expr]) -> Result<Aggregate>;

/// An aggregate function's entry in the registry.
pub struct AggregateEntry {
    pub name: &'static str,
    /// Other names, which match in any case.
    pub aliases: Vec<&'static str>,
    pub any_case: bool,
    /// The examples are over `numbers(10)`.
    pub documentation: Documentation,
    summary: Summary,
    nulls: Nulls,
    ordered: bool,
    never_null: bool,
    always_distinct: bool,
    takes_parameters: bool,
    binder: Binder,
}

impl AggregateEntry {
    /// `binder` is given the call and the constant parameters.
    pub fn new(name: &'static str, binder: Binder) -> Self {
        Self {
            name,
            aliases: Vec::new(),
            any_case: false,
            documentation: Documentation::default(),
            summary: Summary::Other,
            nulls: Nulls::Propagate,
            ordered: false,
            never_null: false,
            always_distinct: false,
            takes_parameters: false,
            binder,
        }
    }

    pub fn alias(mut self, alias: &'static str) -> Self {
        self.aliases.push(alias);
        self
    }

    pub fn any_case(self) -> Self {
        Self { any_case: true, ..self }
    }

    pub fn doc(self, text: &'static str, example: &'static str, value: &'static str) -> Self {
        Self { documentation: Documentation { text, examples: vec![(example, value)] }, ..self }
    }

    pub fn summary(self, summary: Summary) -> Self {
        Self { summary, ..self }
    }

    /// Rows with a NULL argument are given to it too.
    pub fn handles_nulls(self) -> Self {
        Self { nulls: Nulls::Handle, never_null: true, ..self }
    }

    pub fn ordered(self) -> Self {
        Self { ordered: true, ..self }
    }

    /// The result is not Nullable even if an argument is, as with `count`.
    pub fn never_null(self) -> Self {
        Self { never_null: true, ..self }
    }

    /// It works as if it had the `Distinct` combinator.
    pub fn always_distinct(self) -> Self {
        Self { always_distinct: true, ..self }
    }

    pub fn takes_parameters(self) -> Self {
        Self { takes_parameters: true, ..self }
    }

    pub(crate) fn bind_call(
        &self,
        environment: &Environment<'_>,
        combinators: &[&str],
        parameters: &[Expr],
        arguments: Vec<Expr>,
    ) -> Result<AggregateCall> {
        let Self { name, summary, nulls, ordered, .. } = *self;
        if !self.takes_parameters && !parameters.is_empty() {
            bail!(AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS, "Aggregate function {name} cannot have parameters");
        }
        if parameters.iter().any(|parameter| parameter.as_constant().is_none()) {
            bail!(BAD_ARGUMENTS, "The parameters of aggregate function {name} must be constant");
        }
        let distinct = self.always_distinct || combinators.contains(&"Distinct");
        let mut call = Call { name, arguments, environment, nulls };
        call.expect_count(usize::from(distinct) + usize::from(combinators.contains(&"If"))..)?;
        let filter = call.arguments.pop_if(|_| combinators.contains(&"If"));
        let filter = filter.map(|filter| environment.condition(filter)).transpose()?;
        // A count of distinct rows takes any number of arguments, and looks at none.
        let mut unchecked =
            if distinct && summary == Summary::Count { call.arguments.split_off(1) } else { Vec::new() };
        let Aggregate { result, states } = (self.binder)(&mut call, parameters)?;
        let mut arguments = call.arguments;
        arguments.append(&mut unchecked);
        let any_nullable = arguments.iter().any(|argument| argument.data_type().is_nullable());
        let null_if_empty = any_nullable && !self.never_null && result.nullable().is_nullable();
        Ok(AggregateCall {
            function: Arc::new(AggregateFunction { name, summary, nulls, ordered, null_if_empty, states }),
            parameters: parameters.to_vec(),
            arguments,
            filter,
            distinct,
            result: if null_if_empty { result.nullable() } else { result },
        })
    }
}
