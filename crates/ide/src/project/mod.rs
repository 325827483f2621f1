//! Features that span a project's files and languages.

mod calls;
mod lineage;
mod search;

use exl_analysis::{Analysis, Chunk, ChunkId, Role};
use exl_model::diagnostic::Span;

pub use self::calls::{call_item, callees, callers};
pub use self::lineage::lineage;
pub(crate) use self::search::matching;
pub use self::search::search;
use crate::exl;
use crate::types::{Kind, Location, Symbol};

/// Where a chunk's name is written, or the start of its file.
pub(crate) fn name_location(analysis: &Analysis, chunk: ChunkId) -> Location {
    let name = analysis.name_span(chunk);
    Location { file: analysis.path(name.file).to_path_buf(), span: name.span }
}

/// What a chunk defines, at the span of its whole statement or file.
fn located_symbol(analysis: &Analysis, chunk: &Chunk) -> Option<(Location, Symbol)> {
    let symbol = match chunk.role {
        Role::Statement(_) => exl::symbol(analysis, chunk)?,
        _ => Symbol::new(chunk.name.as_ref()?.1.as_str(), Kind::Table, Span::new(0, chunk.text.len()), Span::default()),
    };
    Some((Location { file: analysis.path(chunk.file).to_path_buf(), span: symbol.span }, symbol))
}
