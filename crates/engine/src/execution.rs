//! What one running statement sees: a snapshot, settings, a clock and its share of the machine.

use std::cell::Cell;
use std::sync::Arc;
use std::time::SystemTime;

use staffa_columns::Batch;
use staffa_exec::Executor;
use staffa_expr::{Environment, Expr};
use staffa_mergetree::{Snapshot, TableVersion, Transaction};
use staffa_plan::{Plan, Table};
use staffa_planner::{Catalog, Planned, Planner};
use staffa_runtime::{Context, MemoryBudget, Pipeline};
use staffa_sql::ast::{self, TableName};
use staffa_types::{Error, Field, Result, bail, error, suggestion};

use crate::engine::{Shared, registry};
use crate::settings::Settings;
use crate::tables::{self, system};

const MOST_THREADS: u64 = 1024;

pub struct Execution<'a> {
    pub engine: &'a Shared,
    pub context: Context,
    pub settings: Arc<Settings>,
    pub snapshot: Snapshot,
    pub database: String,
    pub now: SystemTime,
    /// The columns that an INSERT wants of the next `file()`, which takes them.
    pub structure_hint: Cell<Option<Vec<Field>>>,
}

impl<'a> Execution<'a> {
    pub fn new(engine: &'a Shared, database: String, settings: Arc<Settings>) -> Self {
        let threads = match settings.max_threads {
            0 => engine.cores,
            threads => threads.min(MOST_THREADS) as usize,
        };
        let limit = usize::try_from(settings.max_memory_usage).ok().filter(|bytes| *bytes > 0);
        let context = Context::new(threads, MemoryBudget::new("Query", limit, Some(engine.memory.clone())));
        let snapshot = engine.store.snapshot();
        Self { engine, context, settings, snapshot, database, now: SystemTime::now(), structure_hint: Cell::new(None) }
    }

    pub fn environment(&self) -> Environment<'_> {
        Environment { registry: registry(), now: self.now, database: &self.database }
    }

    pub fn plan(&self, query: &ast::Query) -> Result<Planned> {
        Planner::new(&self.environment(), self, self.settings.fast_paths).plan_query(query)
    }

    pub fn pipeline(&self, plan: &Plan) -> Result<Pipeline> {
        self.executor().pipeline(plan)
    }

    fn executor(&self) -> Executor {
        Executor { context: self.context.clone(), fast_paths: self.settings.fast_paths }
    }

    pub fn begin(&self) -> Transaction<'a> {
        self.engine.store.begin(&self.context)
    }

    pub fn has_database(&self, name: &str) -> bool {
        name == system::DATABASE || self.snapshot.has_database(name)
    }

    pub fn check_database(&self, name: &str) -> Result<()> {
        if !self.has_database(name) {
            bail!(UNKNOWN_DATABASE, "Database {name} does not exist{}", suggestion(name, self.snapshot.databases()));
        }
        Ok(())
    }

    pub fn database_of<'n>(&'n self, name: &'n TableName) -> &'n str {
        name.database.as_deref().unwrap_or(&self.database)
    }

    pub fn find_stored(&self, name: &TableName) -> Option<&TableVersion> {
        self.snapshot.table(self.database_of(name), &name.table)
    }

    pub fn stored(&self, name: &TableName) -> Result<&TableVersion> {
        self.find_stored(name).ok_or_else(|| match self.database_of(name) {
            system::DATABASE if system::exists(&name.table) => {
                error!(NOT_IMPLEMENTED, "Table system.{} can only be read", name.table)
            }
            database => self.unknown_table(database, &name.table),
        })
    }

    fn unknown_table(&self, database: &str, name: &str) -> Error {
        self.check_database(database).err().unwrap_or_else(|| {
            let siblings = self.snapshot.tables().filter(|version| version.table.database == database);
            let built_in = system::names().filter(|_| database == system::DATABASE).map(|name| -> &str { name });
            let hint = suggestion(name, siblings.map(|version| version.table.name.as_str()).chain(built_in));
            error!(UNKNOWN_TABLE, "Table {database}.{name} does not exist{hint}")
        })
    }
}

impl Catalog for Execution<'_> {
    fn table(&self, database: Option<&str>, name: &str) -> Result<Arc<dyn Table>> {
        let database = database.unwrap_or(&self.database);
        let table = match database {
            system::DATABASE => system::table(self, name),
            _ => self.snapshot.table(database, name).map(TableVersion::as_table),
        };
        table.ok_or_else(|| self.unknown_table(database, name))
    }

    fn table_function(&self, name: &str, arguments: &[Expr]) -> Result<Arc<dyn Table>> {
        tables::function(self, name, arguments)
    }

    fn one_row(&self) -> Arc<dyn Table> {
        system::one()
    }

    fn run(&self, plan: &Plan) -> Result<Vec<Batch>> {
        self.executor().collect(plan)
    }

    fn check_inner_settings(&self, settings: &[ast::Setting]) -> Result<()> {
        let mut inner = Settings::clone(&self.settings);
        for setting in settings {
            inner.apply(setting)?;
            if inner.formats != self.settings.formats {
                bail!(NOT_IMPLEMENTED, "Setting {} is not supported in a subquery: give it at the end", setting.name);
            }
        }
        Ok(())
    }
}
