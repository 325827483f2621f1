//! A private temporary folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::Undo;
use crate::{Error, Result};

/// It is removed when this is dropped or the run is interrupted.
pub struct Scratch {
    path: PathBuf,
    _removal: Undo,
}

impl Scratch {
    pub fn new() -> Result<Scratch> {
        Scratch::inside(&std::env::temp_dir())
    }

    pub fn inside(parent: &Path) -> Result<Scratch> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = builder.prefix("exl-").tempdir_in(parent).map_err(|error| Error::writing(parent, &error))?.keep();
        let doomed = path.clone();
        Ok(Scratch { path, _removal: Undo::new(move || _ = fs::remove_dir_all(doomed)) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the file's path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path.join(name);
        fs::write(&path, contents).map_err(|error| Error::writing(&path, &error))?;
        Ok(path)
    }
}
