//! Finds projects and loads every outside fact into the analysis: text, samples of data and the last run's counts.

mod discovery;
mod footprint;
mod lake;
mod samples;
mod watch;

use std::path::{Path, PathBuf};

use exl_analysis::{Analysis, FileId, Language, ProjectId};
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::report::LastRun;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use discovery::{Root, data_files, entries, roots_under, search};
pub use footprint::Footprint;
pub use lake::{LakeFacts, LakeRequest};
pub use samples::{Depth, answer};
pub use watch::{WatchResult, Watcher};

#[derive(Default)]
pub struct Workspace {
    pub analysis: Analysis,
    projects: FxHashMap<Root, ProjectId>,
    /// Files whose text comes from the editor, and not from the disk.
    open: FxHashSet<PathBuf>,
    /// The texts that are not on the disk. Each is a project of its own.
    alone: FxHashMap<PathBuf, ProjectId>,
}

impl Workspace {
    /// The project at this root, read from the disk if it is new.
    pub fn load(&mut self, root: &Root) -> ProjectId {
        match self.projects.get(root) {
            Some(project) => *project,
            None => self.reload(root),
        }
    }

    /// Makes a project's closed files those that are on the disk now.
    fn reload(&mut self, root: &Root) -> ProjectId {
        let project = *self.projects.entry(root.clone()).or_insert_with(|| self.analysis.add_project(&root.folder));
        let paths = root.files();
        for file in self.analysis.files(project) {
            let path = self.analysis.path(file);
            let is_kept = self.open.contains(&*path) || self.analysis.language(file) == Language::Turtle;
            if !is_kept && paths.binary_search_by(|found| found.as_path().cmp(&path)).is_err() {
                self.analysis.remove_file(file);
            }
        }
        let closed = paths.into_par_iter().filter(|path| !self.open.contains(path));
        let read: Vec<_> = closed.map(|path| (std::fs::read(&path), path)).collect();
        let programs = read.iter().filter(|(_, path)| Language::of(path) == Some(Language::Exl));
        let texts = programs.filter_map(|(bytes, path)| Some((&**path, str::from_utf8(bytes.as_ref().ok()?).ok()?)));
        self.analysis.preload(project, &texts.map(|(path, text)| (path, without_mark(text))).collect::<Vec<_>>());
        for (bytes, path) in read {
            self.set_from_disk(project, &path, bytes);
        }
        self.load_last_run(project);
        project
    }

    fn set_from_disk(&mut self, project: ProjectId, path: &Path, bytes: std::io::Result<Vec<u8>>) {
        let Some(language) = Language::of(path) else { return };
        let (text, fault) = match bytes.map(String::from_utf8) {
            Ok(Ok(text)) => (text, None),
            Ok(Err(invalid)) => {
                let at = Span::empty(invalid.utf8_error().valid_up_to());
                let fault =
                    Diagnostic::new(Code::Syntax, at, "this file is not UTF-8 text").with_help("save it as UTF-8");
                (String::from_utf8_lossy(invalid.as_bytes()).into_owned(), Some(fault))
            }
            Err(error) => (
                String::new(),
                Some(Diagnostic::new(Code::Syntax, Span::default(), format!("cannot read this file: {error}"))),
            ),
        };
        let text = if fault.is_none() { without_mark(&text) } else { &text };
        let file = self.analysis.set_file(project, path, language, text);
        if let Some(fault) = fault {
            self.analysis.set_faults(file, vec![fault]);
        }
    }

    fn load_last_run(&mut self, project: ProjectId) {
        let last_run = exl_planner::history::last_run(&self.analysis.root(project));
        self.analysis.set_last_run(project, last_run);
    }

    pub fn roots(&self) -> impl Iterator<Item = &Root> {
        self.projects.keys()
    }

    pub fn is_loaded(&self, root: &Root) -> bool {
        self.projects.contains_key(root)
    }

    /// Takes a file's text from the editor until it is closed. Its project is loaded.
    pub fn open(&mut self, path: &Path, language: Language, text: &str) -> FileId {
        let project = self.load(&Root::of_file(path));
        self.open.insert(path.to_owned());
        self.analysis.set_file(project, path, language, text)
    }

    /// Opens a text that has never been saved. Its path only says where its data is.
    pub fn open_alone(&mut self, path: &Path, language: Language, text: &str) -> FileId {
        let folder = path.parent().unwrap_or(path);
        let project = *self.alone.entry(path.to_owned()).or_insert_with(|| self.analysis.add_project(folder));
        self.analysis.set_file(project, path, language, text)
    }

    pub fn close(&mut self, path: &Path) {
        self.open.remove(path);
        self.refresh_file(path);
    }

    /// Forgets a project that has no open file.
    pub fn unload(&mut self, root: &Root) {
        let files = self.projects.get(root).map(|project| self.analysis.files(*project)).unwrap_or_default();
        if files.iter().all(|file| !self.open.contains(&*self.analysis.path(*file))) {
            files.into_iter().for_each(|file| self.analysis.remove_file(file));
            self.projects.remove(root);
        }
    }

    /// Follows changes on the disk to programs, settings, folders and the last run. Whether any of them mattered.
    pub fn notice(&mut self, paths: &[PathBuf]) -> bool {
        let (programs, others): (Vec<_>, Vec<_>) = paths.iter().partition(|path| Language::of(path).is_some());
        let is_new_or_gone = |path: &&PathBuf| {
            Language::of(path) == Some(Language::Settings) && path.is_file() != self.analysis.file(path).is_some()
        };
        if programs.iter().any(is_new_or_gone) || self.moves_programs(&others) {
            self.reshape();
            return true;
        }
        let closed: Vec<_> = programs.into_iter().filter(|path| !self.open.contains(*path)).collect();
        closed.iter().for_each(|path| self.refresh_file(path));
        let has_run = |root: &Root| others.iter().any(|path| LastRun::path(&root.folder).starts_with(path));
        let run: Vec<_> = self.projects.iter().filter(|(root, _)| has_run(root)).map(|(_, id)| *id).collect();
        run.iter().for_each(|project| self.load_last_run(*project));
        !closed.is_empty() || !run.is_empty()
    }

    /// Whether one of these paths is a folder that has come or gone with programs in it.
    fn moves_programs(&self, paths: &[&PathBuf]) -> bool {
        let paths: FxHashSet<&Path> = paths.iter().map(|path| path.as_path()).filter(|path| !path.is_file()).collect();
        let is_in_project = |path| self.roots().any(|root| root.has_settings && root.holds(path));
        let is_moved = |path: &Path| path.ancestors().any(|folder| paths.contains(folder));
        let mut known = self.projects.values().flat_map(|project| self.analysis.files(*project));
        !paths.is_empty()
            && (paths.iter().any(|path| is_in_project(path) && discovery::has_programs(path))
                || self.roots().any(|root| is_moved(&root.folder))
                || known.any(|file| is_moved(&self.analysis.path(file))))
    }

    fn refresh_file(&mut self, path: &Path) {
        let root = Root::of_file(path);
        match (self.projects.get(&root).copied(), self.analysis.file(path)) {
            _ if self.open.contains(path) => {}
            (Some(project), _) if Language::of(path).is_some() && path.is_file() && root.holds(path) => {
                self.set_from_disk(project, path, std::fs::read(path))
            }
            (_, Some(file)) => self.analysis.remove_file(file),
            (_, None) => {}
        }
    }

    /// A folder or an `exl.toml` has come or gone, so any file may belong elsewhere now.
    fn reshape(&mut self) {
        let old: Vec<Root> = self.projects.keys().cloned().collect();
        let mut new: Vec<Root> = old.iter().flat_map(Root::successors).collect();
        new.sort();
        new.dedup();
        new.iter().for_each(|root| _ = self.reload(root));
        for path in self.open.clone() {
            let Some(file) = self.analysis.file(&path) else { continue };
            self.open(&path, self.analysis.language(file), &self.analysis.text(file).to_string());
        }
        old.iter().filter(|root| !new.contains(root)).for_each(|root| self.unload(root));
    }
}

/// Editors leave the byte-order mark out of their positions.
fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
