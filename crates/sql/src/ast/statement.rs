use super::{Call, CreateDatabase, CreateTable, Expr, Literal, Query, TableSource};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub kind: StatementKind,
    /// The trailing `FORMAT`, which is that of the result.
    pub format: Option<String>,
    /// Trailing `SETTINGS`, and those of an `INSERT`. A `SELECT` and a table definition also hold their own.
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatementKind {
    Query(Query),
    Insert(Insert),
    CreateTable(Box<CreateTable>),
    CreateDatabase(CreateDatabase),
    DropTable {
        names: Vec<TableName>,
        if_exists: bool,
        sync: bool,
    },
    DropDatabase {
        name: String,
        if_exists: bool,
        sync: bool,
    },
    Truncate {
        name: TableName,
        if_exists: bool,
    },
    Optimize {
        name: TableName,
        is_final: bool,
    },
    Set(Vec<Setting>),
    Use(String),
    Explain {
        kind: ExplainKind,
        options: Vec<Setting>,
        query: Query,
    },
    /// `filter` is a condition on `name`, from `[NOT] [I]LIKE 'pattern'`, or that of `WHERE`.
    ShowTables {
        database: Option<String>,
        filter: Option<Expr>,
    },
    ShowDatabases {
        filter: Option<Expr>,
    },
    ShowCreateTable(TableName),
    Describe(TableSource),
    ExistsTable(TableName),
    ExistsDatabase(String),
    /// `SYSTEM START MERGES` or `SYSTEM STOP MERGES`.
    SystemMerges {
        start: bool,
        table: Option<TableName>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TableName {
    pub database: Option<String>,
    pub table: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting {
    pub name: String,
    /// `None` for `DEFAULT`. A bare word is a string, and a name without a value is `true`.
    pub value: Option<Literal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExplainKind {
    Plan,
    Pipeline,
    Syntax,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Insert {
    pub target: InsertTarget,
    /// Empty for all columns.
    pub columns: Vec<String>,
    pub source: InsertSource,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InsertTarget {
    Table(TableName),
    Function(Call),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InsertSource {
    /// `VALUES` is the format `Values`. `offset` counts from the start of the whole input, not of the statement.
    Data {
        format: String,
        offset: usize,
    },
    Query(Query),
}
