//! Notices a data file that changes during a run, whose results would mix its old and its new contents.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::{Error, Result, shown};

/// The files that a run reads, as they were at its start.
pub struct Inputs {
    pub files: Vec<PathBuf>,
    versions: Vec<Option<Version>>,
}

type Version = (u64, Option<SystemTime>);

fn version(path: &Path) -> Option<Version> {
    path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

impl Inputs {
    pub fn new(mut files: Vec<PathBuf>) -> Inputs {
        files.sort();
        Inputs { versions: files.iter().map(|file| version(file)).collect(), files }
    }

    /// `find_again` gives the files that the same paths and patterns name now.
    pub fn ensure_unchanged(&self, find_again: impl FnOnce() -> Result<Vec<PathBuf>>) -> Result<()> {
        let rewritten = self.files.iter().zip(&self.versions).find(|(file, before)| version(file) != **before);
        let changed = match rewritten {
            Some((file, _)) => Some(file.clone()),
            // A pattern may have come to match one more.
            None => find_again()?.into_iter().find(|file| self.files.binary_search(file).is_err()),
        };
        changed.map_or(Ok(()), |file| {
            Err(Error::new(format!("{} changed during the run, so no result was published", shown(&file).display()))
                .with_help("run again once nothing is writing to it"))
        })
    }
}
