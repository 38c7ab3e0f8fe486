//! Random numbers, not fit for secrets. An argument is ignored: it serves to tell two calls apart.

use fastrand::Rng;
use staffa_columns::Native;
use staffa_expr::{Resolved, Scalar};

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        random("rand", |rng| rng.u32(..))
            .any_case()
            .alias("rand32")
            .doc("A random UInt32.")
            .example("toTypeName(rand())", "UInt32"),
        random("rand64", |rng| rng.u64(..)).doc("A random UInt64.").example("toTypeName(rand64())", "UInt64"),
        random("randCanonical", Rng::f64)
            .doc("A random Float64, at least 0 and below 1.")
            .example("floor(randCanonical())", "0"),
    ]
}

fn random<T: Native>(name: &'static str, draw: impl Fn(&mut Rng) -> T + Copy + Send + Sync + 'static) -> Scalar {
    Scalar::new(name).nondeterministic().handles_nulls().exact_result_type().bind(move |call| {
        call.expect_count(0..=1)?;
        Ok(Resolved::new(T::PRIMITIVE.into(), move |_, rows| {
            let mut rng = Rng::new();
            Ok((0..rows).map(|_| draw(&mut rng)).collect::<Vec<_>>().into())
        }))
    })
}
