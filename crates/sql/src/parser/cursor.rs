//! The parser's position, and the small steps every rule is made of.
//!
//! A `phrase` is one or more keywords or symbols with single spaces between them. Keywords match in any case.

use staffa_types::{Result, bail};

use super::MAX_DEPTH;
use super::literal::unquote;
use crate::ast::TableName;
use crate::keywords::{NOT_AN_ALIAS, is_one_of};
use crate::lexer::{Kind, Token};

#[derive(Clone, Copy)]
pub struct Parser<'a> {
    pub sql: &'a [u8],
    /// The first token not yet consumed.
    pub token: Token,
    pub previous_end: usize,
    /// The level of the node being parsed.
    pub depth: usize,
    /// The level of the lowest node in the operand being parsed.
    pub deepest: usize,
    /// Open parentheses, which cost stack but add no level to the tree.
    pub parentheses: usize,
    /// Bytes of source that the tree holds more than once.
    pub copied: usize,
}

impl<'a> Parser<'a> {
    pub fn new(sql: &'a [u8], start: usize) -> Self {
        let token = Token::first(sql, start);
        Self { sql, token, previous_end: start, depth: 0, deepest: 0, parentheses: 0, copied: 0 }
    }

    pub fn text(&self) -> &'a [u8] {
        self.token.text(self.sql)
    }

    pub fn advance(&mut self) {
        self.previous_end = self.token.end;
        self.token = self.token.next(self.sql);
    }

    /// A copy that is one token further on.
    pub fn ahead(&self) -> Self {
        let mut ahead = *self;
        ahead.advance();
        ahead
    }

    /// The last token of `phrase`, if it comes next.
    #[inline]
    fn find(&self, phrase: &str) -> Option<Token> {
        let (mut token, mut rest) = (self.token, phrase.as_bytes());
        loop {
            let text = token.text(self.sql);
            let (word, tail) = rest.split_at_checked(text.len())?;
            match tail {
                [] if word.eq_ignore_ascii_case(text) => return Some(token),
                [b' ', tail @ ..] if word.eq_ignore_ascii_case(text) => (token, rest) = (token.next(self.sql), tail),
                _ => return None,
            }
        }
    }

    #[inline]
    pub fn at(&self, phrase: &str) -> bool {
        self.find(phrase).is_some()
    }

    pub fn at_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.at(phrase))
    }

    pub fn at_name(&self) -> bool {
        matches!(self.token.kind, Kind::Word | Kind::QuotedName)
    }

    pub fn at_statement_end(&self) -> bool {
        self.token.kind == Kind::End || self.at(";")
    }

    #[inline]
    pub fn eat(&mut self, phrase: &str) -> bool {
        let Some(last) = self.find(phrase) else { return false };
        self.token = last;
        self.advance();
        true
    }

    pub fn eat_any(&mut self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.eat(phrase))
    }

    pub fn eat_one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|entry| self.eat(entry.0)).map(|entry| entry.1)
    }

    pub fn expect(&mut self, phrase: &str) -> Result<()> {
        if self.eat(phrase) { Ok(()) } else { Err(self.expected(&format!("'{phrase}'"))) }
    }

    pub fn expect_end(&self, what: &str) -> Result<()> {
        if self.token.kind == Kind::End { Ok(()) } else { Err(self.expected(what)) }
    }

    /// `rule`, if `phrase` introduces it.
    pub fn after<T>(&mut self, phrase: &str, rule: fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.eat(phrase) { rule(self).map(Some) } else { Ok(None) }
    }

    /// One or more of `rule`, with commas between.
    pub fn list<T>(&mut self, rule: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![rule(self)?];
        while self.eat(",") {
            items.push(rule(self)?);
        }
        Ok(items)
    }

    /// Any number of `rule` and then `closing`, which a comma may precede.
    pub fn list_until<T>(&mut self, closing: &str, rule: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closing) {
            items.push(rule(self)?);
            self.separator(closing)?;
        }
        Ok(items)
    }

    /// Consumes a comma, unless `closing` comes next.
    pub fn separator(&mut self, closing: &str) -> Result<()> {
        if self.eat(",") || self.at(closing) { Ok(()) } else { Err(self.expected(&format!("',' or '{closing}'"))) }
    }

    /// Parses `rule` one level further down the tree.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        self.check_depth()?;
        let node = rule(self);
        self.depth -= 1;
        node
    }

    /// Records that the operand just parsed becomes the child of a new node.
    pub fn push_down(&mut self) -> Result<()> {
        self.deepest += 1;
        self.check_depth()
    }

    pub fn check_depth(&self) -> Result<()> {
        if self.deepest.max(self.parentheses) > MAX_DEPTH {
            bail!(TOO_DEEP_RECURSION, "Maximum parse depth ({MAX_DEPTH}) exceeded");
        }
        Ok(())
    }

    pub fn name(&mut self) -> Result<String> {
        let bytes = match self.token.kind {
            Kind::Word => self.text().to_vec(),
            Kind::QuotedName if self.text().len() > 2 => unquote(self.text()).unwrap_or_default(),
            _ => Vec::new(),
        };
        if bytes.is_empty() {
            return Err(self.expected("a name"));
        }
        let name = String::from_utf8(bytes).map_err(|_| self.expected("a name in UTF-8"))?;
        self.advance();
        Ok(name)
    }

    /// `a.b` as one name, as the columns of a `Nested` have.
    pub fn dotted_name(&mut self) -> Result<String> {
        let mut name = self.name()?;
        while self.eat(".") {
            name.push('.');
            name.push_str(&self.name()?);
        }
        Ok(name)
    }

    pub fn table_name(&mut self) -> Result<TableName> {
        let first = self.name()?;
        Ok(match self.after(".", Self::name)? {
            Some(table) => TableName { database: Some(first), table },
            None => TableName { database: None, table: first },
        })
    }

    /// An alias with or without `AS`.
    pub fn loose_alias(&mut self) -> Result<Option<String>> {
        let present = self.eat("AS") || (self.at_name() && !is_one_of(self.text(), NOT_AN_ALIAS));
        present.then(|| self.name()).transpose()
    }
}
