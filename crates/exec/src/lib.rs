//! The operators, and turning a plan into pipelines of them. Reads tables through traits and knows no MergeTree.

mod aggregate;
mod describe;
mod executor;
mod keys;
mod scan;
mod sort;
mod stages;

pub use describe::describe_pipelines;
pub use executor::Executor;
pub use stages::Project;

/// The numbers `0..count`, as row or group numbers.
fn all(count: usize) -> Vec<u32> {
    (0..count as u32).collect()
}
