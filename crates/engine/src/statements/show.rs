//! SHOW, DESCRIBE and EXISTS.

use staffa_sql::ast::{Expr, OrderKey, Query, Select, Table, TableName, TableSource};
use staffa_types::{DataType, Field, Result, Value};

use super::{Output, select};
use crate::definition::{ColumnText, Declared};
use crate::execution::Execution;
use crate::tables::system;

pub fn tables(
    execution: &Execution<'_>,
    database: Option<&str>,
    filter: Option<&Expr>,
    output: &mut Output<'_>,
) -> Result<()> {
    let database = database.unwrap_or(&execution.database);
    execution.check_database(database)?;
    let is_inside = Expr::call("equals", vec![Expr::identifier("database"), Expr::string(database)]);
    let filter = filter.into_iter().fold(is_inside, |inside, filter| Expr::call("and", vec![inside, filter.clone()]));
    select::run(execution, &names_in("tables", Some(filter)), output)
}

pub fn databases(execution: &Execution<'_>, filter: Option<&Expr>, output: &mut Output<'_>) -> Result<()> {
    select::run(execution, &names_in("databases", filter.cloned()), output)
}

fn names_in(system_table: &str, filter: Option<Expr>) -> Query {
    let source = TableSource::Named(TableName { database: Some(system::DATABASE.into()), table: system_table.into() });
    let order_by = vec![OrderKey { expr: None, descending: false, nulls_first: false }];
    Query::Select(Box::new(Select { filter, order_by, ..select_from(Expr::identifier("name"), source) }))
}

fn select_from(column: Expr, source: TableSource) -> Select {
    Select { columns: vec![column], from: Some(Table { source, alias: None, is_final: false }), ..Select::default() }
}

pub fn create_table(execution: &Execution<'_>, name: &TableName, output: &mut Output<'_>) -> Result<()> {
    let text = format!("{:#}", Declared::of(&execution.stored(name)?.table).syntax);
    output.send_rows([Field::new("statement", DataType::String)], vec![[text.as_str().into()]])
}

pub fn describe(execution: &Execution<'_>, source: &TableSource, output: &mut Output<'_>) -> Result<()> {
    let all = Expr::Asterisk { qualifier: Vec::new(), except: Vec::new() };
    let fields = execution.plan(&Query::Select(Box::new(select_from(all, source.clone()))))?.fields;
    let stored = if let TableSource::Named(name) = source { execution.find_stored(name) } else { None };
    let declared = stored.map_or(&[][..], |version| &Declared::of(&version.table).syntax.columns);
    let row = |(position, field): (usize, &Field)| {
        let text = declared.get(position).map(ColumnText::new).unwrap_or_default();
        let data_type = field.data_type.to_string();
        [field.name.as_str(), &data_type, text.default_kind, &text.default_expression, &text.comment, &text.codec, ""]
            .map(Value::from)
    };
    let headings =
        ["name", "type", "default_type", "default_expression", "comment", "codec_expression", "ttl_expression"];
    output.send_rows(
        headings.map(|name| Field::new(name, DataType::String)),
        fields.iter().enumerate().map(row).collect(),
    )
}

pub fn has_table(execution: &Execution<'_>, name: &TableName) -> bool {
    execution.find_stored(name).is_some()
        || (execution.database_of(name) == system::DATABASE && system::exists(&name.table))
}

pub fn exists(answer: bool, output: &mut Output<'_>) -> Result<()> {
    output.send_rows([Field::new("result", DataType::UInt8)], vec![[u64::from(answer).into()]])
}
