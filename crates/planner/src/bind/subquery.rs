//! Subqueries inside expressions. They run during binding, and become constants.

use hashbrown::HashSet;
use staffa_columns::{Batch, Builder, Column};
use staffa_expr::Expr;
use staffa_plan::Plan;
use staffa_sql::ast;
use staffa_types::{DataType, Field, Result, Value, bail};

use super::{Binder, literal};
use crate::Planned;
use crate::optimize::optimize;

impl Binder<'_> {
    pub(super) fn subquery(&self, query: &ast::Query) -> Result<Planned> {
        self.statement.query(query, Some(self.scope), self.depth)
    }

    pub(super) fn scalar_subquery(&self, query: &ast::Query) -> Result<Expr> {
        let Planned { plan, fields } = self.subquery(query)?;
        let (column, data_type) = self.values(first_rows(plan, 2), &fields)?;
        match (column.len(), &data_type) {
            (0, DataType::Array(_)) => {
                bail!(
                    INCORRECT_RESULT_OF_SCALAR_SUBQUERY,
                    "A scalar subquery gave no row, and {data_type} cannot be NULL"
                )
            }
            (0, DataType::Tuple(_)) => Ok(Expr::literal(Value::Null, DataType::null())),
            (0, _) => Ok(Expr::literal(Value::Null, data_type.nullable())),
            (1, DataType::LowCardinality(_)) => Ok(Expr::constant(&column, data_type)),
            (1, _) => Ok(Expr::literal(column.value(0), data_type.nullable())),
            _ => bail!(INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery gave more than one row"),
        }
    }

    pub(super) fn exists(&self, query: &ast::Query) -> Result<Expr> {
        let input = Box::new(first_rows(self.subquery(query)?.plan, 1));
        let found = self.run(Plan::Project { input, exprs: Vec::new() })?.iter().any(|batch| batch.rows > 0);
        Ok(Expr::literal(Value::Int(found.into()), DataType::UInt8))
    }

    /// The rows as a constant array, in which IN looks for values of the type `sought`.
    pub(super) fn set_of(&self, sought: &DataType, Planned { plan, fields }: Planned) -> Result<Expr> {
        let wanted = if let DataType::Tuple(elements) = sought { elements.len() } else { 1 };
        let is_one_tuple = matches!(&fields[..], [Field { data_type: DataType::Tuple(_), .. }]);
        if fields.len() != wanted && !is_one_tuple {
            bail!(
                NUMBER_OF_COLUMNS_DOESNT_MATCH,
                "IN has {wanted} columns on its left and {} on its right",
                fields.len()
            );
        }
        let (column, data_type) = self.values(plan, &fields)?;
        Ok(literal::array(column, data_type))
    }

    /// The result as one column: of tuples, if there are several.
    fn values(&self, plan: Plan, fields: &[Field]) -> Result<(Column, DataType)> {
        let batches = self.run(plan)?;
        let column = |index: usize| {
            let mut builder = Builder::new(&fields[index].data_type);
            batches.iter().for_each(|batch| builder.append(&batch.columns[index]));
            builder.finish()
        };
        if let [field] = fields {
            return Ok((column(0), field.data_type.clone()));
        }
        let names: HashSet<_> = fields.iter().map(|field| &field.name).collect();
        let data_type = if names.len() == fields.len() {
            DataType::Tuple(fields.into())
        } else {
            DataType::tuple(fields.iter().map(|field| field.data_type.clone()))
        };
        Ok((Column::tuple(batches.iter().map(|batch| batch.rows).sum(), (0..fields.len()).map(column)), data_type))
    }

    fn run(&self, plan: Plan) -> Result<Vec<Batch>> {
        let planner = self.statement.planner;
        planner.catalog.run(&optimize(planner, plan)?)
    }
}

fn first_rows(plan: Plan, count: u64) -> Plan {
    Plan::Limit { input: Box::new(plan), offset: 0, limit: Some(count) }
}
