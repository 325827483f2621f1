//! Quick fixes: those that come with a diagnostic, and those that take the rest of the project to write.

use exl_analysis::{Analysis, Chunk, FileId, Language, Role};
use exl_model::diagnostic::{Code, Diagnostic, Namespace, Span};

use super::changes::{Changes, line_before, line_end, removal};
use crate::atlas::all_items;
use crate::types::{Action, ActionKind, FileEdits};

pub(super) fn for_diagnostics(analysis: &Analysis, file: FileId, span: Span) -> Vec<Action> {
    let mut actions = Vec::new();
    for diagnostic in analysis.diagnostics_in(file, span) {
        for fix in &diagnostic.fixes {
            let changes = vec![FileEdits { file: analysis.path(file).to_path_buf(), edits: fix.edits.clone() }];
            actions.push(Action { title: fix.title.clone(), kind: ActionKind::QuickFix, changes });
        }
        let Some(chunk) = analysis.chunk_at(file, diagnostic.span.start) else { continue };
        let mut others = for_warning(analysis, &chunk, &diagnostic);
        if analysis.language(file) == Language::Exl {
            others.extend(crate::lake::fixes(analysis, &chunk, &diagnostic, line_end(analysis, &chunk)));
        }
        for action in others {
            if !actions.contains(&action) {
                actions.push(action);
            }
        }
    }
    actions
}

fn for_warning(analysis: &Analysis, chunk: &Chunk, warning: &Diagnostic) -> Vec<Action> {
    let fix = |title: String, edit| Changes::of(chunk, [edit]).into_action(analysis, ActionKind::QuickFix, title);
    let mut actions = Vec::new();
    if let (Code::Unused, Some((_, name))) = (warning.code, &chunk.name) {
        actions.push(fix(format!("Remove `{name}`"), removal(analysis, chunk)));
    }
    if warning.code.is_lint()
        && let Some((start, marker)) = place_for_comment(analysis, chunk, warning.span)
    {
        let code = warning.code.name();
        let comment = line_before(analysis, chunk, start, &format!("{marker} exl: allow({code})"));
        actions.push(fix(format!("Allow `{code}` for this statement"), comment));
    }
    actions
}

/// The start of the statement that holds a span, and what starts a comment there.
fn place_for_comment(analysis: &Analysis, chunk: &Chunk, span: Span) -> Option<(usize, &'static str)> {
    match chunk.role {
        Role::Statement(_) => Some((analysis.statement(chunk.id).span.start, "//")),
        Role::Atlas => {
            let file = analysis.atlas_file(chunk.id);
            let innermost = all_items(&file.syntax.items).into_iter().rfind(|item| item.span.covers(span))?;
            Some((innermost.span.start, "--"))
        }
        Role::Wrangle | Role::Settings => None,
    }
}

/// A name for a new cube, which nothing in the project defines or mentions.
pub(super) fn free_name(analysis: &Analysis, chunk: &Chunk, base: &str) -> String {
    let project = analysis.project(chunk.file);
    let is_free = |name: &String| {
        analysis.definition(project, Namespace::Cube, name).is_none()
            && analysis.twin(project, Namespace::Cube, name).is_none()
            && analysis.mentioners(project, Namespace::Cube, name).is_empty()
    };
    let numbered = (2..).map(|number| format!("{base}_{number}"));
    std::iter::once(base.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
}
