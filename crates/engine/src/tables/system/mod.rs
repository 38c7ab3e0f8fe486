//! The tables of the `system` database.

mod catalog;
mod listing;
mod parts;
mod reference;

use std::sync::{Arc, LazyLock};

use staffa_plan::Table;
use staffa_types::DataType;

use self::listing::Listing;
use super::numbers;
use crate::execution::Execution;

pub const DATABASE: &str = "system";

type Build = fn(&Execution<'_>) -> Arc<dyn Table>;

const TABLES: &[(&str, Build)] = &[
    ("columns", catalog::columns),
    ("databases", catalog::databases),
    ("functions", reference::functions),
    ("numbers", |_| numbers::table(0, u64::MAX)),
    ("numbers_mt", |_| numbers::table(0, u64::MAX)),
    ("one", |_| one()),
    ("parts", parts::parts),
    ("settings", reference::settings),
    ("tables", catalog::tables),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    TABLES.iter().map(|(name, _)| *name)
}

pub fn exists(name: &str) -> bool {
    names().any(|known| known == name)
}

pub fn table(execution: &Execution<'_>, name: &str) -> Option<Arc<dyn Table>> {
    TABLES.iter().find(|(known, _)| *known == name).map(|(_, build)| build(execution))
}

pub fn one() -> Arc<dyn Table> {
    static ONE: LazyLock<Arc<dyn Table>> =
        LazyLock::new(|| Listing::new("one", [()]).column("dummy", DataType::UInt8, |()| Ok(0.into())).finish());
    ONE.clone()
}
