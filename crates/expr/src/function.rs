//! Scalar functions: the entry that describes one, and what it becomes for given argument types.

use std::ops::RangeBounds;
use std::sync::Arc;

use staffa_columns::Column;
use staffa_types::{DataType, Error, Primitive, Result, bail, error};

use crate::kernel::{self, Argument, Output};
use crate::{Bounds, Environment, Expr, Registry};

/// Computes a column from the arguments and the number of rows, which is never zero.
///
/// Each argument is flat or constant, never dictionary-coded, and any of them may be constant. The result may be in any
/// form. A kernel may fail for one bad row: the evaluator tries again without the rows that do not count.
pub type Kernel = Box<dyn Fn(&[Column], usize) -> Result<Column> + Send + Sync>;

/// What feeds `system.functions`, the reference page, and the test that runs every example.
#[derive(Default)]
pub struct Documentation {
    pub text: &'static str,
    /// An expression, and its value as TabSeparated.
    pub examples: Vec<(&'static str, &'static str)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    /// NULL in any argument gives NULL. The function never sees Nullable types or columns.
    Propagate,
    /// The function is given them as they are. Over [`Bounds`] it is given the same columns without Nullable.
    Handle,
}

/// Which rows of a later argument count, so that an error in any other row is no error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShortCircuit {
    /// The rows where no earlier argument is false. All are UInt8 or Nullable(UInt8).
    And,
    /// The rows where no earlier argument is true.
    Or,
    /// `condition, value, condition, value, ..., otherwise`.
    Branches,
    /// The rows where every earlier argument is NULL.
    Coalesce,
}

/// How bounds on the arguments bound the result. Scans skip granules with this.
pub enum Bounding {
    Unknown,
    /// The result never falls when an argument that is not constant rises.
    Increasing,
    /// The result never rises when an argument that is not constant rises.
    Decreasing,
    /// Given the arguments' bounds and the number of rows, the lowest and the highest result that is not NULL.
    Custom(BoundingRule),
}

type BoundingRule = Box<dyn Fn(&[Bounds], usize) -> Result<(Column, Column)> + Send + Sync>;

/// A function bound to the types of its arguments.
pub struct Function {
    pub name: &'static str,
    pub deterministic: bool,
    pub nulls: Nulls,
    pub short_circuit: Option<ShortCircuit>,
    pub(crate) bounding: Bounding,
    pub(crate) kernel: Kernel,
}

/// What a binder makes of a call.
pub enum Resolved {
    Kernel {
        result: DataType,
        kernel: Kernel,
        bounding: Bounding,
    },
    /// The call means this other expression, which has its own handling of NULL.
    Rewrite(Expr),
}

impl Resolved {
    /// `result` leaves out the Nullable and LowCardinality that follow from the arguments.
    pub fn new(result: DataType, kernel: impl Fn(&[Column], usize) -> Result<Column> + Send + Sync + 'static) -> Self {
        Self::Kernel { result, kernel: Box::new(kernel), bounding: Bounding::Unknown }
    }

    pub fn bounding(self, bounding: Bounding) -> Self {
        match self {
            Self::Kernel { result, kernel, .. } => Self::Kernel { result, kernel, bounding },
            rewrite => rewrite,
        }
    }
}

/// A call that is being bound. The binder may change the arguments; the kernel gets what it leaves here.
pub struct Call<'a> {
    pub name: &'static str,
    pub arguments: Vec<Expr>,
    pub environment: &'a Environment<'a>,
    pub(crate) nulls: Nulls,
}

impl Call<'_> {
    pub fn registry(&self) -> &Registry {
        self.environment.registry
    }

    /// An argument's type as the kernel sees it: without LowCardinality, and without Nullable unless it handles NULL.
    pub fn data_type(&self, index: usize) -> &DataType {
        let data_type = self.arguments[index].data_type();
        if self.nulls == Nulls::Propagate { data_type.base() } else { data_type.without_low_cardinality() }
    }

    pub fn data_types(&self) -> Vec<DataType> {
        (0..self.arguments.len()).map(|index| self.data_type(index).clone()).collect()
    }

    /// Converts an argument as CAST does. It stays Nullable if it was.
    pub fn convert(&mut self, index: usize, to: &DataType) -> Result<()> {
        if self.data_type(index) != to {
            let argument = &self.arguments[index];
            let to = if argument.data_type().is_nullable() { to.nullable() } else { to.clone() };
            let is_coded = matches!(argument.data_type(), DataType::LowCardinality(_));
            self.arguments[index] =
                self.environment.cast(argument.clone(), &if is_coded { to.low_cardinality() } else { to })?;
        }
        Ok(())
    }

    /// Makes UInt64 constants Int64 if they fit and another of these arguments is signed, so that `[-1, 10000000000]`
    /// is an array of Int64.
    pub fn sign_large_constants(&mut self, indexes: impl Iterator<Item = usize> + Clone) -> Result<()> {
        let is_signed = |one: &DataType| one.is_integer() && one.primitive().is_some_and(Primitive::is_signed);
        if !indexes.clone().any(|index| is_signed(self.data_type(index).base())) {
            return Ok(());
        }
        for index in indexes {
            let value = self.arguments[index].as_constant().and_then(|constant| constant.value(0).as_int());
            if *self.data_type(index) == DataType::UInt64 && value.is_some_and(|value| i64::try_from(value).is_ok()) {
                self.convert(index, &DataType::Int64)?;
            }
        }
        Ok(())
    }

    pub fn expect_count(&self, allowed: impl RangeBounds<usize>) -> Result<()> {
        if !allowed.contains(&self.arguments.len()) {
            bail!(
                NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                "Function {} cannot take {} arguments",
                self.name,
                self.arguments.len()
            );
        }
        Ok(())
    }

    pub fn constant(&self, index: usize) -> Result<staffa_types::Value> {
        let not_constant =
            || error!(ILLEGAL_COLUMN, "Argument {} of function {} must be constant", index + 1, self.name);
        self.arguments[index].as_value().ok_or_else(not_constant)
    }

    pub fn constant_string(&self, index: usize) -> Result<String> {
        self.constant(index)?.as_str().map(str::to_owned).ok_or_else(|| self.illegal_types())
    }

    pub fn illegal_types(&self) -> Error {
        let types: Vec<_> = self.arguments.iter().map(|argument| argument.data_type().to_string()).collect();
        error!(ILLEGAL_TYPE_OF_ARGUMENT, "Illegal types of arguments of function {}: {}", self.name, types.join(", "))
    }

    /// Checks that an argument can be given to a closure that takes `A`, and converts it.
    pub fn accept<A: Argument + ?Sized>(&mut self, index: usize) -> Result<()> {
        if !A::accepts(self.data_type(index)) {
            return Err(self.illegal_types());
        }
        self.convert(index, &A::data_type())
    }
}

type Binder = Box<dyn Fn(&mut Call<'_>) -> Result<Resolved> + Send + Sync>;

/// A function's entry in the registry.
pub struct Scalar {
    pub name: &'static str,
    /// Other names, which match in any case.
    pub aliases: Vec<&'static str>,
    pub any_case: bool,
    pub documentation: Documentation,
    pub(crate) deterministic: bool,
    pub(crate) nulls: Nulls,
    pub(crate) short_circuit: Option<ShortCircuit>,
    pub(crate) keeps_low_cardinality: bool,
    pub(crate) binder: Binder,
}

impl Scalar {
    /// End the chain with [`Self::bind`], [`Self::unary`] or [`Self::binary`].
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            aliases: Vec::new(),
            any_case: false,
            documentation: Documentation::default(),
            deterministic: true,
            nulls: Nulls::Propagate,
            short_circuit: None,
            keeps_low_cardinality: true,
            binder: Box::new(|call| Err(call.illegal_types())),
        }
    }

    pub fn alias(mut self, alias: &'static str) -> Self {
        self.aliases.push(alias);
        self
    }

    /// The name matches in any case, as those of standard SQL do.
    pub fn any_case(self) -> Self {
        Self { any_case: true, ..self }
    }

    pub fn doc(mut self, text: &'static str) -> Self {
        self.documentation.text = text;
        self
    }

    pub fn example(mut self, expression: &'static str, value: &'static str) -> Self {
        self.documentation.examples.push((expression, value));
        self
    }

    /// It is never folded to a constant, run on a dictionary, or moved to where it would see other rows.
    pub fn nondeterministic(self) -> Self {
        Self { deterministic: false, ..self }
    }

    pub fn handles_nulls(self) -> Self {
        Self { nulls: Nulls::Handle, ..self }
    }

    pub fn short_circuit(self, kind: ShortCircuit) -> Self {
        Self { short_circuit: Some(kind), ..self }
    }

    /// The result is not made LowCardinality when its only varying argument is.
    pub fn exact_result_type(self) -> Self {
        Self { keeps_low_cardinality: false, ..self }
    }

    /// `binder` checks the types, prepares whatever is constant, and picks a kernel.
    pub fn bind(self, binder: impl Fn(&mut Call<'_>) -> Result<Resolved> + Send + Sync + 'static) -> Self {
        Self { binder: Box::new(binder), ..self }
    }

    /// A function of one number or string, whose types are those of the closure.
    pub fn unary<A: Argument + ?Sized, R: Output>(self, function: impl Fn(&A) -> R + Send + Sync + 'static) -> Self {
        let function = Arc::new(function);
        self.bind(move |call| {
            call.expect_count(1..=1)?;
            call.accept::<A>(0)?;
            let function = function.clone();
            Ok(Resolved::new(R::data_type(), move |arguments, _| kernel::map(&arguments[0], &*function)))
        })
    }

    pub fn binary<A: Argument + ?Sized, B: Argument + ?Sized, R: Output>(
        self,
        function: impl Fn(&A, &B) -> R + Send + Sync + 'static,
    ) -> Self {
        let function = Arc::new(function);
        self.bind(move |call| {
            call.expect_count(2..=2)?;
            call.accept::<A>(0)?;
            call.accept::<B>(1)?;
            let function = function.clone();
            Ok(Resolved::new(R::data_type(), move |arguments, _| kernel::zip(&arguments[0], &arguments[1], &*function)))
        })
    }
}
