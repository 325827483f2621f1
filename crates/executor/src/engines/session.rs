//! A running DuckDB or Spark, with its working folder.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::process::{Process, Scratch};

/// The line that says that a request went through.
pub const MADE: &str = "exl: made";

pub struct Session {
    process: Mutex<Process>,
    scratch: Scratch,
}

impl Session {
    pub fn new(process: Process, scratch: Scratch) -> Arc<Session> {
        Arc::new(Session { process: Mutex::new(process), scratch })
    }

    pub fn process(&self) -> MutexGuard<'_, Process> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }
}
