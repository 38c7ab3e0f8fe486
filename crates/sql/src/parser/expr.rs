//! Operators and their operands.

use staffa_types::{Result, bail};

use super::Parser;
use super::errors::unsupported;
use crate::ast::{Expr, Literal};
use crate::lexer::{Kind, Token};
use crate::operators::{OPERATORS, Operator, Precedence, Shape};

/// `BETWEEN` repeats its left operand, so nesting it doubles the tree. It may copy this much more than has been read.
const COPY_ALLOWANCE: usize = 1 << 18;

impl Parser<'_> {
    pub fn expr(&mut self) -> Result<Expr> {
        self.binding(Precedence::Lambda)
    }

    /// An expression and its optional `AS name`.
    pub fn aliased(&mut self) -> Result<Expr> {
        let expr = self.expr()?;
        Ok(with_alias(expr, self.after("AS", Self::name)?))
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    fn binding(&mut self, loosest: Precedence) -> Result<Expr> {
        self.nested(|parser| parser.operators(loosest))
    }

    fn operators(&mut self, loosest: Precedence) -> Result<Expr> {
        let outer_deepest = std::mem::replace(&mut self.deepest, self.depth);
        let (first, copied) = (self.token, self.copied);
        let mut left = self.operand()?;
        while let Some(operator) = self.next_operator().filter(|operator| operator.precedence >= loosest) {
            self.push_down()?;
            left = match operator.shape {
                Shape::Cast => self.cast_operator(left, first)?,
                Shape::Between { negated } => {
                    self.copied += (self.previous_end - first.start) + (self.copied - copied);
                    self.between(left, operator, negated)?
                }
                Shape::Lambda => self.lambda(left)?,
                _ => self.apply(operator, left)?,
            };
        }
        self.deepest = self.deepest.max(outer_deepest);
        Ok(left)
    }

    pub fn next_operator(&self) -> Option<&'static Operator> {
        let initial = self.text().first()?.to_ascii_uppercase();
        if matches!(initial, b',' | b')') {
            return None;
        }
        OPERATORS.iter().find(|operator| operator.text.as_bytes()[0] == initial && self.at(operator.text))
    }

    fn apply(&mut self, operator: &Operator, left: Expr) -> Result<Expr> {
        self.expect(operator.text)?;
        let tighter = operator.precedence.tighter();
        let mut function = operator.function;
        let mut arguments = Vec::with_capacity(2);
        arguments.push(left);
        match operator.shape {
            Shape::Binary => {
                if operator.precedence == Precedence::Comparison {
                    function = self.quantifier(function)?;
                }
                arguments.push(self.binding(tighter)?);
            }
            Shape::Chain => {
                arguments.push(self.binding(tighter)?);
                while self.eat(operator.text) {
                    arguments.push(self.binding(tighter)?);
                }
            }
            Shape::Truth(value) => arguments.push(Expr::Literal(Literal::Bool(value))),
            Shape::Ternary => {
                arguments.push(self.binding(Precedence::Ternary)?);
                self.expect(":")?;
                arguments.push(self.binding(Precedence::Ternary)?);
            }
            Shape::Index => {
                arguments.push(self.aliased()?);
                self.expect("]")?;
            }
            Shape::Member if self.at("*") => return unsupported("'.*' after an expression"),
            Shape::Member if self.at_name() => arguments.push(Expr::string(self.name()?)),
            Shape::Member => {
                let index = self.try_literal()?.ok_or_else(|| self.expected("the number or name of an element"))?;
                arguments.push(Expr::Literal(index));
            }
            Shape::Suffix | Shape::Between { .. } | Shape::Lambda | Shape::Cast => {}
        }
        Ok(Expr::call(function, arguments))
    }

    /// Consumes the `ANY` of `x = ANY (query)`, and returns the function that the comparison then is.
    fn quantifier(&mut self, function: &'static str) -> Result<&'static str> {
        let any = self.at_any(&["ANY (", "SOME ("]);
        if !(any || self.at("ALL (")) || !self.ahead().ahead().at_select() {
            return Ok(function);
        }
        self.advance();
        match (function, any) {
            ("equals", true) => Ok("in"),
            ("notEquals", false) => Ok("notIn"),
            _ => unsupported("A comparison with ANY or ALL other than '= ANY' and '!= ALL'"),
        }
    }

    fn between(&mut self, left: Expr, operator: &Operator, negated: bool) -> Result<Expr> {
        if self.copied > self.previous_end + COPY_ALLOWANCE {
            bail!(TOO_BIG_AST, "The query is too big once its nested BETWEEN operators are expanded");
        }
        self.expect(operator.text)?;
        self.push_down()?;
        let low = self.nested(|parser| parser.binding(Precedence::Comparison))?;
        self.expect("AND")?;
        let high = self.nested(|parser| parser.binding(Precedence::Comparison))?;
        let (first, second) = if negated { ("less", "greater") } else { ("greaterOrEquals", "lessOrEquals") };
        let sides = vec![Expr::call(first, vec![left.clone(), low]), Expr::call(second, vec![left, high])];
        Ok(Expr::call(operator.function, sides))
    }

    fn lambda(&mut self, left: Expr) -> Result<Expr> {
        let names = left.as_call("tuple").unwrap_or(std::slice::from_ref(&left));
        let parameters = names.iter().map(|name| name.as_name().map(str::to_owned)).collect::<Option<_>>();
        let parameters = parameters.ok_or_else(|| self.invalid("the parameters of a lambda must be names"))?;
        self.expect("->")?;
        Ok(Expr::Lambda { parameters, body: Box::new(self.expr()?) })
    }

    /// `left::Type`. Numbers are cast from their text, so that `0.1::Decimal(38, 30)` is never a float.
    fn cast_operator(&mut self, left: Expr, first: Token) -> Result<Expr> {
        let is_constant = matches!(left, Expr::Literal(Literal::UInt(_) | Literal::Int(_) | Literal::Float(_)))
            && first.text(self.sql) != b"("
            || left.as_call("array").or(left.as_call("tuple")).is_some();
        let value = if is_constant { self.plain_text(first).map_or(left, Expr::string) } else { left };
        self.expect("::")?;
        Ok(Expr::call("CAST", vec![value, Expr::string(self.data_type()?.to_string())]))
    }

    /// The source from `first` up to here, if it is only decimal numbers and strings in brackets.
    fn plain_text(&self, first: Token) -> Option<Vec<u8>> {
        let (mut token, mut end, mut text) = (first, first.start, Vec::new());
        while token.start < self.previous_end {
            let starts_value = matches!(text.last(), None | Some(b'[' | b'(' | b','));
            let piece = token.text(self.sql);
            let plain = match token.kind {
                Kind::Number => piece.iter().all(|byte| b"0123456789.eE+-".contains(byte)),
                Kind::String => piece[0] == b'\'',
                _ => matches!(piece, b"]" | b")" | b",") || (starts_value && matches!(piece, b"[" | b"(" | b"-")),
            };
            if !plain {
                return None;
            }
            if token.start > end && text.last() == Some(&b',') {
                text.push(b' ');
            }
            text.extend_from_slice(piece);
            (end, token) = (token.end, token.next(self.sql));
        }
        Some(text)
    }

    fn operand(&mut self) -> Result<Expr> {
        if let Some(literal) = self.try_literal()? {
            return Ok(Expr::Literal(literal));
        }
        if self.token.kind == Kind::Word
            && let Some(expr) = self.keyword_operand()?
        {
            return Ok(expr);
        }
        if self.at_name() {
            self.named_operand()
        } else if self.eat("(") {
            self.parenthesized()
        } else if self.eat("[") {
            Ok(Expr::call("array", self.list_until("]", Self::aliased)?))
        } else if self.eat("-") {
            Ok(Expr::call("negate", vec![self.binding(Precedence::Negate)?]))
        } else if self.eat("+") {
            self.binding(Precedence::Negate)
        } else if self.eat("*") {
            self.asterisk(Vec::new())
        } else if self.at("{") {
            unsupported("A query parameter")
        } else {
            Err(self.expected("an expression"))
        }
    }

    fn keyword_operand(&mut self) -> Result<Option<Expr>> {
        if self.eat("NOT") {
            return Ok(Some(Expr::call("not", vec![self.binding(Precedence::Not)?])));
        }
        if self.at_from_clause() {
            return Err(self.expected("an expression"));
        }
        if self.at("CASE") { self.case() } else { self.time_operand() }
    }

    fn named_operand(&mut self) -> Result<Expr> {
        let is_bare = self.token.kind == Kind::Word;
        let name = self.name()?;
        if self.eat("(") {
            return match if is_bare { self.special_call(&name)? } else { None } {
                Some(expr) => Ok(expr),
                None => self.call(name),
            };
        }
        let mut parts = vec![name];
        while self.at(".") {
            if self.eat(". *") {
                return self.asterisk(parts);
            }
            if !self.ahead().at_name() {
                break;
            }
            self.advance();
            parts.push(self.name()?);
        }
        Ok(Expr::Identifier(parts))
    }

    fn asterisk(&mut self, qualifier: Vec<String>) -> Result<Expr> {
        let mut except = Vec::new();
        while !self.at_any(&["EXCEPT SELECT", "EXCEPT ( SELECT"]) && self.eat("EXCEPT") {
            self.refuse_in("* EXCEPT ", &["STRICT"])?;
            let in_parentheses = self.eat("(");
            if self.token.kind == Kind::String {
                return unsupported("* EXCEPT with a pattern");
            } else if in_parentheses {
                except.extend(self.list(Self::dotted_name)?);
                self.expect(")")?;
            } else {
                except.push(self.dotted_name()?);
            }
        }
        self.refuse_in("* ", &["APPLY", "REPLACE", "LIKE", "ILIKE"])?;
        Ok(Expr::Asterisk { qualifier, except })
    }

    /// What follows `(`: a subquery, a tuple or just an expression.
    fn parenthesized(&mut self) -> Result<Expr> {
        if self.at_select() {
            return self.subquery();
        }
        if self.eat(")") {
            return Ok(Expr::call("tuple", Vec::new()));
        }
        self.parentheses += 1;
        self.check_depth()?;
        let first = self.operators(Precedence::Lambda)?;
        self.parentheses -= 1;
        let first = match first {
            Expr::Subquery(query) if self.at_any(&["UNION", "INTERSECT", "EXCEPT"]) => {
                self.push_down()?;
                Expr::Subquery(Box::new(self.unions(*query)?))
            }
            first => with_alias(first, self.after("AS", Self::name)?),
        };
        if self.eat(")") {
            return Ok(first);
        }
        self.separator(")")?;
        self.push_down()?;
        let mut elements = self.list_until(")", Self::aliased)?;
        elements.insert(0, first);
        Ok(Expr::call("tuple", elements))
    }

    /// A query and the `)` after it.
    pub fn subquery(&mut self) -> Result<Expr> {
        let query = self.query()?;
        self.expect(")")?;
        Ok(Expr::Subquery(Box::new(query)))
    }
}

/// A second alias replaces the first, as in ClickHouse.
pub fn with_alias(expr: Expr, alias: Option<String>) -> Expr {
    match (expr, alias) {
        (expr, None) => expr,
        (Expr::Alias { expr, .. }, Some(name)) => Expr::Alias { expr, name },
        (expr, Some(name)) => Expr::Alias { expr: Box::new(expr), name },
    }
}
