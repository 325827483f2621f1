//! Inlay hints and lenses.

use exl_analysis::FileId;
use exl_ide::types::{self as ide, HintKind, LensKind};
use lsp_types::request::CodeLensRefresh;
use lsp_types::*;
use serde_json::json;

use crate::server::Server;

/// The protocol asks for a whole file's lenses after each keystroke. A file longer than this gets them for as many
/// lines around the user, and is asked for again when the user has moved on.
const LENSED_LINES: u32 = 1000;

/// The lenses follow before the user is this near their edge.
const MARGIN: u32 = 100;

pub fn hints(server: &mut Server, params: InlayHintParams) -> Option<Vec<InlayHint>> {
    let (file, lines) = server.file(&params.text_document.uri)?;
    server.attend_to(file, params.range);
    let convert = |hint: ide::InlayHint| InlayHint {
        position: lines.position(hint.offset),
        padding_left: None,
        padding_right: None,
        label: hint.label.into(),
        kind: (hint.kind == HintKind::Type).then_some(InlayHintKind::TYPE),
        tooltip: hint.tooltip.map(Into::into),
        text_edits: None,
        data: None,
    };
    let hints = exl_ide::inlay_hints(server.analysis(), file, lines.span(params.range));
    Some(hints.into_iter().filter(|hint| server.settings.inlay_hints.shows(hint.kind)).map(convert).collect())
}

pub fn lenses(server: &mut Server, params: CodeLensParams) -> Option<Vec<CodeLens>> {
    let (file, lines) = server.file(&params.text_document.uri)?;
    let mut span = lines.whole();
    if let Some(document) = server.documents.get_mut(&*server.workspace.analysis.path(file)) {
        let first = document.attention.min(lines.text.len_lines() as u32).saturating_sub(LENSED_LINES / 2);
        document.lensed = (lines.text.len_lines() > LENSED_LINES as usize).then_some(first..first + LENSED_LINES);
        if let Some(lensed) = &document.lensed {
            span = lines.span(Range::new(Position::new(lensed.start, 0), Position::new(lensed.end, 0)));
        }
    }
    let convert = |lens: ide::Lens| {
        let (title, command) = match lens.kind {
            LensKind::ShowSql => ("Show SQL", "exl.showSql"),
            LensKind::Preview => ("Preview", "exl.preview"),
            LensKind::RunCheck => ("Run check", "exl.runCheck"),
        };
        let start = lines.position(lens.span.start);
        let place = json!({"textDocument": params.text_document, "position": start});
        let command = Command::new(title.to_owned(), command.to_owned(), Some(vec![place]));
        CodeLens { range: Range::new(start, start), command: Some(command), data: None }
    };
    Some(exl_ide::lenses(server.analysis(), file, span).into_iter().map(convert).collect())
}

impl Server {
    /// Notes that the user is at this line.
    pub fn attend(&mut self, file: FileId, line: u32) {
        let Some(document) = self.documents.get_mut(&*self.workspace.analysis.path(file)) else { return };
        document.attention = line;
        let near = [line.saturating_sub(MARGIN), line.saturating_add(MARGIN)];
        if document.lensed.take_if(|lensed| !near.iter().all(|line| lensed.contains(line))).is_some() {
            self.outbox.prompt::<CodeLensRefresh>(self.abilities.lens_refresh);
        }
    }

    /// A range tells where the user is if it is about a screen, and not the whole file.
    pub fn attend_to(&mut self, file: FileId, range: Range) {
        let length = range.end.line.saturating_sub(range.start.line);
        if length < LENSED_LINES / 2 {
            self.attend(file, range.start.line + length / 2);
        }
    }
}
