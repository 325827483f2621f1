//! The index of a lake: a cache under `.exl/lake`, with one entry for each file.

mod knowledge;
mod listing;
mod store;
mod update;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use exl_model::lake::LakeSettings;
use exl_model::source::ReadOptions;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::knowledge::Knowledge;
use self::listing::Options;
use self::store::Stamp;
pub use self::update::{Monitor, Updated};
use crate::graph::{Graph, IndicatorId};
use crate::measures::Measures;
use crate::profile::Profile;
use crate::{Error, Lake, Source};

pub fn folder(root: &Path) -> PathBuf {
    root.join(".exl").join("lake")
}

pub struct Index {
    pub graph: Arc<Graph>,
    pub measures: Measures,
    lake_folder: PathBuf,
    entries_folder: PathBuf,
    threshold: f64,
    options: Options,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub file: String,
    stamp: Stamp,
    /// The graph's fingerprint, the threshold and the options that it was made with.
    basis: (u64, f64, ReadOptions),
    /// Or why the file cannot be read.
    pub tables: Result<Vec<Profile>, Unreadable>,
    /// The size of each table's keys, which follow the entry in its file.
    key_sizes: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Unreadable {
    /// It starts with the file's name.
    pub message: String,
    /// What `[lake.options]` could hold to read it.
    pub options: Vec<String>,
}

impl Index {
    pub fn new(root: &Path, settings: &LakeSettings, graph: Arc<Graph>) -> Result<Index, Error> {
        Ok(Index {
            measures: Measures::new(&graph, settings)?,
            graph,
            lake_folder: root.join(&settings.folder),
            entries_folder: folder(root).join("files"),
            threshold: settings.threshold.share(),
            options: Options::new(settings)?,
        })
    }

    fn entry_path(&self, file: &str) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        file.hash(&mut hasher);
        self.entries_folder.join(format!("{:016x}", hasher.finish()))
    }

    fn basis(&self, file: &str) -> (u64, f64, ReadOptions) {
        (self.graph.fingerprint, self.threshold, self.options.of(file))
    }

    /// The entries as they are stored, sorted by file. It looks at no data file.
    pub fn entries(&self) -> Vec<Entry> {
        let paths =
            Vec::from_iter(self.entries_folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
        let read = |path: &PathBuf| {
            store::read::<Entry>(path).map(|(entry, _)| entry).filter(|entry| self.entry_path(&entry.file) == *path)
        };
        let mut entries: Vec<Entry> = paths.par_iter().filter_map(read).collect();
        entries.sort_by(|one, other| one.file.cmp(&other.file));
        entries
    }

    /// Whether the present graph and settings would give the entry, if its file has not changed.
    pub fn fits(&self, entry: &Entry) -> bool {
        let has_same_roles = |profile: &Profile| {
            let role = |heading: &String| self.measures.role(&entry.file, heading, profile.nesting.is_some());
            profile.headings.iter().map(role).eq(profile.roles.iter().copied())
        };
        entry.basis == self.basis(&entry.file) && entry.tables.iter().flatten().all(has_same_roles)
    }

    /// The files that are new, changed or gone since these entries were made. It opens none of them.
    pub fn changes(&self, entries: &[Entry]) -> Vec<String> {
        let files = listing::files(&self.lake_folder).unwrap_or_default();
        let is_known = |file: &listing::Listed| match (&file.stamp, find(entries, &file.name)) {
            (Ok(stamp), Some(entry)) => entries[entry].stamp == *stamp,
            (stamp, _) => stamp.is_err(),
        };
        let is_gone = |entry: &&Entry| files.binary_search_by_key(&&entry.file, |file| &file.name).is_err();
        let changed = files.iter().filter(|file| !is_known(file)).map(|file| &file.name);
        changed.chain(entries.iter().filter(is_gone).map(|entry| &entry.file)).cloned().collect()
    }

    /// The tables that have one of the wanted indicators, with their keys. The entries must fit.
    pub fn lake(&self, entries: Vec<Entry>, is_wanted: impl Fn(IndicatorId) -> bool + Sync) -> Result<Lake, Error> {
        let sources_of = |entry: Entry| {
            let Ok(tables) = entry.tables else { return Ok(vec![]) };
            let indicators =
                Vec::from_iter(tables.iter().map(|profile| self.measures.indicators(&entry.file, profile)));
            let has_wanted =
                |indicators: &Vec<Option<IndicatorId>>| indicators.iter().flatten().any(|&id| is_wanted(id));
            if !indicators.iter().any(has_wanted) {
                return Ok(vec![]);
            }
            let path = self.entry_path(&entry.file);
            let fault = |cause| Error::File { path: path.clone(), cause };
            let same = store::read::<Entry>(&path)
                .filter(|(now, _)| (now.stamp, &now.key_sizes) == (entry.stamp, &entry.key_sizes));
            let (_, mut body) =
                same.ok_or_else(|| fault(std::io::Error::other("the index changed while it was read")))?;
            let mut sources = vec![];
            for ((profile, indicators), &size) in tables.into_iter().zip(indicators).zip(&entry.key_sizes) {
                let keys = body.next(size, has_wanted(&indicators)).map_err(fault)?;
                sources.extend(has_wanted(&indicators).then(|| Source {
                    file: entry.file.clone(),
                    profile,
                    indicators,
                    keys,
                }));
            }
            Ok(sources)
        };
        let sources: Vec<Vec<Source>> = entries.into_par_iter().map(sources_of).collect::<Result<_, Error>>()?;
        let sources = sources.into_iter().flatten().collect();
        Ok(Lake { folder: self.lake_folder.clone(), graph: self.graph.clone(), sources })
    }
}

fn find(entries: &[Entry], file: &str) -> Option<usize> {
    entries.binary_search_by(|entry| entry.file.as_str().cmp(file)).ok()
}
