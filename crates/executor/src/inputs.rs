//! Guards the files that a run reads: against a change, which would mix old and new in its results, and against the
//! run itself.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashSet;

use crate::{Error, Result, shown};

/// The files that a run reads, as they were at its start.
pub struct Inputs {
    pub files: Vec<PathBuf>,
    versions: Vec<Option<Version>>,
    /// With links followed.
    real_paths: FxHashSet<PathBuf>,
}

type Version = (u64, Option<SystemTime>);

fn version(path: &Path) -> Option<Version> {
    path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

impl Inputs {
    pub fn new(mut files: Vec<PathBuf>) -> Inputs {
        files.sort();
        let real_paths = files.iter().flat_map(std::fs::canonicalize).collect();
        Inputs { versions: files.iter().map(|file| version(file)).collect(), real_paths, files }
    }

    pub fn includes(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.real_paths.contains(&path))
    }

    pub fn refuse_to_overwrite(&self, path: &Path) -> Result<()> {
        if self.includes(path) {
            let error = Error::new(format!("cannot write {}: the run would overwrite one of its inputs", shown(path)));
            return Err(error.with_help("choose another folder with `--out`, or another name"));
        }
        Ok(())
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
            Err(Error::new(format!("{} changed during the run, so no result was published", shown(&file)))
                .with_help("run again once nothing is writing to it"))
        })
    }
}
