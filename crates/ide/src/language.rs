//! What each language gives the editor, and the one place that picks a file's language.

use exl_analysis::{Analysis, ChunkId, FileId, Language};
use exl_compile::Target;
use exl_model::diagnostic::Span;

use crate::types::{Compiled, Completions, Fold, Highlight, Hover, InlayHint, Lens, Location, Signature, Symbol};
use crate::{atlas, exl, wrangle};

/// The features of one file. The crate's functions of the same names describe them.
pub(crate) trait Features {
    fn hover(&self, offset: usize, target: Target) -> Option<Hover>;
    fn completions(&self, offset: usize) -> Option<Completions>;
    fn signature(&self, offset: usize) -> Option<Signature>;
    fn definition(&self, offset: usize) -> Vec<Location>;
    fn symbols(&self) -> Vec<Symbol>;
    fn folds(&self) -> Vec<Fold>;
    fn selections(&self, offset: usize) -> Vec<Span>;
    fn highlights(&self, range: Span) -> Vec<Highlight>;
    fn inlay_hints(&self, range: Span) -> Vec<InlayHint>;
    fn lenses(&self, range: Span) -> Vec<Lens>;
    fn compiled_at(&self, offset: usize, target: Target) -> Option<Compiled>;
    fn compiled_in(&self, range: Span, target: Target) -> Vec<Compiled>;
    fn preview_target(&self, offset: usize) -> Option<(ChunkId, Span)>;
}

/// What `ask` answers, or nothing if the file is in none of the three languages.
pub(crate) fn ask<T: Default>(analysis: &Analysis, file: FileId, ask: impl FnOnce(&dyn Features) -> T) -> T {
    match (analysis.language(file), analysis.chunk_at(file, 0)) {
        (Language::Exl, _) => ask(&exl::Document::open(analysis, file)),
        (Language::Wrangle, Some(chunk)) => wrangle::in_document(analysis, &chunk, |document| ask(&document)),
        _ => atlas::Document::open(analysis, file).map(|document| ask(&document)).unwrap_or_default(),
    }
}
