//! Functions of real numbers. Each takes any number, and works in Float64.

use std::f64::consts::{E, PI};

use staffa_expr::{Expr, Resolved, Scalar};
use staffa_types::{DataType, Value};

/// A name, what it computes, its description, and an example with its value.
type Row = (&'static str, fn(f64) -> f64, &'static str, &'static str, &'static str);

/// These call into the system's library for every value, so one loop through a pointer serves them all.
const UNARY: [Row; 21] = [
    ("cbrt", f64::cbrt, "The cube root.", "cbrt(8)", "2"),
    ("exp", f64::exp, "e to a power.", "exp(0)", "1"),
    ("exp2", f64::exp2, "2 to a power.", "exp2(10)", "1024"),
    ("exp10", |x| 10f64.powf(x), "10 to a power.", "exp10(2)", "100"),
    ("log", f64::ln, "The natural logarithm.", "log(1)", "0"),
    ("log2", f64::log2, "The logarithm to base 2.", "log2(1024)", "10"),
    ("log10", f64::log10, "The logarithm to base 10.", "log10(100)", "2"),
    ("log1p", f64::ln_1p, "`log(1 + x)`, accurate near zero.", "log1p(0)", "0"),
    ("sin", f64::sin, "The sine of an angle in radians.", "sin(pi() / 2)", "1"),
    ("cos", f64::cos, "The cosine of an angle in radians.", "cos(pi())", "-1"),
    ("tan", f64::tan, "The tangent of an angle in radians.", "tan(0)", "0"),
    ("asin", f64::asin, "The angle with this sine.", "asin(1)", "1.5707963267948966"),
    ("acos", f64::acos, "The angle with this cosine.", "acos(1)", "0"),
    ("atan", f64::atan, "The angle with this tangent.", "atan(1)", "0.7853981633974483"),
    ("sinh", f64::sinh, "The hyperbolic sine.", "sinh(0)", "0"),
    ("cosh", f64::cosh, "The hyperbolic cosine.", "cosh(0)", "1"),
    ("tanh", f64::tanh, "The hyperbolic tangent.", "tanh(0)", "0"),
    ("asinh", f64::asinh, "The inverse of `sinh`.", "asinh(0)", "0"),
    ("acosh", f64::acosh, "The inverse of `cosh`.", "acosh(1)", "0"),
    ("atanh", f64::atanh, "The inverse of `tanh`.", "atanh(0)", "0"),
    ("degrees", f64::to_degrees, "Radians as degrees.", "degrees(pi())", "180"),
];

pub(crate) fn functions() -> Vec<Scalar> {
    let entry = |name| Scalar::new(name).any_case();
    let unary = UNARY.map(|(name, function, doc, example, value)| {
        let scalar = entry(name).doc(doc).example(example, value).unary(move |x: &f64| function(*x));
        if name == "log" { scalar.alias("ln") } else { scalar }
    });
    let others = [
        entry("radians")
            .doc("Degrees as radians.")
            .example("radians(180)", "3.141592653589793")
            .unary(|x: &f64| x.to_radians()),
        entry("sqrt").doc("The square root.").example("sqrt(2.25)", "1.5").unary(|x: &f64| x.sqrt()),
        entry("pow")
            .alias("power")
            .doc("A number to a power.")
            .example("pow(2, 10)", "1024")
            .binary(|x: &f64, y: &f64| if *y == 2.0 { x * x } else { x.powf(*y) }),
        entry("atan2")
            .doc("The angle of the point whose y and x are given.")
            .example("atan2(0, -1)", "3.141592653589793")
            .binary(|y: &f64, x: &f64| y.atan2(*x)),
        entry("hypot")
            .doc("The length of a right triangle's longest side.")
            .example("hypot(3, 4)", "5")
            .binary(|x: &f64, y: &f64| x.hypot(*y)),
        entry("sign")
            .doc("-1 for a negative number, 0 for zero, and 1 for any other.")
            .example("sign(-2.5)", "-1")
            .unary(|x: &f64| if *x < 0.0 { -1 } else { i8::from(*x != 0.0) }),
        Scalar::new("isNaN").doc("Whether a float is NaN.").example("isNaN(0 / 0)", "1").unary(|x: &f64| x.is_nan()),
        Scalar::new("isFinite")
            .doc("Whether a number is neither infinite nor NaN.")
            .example("isFinite(1 / 0)", "0")
            .unary(|x: &f64| x.is_finite()),
        Scalar::new("isInfinite")
            .doc("Whether a float is infinite.")
            .example("isInfinite(1 / 0)", "1")
            .unary(|x: &f64| x.is_infinite()),
        constant("pi", PI).any_case().doc("The number π.").example("pi()", "3.141592653589793"),
        constant("e", E).doc("The base of natural logarithms.").example("e()", "2.718281828459045"),
    ];
    unary.into_iter().chain(others).collect()
}

fn constant(name: &'static str, value: f64) -> Scalar {
    Scalar::new(name).bind(move |call| {
        call.expect_count(0..=0)?;
        Ok(Resolved::Rewrite(Expr::literal(Value::Float(value), DataType::Float64)))
    })
}
