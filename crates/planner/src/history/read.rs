//! Reads the history, and changes nothing.

use std::path::Path;

use exl_model::report::LastRun;
use exl_model::step::{Activity, Step};
use rusqlite::{Connection, OpenFlags, Row};
use serde::de::DeserializeOwned;

use super::{Result, Run, connect, has_tables};

pub struct History(Connection);

impl History {
    /// `None` if the project at `root` has recorded no run.
    pub fn open(root: &Path) -> Result<Option<History>> {
        let path = super::path(root);
        if !path.is_file() {
            return Ok(None);
        }
        let connection = connect(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        Ok(has_tables(&connection)?.then_some(History(connection)))
    }

    /// Every run that is kept, with its steps. The latest is first.
    pub fn runs(&self) -> Result<Vec<Run>> {
        let _snapshot = self.0.unchecked_transaction()?;
        let mut runs = self.0.prepare("SELECT * FROM runs ORDER BY number DESC")?;
        let mut steps = self.0.prepare("SELECT * FROM steps WHERE run = ? ORDER BY position")?;
        let run = |row: &Row| {
            let number: i64 = row.get("number")?;
            Ok(Run {
                number: number as u64,
                started: row.get("started")?,
                micros: count(row, "micros")?.unwrap_or_default(),
                engine: row.get("engine")?,
                peak_memory: count(row, "peak_memory")?.unwrap_or_default(),
                failure: row.get("failure")?,
                steps: steps.query_map([number], step)?.collect::<rusqlite::Result<_>>()?,
            })
        };
        Ok(runs.query_map([], run)?.collect::<rusqlite::Result<_>>()?)
    }

    pub(super) fn last_run(&self) -> Result<LastRun> {
        let _snapshot = self.0.unchecked_transaction()?;
        Ok(LastRun { cubes: self.latest("cube")?, assertions: self.latest("assertion")?, steps: self.latest("step")? })
    }

    /// In the order of their names.
    fn latest<T: DeserializeOwned>(&self, kind: &str) -> Result<Vec<T>> {
        let mut query = self.0.prepare("SELECT report FROM latest WHERE kind = ? ORDER BY name")?;
        let reports = query.query_map([kind], |row| Ok(serde_json::from_str(row.get_ref(0)?.as_str()?).ok()))?;
        Ok(reports.filter_map(rusqlite::Result::transpose).collect::<rusqlite::Result<_>>()?)
    }
}

fn step(row: &Row) -> rusqlite::Result<Step> {
    let text = |column: &str| Ok::<_, rusqlite::Error>(row.get_ref(column)?.as_str()?);
    let activity = text("activity")?;
    Ok(Step {
        activity: Activity::ALL.into_iter().find(|known| known.name() == activity).unwrap_or_default(),
        name: text("name")?.into(),
        engine: text("engine")?.into(),
        workers: row.get("workers")?,
        rows_in: count(row, "rows_in")?,
        rows_out: count(row, "rows_out")?,
        bytes: count(row, "bytes")?,
        micros: count(row, "micros")?.unwrap_or_default(),
        peak_memory: count(row, "peak_memory")?,
        failure: row.get("failure")?,
        fingerprint: row.get("fingerprint")?,
    })
}

fn count(row: &Row, column: &str) -> rusqlite::Result<Option<u64>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(i64::unsigned_abs))
}
