//! Notices changes on the disk. Not every editor reports them, so the server watches for itself.

use std::path::{Path, PathBuf};

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashMap;

pub struct Watcher {
    inner: RecommendedWatcher,
    /// Whether each folder is watched with its subfolders.
    folders: FxHashMap<PathBuf, bool>,
}

impl Watcher {
    /// `on_change` runs on another thread.
    pub fn new(on_change: impl Fn(Vec<PathBuf>) + Send + 'static) -> notify::Result<Watcher> {
        let inner = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return };
            if !event.kind.is_access() || event.kind == EventKind::Access(AccessKind::Close(AccessMode::Write)) {
                on_change(event.paths);
            }
        })?;
        Ok(Watcher { inner, folders: FxHashMap::default() })
    }

    pub fn watch(&mut self, folder: &Path, with_subfolders: bool) -> notify::Result<()> {
        let is_covered = folder.ancestors().any(|above| match self.folders.get(above) {
            Some(is_deep) => *is_deep || (above == folder && !with_subfolders),
            None => false,
        });
        if !is_covered && folder.is_absolute() && folder.is_dir() {
            self.inner
                .watch(folder, if with_subfolders { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive })?;
            self.folders.insert(folder.to_owned(), with_subfolders);
        }
        Ok(())
    }
}
