use staffa_expr::Scalar;

pub fn functions() -> Vec<Scalar> {
    Vec::new()
}
