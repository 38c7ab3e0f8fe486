//! Which thread reads which morsel.

use std::ops::Range;

use parking_lot::Mutex;

/// Hands out the numbers `0..count`, either in order or as one stretch for each thread.
///
/// Stretches keep threads far apart, so that each has dictionaries of its own to work through. A thread that runs out
/// takes the second half of the longest that is left.
pub struct Schedule {
    in_order: bool,
    stretches: Mutex<Vec<Range<usize>>>,
}

impl Schedule {
    pub fn new(count: usize, in_order: bool) -> Self {
        Self { in_order, stretches: Mutex::new(std::iter::once(0..count).collect()) }
    }

    /// `stretch` is the thread's own, and `None` at first.
    pub fn claim(&self, stretch: &mut Option<usize>) -> Option<usize> {
        let mut stretches = self.stretches.lock();
        let is_first = self.in_order || stretches.len() == 1 && stretches[0].start == 0;
        let own = *stretch.get_or_insert_with(|| {
            stretches.extend((!is_first).then_some(0..0));
            stretches.len() - 1
        });
        if stretches[own].is_empty() {
            let longest = stretches.iter_mut().max_by_key(|stretch| stretch.len())?;
            let second_half = longest.start.midpoint(longest.end)..longest.end;
            longest.end = second_half.start;
            stretches[own] = second_half;
        }
        stretches[own].next()
    }
}
