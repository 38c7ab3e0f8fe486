//! `INSERT`, up to its data.

use staffa_types::Result;

use super::Parser;
use super::errors::unsupported;
use crate::ast::{Insert, InsertSource, InsertTarget, Statement, StatementKind};
use crate::lexer::{Kind, span};

impl Parser<'_> {
    /// What follows `INSERT`.
    pub fn insert(&mut self) -> Result<Statement> {
        self.expect("INTO")?;
        self.eat_table_keyword();
        let target = if self.eat("FUNCTION") {
            InsertTarget::Function(self.plain_call()?)
        } else {
            InsertTarget::Table(self.table_name()?)
        };
        self.refuse_in("INSERT ... ", &["PARTITION BY", "( *", "( COLUMNS ("])?;
        let has_columns = !self.at_any(&["( SELECT", "( WITH", "( ("]) && self.eat("(");
        let columns = if has_columns { self.list_until(")", Self::dotted_name)? } else { Vec::new() };
        self.refuse(&["FROM INFILE"])?;
        let mut settings = self.settings_clause()?;
        let source = if self.at("VALUES") {
            self.data("Values".to_owned())
        } else if self.eat("FORMAT") {
            if self.token.kind != Kind::Word {
                return Err(self.expected("the name of a format"));
            }
            self.data(String::from_utf8_lossy(self.text()).into_owned())
        } else if self.at_select() || self.at("(") {
            let query = self.query()?;
            if self.at("FORMAT") {
                return unsupported("INSERT ... SELECT ... FORMAT");
            }
            settings.extend(self.settings_clause()?);
            InsertSource::Query(query)
        } else {
            return Err(self.expected("VALUES, FORMAT or SELECT"));
        };
        Ok(Statement { kind: StatementKind::Insert(Insert { target, columns, source }), format: None, settings })
    }

    /// The data after the current token. Only one line end is skipped: a blank line or a tab after it may be a value.
    fn data(&self, format: String) -> InsertSource {
        let mut offset = self.token.end;
        offset += span(&self.sql[offset..], |byte| matches!(byte, b' ' | b'\t' | b'\x0c'));
        for line_end in [b'\r', b'\n'] {
            offset += usize::from(self.sql.get(offset) == Some(&line_end));
        }
        InsertSource::Data { format, offset }
    }
}
