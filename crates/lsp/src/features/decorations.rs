//! Inlay hints and lenses.

use exl_ide::types::{self as ide, HintKind, LensKind};
use lsp_types::*;
use serde_json::json;

use crate::server::Server;

pub fn hints(server: &mut Server, params: InlayHintParams) -> Option<Vec<InlayHint>> {
    let (file, lines) = server.file(&params.text_document.uri)?;
    server.attend_to(file, params.range);
    let span = server.windowed(file, &lines, params.range);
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
    let hints = exl_ide::inlay_hints(server.analysis(), file, span);
    Some(hints.into_iter().filter(|hint| server.settings.inlay_hints.shows(hint.kind)).map(convert).collect())
}

pub fn lenses(server: &mut Server, params: CodeLensParams) -> Option<Vec<CodeLens>> {
    let (file, lines) = server.file(&params.text_document.uri)?;
    let whole = lines.range(lines.whole());
    let span = if server.abilities.lens_refresh { server.windowed(file, &lines, whole) } else { lines.whole() };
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
