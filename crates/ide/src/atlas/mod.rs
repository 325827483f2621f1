//! Editor features of ATLaS files.

mod completion;
mod hover;
mod outline;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use exl_analysis::atlas::{AtlasFile, Symbol as Definition, SymbolKind, Symbols};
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
        SymbolKind::Table | SymbolKind::Alias => Kind::Table,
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
        if let SymbolKind::Routine(index) = symbol.kind {
            Some(&self.file.checked.program.routines[index])
        } else {
            None
        }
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
        let file = self.analysis.path(self.chunk.file).to_path_buf();
        Vec::from_iter(
            self.names().at(offset).map(|found| Location { file, span: self.names().all[found.symbol].span }),
        )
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
        let costly = self.names().notes.iter().filter(|note| note.is_costly && ranges::overlap(note.span, range));
        let hint = |note: &exl_analysis::atlas::Note| InlayHint {
            offset: note.span.end,
            kind: HintKind::Materialization,
            label: " recomputed".into(),
            tooltip: Some(note.text.clone()),
        };
        costly.map(hint).collect()
    }

    fn lenses(&self, range: Span) -> Vec<Lens> {
        self.queries()
            .filter(|span| ranges::overlap(*span, range))
            .map(|span| Lens { span, kind: LensKind::Preview })
            .collect()
    }

    fn compiled_at(&self, offset: usize, target: Target) -> Option<Compiled> {
        self.compiled_in(Span::empty(offset), target).pop()
    }

    fn compiled_in(&self, range: Span, target: Target) -> Vec<Compiled> {
        let items = self.file.syntax.items.iter().filter(|item| matches!(item.kind, ItemKind::Routine(_)));
        let routines = items.zip(&self.file.checked.program.routines);
        let shown = routines.filter(|(item, routine)| !routine.is_function && ranges::overlap(item.span, range));
        let compiled = |(item, routine): (&Item, &Routine)| {
            let code = match target {
                _ if !self.file.checked.is_sound => Err("this file has an error".into()),
                Target::Postgres => exl_compile::sql::atlas::aggregate(routine)
                    .map_err(|reason| format!("postgres cannot express {}: it {reason}", routine.name)),
                _ => Err("only postgres can have an ATLaS aggregate".into()),
            };
            Compiled { name: routine.name.to_string(), span: item.span, code, tgd: None, materialization: None }
        };
        shown.map(compiled).collect()
    }

    /// A query is run by `query_at`, since it is no chunk of its own.
    fn preview_target(&self, _: usize) -> Option<(ChunkId, Span)> {
        None
    }
}
