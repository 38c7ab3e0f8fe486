//! Ordinary function calls, and what aggregate functions add to them.

use staffa_types::Result;

use super::Parser;
use super::errors::unsupported;
use crate::ast::{Call, Expr};
use crate::lexer::Kind;

impl Parser<'_> {
    /// What follows `name(`.
    pub fn call(&mut self, name: String) -> Result<Expr> {
        let mut distinct = self.set_quantifier();
        let mut call = Call { name, parameters: Vec::new(), arguments: self.arguments()? };
        if !distinct && self.eat("(") {
            distinct = self.set_quantifier();
            call.parameters = std::mem::replace(&mut call.arguments, self.arguments()?);
        }
        if call.name.eq_ignore_ascii_case("count")
            && !distinct
            && matches!(&call.arguments[..], [Expr::Asterisk { qualifier, except }] if qualifier.is_empty() && except.is_empty())
        {
            call.arguments.clear();
        }
        if distinct {
            call.name.push_str("Distinct");
        }
        if self.eat("FILTER ( WHERE") {
            call.name.push_str("If");
            call.arguments.push(self.aliased()?);
            self.expect(")")?;
        }
        self.refuse(&["OVER", "RESPECT NULLS", "IGNORE NULLS"])?;
        Ok(Expr::Call(call))
    }

    /// Consumes `DISTINCT` or `ALL` unless it is a column's name, and says whether it was `DISTINCT`.
    pub fn set_quantifier(&mut self) -> bool {
        let distinct = self.at("DISTINCT");
        if (distinct || self.at("ALL")) && self.ahead().at_operand() {
            self.advance();
            return distinct;
        }
        false
    }

    /// Whether an operand starts here, rather than what could follow the word before if that were a name.
    pub fn at_operand(&self) -> bool {
        match self.token.kind {
            Kind::Symbol => self.at_any(&["(", "[", "-", "+", "*", "{"]),
            Kind::Word => !self.at_any(&["FROM", "AS"]) && (self.next_operator().is_none() || self.ahead().at("(")),
            kind => kind != Kind::End,
        }
    }

    /// The arguments after `(`, and the `)`.
    pub fn arguments(&mut self) -> Result<Vec<Expr>> {
        if self.at_select() {
            return Ok(vec![self.nested(Self::subquery)?]);
        }
        let leading = self.leading_lambda_parameters();
        let mut arguments = self.list_until(")", Self::argument)?;
        if leading > 0 {
            let names: Vec<_> =
                arguments.drain(..leading).filter_map(|name| name.as_name().map(str::to_owned)).collect();
            match arguments.first_mut() {
                Some(Expr::Lambda { parameters, .. }) if names.len() == leading => {
                    parameters.splice(..0, names);
                }
                _ => return Err(self.invalid("the parameters of a lambda must be names")),
            }
        }
        Ok(arguments)
    }

    fn argument(&mut self) -> Result<Expr> {
        if self.at("SETTINGS") && self.ahead().at_name() && self.ahead().ahead().at("=") {
            return unsupported("SETTINGS among a function's arguments");
        }
        self.aliased()
    }

    /// In `f(x, y -> x + y, a, b)` the lambda also owns the names before it. Returns how many those are.
    fn leading_lambda_parameters(&self) -> usize {
        let (mut ahead, mut count) = (*self, 0);
        while ahead.at_name() {
            ahead.advance();
            if ahead.at("->") {
                return count;
            }
            if !ahead.eat(",") {
                break;
            }
            count += 1;
        }
        0
    }

    /// An engine, a codec or a table function: a name with optional arguments.
    pub fn plain_call(&mut self) -> Result<Call> {
        let name = self.name()?;
        let arguments = self.after("(", Self::arguments)?.unwrap_or_default();
        Ok(Call { name, parameters: Vec::new(), arguments })
    }
}
