//! The switches that turn each optimization off, so that tests can compare it with the general path.

macro_rules! fast_paths {
    ($($name:ident: $doc:literal,)+) => {
        #[derive(Clone, Copy, Debug)]
        pub struct FastPaths {
            $(#[doc = $doc] pub $name: bool,)+
        }

        impl Default for FastPaths {
            fn default() -> Self {
                Self { $($name: true,)+ }
            }
        }

        impl FastPaths {
            /// Each switch's name and description.
            pub const ALL: &[(&str, &str)] = &[$((stringify!($name), $doc),)+];

            pub fn switch(&mut self, name: &str) -> Option<&mut bool> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)+
                    _ => None,
                }
            }
        }
    };
}

fast_paths! {
    push_down_filters: "Filter inside the scan, and read other columns only for the rows that pass.",
    skip_granules: "Skip granules by the primary index and by their minimum and maximum.",
    use_totals: "Take counts, sums, minima and maxima of whole granules from their statistics.",
    filter_encoded: "Test each run or dictionary entry of stored data once, not each row.",
    evaluate_on_dictionaries: "Compute a function of a dictionary-coded column once for each entry.",
    top_n: "Give the scan the current limit of ORDER BY ... LIMIT, so that it skips what cannot win.",
    late_fetch: "Read the columns that ORDER BY ... LIMIT does not need only for the winners.",
    limit_groups: "Build only the groups that can pass a LIMIT after GROUP BY.",
    rewrite_aggregates: "Drop group keys that follow from others, and take constants out of sums.",
    specialize_keys: "Find groups by dictionary code, by run of equal keys and by the hash of a string.",
}
