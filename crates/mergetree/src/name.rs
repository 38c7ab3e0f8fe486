//! The names of parts.

use std::fmt;

/// `<partition>_<min block>_<max block>_<level>`. Names sort by partition and then by age.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartName {
    pub partition: String,
    pub min_block: u64,
    pub max_block: u64,
    /// How many merges the most merged of its rows have been through.
    pub level: u32,
}

impl PartName {
    pub fn parse(name: &str) -> Option<Self> {
        let [partition, min_block, max_block, level] = name.split('_').collect::<Vec<_>>()[..] else { return None };
        let (min_block, max_block, level) = (min_block.parse().ok()?, max_block.parse().ok()?, level.parse().ok()?);
        let is_harmless =
            !partition.is_empty() && partition.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        is_harmless.then(|| Self { partition: partition.to_owned(), min_block, max_block, level })
    }

    /// Whether this part is the outcome of merging the other, among others.
    pub fn replaces(&self, other: &Self) -> bool {
        let covers = self.min_block <= other.min_block && other.max_block <= self.max_block;
        self.partition == other.partition && covers && self.level > other.level
    }
}

impl fmt::Display for PartName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_{}_{}", self.partition, self.min_block, self.max_block, self.level)
    }
}
