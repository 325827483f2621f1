//! Where the user is in a long file.
//!
//! Editors ask for a whole file's lenses after each keystroke, and some for its hints too. A long file gets them for a
//! window of lines around the user, and the editor is told to ask again when the user has moved on.

use std::ops::Range as LineRange;

use exl_analysis::FileId;
use exl_model::diagnostic::Span;
use lsp_types::request::{CodeLensRefresh, InlayHintRefreshRequest};
use lsp_types::{Position, Range, TextDocumentIdentifier};
use serde::Deserialize;

use crate::positions::Lines;
use crate::server::Server;

const WINDOW_LINES: u32 = 500;

/// The window follows before the user is this near its edge.
const MARGIN: u32 = 80;

#[derive(Default)]
pub struct Viewport {
    line: u32,
    /// The lines that were last answered for, if not all were.
    window: Option<LineRange<u32>>,
}

/// Of `exl/didScroll`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScrollParams {
    text_document: TextDocumentIdentifier,
    range: Range,
}

impl Server {
    /// The range, or the user's window if the range is longer than that.
    pub fn windowed(&mut self, file: FileId, lines: &Lines, range: Range) -> Span {
        let last_line = range.end.line.min(lines.text.len_lines() as u32);
        let is_long = last_line.saturating_sub(range.start.line) > WINDOW_LINES;
        let Some(viewport) = self.viewport(file).filter(|_| is_long) else { return lines.span(range) };
        let first = viewport.line.min(last_line).saturating_sub(WINDOW_LINES / 2);
        let window = viewport.window.get_or_insert(first..first + WINDOW_LINES);
        lines.span(Range::new(Position::new(window.start, 0), Position::new(window.end, 0)))
    }

    /// Notes that the user is at this line.
    pub fn attend(&mut self, file: FileId, line: u32) {
        let Some(viewport) = self.viewport(file) else { return };
        viewport.line = line;
        let near = [line.saturating_sub(MARGIN), line.saturating_add(MARGIN)];
        if viewport.window.take_if(|window| !near.iter().all(|line| window.contains(line))).is_some() {
            self.outbox.prompt::<CodeLensRefresh>(self.abilities.lens_refresh);
            self.outbox.prompt::<InlayHintRefreshRequest>(self.abilities.hint_refresh);
        }
    }

    /// A range tells where the user is if it is a few screens at most.
    pub fn attend_to(&mut self, file: FileId, range: Range) {
        let length = range.end.line.saturating_sub(range.start.line);
        if length < WINDOW_LINES - 2 * MARGIN {
            self.attend(file, range.start.line + length / 2);
        }
    }

    pub fn scroll(&mut self, params: &ScrollParams) {
        if let Some((file, _)) = self.file(&params.text_document.uri) {
            self.attend_to(file, params.range);
        }
    }

    fn viewport(&mut self, file: FileId) -> Option<&mut Viewport> {
        self.documents.get_mut(&*self.workspace.analysis.path(file)).map(|document| &mut document.viewport)
    }
}
