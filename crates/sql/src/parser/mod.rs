//! Recursive descent, with precedence climbing for operators. It looks ahead but never parses anything twice.

mod call;
mod cursor;
mod ddl;
mod errors;
mod expr;
mod from;
mod insert;
mod literal;
mod select;
mod special;
mod statement;
mod time;
mod types;

use staffa_types::Result;

use crate::ast::{ColumnDefinition, Expr, Statement, StatementKind, TypeSyntax};
use crate::ast::{Insert, InsertSource};
use crate::lexer::Kind;
use cursor::Parser;
pub(crate) use special::rewrites_call;
pub(crate) use types::is_long_type_name;

/// How deep expressions, types and subqueries may nest. Each operator of `a + b + c` is a level.
pub const MAX_DEPTH: usize = 1000;

/// Parses the statement at `start`, and returns it with the offset of the next; `None` if only blanks, comments and
/// semicolons remain.
///
/// After an `INSERT` with data the offset is that of the data: only its format knows where it ends
/// (see [`find_values_end`](crate::find_values_end)).
pub fn parse_statement(sql: &[u8], start: usize) -> Result<Option<(Statement, usize)>> {
    let mut parser = Parser::new(sql, start);
    while parser.eat(";") {}
    if parser.token.kind == Kind::End {
        return Ok(None);
    }
    let statement = parser.statement()?;
    let next = match statement.kind {
        StatementKind::Insert(Insert { source: InsertSource::Data { offset, .. }, .. }) => offset,
        _ if parser.at_statement_end() => parser.token.end,
        _ => return Err(parser.expected("the end of the statement")),
    };
    Ok(Some((statement, next)))
}

/// Parses the expression at `start`, and returns it with the offset just past its last token.
pub fn parse_expression(sql: &[u8], start: usize) -> Result<(Expr, usize)> {
    let mut parser = Parser::new(sql, start);
    Ok((parser.aliased()?, parser.previous_end))
}

/// Parses the whole of `text` as a type.
pub fn parse_type(text: &[u8]) -> Result<TypeSyntax> {
    let mut parser = Parser::new(text, 0);
    let data_type = parser.data_type()?;
    parser.expect_end("the end of the type")?;
    Ok(data_type)
}

/// Parses the whole of `text` as a structure such as `a UInt8, b String`.
pub fn parse_columns(text: &[u8]) -> Result<Vec<ColumnDefinition>> {
    let mut parser = Parser::new(text, 0);
    let columns = parser.list(Parser::column_definition)?;
    parser.expect_end("',' or the end of the structure")?;
    Ok(columns)
}
