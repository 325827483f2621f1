//! The texts that are open in the editor.

use std::path::{Path, PathBuf};

use exl_analysis::{FileId, Language};
use exl_model::diagnostic::Span;
use exl_workspace::{Root, Workspace};
use lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};
use ropey::Rope;

use crate::positions::Lines;
use crate::server::Server;
use crate::uri;
use crate::viewport::Viewport;

pub struct Document {
    /// As the editor spells it.
    pub uri: Url,
    pub version: i32,
    language: Language,
    /// The analysis has the text too. This copy outlives a panic there.
    text: Rope,
    pub viewport: Viewport,
}

impl Server {
    pub fn open(&mut self, item: TextDocumentItem) {
        let path = self.path(&item.uri);
        // A language's id is also its extension.
        let by_id = || Language::of(&Path::new("untitled").with_extension(&item.language_id));
        let Some(language) = Language::of(&path).or_else(by_id) else { return };
        let (text, viewport) = (Rope::from_str(&item.text), Viewport::default());
        let document = Document { uri: item.uri, version: item.version, language, text, viewport };
        self.documents.insert(path.clone(), document);
        self.publisher.edited.insert(path.clone());
        self.hand_over(&path, &item.text);
    }

    fn hand_over(&mut self, path: &Path, text: &str) {
        let Document { uri, language, .. } = &self.documents[path];
        let language = *language;
        if uri::to_path(uri).is_some() {
            self.prepare(&Root::of_file(path));
            self.workspace.open(path, language, text);
        } else {
            self.workspace.open_alone(path, language, text);
        }
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let path = self.path(&params.text_document.uri);
        let Some(document) = self.documents.get_mut(&path) else { return };
        document.version = params.text_document.version;
        let (mut edits, mut last_line) = (Vec::new(), None);
        for change in params.content_changes {
            let lines = Lines::new(std::mem::take(&mut document.text), self.abilities.encoding);
            let span = change.range.map_or(lines.whole(), |range| lines.span(range));
            document.text = replace(lines.text, span, &change.text);
            last_line = change.range.map(|range| range.start.line);
            edits.push((span, change.text));
        }
        match self.analysis().file(&path).filter(|_| !self.is_suspect) {
            Some(file) => {
                edits.iter().for_each(|(span, text)| self.workspace.analysis.edit(file, *span, text));
                last_line.into_iter().for_each(|line| self.attend(file, line));
            }
            None => self.start_afresh(),
        }
        self.publisher.edited.insert(path);
    }

    pub fn close(&mut self, uri: &Url) {
        let path = self.path(uri);
        if self.documents.remove(&path).is_some() {
            self.workspace.close(&path);
            self.unload_strays();
            self.publisher.stale.extend(self.workspace.analysis.file(&path));
        }
    }

    fn start_afresh(&mut self) {
        let roots: Vec<Root> = self.workspace.roots().cloned().collect();
        (self.workspace, self.is_suspect) = (Workspace::default(), false);
        self.publisher.stale.clear();
        self.samples.forget();
        self.lakes.forget();
        self.disk.to_load.extend(roots);
        for path in self.documents.keys().cloned().collect::<Vec<_>>() {
            self.publisher.edited.insert(path.clone());
            self.hand_over(&path, &self.documents[&path].text.to_string());
        }
    }

    pub fn path(&self, uri: &Url) -> PathBuf {
        uri::to_path(uri).unwrap_or_else(|| {
            let open = self.documents.iter().find(|(_, document)| document.uri == *uri);
            let folder = || self.disk.folders.first().cloned().or_else(|| std::env::current_dir().ok());
            open.map_or_else(|| uri::stand_in(uri, &folder().unwrap_or_default()), |(path, _)| path.clone())
        })
    }

    pub fn uri(&self, path: &Path) -> Option<Url> {
        self.documents.get(path).map(|document| document.uri.clone()).or_else(|| Url::from_file_path(path).ok())
    }

    /// The file that a request is about. It need not be open.
    pub fn file(&mut self, uri: &Url) -> Option<(FileId, Lines)> {
        let path = self.path(uri);
        if self.analysis().file(&path).is_none() && Language::of(&path).is_some() && path.is_file() {
            self.load(&Root::of_file(&path));
        }
        let file = self.analysis().file(&path)?;
        Some((file, self.lines(file)))
    }

    pub fn lines(&self, file: FileId) -> Lines {
        Lines::new(self.analysis().text(file), self.abilities.encoding)
    }
}

fn replace(mut text: Rope, span: Span, inserted: &str) -> Rope {
    let start = text.byte_to_char(span.start);
    text.remove(start..text.byte_to_char(span.end));
    text.insert(start, inserted);
    text
}
