//! Notices changes on the disk. Not every editor reports them, so the server watches for itself.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use exl_model::report::LastRun;
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashMap;

use crate::Root;

/// Linux takes a watch for each folder, from a stock that all of a user's programs share.
const MOST_FOLDERS: usize = 2000;

/// Elsewhere, one watch covers a whole tree.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

pub type WatchResult = notify::Result<()>;

pub struct Watcher {
    inner: RecommendedWatcher,
    /// Whether each folder is watched with its subfolders.
    folders: FxHashMap<PathBuf, bool>,
    /// Real paths, each with the path through a link by which it was asked for.
    aliases: BTreeSet<(PathBuf, PathBuf)>,
}

impl Watcher {
    /// `on_change` runs on another thread. If events have been lost it gets the empty path, which holds all others.
    pub fn new(on_change: impl Fn(Vec<PathBuf>) + Send + 'static) -> notify::Result<Watcher> {
        let inner = notify::recommended_watcher(move |event: notify::Result<notify::Event>| match event {
            Ok(event) if event.need_rescan() => on_change(vec![PathBuf::new()]),
            Ok(event) if !event.kind.is_access() => on_change(event.paths),
            _ => {}
        })?;
        Ok(Watcher { inner, folders: FxHashMap::default(), aliases: BTreeSet::new() })
    }

    pub fn watch_project(&mut self, root: &Root) -> WatchResult {
        self.watch(&root.folder, root.has_settings)?;
        self.watch(&LastRun::path(&root.folder), false)
    }

    /// Watches a folder in which a project may appear, unless it is part of one or too many are watched already.
    pub fn watch_for_projects(&mut self, folder: &Path) -> WatchResult {
        if self.folders.len() >= MOST_FOLDERS || Root::of_folder(folder).has_settings {
            return Ok(());
        }
        self.watch(folder, WATCHES_TREES)
    }

    /// For a file, or for what is not there yet, it watches the nearest folder above.
    pub fn watch(&mut self, path: &Path, with_subfolders: bool) -> WatchResult {
        let found = path.ancestors().find_map(|above| Some((above, dunce::canonicalize(above).ok()?)));
        let Some((existing, real)) = found else { return Ok(()) };
        if existing != real {
            self.aliases.insert((real.clone(), existing.to_owned()));
        }
        if !real.is_dir() {
            // A link can be replaced, and so can its target.
            return [existing, &real].iter().filter_map(|file| file.parent()).try_for_each(|up| self.watch(up, false));
        }
        let with_subfolders = with_subfolders && existing == path;
        let is_covered = real.ancestors().any(|above| match self.folders.get(above) {
            Some(is_deep) => *is_deep || (above == real && !with_subfolders),
            None => false,
        });
        if is_covered {
            return Ok(());
        }
        // It counts as watched even if that fails, so that a failure is reported once.
        self.folders.insert(real.clone(), with_subfolders);
        self.inner.watch(&real, if with_subfolders { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive })
    }

    /// The changed paths under all their names. A folder among them may have been replaced, and is to be watched anew.
    pub fn resolve(&mut self, mut changed: BTreeSet<PathBuf>) -> Vec<PathBuf> {
        self.folders.retain(|folder, _| !folder.ancestors().any(|above| changed.contains(above)));
        let mut other_names = Vec::new();
        for (real, alias) in &self.aliases {
            let inside = changed.iter().filter_map(|path| path.strip_prefix(real).ok());
            other_names.extend(inside.map(|inner| alias.iter().chain(inner).collect::<PathBuf>()));
        }
        changed.extend(other_names);
        changed.into_iter().collect()
    }
}
