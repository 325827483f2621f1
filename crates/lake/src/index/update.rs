//! Bringing the index up to date, several files at a time.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};

use exl_data::census::{self, Interest};
use exl_data::{DataFile, Progress};
use exl_model::source::SourceFix;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::listing::{self, Listed};
use super::{Entry, Index, Unreadable, find, store};
use crate::Error;
use crate::graph::Lookup;
use crate::profile::{Profile, Profiler, Role};

/// More than the days of the four centuries in which a date is likely.
const MOST_PERIODS: usize = 200_000;

/// How far an update has come. Another thread can watch it.
#[derive(Default)]
pub struct Monitor {
    pub files: AtomicU64,
    pub files_done: AtomicU64,
    pub bytes: AtomicU64,
    pub bytes_done: Progress,
}

pub struct Updated {
    /// One for each file of the lake, sorted.
    pub entries: Vec<Entry>,
    /// How many files had to be read.
    pub read: usize,
}

impl Index {
    pub fn update(&self, monitor: &Monitor) -> Result<Updated, Error> {
        let files = listing::files(&self.lake_folder)?;
        let mut entries = self.entries();
        // What made a file unreadable may have been its permissions, so it is tried again.
        entries.retain(|entry| entry.tables.is_ok() && self.fits(entry));
        let is_current =
            |file: &Listed| find(&entries, &file.name).is_some_and(|at| file.stamp == Ok(entries[at].stamp));
        let (current, mut pending): (Vec<&Listed>, Vec<&Listed>) = files.iter().partition(|file| is_current(file));
        entries.retain(|entry| current.binary_search_by_key(&&entry.file, |file| &file.name).is_ok());

        let size = |file: &Listed| file.stamp.as_ref().map_or(0, |stamp| stamp.size);
        pending.sort_by_key(|file| Reverse(size(file)));
        monitor.files.store(pending.len() as u64, Ordering::Relaxed);
        monitor.bytes.store(pending.iter().map(|file| size(file)).sum(), Ordering::Relaxed);
        if !pending.is_empty() {
            let lookup = Lookup::new(&self.graph);
            let fresh = pending.iter().par_bridge().map(|file| self.add(file, &lookup, monitor));
            entries.extend(fresh.collect::<Result<Vec<_>, _>>()?);
        }
        entries.sort_by(|one, other| one.file.cmp(&other.file));
        self.remove_all_but(&entries)?;
        Ok(Updated { entries, read: pending.len() })
    }

    fn add(&self, file: &Listed, lookup: &Lookup, monitor: &Monitor) -> Result<Entry, Error> {
        let (tables, keys): (_, Vec<Vec<u8>>) = match self.profile(file, lookup, &monitor.bytes_done) {
            Ok(tables) => {
                let (profiles, keys) = tables.into_iter().unzip();
                (Ok(profiles), keys)
            }
            Err(error) => {
                let option =
                    |fix: &SourceFix| if let SourceFix::AddOption(option) = fix { Some(option.clone()) } else { None };
                (
                    Err(Unreadable {
                        message: error.message(),
                        options: error.fixes.iter().filter_map(option).collect(),
                    }),
                    vec![],
                )
            }
        };
        let entry = Entry {
            file: file.name.clone(),
            stamp: file.stamp.clone().unwrap_or_default(),
            basis: self.basis(&file.name),
            tables,
            key_sizes: keys.iter().map(Vec::len).collect(),
        };
        store::write(&self.entry_path(&file.name), &entry, &keys.concat())?;
        monitor.files_done.fetch_add(1, Ordering::Relaxed);
        Ok(entry)
    }

    fn profile(&self, file: &Listed, lookup: &Lookup, read: &Progress) -> exl_data::Result<Vec<(Profile, Vec<u8>)>> {
        file.stamp.as_ref().map_err(|cause| exl_data::Error::new(cause).in_file(&file.name))?;
        let interest = InFile { index: self, lookup, file: &file.name };
        let data = DataFile { path: Some(file.path.clone()), name: file.name.clone() };
        let profiler = Profiler { graph: &self.graph, lookup, threshold: self.threshold };
        let mut profiles = vec![];
        for mut census in census::take(&data, &self.options.of(&file.name), &interest, read)? {
            let (is_nested, long) = (census.nesting.is_some(), census.take_long());
            let role = |heading: &str| self.measures.role(&file.name, heading, is_nested);
            profiles.push(profiler.profile(census, false, role));
            profiles.extend(long.map(|census| profiler.profile(census, true, role)));
        }
        Ok(profiles)
    }

    fn remove_all_but(&self, entries: &[Entry]) -> Result<(), Error> {
        let kept = FxHashSet::from_iter(entries.iter().map(|entry| self.entry_path(&entry.file)));
        let stored = self.entries_folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        for path in stored.filter(|path| !kept.contains(path) && path.is_file()) {
            std::fs::remove_file(&path).map_err(|cause| Error::File { path, cause })?;
        }
        Ok(())
    }
}

struct InFile<'a> {
    index: &'a Index,
    lookup: &'a Lookup,
    file: &'a str,
}

impl Interest for InFile<'_> {
    fn is_key(&self, text: &str) -> bool {
        self.lookup.members(text).next().is_some()
    }

    fn has_numeric_keys(&self) -> bool {
        self.lookup.has_numbers
    }

    /// A member may come in a few cases.
    fn most_texts(&self) -> usize {
        ((2 * self.lookup.spellings + MOST_PERIODS) as f64 / self.index.threshold) as usize
    }

    fn is_measure(&self, heading: &str, is_nested: bool) -> bool {
        self.index.measures.role(self.file, heading, is_nested) != Role::Open
    }
}
