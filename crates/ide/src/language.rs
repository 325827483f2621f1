//! What each language gives the editor, and the one place that picks a file's language.

use exl_analysis::{Analysis, ChunkId, FileId, Language};
use exl_compile::Target;
use exl_model::diagnostic::Span;

use crate::types::{Compiled, Completions, Fold, Highlight, Hover, InlayHint, Lens, Location, Signature, Symbol};
use crate::{exl, wrangle};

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

pub(crate) fn features(analysis: &Analysis, file: FileId) -> Option<Box<dyn Features + '_>> {
    Some(match analysis.language(file) {
        Language::Exl => Box::new(exl::Document::open(analysis, file)),
        Language::Wrangle => Box::new(wrangle::Table::open(analysis, file)?),
        Language::Atlas => Box::new(crate::atlas::Document::open(analysis, file)?),
        Language::Settings | Language::Turtle => return None,
    })
}
