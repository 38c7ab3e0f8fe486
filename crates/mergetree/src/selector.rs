//! Choosing which parts to merge next.

use std::ops::Range;

const MAX_PARTS: usize = 32;
/// What merging any part costs besides its bytes.
const PART_OVERHEAD: f64 = 8.0 * 1024.0;

/// The neighbours, among free parts of these `sizes`, whose merge removes the most parts for the bytes written, with
/// that price.
///
/// The outcome must be some times larger than its largest source, so a row is rewritten only a logarithmic number of
/// times. The factor falls from 5 to 2 as the partition's parts grow from 10 to 50.
pub fn select(sizes: &[u64], parts_in_partition: usize, max_bytes: u64) -> Option<(f64, Range<usize>)> {
    let growth = 5.0 - 3.0 * ((parts_in_partition as f64 - 10.0) / 40.0).clamp(0.0, 1.0);
    let mut best: Option<(f64, Range<usize>)> = None;
    for start in 0..sizes.len() {
        let (mut bytes, mut largest) = (0, 0);
        for (others, size) in sizes[start..].iter().take(MAX_PARTS).enumerate() {
            (bytes, largest) = (bytes + size, largest.max(*size));
            let cost = bytes as f64 + PART_OVERHEAD * (others + 1) as f64;
            let price = cost / others as f64;
            let is_balanced = cost >= growth * (largest as f64 + PART_OVERHEAD);
            if is_balanced && bytes <= max_bytes && best.as_ref().is_none_or(|(lowest, _)| price < *lowest) {
                best = Some((price, start..start + others + 1));
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steady_inserts_keep_few_parts_and_are_rewritten_few_times() {
        let (mut sizes, mut inserted, mut rewritten, mut most_parts) = (Vec::new(), 0, 0, 0);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            inserted += *sizes.push_mut(random.u64(1 << 20..3 << 20));
            while let Some((_, range)) = select(&sizes, sizes.len(), u64::MAX) {
                let merged = sizes[range.clone()].iter().sum();
                sizes.splice(range, [merged]);
                rewritten += merged;
            }
            most_parts = most_parts.max(sizes.len());
        }
        assert!(most_parts <= 25 && rewritten <= 7 * inserted, "{most_parts} parts, {} rewrites", rewritten / inserted);
    }
}
