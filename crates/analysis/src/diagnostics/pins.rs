//! The cubes that `exl.toml` pins to an engine.

use exl_model::Name;
use exl_model::diagnostic::{Code, Diagnostic, Namespace, Span};
use exl_syntax::lexer;
use toml::de::DeTable;

use super::Collector;
use crate::state::{ChunkId, ProjectId};
use crate::{Analysis, Chunk, Language};

/// Each key of `[engines]`, with its quotes in its span.
fn pins(text: &str) -> Vec<(Name, Span)> {
    let (document, _) = DeTable::parse_recoverable(text);
    let table = document.get_ref().get("engines").and_then(|engines| engines.get_ref().as_table());
    table.into_iter().flatten().map(|(key, _)| (lexer::normalized(key.get_ref()), key.span().into())).collect()
}

impl Analysis {
    /// Where the project's settings name this cube.
    pub fn pin(&self, project: ProjectId, cube: &str) -> Option<(Chunk, Span)> {
        let file = self.files(project).into_iter().find(|file| self.language(*file) == Language::Settings)?;
        let chunk = self.chunk_at(file, 0)?;
        let (_, span) = pins(&chunk.text).into_iter().find(|(name, _)| name == cube)?;
        Some((chunk, span))
    }
}

impl Collector<'_> {
    /// A pin that names no cube would otherwise do nothing, and the cube would run on the wrong engine.
    pub(super) fn unknown_pins(&mut self, settings: ChunkId) -> Vec<Diagnostic> {
        let (state, project) = (self.state, self.project);
        let mut pins = pins(&state.files[state.chunks[settings].file].text.to_string());
        self.is_volatile |= !pins.is_empty();
        pins.retain(|(name, _)| state.definition(project, Namespace::Cube, name).is_none());
        let error = |(name, span): (Name, Span)| {
            let near = state.nearest_cube(project, &name);
            Diagnostic::new(Code::UnknownName, span, format!("there is no cube `{name}`")).with_near(near.map(toml_key))
        };
        pins.into_iter().map(error).collect()
    }
}

/// A name as a key in `exl.toml`.
pub fn toml_key(name: &str) -> String {
    match name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        true => name.to_owned(),
        false => toml::Value::from(name).to_string(),
    }
}
