//! The operators, the functions they stand for and how tightly they bind. Shared by the parser and the printer.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Lambda,
    Ternary,
    Or,
    And,
    Not,
    Is,
    Between,
    Comparison,
    Concat,
    Sum,
    Product,
    Negate,
    Postfix,
}

impl Precedence {
    /// What the right operand of a left-associative operator must have.
    pub fn tighter(self) -> Self {
        match self {
            Self::Lambda => Self::Ternary,
            Self::Ternary => Self::Or,
            Self::Or => Self::And,
            Self::And => Self::Not,
            Self::Not => Self::Is,
            Self::Is => Self::Between,
            Self::Between => Self::Comparison,
            Self::Comparison => Self::Concat,
            Self::Concat => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product => Self::Negate,
            Self::Negate | Self::Postfix => Self::Postfix,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Binary,
    /// `a AND b AND c` is one call.
    Chain,
    Suffix,
    /// `x IS TRUE` compares with a constant.
    Truth(bool),
    Between {
        negated: bool,
    },
    Ternary,
    Lambda,
    Index,
    Member,
    Cast,
}

pub struct Operator {
    pub text: &'static str,
    pub function: &'static str,
    pub precedence: Precedence,
    pub shape: Shape,
}

const fn operator(text: &'static str, function: &'static str, precedence: Precedence, shape: Shape) -> Operator {
    Operator { text, function, precedence, shape }
}

const fn comparison(text: &'static str, function: &'static str) -> Operator {
    operator(text, function, Precedence::Comparison, Shape::Binary)
}

/// Everything that can follow an operand. A function is printed as its first entry.
pub const OPERATORS: &[Operator] = &[
    comparison("=", "equals"),
    operator("AND", "and", Precedence::And, Shape::Chain),
    operator("OR", "or", Precedence::Or, Shape::Chain),
    operator("+", "plus", Precedence::Sum, Shape::Binary),
    operator("-", "minus", Precedence::Sum, Shape::Binary),
    operator("*", "multiply", Precedence::Product, Shape::Binary),
    operator("/", "divide", Precedence::Product, Shape::Binary),
    operator("%", "modulo", Precedence::Product, Shape::Binary),
    operator("MOD", "modulo", Precedence::Product, Shape::Binary),
    operator("DIV", "intDiv", Precedence::Product, Shape::Binary),
    operator("||", "concat", Precedence::Concat, Shape::Chain),
    comparison("==", "equals"),
    comparison("!=", "notEquals"),
    comparison("<>", "notEquals"),
    comparison("<", "less"),
    comparison("<=", "lessOrEquals"),
    comparison(">", "greater"),
    comparison(">=", "greaterOrEquals"),
    comparison("<=>", "isNotDistinctFrom"),
    comparison("LIKE", "like"),
    comparison("ILIKE", "ilike"),
    comparison("NOT LIKE", "notLike"),
    comparison("NOT ILIKE", "notILike"),
    comparison("REGEXP", "match"),
    comparison("IN", "in"),
    comparison("NOT IN", "notIn"),
    comparison("GLOBAL IN", "globalIn"),
    comparison("GLOBAL NOT IN", "globalNotIn"),
    operator("BETWEEN", "and", Precedence::Between, Shape::Between { negated: false }),
    operator("NOT BETWEEN", "or", Precedence::Between, Shape::Between { negated: true }),
    operator("IS NULL", "isNull", Precedence::Is, Shape::Suffix),
    operator("IS NOT NULL", "isNotNull", Precedence::Is, Shape::Suffix),
    operator("IS UNKNOWN", "isNull", Precedence::Is, Shape::Suffix),
    operator("IS NOT UNKNOWN", "isNotNull", Precedence::Is, Shape::Suffix),
    operator("IS DISTINCT FROM", "isDistinctFrom", Precedence::Is, Shape::Binary),
    operator("IS NOT DISTINCT FROM", "isNotDistinctFrom", Precedence::Is, Shape::Binary),
    operator("IS TRUE", "isNotDistinctFrom", Precedence::Is, Shape::Truth(true)),
    operator("IS FALSE", "isNotDistinctFrom", Precedence::Is, Shape::Truth(false)),
    operator("IS NOT TRUE", "isDistinctFrom", Precedence::Is, Shape::Truth(true)),
    operator("IS NOT FALSE", "isDistinctFrom", Precedence::Is, Shape::Truth(false)),
    operator("?", "if", Precedence::Ternary, Shape::Ternary),
    operator("->", "lambda", Precedence::Lambda, Shape::Lambda),
    operator("[", "arrayElement", Precedence::Postfix, Shape::Index),
    operator(".", "tupleElement", Precedence::Postfix, Shape::Member),
    operator("::", "CAST", Precedence::Postfix, Shape::Cast),
];
