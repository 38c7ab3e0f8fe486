use super::Literal;

/// A type as written. A name of several words is in upper case with single spaces: `DOUBLE PRECISION`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypeSyntax {
    pub name: String,
    pub arguments: Vec<TypeArgument>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeArgument {
    /// `Array(UInt8)`; also the function in `AggregateFunction(quantile(0.5), UInt8)`.
    Type(TypeSyntax),
    /// `Tuple(a UInt8)`.
    Named(String, TypeSyntax),
    /// `Decimal(9, 2)`, `DateTime('UTC')`, `Enum('a')`.
    Literal(Literal),
    /// `Enum('a' = 1)`.
    Enum(Vec<u8>, i64),
}
