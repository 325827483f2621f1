//! Editor features of ATLaS files.

mod compiled;
mod completion;
mod definition;
mod hover;
mod outline;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use exl_analysis::atlas::{AtlasFile, Note, Symbol as Definition, SymbolKind, Symbols};
use exl_analysis::{Analysis, Chunk, ChunkId, FileId, Role};
use exl_compile::Target;
use exl_model::atlas::{Program, Routine};
use exl_model::diagnostic::Span;
use exl_syntax::atlas::ast::{Item, ItemKind};
use exl_syntax::atlas::tokens;

use crate::language::Features;
use crate::ranges;
use crate::types::{
    Compiled, Completions, Fold, Highlight, HintKind, Hover, InlayHint, Kind, Lens, LensKind, Location, Signature,
    Symbol,
};

pub(crate) struct Document<'a> {
    analysis: &'a Analysis,
    pub chunk: Chunk,
    pub file: Arc<AtlasFile>,
}

/// The program that ends with the query at the offset, and that query's span. The program is `None` if the file has
/// an error.
pub fn query_at(analysis: &Analysis, file: FileId, offset: usize) -> Option<(Option<Program>, Span)> {
    let document = Document::open(analysis, file)?;
    let span = document.queries().find(|span| span.touches(offset))?;
    let checked = &document.file.checked;
    let position = checked.program.main.iter().position(|statement| statement.span == span);
    Some((position.filter(|_| checked.is_sound).map(|position| checked.program.ending_with(position)), span))
}

fn kind(symbol: &Definition) -> Kind {
    match symbol.kind {
        SymbolKind::Table | SymbolKind::Stream | SymbolKind::Alias => Kind::Table,
        SymbolKind::Column(_) => Kind::Field,
        SymbolKind::Parameter(_) => Kind::Local,
        SymbolKind::Routine(_) => Kind::Function,
    }
}

fn children(item: &Item) -> &[Item] {
    match &item.kind {
        ItemKind::Routine(routine) => &routine.items,
        ItemKind::Block(block) => &block.items,
        _ => &[],
    }
}

/// The items, each followed by those inside it.
pub(crate) fn all_items(items: &[Item]) -> Vec<&Item> {
    items.iter().flat_map(|item| [item].into_iter().chain(all_items(children(item)))).collect()
}

impl<'a> Document<'a> {
    pub fn open(analysis: &'a Analysis, file: FileId) -> Option<Document<'a>> {
        let chunk = analysis.chunk_at(file, 0).filter(|chunk| chunk.role == Role::Atlas)?;
        Some(Document { analysis, file: analysis.atlas_file(chunk.id), chunk })
    }

    pub fn names(&self) -> &Symbols {
        &self.file.checked.symbols
    }

    pub fn routine(&self, symbol: &Definition) -> Option<&Routine> {
        let SymbolKind::Routine(index) = symbol.kind else { return None };
        Some(&self.file.checked.program.routines[index])
    }

    fn queries(&self) -> impl Iterator<Item = Span> {
        self.file.syntax.items.iter().filter(|item| matches!(item.kind, ItemKind::Select(_))).map(|item| item.span)
    }
}

impl Features for Document<'_> {
    fn hover(&self, offset: usize, _: Target) -> Option<Hover> {
        self.describe(offset)
    }

    fn completions(&self, offset: usize) -> Option<Completions> {
        self.complete(offset)
    }

    fn signature(&self, offset: usize) -> Option<Signature> {
        self.call_signature(offset)
    }

    fn definition(&self, offset: usize) -> Vec<Location> {
        self.origin(offset)
    }

    fn symbols(&self) -> Vec<Symbol> {
        self.outline(&self.file.syntax.items)
    }

    fn folds(&self) -> Vec<Fold> {
        let items = all_items(&self.file.syntax.items).into_iter().map(|item| item.span);
        ranges::folds(&self.chunk.text, tokens::tokens(&self.chunk.text), items)
    }

    fn selections(&self, offset: usize) -> Vec<Span> {
        ranges::nested(self.parts(), offset)
    }

    fn highlights(&self, range: Span) -> Vec<Highlight> {
        self.colours(range)
    }

    fn inlay_hints(&self, range: Span) -> Vec<InlayHint> {
        let costly = self.names().notes.iter().filter(|note| note.is_costly && note.span.overlaps(range));
        let hint = |note: &Note| InlayHint {
            offset: note.span.end,
            kind: HintKind::Materialization,
            label: " recomputed".into(),
            tooltip: Some(note.text.clone()),
        };
        costly.map(hint).collect()
    }

    fn lenses(&self, range: Span) -> Vec<Lens> {
        let queries = self.queries().map(|span| Lens { span, kind: LensKind::Preview });
        let aggregates = self.aggregates().map(|(span, _)| Lens { span, kind: LensKind::ShowSql });
        let mut lenses: Vec<Lens> = queries.chain(aggregates).filter(|lens| lens.span.overlaps(range)).collect();
        lenses.sort_by_key(|lens| lens.span);
        lenses
    }

    fn compiled_at(&self, offset: usize, target: Target) -> Option<Compiled> {
        self.compiled_in(Span::empty(offset), target).pop()
    }

    fn compiled_in(&self, range: Span, target: Target) -> Vec<Compiled> {
        let shown = self.aggregates().filter(|(span, _)| span.overlaps(range)).take(Compiled::MOST);
        shown
            .map(|(span, aggregate)| Compiled::new(aggregate.name.as_str(), span, self.code(aggregate, target)))
            .collect()
    }

    /// A query is run by `query_at`, since it is no chunk of its own.
    fn preview_target(&self, _: usize) -> Option<(ChunkId, Span)> {
        None
    }
}
