//! Editor features in an EXL file. Spans count from the start of a statement's chunk until they are answered.

mod brackets;
mod columns;
mod compiled;
mod completion;
mod composed;
mod definition;
mod describe;
mod highlights;
mod hints;
mod hover;
mod keywords;
mod last_run;
mod members;
mod names;
mod outline;
mod signature;
mod spot;
#[cfg(test)]
mod tests;

use exl_analysis::meaning::Meaning;
use exl_analysis::{Analysis, Chunk, ChunkId, FileId, ProjectId, Role};
use exl_compile::Target;
use exl_model::diagnostic::{Namespace, Span};
use exl_syntax::scan::Head;

pub(crate) use self::composed::{Composed, Placement};
pub(crate) use self::describe::brief;
pub(crate) use self::names::names_in;
pub(crate) use self::outline::symbol;
use crate::language::Features;
use crate::types::{Compiled, Completions, Fold, Highlight, Hover, InlayHint, Lens, Location, Signature, Symbol};
use crate::udf::Callee;

#[derive(Clone, Copy)]
pub(crate) struct Document<'a> {
    analysis: &'a Analysis,
    file: FileId,
    project: ProjectId,
}

impl<'a> Document<'a> {
    pub fn open(analysis: &'a Analysis, file: FileId) -> Document<'a> {
        Document { analysis, file, project: analysis.project(file) }
    }

    /// The chunk at an offset of the file, and the offset in that chunk.
    fn chunk_at(self, offset: usize) -> Option<(Chunk, usize)> {
        let chunk = self.analysis.chunk_at(self.file, offset)?;
        let inner = chunk.text.floor_char_boundary(offset - chunk.start);
        Some((chunk, inner))
    }

    fn defining(self, namespace: Namespace, name: &str) -> Option<Chunk> {
        Some(self.analysis.chunk(self.analysis.definition(self.project, namespace, name)?))
    }

    fn callee(self, name: &str) -> Option<Callee<'a>> {
        Callee::named(self.analysis, self.project, exl_analysis::Language::Exl, name)
    }

    fn meaning(self, namespace: Namespace, name: &str) -> Meaning {
        self.analysis.meaning(self.project, namespace, name)
    }
}

fn head(chunk: &Chunk) -> Head {
    if let Role::Statement(head) = chunk.role { head } else { Head::Other }
}

impl Features for Document<'_> {
    fn hover(&self, offset: usize, target: Target) -> Option<Hover> {
        hover::hover(*self, offset, target)
    }

    fn completions(&self, offset: usize) -> Option<Completions> {
        completion::completions(*self, offset)
    }

    fn signature(&self, offset: usize) -> Option<Signature> {
        signature::signature(*self, offset)
    }

    fn definition(&self, offset: usize) -> Vec<Location> {
        definition::definition(*self, offset).unwrap_or_default()
    }

    fn symbols(&self) -> Vec<Symbol> {
        outline::symbols(*self)
    }

    fn folds(&self) -> Vec<Fold> {
        outline::folds(*self)
    }

    fn selections(&self, offset: usize) -> Vec<Span> {
        outline::selections(*self, offset)
    }

    fn highlights(&self, range: Span) -> Vec<Highlight> {
        highlights::highlights(*self, range)
    }

    fn inlay_hints(&self, range: Span) -> Vec<InlayHint> {
        hints::inlay_hints(*self, range)
    }

    fn lenses(&self, range: Span) -> Vec<Lens> {
        outline::lenses(*self, range)
    }

    fn compiled_at(&self, offset: usize, target: Target) -> Option<Compiled> {
        compiled::compiled_at(*self, offset, target)
    }

    fn compiled_in(&self, range: Span, target: Target) -> Vec<Compiled> {
        compiled::compiled_in(*self, range, target)
    }

    fn preview_target(&self, offset: usize) -> Option<(ChunkId, Span)> {
        outline::preview_target(*self, offset)
    }
}
