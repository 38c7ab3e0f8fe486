//! SET and USE.

use std::sync::Arc;

use staffa_sql::ast::Setting;
use staffa_types::Result;

use crate::Session;
use crate::execution::Execution;
use crate::settings::Settings;

pub fn set(session: &mut Session, changes: &[Setting]) -> Result<()> {
    let mut settings = Settings::clone(&session.settings);
    changes.iter().try_for_each(|change| settings.apply(change))?;
    session.settings = Arc::new(settings);
    Ok(())
}

pub fn use_database(execution: &Execution<'_>, session: &mut Session, name: &str) -> Result<()> {
    execution.check_database(name)?;
    session.database = name.into();
    Ok(())
}
