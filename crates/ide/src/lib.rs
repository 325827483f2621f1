//! Editor features on byte offsets. It knows no protocol and does no I/O.
//!
//! An offset lies between two characters of the file that is asked about.

mod atlas;
mod completing;
mod exl;
mod lake;
mod language;
mod markdown;
mod project;
mod ranges;
pub mod refactor;
pub mod types;
mod udf;
mod wrangle;

use exl_analysis::{Analysis, ChunkId, FileId};
pub use exl_compile::Target;
use exl_model::diagnostic::Span;

pub use crate::atlas::query_at;
use crate::language::features;
pub use crate::project::{call_item, callees, callers, lineage, search};
pub use crate::refactor::{actions, declarations, references, renamable, rename};
use crate::types::{Compiled, Completions, Fold, Highlight, Hover, InlayHint, Lens, Location, Signature, Symbol};

/// Code is shown for the target if it is an SQL dialect, and else for DuckDB.
pub fn hover(analysis: &Analysis, file: FileId, offset: usize, target: Target) -> Option<Hover> {
    let dialect = if target.dialect().is_some() { target } else { Target::DuckDb };
    features(analysis, file)?.hover(offset, dialect)
}

pub fn completions(analysis: &Analysis, file: FileId, offset: usize) -> Completions {
    let nothing = || Completions { span: Span::empty(offset), ..Completions::default() };
    features(analysis, file).and_then(|features| features.completions(offset)).unwrap_or_else(nothing)
}

pub fn signature(analysis: &Analysis, file: FileId, offset: usize) -> Option<Signature> {
    features(analysis, file)?.signature(offset)
}

pub fn definition(analysis: &Analysis, file: FileId, offset: usize) -> Vec<Location> {
    features(analysis, file).map(|features| features.definition(offset)).unwrap_or_default()
}

pub fn symbols(analysis: &Analysis, file: FileId) -> Vec<Symbol> {
    features(analysis, file).map(|features| features.symbols()).unwrap_or_default()
}

/// Each covers more than one line.
pub fn folds(analysis: &Analysis, file: FileId) -> Vec<Fold> {
    features(analysis, file).map(|features| features.folds()).unwrap_or_default()
}

/// Ever larger parts of the text around the offset.
pub fn selections(analysis: &Analysis, file: FileId, offset: usize) -> Vec<Span> {
    features(analysis, file).map(|features| features.selections(offset)).unwrap_or_default()
}

/// In the order of the text, and without overlaps.
pub fn highlights(analysis: &Analysis, file: FileId, range: Span) -> Vec<Highlight> {
    features(analysis, file).map(|features| features.highlights(range)).unwrap_or_default()
}

pub fn inlay_hints(analysis: &Analysis, file: FileId, range: Span) -> Vec<InlayHint> {
    features(analysis, file).map(|features| features.inlay_hints(range)).unwrap_or_default()
}

pub fn lenses(analysis: &Analysis, file: FileId, range: Span) -> Vec<Lens> {
    features(analysis, file).map(|features| features.lenses(range)).unwrap_or_default()
}

pub fn compiled_at(analysis: &Analysis, file: FileId, offset: usize, target: Target) -> Option<Compiled> {
    features(analysis, file)?.compiled_at(offset, target)
}

pub fn compiled_in(analysis: &Analysis, file: FileId, range: Span, target: Target) -> Vec<Compiled> {
    features(analysis, file).map(|features| features.compiled_in(range, target)).unwrap_or_default()
}

/// What a preview at the offset runs, and the span of its statement.
pub fn preview_target(analysis: &Analysis, file: FileId, offset: usize) -> Option<(ChunkId, Span)> {
    features(analysis, file)?.preview_target(offset)
}
