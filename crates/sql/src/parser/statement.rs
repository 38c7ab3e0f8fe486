//! Tells statements apart, and parses the short ones.

use staffa_types::Result;

use super::Parser;
use super::errors::{head, unsupported};
use crate::ast::{ExplainKind, Expr, Literal, Setting, Statement, StatementKind, TableSource};
use crate::keywords::EXPLAIN_KINDS;
use crate::lexer::Kind;

#[rustfmt::skip]
const OTHER_STATEMENTS: &[&str] = &[
    "ALTER", "ATTACH", "BACKUP", "BEGIN", "CHECK", "COMMIT", "DELETE", "DETACH", "EXCHANGE", "GRANT", "KILL", "MOVE",
    "RENAME", "REPLACE", "RESTORE", "REVOKE", "ROLLBACK", "SET ROLE", "SET DEFAULT ROLE", "SET TRANSACTION",
    "START TRANSACTION", "UNDROP", "UPDATE", "WATCH",
];

impl Parser<'_> {
    pub fn statement(&mut self) -> Result<Statement> {
        if self.eat("INSERT") {
            return self.insert();
        }
        let kind = self.statement_kind()?;
        self.refuse(&["INTO OUTFILE", "ON CLUSTER", "PARALLEL WITH"])?;
        let mut settings = self.settings_clause()?;
        let format = self.after("FORMAT", Self::name)?;
        settings.extend(self.settings_clause()?);
        Ok(Statement { kind, format, settings })
    }

    fn statement_kind(&mut self) -> Result<StatementKind> {
        if self.at_select() || self.at("(") {
            return self.query().map(StatementKind::Query);
        }
        self.refuse(OTHER_STATEMENTS)?;
        type Rule<'a> = fn(&mut Parser<'a>) -> Result<StatementKind>;
        let rules: [(&str, Rule<'_>); 12] = [
            ("CREATE", Self::create),
            ("DROP", Self::drop),
            ("TRUNCATE", Self::truncate),
            ("OPTIMIZE TABLE", Self::optimize),
            ("SET", |parser| parser.list(Self::setting).map(StatementKind::Set)),
            ("USE", |parser| parser.name().map(StatementKind::Use)),
            ("EXPLAIN", Self::explain),
            ("SHOW", Self::show),
            ("DESCRIBE", Self::describe),
            ("DESC", Self::describe),
            ("EXISTS", Self::exists),
            ("SYSTEM", Self::system),
        ];
        match self.eat_one_of(&rules) {
            Some(rule) => rule(self),
            None => Err(self.expected("a statement such as SELECT, INSERT or CREATE")),
        }
    }

    pub fn settings_clause(&mut self) -> Result<Vec<Setting>> {
        if self.eat("SETTINGS") { self.list(Self::setting) } else { Ok(Vec::new()) }
    }

    fn setting(&mut self) -> Result<Setting> {
        let name = self.dotted_name()?;
        let value = if !self.eat("=") {
            Some(Literal::Bool(true))
        } else if self.eat("DEFAULT") {
            None
        } else if let Some(literal) = self.try_literal()? {
            Some(literal)
        } else if self.at_any(&["{", "[", "("]) || self.ahead().at("(") {
            return unsupported("A setting whose value is not a single literal");
        } else if self.at_name() {
            Some(Literal::String(self.name()?.into_bytes()))
        } else {
            return Err(self.expected("the setting's value"));
        };
        Ok(Setting { name, value })
    }

    /// Consumes an optional `TABLE`, unless it is the table's name.
    pub fn eat_table_keyword(&mut self) {
        if self.at("TABLE") && !self.ahead().at_statement_end() && !self.ahead().at(".") {
            self.advance();
        }
    }

    fn optimize(&mut self) -> Result<StatementKind> {
        let name = self.table_name()?;
        let is_final = self.eat("FINAL");
        self.refuse_in("OPTIMIZE ... ", &["PARTITION", "DEDUPLICATE", "CLEANUP"])?;
        Ok(StatementKind::Optimize { name, is_final })
    }

    fn explain(&mut self) -> Result<StatementKind> {
        self.refuse_in("EXPLAIN ", &["AST", "QUERY TREE", "ESTIMATE", "ANALYZE", "TABLE OVERRIDE"])?;
        let kind = self.eat_one_of(EXPLAIN_KINDS).unwrap_or(ExplainKind::Plan);
        let options = if self.ahead().at("=") { self.list(Self::setting)? } else { Vec::new() };
        self.refuse_in("EXPLAIN of ", &["INSERT", "CREATE", "ALTER", "SYSTEM"])?;
        Ok(StatementKind::Explain { kind, options, query: self.query()? })
    }

    fn show(&mut self) -> Result<StatementKind> {
        if self.eat("TABLES") {
            let database = if self.eat_any(&["FROM", "IN"]) { Some(self.name()?) } else { None };
            Ok(StatementKind::ShowTables { database, filter: self.show_filter()? })
        } else if self.eat("DATABASES") {
            Ok(StatementKind::ShowDatabases { filter: self.show_filter()? })
        } else if self.eat("CREATE") {
            self.refuse_in("SHOW CREATE ", &["DATABASE", "VIEW", "DICTIONARY", "TEMPORARY", "USER", "ROLE"])?;
            self.eat_table_keyword();
            self.table_name().map(StatementKind::ShowCreateTable)
        } else {
            self.other_form("SHOW", "TABLES, DATABASES or CREATE TABLE")
        }
    }

    fn show_filter(&mut self) -> Result<Option<Expr>> {
        let patterns = [("LIKE", "like"), ("ILIKE", "ilike"), ("NOT LIKE", "notLike"), ("NOT ILIKE", "notILike")];
        let filter = match self.eat_one_of(&patterns) {
            Some(function) => Some(Expr::call(function, vec![Expr::identifier("name"), Expr::string(self.string()?)])),
            None => self.after("WHERE", Self::expr)?,
        };
        self.refuse_in("SHOW ... ", &["LIMIT"])?;
        Ok(filter)
    }

    fn describe(&mut self) -> Result<StatementKind> {
        self.eat_table_keyword();
        let source = if self.at_select() { TableSource::Subquery(self.query()?) } else { self.table_source()? };
        Ok(StatementKind::Describe(source))
    }

    fn exists(&mut self) -> Result<StatementKind> {
        if self.ahead().at_name() {
            self.refuse_in("EXISTS ", &["VIEW", "DICTIONARY", "TEMPORARY"])?;
            if self.eat("DATABASE") {
                return self.name().map(StatementKind::ExistsDatabase);
            }
        }
        self.eat_table_keyword();
        self.table_name().map(StatementKind::ExistsTable)
    }

    fn system(&mut self) -> Result<StatementKind> {
        let Some(start) = self.eat_one_of(&[("START MERGES", true), ("STOP MERGES", false)]) else {
            return self.other_form("SYSTEM", "START MERGES or STOP MERGES");
        };
        self.refuse(&["ON CLUSTER", "ON VOLUME"])?;
        let table = self.at_name().then(|| self.table_name()).transpose()?;
        Ok(StatementKind::SystemMerges { start, table })
    }

    /// Refuses one of the many other forms of `statement`, naming it by its next words.
    fn other_form(&mut self, statement: &str, known: &str) -> Result<StatementKind> {
        if self.token.kind != Kind::Word {
            return Err(self.expected(known));
        }
        let next = self.ahead();
        let second = if next.token.kind == Kind::Word { head(next.text()) } else { String::new() };
        unsupported(format!("{statement} {} {second}", head(self.text())).trim_end())
    }
}
