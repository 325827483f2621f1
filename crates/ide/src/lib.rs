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
mod refactor;
pub mod types;
mod udf;
mod wrangle;

use exl_analysis::{Analysis, ChunkId, FileId};
pub use exl_compile::Target;
use exl_model::diagnostic::Span;

pub use crate::atlas::query_at;
use crate::language::ask;
pub use crate::project::{call_item, callees, callers, lineage, search};
pub use crate::refactor::{actions, declarations, references, renamable, rename};
use crate::types::{Compiled, Completions, Fold, Highlight, Hover, InlayHint, Lens, Location, Signature, Symbol};

/// Code is shown for the target if it is an SQL dialect, and else for DuckDB.
pub fn hover(analysis: &Analysis, file: FileId, offset: usize, target: Target) -> Option<Hover> {
    let dialect = if target.dialect().is_some() { target } else { Target::DuckDb };
    ask(analysis, file, |features| features.hover(offset, dialect))
}

pub fn completions(analysis: &Analysis, file: FileId, offset: usize) -> Completions {
    let nothing = || Completions { span: Span::empty(offset), ..Completions::default() };
    ask(analysis, file, |features| features.completions(offset)).unwrap_or_else(nothing)
}

pub fn signature(analysis: &Analysis, file: FileId, offset: usize) -> Option<Signature> {
    ask(analysis, file, |features| features.signature(offset))
}

pub fn definition(analysis: &Analysis, file: FileId, offset: usize) -> Vec<Location> {
    ask(analysis, file, |features| features.definition(offset))
}

pub fn symbols(analysis: &Analysis, file: FileId) -> Vec<Symbol> {
    ask(analysis, file, |features| features.symbols())
}

/// Each covers more than one line.
pub fn folds(analysis: &Analysis, file: FileId) -> Vec<Fold> {
    ask(analysis, file, |features| features.folds())
}

/// Ever larger parts of the text around the offset.
pub fn selections(analysis: &Analysis, file: FileId, offset: usize) -> Vec<Span> {
    ask(analysis, file, |features| features.selections(offset))
}

/// In the order of the text, and without overlaps.
pub fn highlights(analysis: &Analysis, file: FileId, range: Span) -> Vec<Highlight> {
    ask(analysis, file, |features| features.highlights(range))
}

pub fn inlay_hints(analysis: &Analysis, file: FileId, range: Span) -> Vec<InlayHint> {
    ask(analysis, file, |features| features.inlay_hints(range))
}

pub fn lenses(analysis: &Analysis, file: FileId, range: Span) -> Vec<Lens> {
    ask(analysis, file, |features| features.lenses(range))
}

pub fn compiled_at(analysis: &Analysis, file: FileId, offset: usize, target: Target) -> Option<Compiled> {
    ask(analysis, file, |features| features.compiled_at(offset, target))
}

pub fn compiled_in(analysis: &Analysis, file: FileId, range: Span, target: Target) -> Vec<Compiled> {
    ask(analysis, file, |features| features.compiled_in(range, target))
}

/// What a preview at the offset runs, and the span of its statement.
pub fn preview_target(analysis: &Analysis, file: FileId, offset: usize) -> Option<(ChunkId, Span)> {
    ask(analysis, file, |features| features.preview_target(offset))
}
