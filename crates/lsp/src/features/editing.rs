//! Code actions, renaming and formatting.

use std::time::Duration;

use exl_ide::types::{Action, ActionKind, FileEdits};
use exl_model::diagnostic::Span;
use lsp_types::*;
use similar::{DiffTag, TextDiff};
use tower_lsp::jsonrpc::Result;

use crate::queue::failure;
use crate::server::Server;

/// After this time, the search for the fewest edits settles for more.
const DIFF_TIME: Duration = Duration::from_millis(100);

pub fn actions(server: &mut Server, params: CodeActionParams) -> Option<CodeActionResponse> {
    let (file, lines) = server.file(&params.text_document.uri)?;
    server.attend_to(file, params.range);
    let convert = |action: Action| {
        let kind = match action.kind {
            ActionKind::QuickFix => CodeActionKind::QUICKFIX,
            ActionKind::Extract => CodeActionKind::REFACTOR_EXTRACT,
            ActionKind::Inline => CodeActionKind::REFACTOR_INLINE,
        };
        let is_under = |wanted: &CodeActionKind| kind.as_str().starts_with(wanted.as_str());
        params.context.only.as_ref().is_none_or(|only| only.iter().any(is_under)).then(|| {
            let edit = Some(workspace_edit(server, action.changes));
            CodeAction { title: action.title, kind: Some(kind), edit, ..CodeAction::default() }.into()
        })
    };
    let (analysis, span) = (server.analysis(), lines.span(params.range));
    let data_files = || analysis.path(file).parent().map(exl_workspace::data_files).unwrap_or_default();
    let declarations = exl_ide::declarations(analysis, file, span, data_files);
    Some(exl_ide::actions(analysis, file, span).into_iter().chain(declarations).filter_map(convert).collect())
}

pub fn renamable(server: &mut Server, at: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
    let Some((file, lines, offset)) = server.place(&at) else { return Ok(None) };
    let span = exl_ide::renamable(server.analysis(), file, offset).map_err(failure)?;
    Ok(Some(PrepareRenameResponse::Range(lines.range(span))))
}

pub fn rename(server: &mut Server, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let Some((file, _, offset)) = server.place(&params.text_document_position) else { return Ok(None) };
    let changes = exl_ide::rename(server.analysis(), file, offset, &params.new_name).map_err(failure)?;
    Ok(Some(workspace_edit(server, changes)))
}

fn workspace_edit(server: &Server, changes: Vec<FileEdits>) -> WorkspaceEdit {
    let convert = |FileEdits { file, edits }| {
        let lines = server.lines_at(&file, edits.iter().map(|edit| edit.span).max()?);
        let edits: Vec<_> = edits.into_iter().map(|edit| TextEdit::new(lines.range(edit.span), edit.text)).collect();
        Some((server.uri(&file)?, server.documents.get(&file).map(|document| document.version), edits))
    };
    let files = changes.into_iter().filter_map(convert);
    if !server.abilities.versioned_edits {
        return WorkspaceEdit::new(files.map(|(uri, _, edits)| (uri, edits)).collect());
    }
    let versioned = files.map(|(uri, version, edits)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(versioned.collect())), ..WorkspaceEdit::default() }
}

/// Only the lines that change are replaced, so that the cursor and marks stay where they are.
pub fn format(server: &mut Server, params: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let (file, lines) = server.file(&params.text_document.uri)?;
    let text = lines.text.to_string();
    let formatted = server.analysis().language(file).format(&text)?;
    let (old, new): (Vec<_>, Vec<_>) =
        (text.split_inclusive('\n').collect(), formatted.split_inclusive('\n').collect());
    let (mut edits, mut offset) = (Vec::new(), 0);
    for operation in TextDiff::configure().timeout(DIFF_TIME).diff_slices(&old, &new).ops() {
        let span = Span::new(offset, offset + old[operation.old_range()].iter().map(|line| line.len()).sum::<usize>());
        if operation.tag() != DiffTag::Equal {
            edits.push(TextEdit::new(lines.range(span), new[operation.new_range()].concat()));
        }
        offset = span.end;
    }
    Some(edits)
}
