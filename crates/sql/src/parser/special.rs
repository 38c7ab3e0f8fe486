//! `CASE`, and the functions that take keywords between their arguments.

use staffa_types::Result;

use super::Parser;
use super::errors::unsupported;
use super::expr::with_alias;
use crate::ast::{Call, Expr, Literal};

type Rule = fn(&mut Parser<'_>) -> Result<Expr>;

const SPECIAL_CALLS: &[(&str, Rule)] = &[
    ("CAST", |parser| parser.cast()),
    ("EXTRACT", |parser| parser.extract()),
    ("SUBSTRING", |parser| parser.substring()),
    ("POSITION", |parser| parser.position()),
    ("TRIM", |parser| parser.trim()),
    ("LTRIM", |parser| Ok(Expr::call("trimLeft", parser.arguments()?))),
    ("RTRIM", |parser| Ok(Expr::call("trimRight", parser.arguments()?))),
    ("EXISTS", |parser| Ok(Expr::call("exists", vec![parser.nested(Parser::subquery)?]))),
    ("COLUMNS", |_| unsupported("COLUMNS")),
    ("DATEDIFF", |parser| parser.date_diff()),
    ("DATE_DIFF", |parser| parser.date_diff()),
    ("TIMESTAMPDIFF", |parser| parser.date_diff()),
    ("TIMESTAMP_DIFF", |parser| parser.date_diff()),
    ("DATEADD", |parser| parser.date_shift("plus")),
    ("DATE_ADD", |parser| parser.date_shift("plus")),
    ("TIMESTAMPADD", |parser| parser.date_shift("plus")),
    ("TIMESTAMP_ADD", |parser| parser.date_shift("plus")),
    ("DATESUB", |parser| parser.date_shift("minus")),
    ("DATE_SUB", |parser| parser.date_shift("minus")),
    ("TIMESTAMPSUB", |parser| parser.date_shift("minus")),
    ("TIMESTAMP_SUB", |parser| parser.date_shift("minus")),
];

impl Parser<'_> {
    /// What follows `name(`, if that function has a syntax of its own.
    pub fn special_call(&mut self, name: &str) -> Result<Option<Expr>> {
        SPECIAL_CALLS.iter().find(|entry| entry.0.eq_ignore_ascii_case(name)).map(|entry| entry.1(self)).transpose()
    }

    /// `None` if `case` is a column here.
    pub fn case(&mut self) -> Result<Option<Expr>> {
        if !self.ahead().at_operand() {
            return Ok(None);
        }
        self.advance();
        let (function, mut arguments) =
            if self.at("WHEN") { ("multiIf", Vec::new()) } else { ("caseWithExpression", vec![self.aliased()?]) };
        self.expect("WHEN")?;
        loop {
            arguments.push(self.aliased()?);
            self.expect("THEN")?;
            arguments.push(self.aliased()?);
            if !self.eat("WHEN") {
                break;
            }
        }
        arguments.push(self.after("ELSE", Self::aliased)?.unwrap_or(Expr::Literal(Literal::Null)));
        self.expect("END")?;
        Ok(Some(Expr::call(function, arguments)))
    }

    fn cast(&mut self) -> Result<Expr> {
        let mut value = self.expr()?;
        if self.at("AS") && self.ahead().ahead().at_any(&["AS", ","]) {
            value = with_alias(value, self.after("AS", Self::name)?);
        }
        if !self.eat("AS") {
            return self.remaining_arguments("CAST", value);
        }
        let data_type = self.data_type()?;
        self.expect(")")?;
        Ok(Expr::call("CAST", vec![value, Expr::string(data_type.to_string())]))
    }

    fn substring(&mut self) -> Result<Expr> {
        let text = self.aliased()?;
        let Some(offset) = self.after("FROM", Self::aliased)? else {
            return self.remaining_arguments("substring", text);
        };
        let mut arguments = vec![text, offset];
        arguments.extend(self.after("FOR", Self::aliased)?);
        self.expect(")")?;
        Ok(Expr::call("substring", arguments))
    }

    /// `POSITION(needle IN haystack)` first parses as the operator `IN`.
    fn position(&mut self) -> Result<Expr> {
        let mut arguments = self.arguments()?;
        if let [Expr::Call(call)] = &mut arguments[..]
            && call.name == "in"
        {
            call.arguments.reverse();
            arguments = std::mem::take(&mut call.arguments);
        }
        Ok(Expr::call("position", arguments))
    }

    fn trim(&mut self) -> Result<Expr> {
        let sides = [("BOTH", "trimBoth"), ("LEADING", "trimLeft"), ("TRAILING", "trimRight")];
        let is_column = self.ahead().at_any(&[")", ","]);
        let Some(function) = (if is_column { None } else { self.eat_one_of(&sides) }) else {
            return Ok(Expr::call("trimBoth", self.arguments()?));
        };
        let characters = if self.at("FROM") { None } else { Some(self.aliased()?) };
        self.expect("FROM")?;
        let mut arguments = vec![self.aliased()?];
        arguments.extend(characters);
        self.expect(")")?;
        Ok(Expr::call(function, arguments))
    }

    /// Finishes a call in the ordinary syntax once its first argument is read.
    pub fn remaining_arguments(&mut self, function: &str, first: Expr) -> Result<Expr> {
        self.separator(")")?;
        let mut arguments = self.list_until(")", Self::aliased)?;
        arguments.insert(0, first);
        Ok(Expr::call(function, arguments))
    }
}

/// Whether `call`, written with a bare name, would be read as something else. A quoted name has no special syntax.
pub fn rewrites_call(call: &Call) -> bool {
    let survives = match (call.name.as_str(), &call.arguments[..]) {
        _ if !call.parameters.is_empty() => false,
        ("CAST" | "substring" | "extract" | "position", [_, _, ..]) | ("exists", [Expr::Subquery(_)]) => true,
        ("dateDiff", [unit, ..]) => unit.as_name().is_none(),
        _ => false,
    };
    !survives && SPECIAL_CALLS.iter().any(|entry| entry.0.eq_ignore_ascii_case(&call.name))
}
