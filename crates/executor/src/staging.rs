//! Files are written to a hidden folder, and renamed into place only when all of them are whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use tempfile::TempDir;

use crate::{Error, Result};

const PREFIX: &str = ".exl-staging-";

/// The hidden folders of this process. The lock is held while one is published.
static ACTIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn active() -> MutexGuard<'static, Vec<PathBuf>> {
    crate::threads::lock(&ACTIVE)
}

/// For a process that is about to exit: lets a publication finish, removes what is unpublished, and blocks any other.
pub fn abandon_runs() {
    let active = active();
    active.iter().for_each(|folder| _ = fs::remove_dir_all(folder));
    crate::process::abandon();
    std::mem::forget(active);
}

/// Writes texts into a folder, each whole, and none unless all can be.
pub fn write_together<'a>(folder: &Path, files: impl IntoIterator<Item = (PathBuf, &'a str)>) -> Result<()> {
    let mut staging = Staging::new(folder)?;
    let stage = |(path, text): (PathBuf, &str)| staging.write(&path, |file| file.write_all(text.as_bytes()));
    let staged = files.into_iter().map(stage).collect::<Result<Vec<_>>>()?;
    staging.publish(&[], &staged)
}

pub struct Staging {
    out: PathBuf,
    folder: TempDir,
    /// Tells other runs that the folder is in use.
    _claim: Option<File>,
    count: usize,
}

/// A file that is not yet in its place.
pub struct Staged {
    path: PathBuf,
    target: PathBuf,
}

impl Staging {
    pub fn new(out: &Path) -> Result<Staging> {
        let fail = |error: io::Error| Error::writing(out, &error);
        fs::create_dir_all(out).map_err(fail)?;
        let _turn = lock(out);
        remove_abandoned(out);
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(out).map_err(fail)?;
        active().push(folder.path().to_owned());
        Ok(Staging { out: out.to_owned(), _claim: lock(folder.path()), folder, count: 0 })
    }

    /// An empty file, with the permissions of the one that it is to replace.
    pub fn create(&mut self, target: &Path) -> Result<(Staged, File)> {
        self.count += 1;
        let path = self.folder.path().join(self.count.to_string());
        let file = File::create(&path).map_err(|error| Error::writing(target, &error))?;
        if let Ok(replaced) = target.metadata() {
            // Some file systems have no permissions to set.
            _ = file.set_permissions(replaced.permissions());
        }
        Ok((Staged { path, target: target.to_owned() }, file))
    }

    pub fn write(&mut self, target: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<Staged> {
        let (staged, mut file) = self.create(target)?;
        write(&mut file).map_err(|error| Error::writing(target, &error))?;
        Ok(staged)
    }

    /// Removes the `outdated` files and moves the others in, in order. Runs into one folder take turns at this.
    pub fn publish(self, outdated: &[PathBuf], files: &[Staged]) -> Result<()> {
        let _turn = lock(&self.out);
        let _uninterrupted = active();
        for folder in files.iter().filter_map(|file| file.target.parent()).filter(|folder| *folder != self.out) {
            fs::create_dir_all(folder).map_err(|error| Error::writing(folder, &error))?;
        }
        for path in outdated.iter().filter(|path| path.is_file()) {
            fs::remove_file(path).map_err(|error| Error::writing(path, &error))?;
        }
        let rename = |file: &Staged| fs::rename(&file.path, &file.target);
        files.iter().try_for_each(|file| rename(file).map_err(|error| Error::writing(&file.target, &error)))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        active().retain(|folder| folder != self.folder.path());
    }
}

/// Waits for the folder's lock. Some file systems have none, and each rename is atomic without it.
fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

/// Removes what killed runs have left.
fn remove_abandoned(out: &Path) {
    for entry in fs::read_dir(out).into_iter().flatten().flatten() {
        let is_free = || File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok());
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_free() {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}
