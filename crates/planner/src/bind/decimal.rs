//! Literals that are compared with a Decimal mean what they say: `0.06 + 0.01` is 0.07, which as floats it is not.

use staffa_expr::Expr;
use staffa_sql::ast::{self, Literal};
use staffa_text::decimal::{self, pow10};
use staffa_types::{DataType, Value};

use super::Binder;

const PRECISION: u8 = DataType::MAX_DECIMAL_PRECISION;
/// The most nodes to look at, since aliases may form cycles.
const MOST_NODES: usize = 256;

#[derive(Clone, Copy)]
struct Exact {
    units: i128,
    scale: u8,
}

impl Binder<'_> {
    /// `bound`, or the exact value of its `syntax` if it is made of literals and `other` is a Decimal.
    pub(super) fn exact_against(&self, other: &DataType, syntax: &ast::Expr, bound: Expr) -> Expr {
        if !other.base().is_decimal() || *bound.data_type() != DataType::Float64 || bound.as_constant().is_none() {
            return bound;
        }
        self.exact(syntax, &mut { MOST_NODES }).map_or(bound, |Exact { units, scale }| {
            Expr::literal(Value::Int(units), DataType::Decimal { precision: PRECISION, scale })
        })
    }

    fn exact(&self, expr: &ast::Expr, nodes: &mut usize) -> Option<Exact> {
        *nodes = nodes.checked_sub(1)?;
        let exact = match expr.unaliased() {
            ast::Expr::Literal(Literal::UInt(number)) => Exact { units: (*number).into(), scale: 0 },
            ast::Expr::Literal(Literal::Int(number)) => Exact { units: (*number).into(), scale: 0 },
            ast::Expr::Literal(Literal::Float(float)) => Exact::parse(&float.text)?,
            ast::Expr::Call(call) => match (call.name.as_str(), &call.arguments[..]) {
                ("negate", [a]) => self.exact(a, nodes)?.negated(),
                ("plus", [a, b]) => self.exact(a, nodes)?.plus(self.exact(b, nodes)?)?,
                ("minus", [a, b]) => self.exact(a, nodes)?.plus(self.exact(b, nodes)?.negated())?,
                ("multiply", [a, b]) => self.exact(a, nodes)?.times(self.exact(b, nodes)?)?,
                _ => return None,
            },
            other => self.exact(self.definition(other.as_name()?)?, nodes)?,
        };
        (exact.scale <= PRECISION && decimal::fits(exact.units, PRECISION)).then_some(exact)
    }

    /// What a name stands for, if it is an alias.
    fn definition(&self, name: &str) -> Option<&ast::Expr> {
        if self.is_expanding(name) {
            return None;
        }
        let parts = [name.to_owned()];
        let mut scopes = self.scope.outwards();
        let scope = scopes.find(|scope| scope.aliases.get(name).is_some() || scope.source.column(&parts).is_some())?;
        Some(scope.aliases.get(name)?.1.expr)
    }
}

impl Exact {
    fn parse(text: &str) -> Option<Self> {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let fraction = digits.split_once('.').map_or(0, |(_, fraction)| fraction.trim_end_matches('0').len());
        let scale = (fraction as i64 - i64::from(exponent.parse::<i32>().ok()?)).max(0);
        let scale = u8::try_from(scale).ok().filter(|scale| *scale <= PRECISION)?;
        Some(Self { units: decimal::parse(text.as_bytes(), PRECISION, scale).ok()?, scale })
    }

    fn negated(self) -> Self {
        Self { units: -self.units, ..self }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        let units = |side: Self| side.units.checked_mul(pow10(scale - side.scale));
        Some(Self { units: units(self)?.checked_add(units(other)?)?, scale })
    }

    fn times(self, other: Self) -> Option<Self> {
        Some(Self { units: self.units.checked_mul(other.units)?, scale: self.scale + other.scale })
    }
}
