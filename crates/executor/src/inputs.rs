//! Notices a data file that changes during a run, whose results would mix its old and its new contents.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use exl_model::program::Program;

use crate::{Error, Result, input_files, shown};

/// The files that a run reads, as they were at its start.
pub(crate) struct Inputs {
    pub files: Vec<PathBuf>,
    versions: Vec<Option<Version>>,
}

type Version = (u64, Option<SystemTime>);

fn version(path: &Path) -> Option<Version> {
    path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

impl Inputs {
    pub fn new(program: &Program) -> Result<Inputs> {
        let files = input_files(program)?;
        Ok(Inputs { versions: files.iter().map(|file| version(file)).collect(), files })
    }

    pub fn ensure_unchanged(&self, program: &Program) -> Result<()> {
        let rewritten = self.files.iter().zip(&self.versions).find(|(file, before)| version(file) != **before);
        let changed = match rewritten {
            Some((file, _)) => Some(file.clone()),
            // A pattern may have come to match one more.
            None => input_files(program)?.into_iter().find(|file| self.files.binary_search(file).is_err()),
        };
        changed.map_or(Ok(()), |file| {
            Err(Error::new(format!("{} changed during the run, so no result was published", shown(&file).display()))
                .with_help("run again once nothing is writing to it"))
        })
    }
}
