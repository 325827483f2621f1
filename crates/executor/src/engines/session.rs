//! A running DuckDB or Spark, with its working folder.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use super::dialogue::Dialogue;
use crate::process::Scratch;
use crate::threads::lock;

/// The line that says that a request went through.
pub const MADE: &str = "exl: made";

pub struct Session {
    dialogue: Mutex<Dialogue>,
    scratch: Scratch,
}

impl Session {
    pub fn new(dialogue: Dialogue, scratch: Scratch) -> Arc<Session> {
        Arc::new(Session { dialogue: Mutex::new(dialogue), scratch })
    }

    pub fn dialogue(&self) -> MutexGuard<'_, Dialogue> {
        lock(&self.dialogue)
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }
}
