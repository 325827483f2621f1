//! Editor features in a wrangle file.

mod actions;
mod compiled;
mod completion;
mod hover;
mod keywords;
mod navigation;
mod outline;
mod signature;
#[cfg(test)]
mod tests;

use std::path::Path;

use exl_analysis::wrangle::{Checked, Selection};
use exl_analysis::{Analysis, Chunk, ChunkId, Language, ProjectId};
use exl_compile::Target;
use exl_model::diagnostic::Span;
use exl_model::wrangle::{Attribute, Type};
use exl_syntax::wrangle::ast::{ExprKind, File, Label, Selector};

pub(crate) use self::hover::typed;
use crate::language::Features;
use crate::types::{Compiled, Completions, Fold, Highlight, Hover, InlayHint, Lens, Location, Signature, Symbol};
use crate::udf::Callee;

/// One file, as it was parsed and checked.
#[derive(Clone, Copy)]
pub(crate) struct Document<'a> {
    analysis: &'a Analysis,
    project: ProjectId,
    chunk: ChunkId,
    path: &'a Path,
    text: &'a str,
    pub file: &'a File,
    pub checked: &'a Checked,
}

pub(crate) fn in_document<T>(analysis: &Analysis, chunk: &Chunk, ask: impl FnOnce(Document) -> T) -> T {
    let (analysed, path) = (analysis.wrangle_file(chunk.id), analysis.path(chunk.file));
    ask(Document {
        analysis,
        project: analysis.project(chunk.file),
        chunk: chunk.id,
        path: &path,
        text: &chunk.text,
        file: &analysed.syntax,
        checked: &analysed.checked,
    })
}

impl<'a> Document<'a> {
    /// Each attribute, with the span of its name and its type.
    fn attributes(self) -> impl Iterator<Item = (&'a Attribute, Span, &'a Type)> {
        let table = &self.checked.draft;
        let named = table.attributes.iter().zip(&self.checked.definitions);
        named.map(|(attribute, span)| (attribute, *span, &table[attribute.value].ty))
    }

    pub fn selectors(self) -> impl Iterator<Item = (&'a Selector, &'a Selection)> {
        self.checked.selections.iter().filter_map(|selection| match &self.file[selection.expr].kind {
            ExprKind::Select(selector) => Some((selector, selection)),
            _ => None,
        })
    }

    /// The name of a function at the offset.
    pub fn called_at(self, offset: usize) -> Option<&'a Label> {
        self.file.calls().map(|call| &call.function).find(|called| called.span.touches(offset))
    }

    fn callee(self, name: &str) -> Option<Callee<'a>> {
        Callee::named(self.analysis, self.project, Language::Wrangle, name)
    }
}

/// A string's span without its quotes.
fn inside_quotes(span: Span) -> Span {
    Span::new(span.start + 1, span.end - 1)
}

impl Features for Document<'_> {
    fn hover(&self, offset: usize, target: Target) -> Option<Hover> {
        Document::hover(*self, offset, target)
    }

    fn completions(&self, offset: usize) -> Option<Completions> {
        Document::completions(*self, offset)
    }

    fn signature(&self, offset: usize) -> Option<Signature> {
        Document::signature(*self, offset)
    }

    fn definition(&self, offset: usize) -> Vec<Location> {
        Vec::from_iter(Document::definition(*self, offset))
    }

    fn symbols(&self) -> Vec<Symbol> {
        Document::symbols(*self)
    }

    fn folds(&self) -> Vec<Fold> {
        Document::folds(*self)
    }

    fn selections(&self, offset: usize) -> Vec<Span> {
        Document::selections(*self, offset)
    }

    fn highlights(&self, range: Span) -> Vec<Highlight> {
        Document::highlights(*self, range)
    }

    fn inlay_hints(&self, range: Span) -> Vec<InlayHint> {
        Document::inlay_hints(*self, range)
    }

    fn lenses(&self, range: Span) -> Vec<Lens> {
        Document::lenses(*self, range)
    }

    fn compiled_at(&self, offset: usize, target: Target) -> Option<Compiled> {
        Document::compiled_at(*self, offset, target)
    }

    fn compiled_in(&self, range: Span, target: Target) -> Vec<Compiled> {
        Document::compiled_in(*self, range, target)
    }

    fn preview_target(&self, _offset: usize) -> Option<(ChunkId, Span)> {
        Some((self.chunk, self.file.statements.first()?.span))
    }
}
