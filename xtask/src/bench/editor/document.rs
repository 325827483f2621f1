//! An open file, and typing in it.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::client::{self, Client};
use super::project::Project;

pub struct Document {
    pub uri: String,
    text: String,
    version: i32,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub fn right(self, columns: usize) -> Place {
        Place { column: self.column + columns, ..self }
    }

    pub fn to_json(self) -> Value {
        json!({"line": self.line, "character": self.column})
    }
}

impl Document {
    /// Returns once its diagnostics have arrived.
    pub fn open(client: &mut Client, project: &Project, file: usize) -> Result<Document> {
        Document::open_file(client, &project.path(file), project.language.id)
    }

    pub fn open_file(client: &mut Client, path: &Path, language: &str) -> Result<Document> {
        let (uri, text) = (client::uri(path)?, std::fs::read_to_string(path)?);
        let item = json!({"uri": uri, "languageId": language, "version": 1, "text": text});
        client.notify("textDocument/didOpen", json!({"textDocument": item}))?;
        let (_, errors) = client.errors(&uri, 1)?;
        ensure!(errors == 0, "{} has {errors} errors", path.display());
        Ok(Document { uri, text, version: 1 })
    }

    /// Where `part` is on the line that starts with `start`, in the text as it was opened.
    pub fn find(&self, start: &str, part: &str) -> Result<Place> {
        let found = self.text.lines().enumerate().find(|(_, text)| text.starts_with(start));
        found.and_then(|(line, text)| Some(Place { line, column: text.find(part)? })).context("no such place")
    }

    /// Replaces `length` characters, and gives the time until the diagnostics came. They must have that many errors.
    pub fn edit(
        &mut self,
        client: &mut Client,
        at: Place,
        length: usize,
        text: &str,
        errors: usize,
    ) -> Result<Duration> {
        self.version += 1;
        let change = json!({"range": {"start": at.to_json(), "end": at.right(length).to_json()}, "text": text});
        let params = json!({"textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": [change]});
        let start = Instant::now();
        client.notify("textDocument/didChange", params)?;
        let (arrival, found) = client.errors(&self.uri, self.version)?;
        ensure!(found == errors, "{found} errors after typing {text:?} on line {}, not {errors}", at.line + 1);
        Ok(arrival - start)
    }
}
