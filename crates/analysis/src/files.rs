//! Projects and their files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use exl_model::diagnostic::{Diagnostic, Span};
use exl_model::report::LastRun;
use exl_model::settings::Settings;
use ropey::Rope;

use crate::Analysis;
use crate::state::{File, FileId, Project, ProjectId, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Exl,
    Wrangle,
    Atlas,
    /// An `exl.toml`.
    Settings,
    /// A file of a lake's knowledge graph. It is held only to show its mistakes, and no path implies it.
    Turtle,
}

impl Language {
    pub fn of(path: &Path) -> Option<Language> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "exl" => Some(Language::Exl),
            "wrangle" => Some(Language::Wrangle),
            "atlas" => Some(Language::Atlas),
            _ => (path.file_name()? == exl_model::settings::FILE_NAME).then_some(Language::Settings),
        }
    }

    /// The text formatted, if the language has a formatter.
    pub fn format(self, text: &str) -> Option<String> {
        match self {
            Language::Exl => Some(exl_syntax::format(text)),
            Language::Wrangle => Some(exl_syntax::wrangle::format(text)),
            Language::Atlas => Some(exl_syntax::atlas::format(text)),
            Language::Settings | Language::Turtle => None,
        }
    }
}

impl State {
    pub fn add_file(&mut self, project: ProjectId, path: &Path, language: Language) -> FileId {
        let path: Arc<Path> = path.into();
        let (text, tree, chunks, starts, faults) = Default::default();
        let file =
            FileId(self.files.push(File { path: path.clone(), project, language, text, tree, chunks, starts, faults }));
        self.projects[project].files.insert(path.clone(), file);
        self.paths.insert(path, file);
        self.touched.insert(file);
        file
    }
}

impl Analysis {
    pub fn add_project(&mut self, root: &Path) -> ProjectId {
        ProjectId(self.state.get_mut().projects.push(Project { root: root.to_owned(), ..Project::default() }))
    }

    /// Adds a file, or replaces its text. A file that was in another project moves.
    pub fn set_file(&mut self, project: ProjectId, path: &Path, language: Language, text: &str) -> FileId {
        let known = self.file(path);
        if let Some(file) = known.filter(|file| self.project(*file) != project) {
            self.remove_file(file);
        }
        let state = self.state.get_mut();
        let file = state.paths.get(path).copied().unwrap_or_else(|| state.add_file(project, path, language));
        let File { text: old, chunks, faults, .. } = &state.files[file];
        if old != text || chunks.is_empty() || !faults.is_empty() {
            let whole = Span::new(0, state.files[file].text.len_bytes());
            self.edit(file, whole, text);
        }
        file
    }

    /// Replaces a range of a file, whose ends must lie between characters.
    pub fn edit(&mut self, file: FileId, span: Span, text: &str) {
        self.state.get_mut().edit(file, span, text);
    }

    /// Records mistakes that were found outside the analysis. The file's next text clears them.
    pub fn set_faults(&mut self, file: FileId, faults: Vec<Diagnostic>) {
        let state = self.state.get_mut();
        state.files[file].faults = faults;
        state.touched.insert(file);
    }

    pub fn remove_file(&mut self, file: FileId) {
        let state = self.state.get_mut();
        let (path, project) = (state.files[file].path.clone(), state.files[file].project);
        state.edit(file, Span::new(0, state.files[file].text.len_bytes()), "");
        state.replace_chunks(file, 0..state.files[file].chunks.len(), &[]);
        state.paths.remove(&path);
        state.projects[project].files.remove(&path);
        state.touched.remove(&file);
        state.volatile.remove(&file);
    }

    pub fn set_last_run(&mut self, project: ProjectId, last_run: LastRun) {
        self.state.get_mut().projects[project].last_run = Arc::new(last_run);
    }

    pub fn last_run(&self, project: ProjectId) -> Arc<LastRun> {
        self.state.borrow().projects[project].last_run.clone()
    }

    pub fn file(&self, path: &Path) -> Option<FileId> {
        self.state.borrow().paths.get(path).copied()
    }

    pub fn path(&self, file: FileId) -> Arc<Path> {
        self.state.borrow().files[file].path.clone()
    }

    pub fn text(&self, file: FileId) -> Rope {
        self.state.borrow().files[file].text.clone()
    }

    pub fn language(&self, file: FileId) -> Language {
        self.state.borrow().files[file].language
    }

    pub fn project(&self, file: FileId) -> ProjectId {
        self.state.borrow().files[file].project
    }

    pub fn projects(&self) -> impl Iterator<Item = ProjectId> + use<> {
        (0..self.state.borrow().projects.items.len() as u32).map(ProjectId)
    }

    pub fn root(&self, project: ProjectId) -> PathBuf {
        self.state.borrow().projects[project].root.clone()
    }

    pub fn settings(&self, project: ProjectId) -> Settings {
        self.state.borrow().projects[project].settings.clone()
    }

    /// In the order of their paths.
    pub fn files(&self, project: ProjectId) -> Vec<FileId> {
        self.state.borrow().projects[project].files.values().copied().collect()
    }
}
