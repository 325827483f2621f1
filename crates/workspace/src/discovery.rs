//! Which project a file belongs to, and which files a project has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use exl_analysis::Language;
use exl_data::DataFile;
use exl_model::settings::FILE_NAME;

/// A longer listing would hold up the editor.
const MOST_ENTRIES: usize = 5000;

/// The folder of a project.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Root {
    pub folder: PathBuf,
    /// It holds an `exl.toml`, so its subfolders belong to it.
    pub has_settings: bool,
}

impl Root {
    /// The nearest folder that holds an `exl.toml`, or else this one.
    pub fn of_folder(folder: &Path) -> Root {
        let marked = folder.ancestors().find(|above| above.is_absolute() && above.join(FILE_NAME).is_file());
        Root { folder: marked.unwrap_or(folder).to_owned(), has_settings: marked.is_some() }
    }

    pub fn of_file(path: &Path) -> Root {
        Root::of_folder(path.parent().unwrap_or(path))
    }

    /// Its programs and its settings, sorted.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut walk = walk(&self.folder);
        walk.max_depth((!self.has_settings).then_some(1));
        walk.filter_entry(|entry| {
            !entry.file_type().is_some_and(|kind| kind.is_dir()) || !entry.path().join(FILE_NAME).is_file()
        });
        programs(walk.sort_by_file_name(Ord::cmp)).collect()
    }

    /// Whether a file below the root is one that `files` would find.
    pub fn holds(&self, path: &Path) -> bool {
        is_visible_in(&self.folder, path)
    }

    /// The projects that its files belong to now.
    pub(crate) fn successors(&self) -> Vec<Root> {
        let mut roots = if self.has_settings { roots_under(&self.folder) } else { Vec::new() };
        roots.push(Root::of_folder(&self.folder));
        roots
    }
}

/// Whether the path is in the folder, by a way that has no hidden part.
pub(crate) fn is_visible_in(folder: &Path, path: &Path) -> bool {
    let is_hidden = |part: &std::ffi::OsStr| part.as_encoded_bytes().starts_with(b".");
    path.strip_prefix(folder).is_ok_and(|inner| !inner.iter().any(is_hidden))
}

pub(crate) fn has_programs(folder: &Path) -> bool {
    programs(&walk(folder)).next().is_some()
}

/// The names in a folder that a path to data may go on with, each with whether it is a folder. Files come first.
pub fn entries(folder: &Path) -> Vec<(String, bool)> {
    let found = walk(folder).max_depth(Some(1)).build().flatten().filter(|entry| entry.depth() == 1);
    let data = found.filter(|entry| Language::of(entry.path()).is_none()).take(MOST_ENTRIES);
    let mut entries: Vec<_> =
        data.filter_map(|entry| Some((entry.file_name().to_str()?.to_owned(), entry.file_type()?.is_dir()))).collect();
    entries.sort_by(|a, b| (a.1, &a.0).cmp(&(b.1, &b.0)));
    entries
}

/// The data files in a folder and near below it, as a program there would name them. Results are not among them.
pub fn data_files(folder: &Path) -> Vec<String> {
    let mut walk = walk(folder);
    walk.max_depth(Some(3)).filter_entry(|entry| !entry.path().join("run.json").exists());
    let paths = walk.build().flatten().take(MOST_ENTRIES).filter_map(|entry| {
        let parts: Option<Vec<&str>> =
            entry.path().strip_prefix(folder).ok()?.iter().map(|part| part.to_str()).collect();
        Some(DataFile { path: None, name: parts?.join("/") })
    });
    paths.filter(|file| matches!(file.format(&Default::default()), Ok(Some(_)))).map(|file| file.name).collect()
}

/// Hidden files are left out. What git ignores is not: a program does not change with how it is stored.
fn walk(folder: &Path) -> ignore::WalkBuilder {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).follow_links(true);
    walk
}

fn programs(walk: &ignore::WalkBuilder) -> impl Iterator<Item = PathBuf> + use<> {
    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(ignore::DirEntry::into_path).filter(|path| Language::of(path).is_some())
}

/// The projects that have a file in or under this folder. The search skips what git ignores.
pub fn roots_under(folder: &Path) -> Vec<Root> {
    search(folder, |_| {})
}

/// The same. `on_entering` is called for each folder before that is listed.
pub fn search(folder: &Path, mut on_entering: impl FnMut(&Path)) -> Vec<Root> {
    let mut with_programs = BTreeSet::new();
    for entry in walk(folder).git_ignore(true).follow_links(false).build().flatten() {
        match entry.file_type() {
            Some(kind) if kind.is_dir() => on_entering(entry.path()),
            Some(kind) if kind.is_file() && Language::of(entry.path()).is_some() => {
                with_programs.extend(entry.path().parent().map(Path::to_owned));
            }
            _ => {}
        }
    }
    let roots: BTreeSet<Root> = with_programs.iter().map(|folder| Root::of_folder(folder)).collect();
    roots.into_iter().collect()
}
