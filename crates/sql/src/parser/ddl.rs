//! `CREATE`, `DROP` and `TRUNCATE`.

use staffa_types::Result;

use super::Parser;
use super::errors::unsupported;
use crate::ast::{ColumnDefinition, CreateDatabase, CreateTable, Expr, StatementKind};
use crate::keywords::DEFAULT_KINDS;

#[rustfmt::skip]
const OTHER_OBJECTS: &[&str] = &[
    "TEMPORARY", "VIEW", "MATERIALIZED VIEW", "LIVE VIEW", "WINDOW VIEW", "DICTIONARY", "FUNCTION", "INDEX", "USER",
    "ROLE", "QUOTA", "ROW POLICY", "POLICY", "SETTINGS PROFILE", "PROFILE", "NAMED COLLECTION", "WORKLOAD", "RESOURCE",
];

impl Parser<'_> {
    /// What follows `CREATE`.
    pub fn create(&mut self) -> Result<StatementKind> {
        if self.eat("DATABASE") {
            return self.create_database().map(StatementKind::CreateDatabase);
        }
        let or_replace = self.eat("OR REPLACE");
        self.refuse_in("CREATE ", OTHER_OBJECTS)?;
        if !self.eat("TABLE") {
            return Err(self.expected("TABLE or DATABASE"));
        }
        let if_not_exists = self.eat("IF NOT EXISTS");
        let mut table =
            Box::new(CreateTable { or_replace, if_not_exists, name: self.table_name()?, ..Default::default() });
        self.refuse(&["ON CLUSTER", "UUID", "CLONE AS"])?;
        if self.eat("(") {
            self.table_elements(&mut table)?;
        }
        while self.table_clause(&mut table)? {}
        if table.columns.is_empty() && table.as_query.is_none() && table.as_table.is_none() && table.engine.is_none() {
            return Err(self.expected("a list of columns, ENGINE or AS"));
        }
        Ok(StatementKind::CreateTable(table))
    }

    fn create_database(&mut self) -> Result<CreateDatabase> {
        let if_not_exists = self.eat("IF NOT EXISTS");
        let name = self.name()?;
        self.refuse(&["ON CLUSTER", "UUID"])?;
        let engine = if self.eat_any(&["ENGINE =", "ENGINE"]) { Some(self.plain_call()?) } else { None };
        Ok(CreateDatabase { if_not_exists, name, engine, comment: self.after("COMMENT", Self::utf8_string)? })
    }

    fn table_elements(&mut self, table: &mut CreateTable) -> Result<()> {
        let mut key_columns = Vec::new();
        loop {
            self.refuse_in("A table's ", &["INDEX", "PROJECTION", "CONSTRAINT", "FOREIGN KEY"])?;
            if !self.once("PRIMARY KEY", &mut table.primary_key, Self::key)? {
                let column = self.column_definition()?;
                if self.eat("PRIMARY KEY") {
                    key_columns.push(Expr::identifier(&column.name));
                }
                table.columns.push(column);
            }
            self.separator(")")?;
            if self.at(")") {
                break;
            }
        }
        if !key_columns.is_empty() && table.primary_key.replace(Expr::call("tuple", key_columns)).is_some() {
            return Err(self.invalid("PRIMARY KEY is given twice"));
        }
        self.expect(")")
    }

    /// Parses one of the clauses after the columns, and says whether there was one.
    fn table_clause(&mut self, table: &mut CreateTable) -> Result<bool> {
        self.refuse(&["SAMPLE BY", "TTL", "EMPTY AS"])?;
        if table.as_query.is_some() {
            return self.once("COMMENT", &mut table.comment, Self::utf8_string);
        }
        if table.settings.is_empty() && self.at("SETTINGS") {
            table.settings = self.settings_clause()?;
            return Ok(true);
        }
        if self.eat("AS") {
            if self.at_select() || self.at("(") {
                table.as_query = Some(self.query()?);
            } else if self.ahead().at("(") {
                return unsupported("CREATE TABLE ... AS a table function");
            } else if table.as_table.is_none() && table.columns.is_empty() {
                table.as_table = Some(self.table_name()?);
            } else {
                return Err(self.expected("SELECT"));
            }
            return Ok(true);
        }
        Ok(self.once("ENGINE =", &mut table.engine, Self::plain_call)?
            || self.once("ENGINE", &mut table.engine, Self::plain_call)?
            || self.once("PARTITION BY", &mut table.partition_by, Self::key)?
            || self.once("PRIMARY KEY", &mut table.primary_key, Self::key)?
            || self.once("ORDER BY", &mut table.order_by, Self::key)?
            || self.once("COMMENT", &mut table.comment, Self::utf8_string)?)
    }

    fn key(&mut self) -> Result<Expr> {
        let (mut ahead, mut open) = (*self, 0usize);
        // `ORDER BY (a, b DESC)` is no expression, so a direction is looked for first.
        while (open > 0 || ahead.at("(")) && !ahead.at_statement_end() {
            let after_operand = !ahead.at_any(&["(", ","]) && ahead.next_operator().is_none();
            open = open + usize::from(ahead.at("(")) - usize::from(ahead.at(")"));
            ahead.advance();
            if after_operand && ahead.at_any(&["ASC", "DESC"]) {
                return unsupported("ASC or DESC in a table's key");
            }
        }
        let key = self.expr()?;
        self.refuse_in("A table's key with ", &["ASC", "DESC"])?;
        Ok(key)
    }

    /// Fills `slot` if `phrase` comes next, and says whether it did.
    fn once<T>(&mut self, phrase: &str, slot: &mut Option<T>, rule: fn(&mut Self) -> Result<T>) -> Result<bool> {
        if !self.at(phrase) {
            return Ok(false);
        }
        if slot.is_some() {
            return Err(self.invalid(&format!("{phrase} is given twice")));
        }
        *slot = self.after(phrase, rule)?;
        Ok(true)
    }

    pub fn column_definition(&mut self) -> Result<ColumnDefinition> {
        let mut column = ColumnDefinition { name: self.dotted_name()?, ..Default::default() };
        self.refuse(&["EPHEMERAL"])?;
        if !DEFAULT_KINDS.iter().any(|entry| self.at(entry.0)) {
            column.data_type = Some(self.data_type()?);
        }
        loop {
            self.refuse_in(
                "A column's ",
                &["EPHEMERAL", "TTL", "STATISTICS", "SETTINGS", "COLLATE", "AUTO_INCREMENT"],
            )?;
            if column.nullable.is_none()
                && let Some(nullable) = self.eat_one_of(&[("NULL", true), ("NOT NULL", false)])
            {
                column.nullable = Some(nullable);
            } else if column.default.is_none()
                && let Some(kind) = self.eat_one_of(DEFAULT_KINDS)
            {
                column.default = Some((kind, self.expr()?));
            } else if column.codecs.is_empty() && self.eat("CODEC (") {
                column.codecs = self.list(Self::plain_call)?;
                self.expect(")")?;
            } else if !self.once("COMMENT", &mut column.comment, Self::utf8_string)? {
                return Ok(column);
            }
        }
    }

    /// What follows `DROP`.
    pub fn drop(&mut self) -> Result<StatementKind> {
        self.refuse_in("DROP ", OTHER_OBJECTS)?;
        let is_database = self.eat("DATABASE");
        if !is_database && !self.eat("TABLE") {
            return Err(self.expected("TABLE or DATABASE"));
        }
        let if_exists = self.eat("IF EXISTS");
        self.refuse_in("DROP ... ", &["IF EMPTY"])?;
        Ok(if is_database {
            StatementKind::DropDatabase { name: self.name()?, if_exists, sync: self.sync()? }
        } else {
            StatementKind::DropTable { names: self.list(Self::table_name)?, if_exists, sync: self.sync()? }
        })
    }

    /// What follows `TRUNCATE`.
    pub fn truncate(&mut self) -> Result<StatementKind> {
        self.refuse_in("TRUNCATE ", &["DATABASE", "ALL TABLES", "TABLES FROM", "TEMPORARY"])?;
        self.eat_table_keyword();
        let if_exists = self.eat("IF EXISTS");
        let name = self.table_name()?;
        self.sync()?;
        Ok(StatementKind::Truncate { name, if_exists })
    }

    fn sync(&mut self) -> Result<bool> {
        self.refuse(&["ON CLUSTER"])?;
        Ok(self.eat_any(&["SYNC", "NO DELAY"]))
    }
}
