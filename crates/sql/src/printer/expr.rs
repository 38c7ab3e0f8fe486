use std::fmt::{self, Display, Formatter};

use super::{Identifier, Quoted, commas, is_word, names, quote, separated};
use crate::ast::{Call, Expr, Literal};
use crate::keywords::{NOT_A_BARE_NAME, is_one_of};
use crate::operators::{OPERATORS, Operator, Precedence, Shape};
use crate::parser::rewrites_call;

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::UInt(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(float) => f.write_str(&float.text),
            Self::String(bytes) => Quoted(bytes).fmt(f),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(literal) => literal.fmt(f),
            Self::Identifier(parts) => names(parts, ".").fmt(f),
            Self::Call(call) => write_call(f, call),
            Self::Lambda { parameters, body } => match &parameters[..] {
                [name] => write!(f, "{} -> {}", Identifier(name), bare(body)),
                _ => write!(f, "({}) -> {}", names(parameters, ", "), bare(body)),
            },
            Self::Subquery(query) => write!(f, "({query})"),
            Self::Asterisk { qualifier, except } => {
                qualifier.iter().try_for_each(|part| write!(f, "{}.", Identifier(part)))?;
                if except.is_empty() { f.write_str("*") } else { write!(f, "* EXCEPT ({})", names(except, ", ")) }
            }
            Self::Alias { expr, name } => write!(f, "{expr} AS {}", Identifier(name)),
        }
    }
}

/// Always in the form `name(arguments)`.
impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_keyword = is_one_of(self.name.as_bytes(), NOT_A_BARE_NAME)
            && !is_one_of(self.name.as_bytes(), &["IF", "FORMAT", "VALUES"]);
        if is_word(&self.name) && !is_keyword && !rewrites_call(self) {
            f.write_str(&self.name)?;
        } else {
            quote(f, self.name.as_bytes(), '`')?;
        }
        if !self.parameters.is_empty() {
            write_arguments(f, &self.parameters)?;
        }
        write_arguments(f, &self.arguments)
    }
}

/// A lambda would take the names before it as parameters, so only a first one goes without parentheses.
fn write_arguments(f: &mut Formatter<'_>, arguments: &[Expr]) -> fmt::Result {
    let arguments = arguments.iter().enumerate().map(|(index, argument)| {
        parenthesized(argument, index > 0 && matches!(argument.unaliased(), Expr::Lambda { .. }))
    });
    write!(f, "({})", separated(arguments, ", "))
}

enum Form {
    Function,
    Array,
    Tuple,
    Prefix(&'static str, Precedence),
    Operator(&'static Operator),
}

fn form(call: &Call) -> Form {
    if !call.parameters.is_empty() {
        return Form::Function;
    }
    match (call.name.as_str(), &call.arguments[..]) {
        ("array", _) => Form::Array,
        ("tuple", [_, _, ..]) => Form::Tuple,
        ("not", [_]) => Form::Prefix("NOT ", Precedence::Not),
        // `-1` would be a literal, and `--x` a comment.
        ("negate", [Expr::Identifier(_)]) => Form::Prefix("-", Precedence::Negate),
        ("concat" | "intDiv" | "match", _) => Form::Function,
        (_, arguments) if arguments.iter().any(|argument| matches!(argument, Expr::Asterisk { .. })) => Form::Function,
        (name, arguments) => {
            let operator = OPERATORS.iter().find(|operator| operator.function == name);
            match (operator, operator.map(|operator| operator.shape), arguments) {
                (Some(operator), Some(Shape::Binary), [_, _])
                | (Some(operator), Some(Shape::Chain), [_, _, ..])
                | (Some(operator), Some(Shape::Suffix), [_])
                | (
                    Some(operator),
                    Some(Shape::Index | Shape::Member),
                    [Expr::Identifier(_), Expr::Literal(Literal::UInt(_))],
                ) => Form::Operator(operator),
                _ => Form::Function,
            }
        }
    }
}

fn write_call(f: &mut Formatter<'_>, call: &Call) -> fmt::Result {
    let arguments = &call.arguments;
    match form(call) {
        Form::Function => call.fmt(f),
        Form::Array => write!(f, "[{}]", commas(arguments)),
        Form::Tuple => write!(f, "({})", commas(arguments)),
        Form::Prefix(text, precedence) => write!(f, "{text}{}", operand(&arguments[0], precedence)),
        Form::Operator(&Operator { text, precedence, shape, .. }) => {
            // `(a AND b) AND c` is another tree than `a AND b AND c`.
            let first = if shape == Shape::Chain { precedence.tighter() } else { precedence };
            operand(&arguments[0], first).fmt(f)?;
            match shape {
                Shape::Suffix => write!(f, " {text}"),
                Shape::Index => write!(f, "[{}]", arguments[1]),
                Shape::Member => write!(f, ".{}", arguments[1]),
                _ => arguments[1..]
                    .iter()
                    .try_for_each(|right| write!(f, " {text} {}", operand(right, precedence.tighter()))),
            }
        }
    }
}

/// `expr` where its operators must bind at least as tightly as `loosest`.
fn operand(expr: &Expr, loosest: Precedence) -> impl Display {
    let is_looser = match expr {
        Expr::Alias { .. } => true,
        Expr::Lambda { .. } => Precedence::Lambda < loosest,
        Expr::Call(call) => match form(call) {
            Form::Prefix(_, precedence) | Form::Operator(&Operator { precedence, .. }) => precedence < loosest,
            Form::Function | Form::Array | Form::Tuple => false,
        },
        _ => false,
    };
    parenthesized(expr, is_looser)
}

/// `expr` where an alias cannot follow.
pub fn bare(expr: &Expr) -> impl Display {
    operand(expr, Precedence::Lambda)
}

fn parenthesized(expr: &Expr, needed: bool) -> impl Display {
    fmt::from_fn(move |f| if needed { write!(f, "({expr})") } else { expr.fmt(f) })
}
