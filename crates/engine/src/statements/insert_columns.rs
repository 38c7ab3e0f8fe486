//! From the columns that an INSERT gives to those that its target has.

use staffa_columns::Column;
use staffa_expr::Expr;
use staffa_mergetree::Table;
use staffa_planner::Planned;
use staffa_runtime::Pipeline;
use staffa_sql::ast;
use staffa_types::{DataType, Field, Result, bail, suggestion};

use crate::convert::{Convert, in_column};
use crate::definition::{Declared, bind_standalone};
use crate::execution::Execution;

pub struct Rows {
    pub pipeline: Pipeline,
    pub fields: Vec<Field>,
    /// For each column after `fields`, the position in `fields` of the column whose omitted cells it marks.
    pub masks: Vec<usize>,
}

impl Rows {
    pub fn planned(execution: &Execution<'_>, planned: Planned) -> Result<Self> {
        Ok(Self { pipeline: execution.pipeline(&planned.plan)?, fields: planned.fields, masks: Vec::new() })
    }
}

pub struct Columns<'a> {
    fields: &'a [Field],
    /// The position in `fields` of each column that is given.
    given: Vec<usize>,
    /// Positions in `fields` with their DEFAULT, each after those that it reads.
    defaults: Vec<(usize, &'a ast::Expr)>,
}

impl<'a> Columns<'a> {
    /// Without `names`, all the columns are given.
    pub fn new(fields: &'a [Field], names: &[String]) -> Result<Self> {
        let mut given = if names.is_empty() { (0..fields.len()).collect() } else { Vec::new() };
        for name in names {
            let Some(position) = fields.iter().position(|field| field.name == *name) else {
                let hint = suggestion(name, fields.iter().map(|field| field.name.as_str()));
                bail!(NO_SUCH_COLUMN_IN_TABLE, "No such column {name} in the table{hint}");
            };
            if given.contains(&position) {
                bail!(DUPLICATE_COLUMN, "Column {name} is given twice");
            }
            given.push(position);
        }
        Ok(Self { fields, given, defaults: Vec::new() })
    }

    pub fn of_table(table: &'a Table, names: &[String]) -> Result<Self> {
        let Declared { syntax, default_order } = Declared::of(table);
        let default = |position: &usize| Some((*position, &syntax.columns[*position].default.as_ref()?.1));
        let defaults = default_order.iter().filter_map(default).collect();
        Ok(Self { defaults, ..Self::new(table.definition.schema.fields(), names)? })
    }

    pub fn given_fields(&self) -> Vec<Field> {
        self.given.iter().map(|position| self.fields[*position].clone()).collect()
    }

    /// As indexes among the given columns.
    pub fn given_with_default(&self) -> impl Iterator<Item = usize> {
        self.defaults.iter().filter_map(|(position, _)| self.index_of(*position))
    }

    fn index_of(&self, position: usize) -> Option<usize> {
        self.given.iter().position(|given| *given == position)
    }

    /// Converts the given columns, and then computes the defaults a step each, so that `b DEFAULT a` sees the very value
    /// that `a DEFAULT rand()` stores.
    pub fn complete(&self, execution: &Execution<'_>, rows: Rows) -> Result<Pipeline> {
        if rows.fields.len() != self.given.len() {
            let (given, wanted) = (rows.fields.len(), self.given.len());
            bail!(NUMBER_OF_COLUMNS_DOESNT_MATCH, "The query gives {given} columns, but {wanted} are to be inserted");
        }
        let environment = execution.environment();
        let input = |index: usize| Expr::input(index, rows.fields[index].data_type.clone());
        let convert = |expr: Expr, field: &Field| {
            let converted = environment.checked_cast(expr, &field.data_type);
            converted.map_err(|error| in_column(error, field))
        };
        let mut first = Vec::new();
        for (position, field) in self.fields.iter().enumerate() {
            first.push(match self.index_of(position) {
                Some(index) => convert(input(index), field)?,
                None => Expr::constant(&Column::defaults(&field.data_type, 1), field.data_type.clone()),
            });
        }

        let mut fills = Vec::new();
        for &(position, default) in &self.defaults {
            let field = &self.fields[position];
            let omitted = match self.index_of(position) {
                None => None,
                Some(index) if let Some(mask) = rows.masks.iter().position(|masked| *masked == index) => {
                    Some(Expr::input(rows.fields.len() + mask, DataType::UInt8))
                }
                Some(index) if rows.fields[index].data_type.is_nullable() && !field.data_type.is_nullable() => {
                    Some(environment.call("isNull", vec![input(index)])?)
                }
                Some(_) => continue,
            };
            let mut value = convert(bind_standalone(&environment, default, self.fields)?, field)?;
            if let Some(omitted) = omitted {
                let mask = Expr::input(first.len(), omitted.data_type().clone());
                first.push(omitted);
                let own = Expr::input(position, field.data_type.clone());
                value = convert(environment.call("if", vec![mask, value, own])?, field)?;
            }
            fills.push((position, value));
        }

        let on_dictionaries = execution.settings.fast_paths.evaluate_on_dictionaries;
        let project = |exprs| Convert { exprs, fields: self.fields.to_vec(), on_dictionaries };
        let same: Vec<_> =
            first.iter().enumerate().map(|(at, expr)| Expr::input(at, expr.data_type().clone())).collect();
        let mut pipeline = rows.pipeline.then(project(first));
        for (position, value) in fills {
            let mut exprs = same.clone();
            exprs[position] = value;
            pipeline = pipeline.then(project(exprs));
        }
        let has_masks = same.len() > self.fields.len();
        Ok(if has_masks { pipeline.then(project(same[..self.fields.len()].to_vec())) } else { pipeline })
    }
}
