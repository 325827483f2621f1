//! References, renaming, quick fixes and refactorings. A refactoring that would change a figure is refused.

mod atlas;
mod attribute;
mod changes;
mod columns;
mod declare;
mod dimension;
mod extract;
mod fixes;
mod inline;
mod meaning;
mod named;
mod scopes;
mod subject;
#[cfg(test)]
mod tests;

use exl_analysis::{Analysis, Chunk, FileId, Language};
use exl_model::diagnostic::Span;

use self::changes::Changes;
pub use self::declare::declarations;
use self::subject::Subject;
use crate::atlas::Document;
use crate::types::{Action, FileEdits, Location, Reference};
use crate::wrangle::in_document;

/// A place where a name is written. Its span counts from the start of the chunk.
struct Occurrence {
    chunk: Chunk,
    span: Span,
    is_definition: bool,
}

/// In the order of the files and of their text.
pub fn references(analysis: &Analysis, file: FileId, offset: usize, in_file_only: bool) -> Vec<Reference> {
    let occurrences = match Document::open(analysis, file) {
        Some(document) => atlas::occurrences(analysis, &document, offset),
        None => occurrences(analysis, file, offset, in_file_only.then_some(file)),
    };
    let reference = |Occurrence { chunk, span, is_definition }| Reference {
        location: Location { file: analysis.path(chunk.file).to_path_buf(), span: span.shifted(chunk.start) },
        is_definition,
    };
    let is_wanted = |occurrence: &Occurrence| !in_file_only || occurrence.chunk.file == file;
    let mut references: Vec<Reference> = occurrences.into_iter().filter(is_wanted).map(reference).collect();
    references.sort_by(|left, right| left.location.cmp(&right.location));
    references
}

fn occurrences(analysis: &Analysis, file: FileId, offset: usize, only: Option<FileId>) -> Vec<Occurrence> {
    let Some((chunk, span, subject)) = Subject::at(analysis, file, offset) else { return Vec::new() };
    match subject {
        Subject::Named(namespace, name) => named::occurrences(analysis, analysis.project(file), namespace, &name, only),
        Subject::Local(name) => named::local_occurrences(analysis, &chunk, &name),
        Subject::Dimension(name) => dimension::occurrences(analysis, &chunk, span, &name, only),
        Subject::Attribute(name) => attribute::occurrences(analysis, &chunk, span, &name),
        Subject::Builtin(_) => Vec::new(),
    }
}

/// The name at the offset, or why nothing there can be renamed.
pub fn renamable(analysis: &Analysis, file: FileId, offset: usize) -> Result<Span, String> {
    if let Some(document) = Document::open(analysis, file) {
        return atlas::renamable(&document, offset);
    }
    let (chunk, span, _) = Subject::renamable_at(analysis, file, offset)?;
    Ok(span.shifted(chunk.start))
}

/// The new name may be given with or without backticks.
pub fn rename(analysis: &Analysis, file: FileId, offset: usize, new: &str) -> Result<Vec<FileEdits>, String> {
    if let Some(document) = Document::open(analysis, file) {
        return Ok(atlas::rename(analysis, &document, offset, new)?.into_files(analysis));
    }
    let (chunk, span, subject) = Subject::renamable_at(analysis, file, offset)?;
    let new = subject.new_name(new)?;
    let changes = match &subject {
        _ if subject.name() == new => Changes::default(),
        Subject::Named(namespace, old) if named::is_duplicate(analysis, &chunk, span) => {
            named::rename_duplicate(analysis, &chunk, span, *namespace, old, &new)?
        }
        Subject::Named(namespace, old) => named::rename(analysis, analysis.project(file), *namespace, old, &new)?,
        Subject::Local(old) => named::rename_local(analysis, &chunk, old, &new)?,
        Subject::Dimension(old) => dimension::rename(analysis, &chunk, span, old, &new)?,
        Subject::Attribute(old) => attribute::rename(analysis, &chunk, old, &new)?,
        Subject::Builtin(_) => Changes::default(),
    };
    Ok(changes.into_files(analysis))
}

/// Quick fixes first, then refactorings.
pub fn actions(analysis: &Analysis, file: FileId, span: Span) -> Vec<Action> {
    let mut actions = fixes::for_diagnostics(analysis, file, span);
    let Some(chunk) = analysis.chunk_at(file, span.start) else { return actions };
    let inside = Span::new(span.start - chunk.start, span.end - chunk.start);
    match analysis.language(file) {
        Language::Exl => {
            actions.extend(declare::bare_path(analysis, &chunk));
            actions.extend(columns::write_out_structure(analysis, &chunk));
            actions.extend(extract::action(analysis, &chunk, inside));
            actions.extend(inline::actions(analysis, file, span.start));
        }
        Language::Wrangle => actions.extend(in_document(analysis, &chunk, |document| document.actions())),
        _ => {}
    }
    actions
}
