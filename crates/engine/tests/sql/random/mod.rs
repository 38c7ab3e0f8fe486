//! Random queries on random tables must give the same answers with the fast paths on and off.

mod query;
mod table;

use fastrand::Rng;
use libtest_mimic::Trial;
use staffa_engine::Code;

use crate::{Database, Outcome, Paths, compare, run, trial};
use table::Table;

const SEEDS: u64 = 48;
const QUERIES: usize = 120;

pub fn trials() -> Vec<Trial> {
    let seeds = std::env::var("RANDOM_SEEDS").map_or(SEEDS, |count| count.parse().expect("RANDOM_SEEDS is a number"));
    (0..seeds).map(|seed| trial(format!("random/seed_{seed}"), move || check(seed))).collect()
}

fn check(seed: u64) -> Outcome {
    let rng = &mut Rng::with_seed(seed);
    let database = Database::new()?;
    let (mut fast, mut general) = (database.session(Paths::Fast)?, database.session(Paths::General)?);
    let table = Table::new(rng);
    let setup = table.setup(rng);
    run(&mut fast, &setup).map_err(|error| format!("{setup}\n{error}"))?;
    let mut answered = 0;
    for index in 0..QUERIES {
        if index == QUERIES / 2 {
            run(&mut fast, "SYSTEM START MERGES t; OPTIMIZE TABLE t FINAL")?;
        }
        let sql = query::query(rng, &table);
        let problem = match (run(&mut general, &sql), run(&mut fast, &sql)) {
            (Err(error), _) | (_, Err(error)) if error.code() == Code::LOGICAL_ERROR => Some(error.to_string()),
            // A fast path may never read the row that a function fails on.
            (Err(_), _) => None,
            (Ok(_), Err(error)) => Some(error.to_string()),
            (Ok(expected), Ok(actual)) => {
                answered += 1;
                compare(&expected, &actual).err()
            }
        };
        if let Some(problem) = problem {
            return Err(format!("{setup}\n{sql};\n{problem}").into());
        }
    }
    if answered < QUERIES / 2 {
        return Err(format!("Only {answered} of {QUERIES} queries were valid").into());
    }
    Ok(())
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
