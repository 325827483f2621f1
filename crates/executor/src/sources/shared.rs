//! A wrangle table that several sources read is computed once. The first records its rows, and the others replay them.

use std::fmt::Display;
use std::sync::{Arc, Mutex};

use exl_data::{Error, Part, Progress, Result, Rows, Table};
use exl_model::Name;
use rustc_hash::FxHashMap;

use super::recording::{Recording, decode, encode};
use crate::threads::lock;

/// The tables that have been recorded in a run, each ready to be replayed from its start.
#[derive(Clone, Default)]
pub struct SharedTables(Arc<Mutex<FxHashMap<Name, Replay>>>);

impl SharedTables {
    pub fn open(
        &self,
        name: &Name,
        progress: &Progress,
        compute: impl FnOnce() -> Result<Box<dyn Table>>,
    ) -> Result<Box<dyn Table>> {
        if let Some(recorded) = lock(&self.0).get(name) {
            return Ok(Box::new(Replay { progress: progress.clone(), ..recorded.clone() }));
        }
        Ok(Box::new(Recorder {
            name: name.clone(),
            shared: self.clone(),
            bytes_before: progress.bytes(),
            progress: progress.clone(),
            table: compute()?,
            recording: Arc::new(Mutex::new(Recording::new().map_err(fault)?)),
            parts: 0,
            has_ended: false,
        }))
    }
}

fn fault(cause: impl Display) -> Error {
    Error::new(format!("cannot keep the rows of a table in a temporary file: {cause}"))
        .with_help("set TMPDIR to a folder with more room")
}

/// It gives every column, since later readers may select others.
struct Recorder {
    name: Name,
    shared: SharedTables,
    bytes_before: u64,
    progress: Progress,
    table: Box<dyn Table>,
    recording: Arc<Mutex<Recording>>,
    parts: usize,
    has_ended: bool,
}

impl Table for Recorder {
    fn columns(&self) -> &[String] {
        self.table.columns()
    }

    fn next_part(&mut self) -> Result<Option<Part>> {
        let Some(part) = self.table.next_part()? else {
            self.has_ended = true;
            return Ok(None);
        };
        let (position, recording) = (self.parts, self.recording.clone());
        self.parts += 1;
        Ok(Some(Box::new(move |rows: &mut Rows| {
            part(rows)?;
            let bytes = encode(rows).map_err(fault)?;
            lock(&recording).write(position, &bytes).map_err(fault)
        })))
    }

    fn finish(&mut self) -> Result<()> {
        self.table.finish()
    }
}

impl Drop for Recorder {
    /// A reader may stop early. Only in a rehearsal is what it has read enough for the others.
    fn drop(&mut self) {
        if (self.has_ended || self.progress.has_enough()) && lock(&self.recording).parts() == self.parts {
            let replay = Replay {
                columns: self.table.columns().into(),
                recording: self.recording.clone(),
                next: 0,
                bytes: self.progress.bytes() - self.bytes_before,
                progress: Progress::default(),
            };
            lock(&self.shared.0).entry(self.name.clone()).or_insert(replay);
        }
    }
}

#[derive(Clone)]
struct Replay {
    columns: Arc<[String]>,
    recording: Arc<Mutex<Recording>>,
    next: usize,
    /// Of the files that the rows came from. They count as read at the end.
    bytes: u64,
    progress: Progress,
}

impl Table for Replay {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn next_part(&mut self) -> Result<Option<Part>> {
        let Some(bytes) = lock(&self.recording).read(self.next).map_err(fault)? else {
            self.progress.advance(std::mem::take(&mut self.bytes));
            return Ok(None);
        };
        self.next += 1;
        Ok(Some(Box::new(move |rows: &mut Rows| decode(&bytes, rows).map_err(fault))))
    }
}
