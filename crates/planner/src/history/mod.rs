//! The runs of a project, in an SQLite file in its folder.

mod read;
#[cfg(test)]
mod tests;
mod write;

use std::path::{Path, PathBuf};
use std::time::Duration;

use exl_model::report::LastRun;
use exl_model::step::Step;
use rusqlite::{Connection, OpenFlags};

pub use self::read::History;
pub use self::write::record;

/// The file's `user_version`.
const VERSION: u32 = 1;

/// How long a run waits for another to finish recording.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// From 1. It is given when the run is recorded.
    pub number: u64,
    /// In microseconds from the start of 1970, UTC.
    pub started: i64,
    pub micros: u64,
    pub engine: String,
    pub peak_memory: u64,
    pub failure: Option<String>,
    pub steps: Vec<Step>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it was written by a later version of exl")]
    Newer,
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

pub fn path(root: &Path) -> PathBuf {
    LastRun::path(root)
}

/// The latest figures of each statement; none if the history cannot be read.
pub fn last_run(root: &Path) -> LastRun {
    History::open(root).ok().flatten().and_then(|history| history.last_run().ok()).unwrap_or_default()
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(PATIENCE)?;
    Ok(connection)
}

fn has_tables(connection: &Connection) -> Result<bool> {
    match connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? {
        0 => Ok(false),
        VERSION => Ok(true),
        _ => Err(Error::Newer),
    }
}
