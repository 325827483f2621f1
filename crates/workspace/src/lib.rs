//! Finds projects and loads every outside fact into the analysis: text, samples of data and the last run's counts.

mod discovery;
mod samples;
mod watch;

use std::path::{Path, PathBuf};

use exl_analysis::{Analysis, FileId, Language, ProjectId};
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::report::LastRun;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use discovery::{Root, roots_under};
pub use samples::{Depth, answer, depends_on, folders_read};
pub use watch::Watcher;

#[derive(Default)]
pub struct Workspace {
    pub analysis: Analysis,
    projects: FxHashMap<Root, ProjectId>,
    /// Files whose text comes from the editor, and not from the disk.
    open: FxHashSet<PathBuf>,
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
    pub fn reload(&mut self, root: &Root) -> ProjectId {
        let project = *self.projects.entry(root.clone()).or_insert_with(|| self.analysis.add_project(&root.folder));
        let paths = root.files();
        for file in self.analysis.files(project) {
            let path = self.analysis.path(file);
            if !self.open.contains(&*path) && paths.binary_search_by(|found| found.as_path().cmp(&path)).is_err() {
                self.analysis.remove_file(file);
            }
        }
        let closed = paths.into_par_iter().filter(|path| !self.open.contains(path));
        let read: Vec<_> = closed.map(|path| (std::fs::read(&path), path)).collect();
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
        // Editors leave the byte-order mark out of their positions.
        let mark = if text.starts_with('\u{feff}') && fault.is_none() { '\u{feff}'.len_utf8() } else { 0 };
        let file = self.analysis.set_file(project, path, language, &text[mark..]);
        fault.into_iter().for_each(|fault| self.analysis.set_fault(file, fault));
    }

    fn load_last_run(&mut self, project: ProjectId) {
        let last_run = exl_planner::history::last_run(&self.analysis.root(project));
        self.analysis.set_last_run(project, last_run);
    }

    pub fn roots(&self) -> impl Iterator<Item = &Root> {
        self.projects.keys()
    }

    /// Takes a file's text from the editor until it is closed. Its project is loaded.
    pub fn open(&mut self, path: &Path, language: Language, text: &str) -> FileId {
        self.open.insert(path.to_owned());
        let project = self.load(&Root::of_file(path));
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

    /// Follows changes on the disk to programs, settings, folders and the last run.
    pub fn notice(&mut self, paths: &[PathBuf]) {
        let mut is_reshaped = false;
        for path in paths {
            match Language::of(path) {
                Some(Language::Settings) if path.is_file() != self.analysis.file(path).is_some() => is_reshaped = true,
                Some(_) => self.refresh_file(path),
                None if path.is_file() || path.extension().is_some() => {}
                None => is_reshaped = true,
            }
        }
        if is_reshaped {
            self.reshape();
        }
        for project in self.projects.values().copied().collect::<Vec<_>>() {
            if paths.contains(&LastRun::path(&self.analysis.root(project))) {
                self.load_last_run(project);
            }
        }
    }

    fn refresh_file(&mut self, path: &Path) {
        let root = Root::of_file(path);
        match (self.projects.get(&root).copied(), self.analysis.file(path)) {
            _ if self.open.contains(path) => {}
            (Some(project), _) if path.is_file() && root.holds(path) => {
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
