//! A wrangle file in its project.

use std::path::Path;
use std::sync::Arc;

use exl_analysis::facts::Facts;
use exl_analysis::{Analysis, Chunk, ChunkId, FileId, Language, WrangleFile};
use exl_compile::Target;
use exl_model::Name;
use exl_model::diagnostic::{Namespace, Span};
use exl_syntax::wrangle::ast::Label;
use exl_syntax::wrangle::tokens::tokens;

use super::completion::Surroundings;
use super::{Definition, Document};
use crate::language::Features;
use crate::types::{Compiled, Completions, Fold, Highlight, Hover, InlayHint, Lens, Location, Signature, Symbol};
use crate::udf::{self, Callee};
use crate::{markdown, project, ranges};

const TABLES_OFFERED: usize = 200;

pub struct Table<'a> {
    analysis: &'a Analysis,
    chunk: Chunk,
    path: Arc<Path>,
    analysed: Arc<WrangleFile>,
}

impl<'a> Table<'a> {
    pub fn open(analysis: &'a Analysis, file: FileId) -> Option<Table<'a>> {
        analysis.chunk_at(file, 0).map(|chunk| Table::of(analysis, chunk))
    }

    pub fn of(analysis: &'a Analysis, chunk: Chunk) -> Table<'a> {
        Table { analysis, path: analysis.path(chunk.file), analysed: analysis.wrangle_file(chunk.id), chunk }
    }

    pub fn document(&self) -> Document<'_> {
        let WrangleFile { syntax, checked, .. } = &*self.analysed;
        Document { path: &self.path, text: &self.chunk.text, file: syntax, checked }
    }

    fn other_tables(&self) -> Vec<Name> {
        let project = self.analysis.project(self.chunk.file);
        let tables = self.analysis.defined(project, Namespace::Table, "", TABLES_OFFERED, |_| true);
        let others = tables.into_iter().filter(|table| *table != self.chunk.id);
        others.filter_map(|table| Some(self.analysis.chunk(table).name?.1)).collect()
    }

    fn called_at(&self, offset: usize) -> Option<&Label> {
        udf::calls(&self.analysed.syntax).find(|called| called.span.touches(offset))
    }

    fn callee(&self, name: &str) -> Option<Callee<'a>> {
        Callee::named(self.analysis, self.analysis.project(self.chunk.file), Language::Wrangle, name)
    }

    fn statements(&self) -> impl Iterator<Item = Span> {
        self.analysed.syntax.statements.iter().map(|statement| statement.span)
    }
}

impl Features for Table<'_> {
    fn hover(&self, offset: usize, target: Target) -> Option<Hover> {
        let of_user_function = self.called_at(offset).and_then(|called| {
            Some(Hover { span: called.span, markdown: markdown::sections(self.callee(&called.text)?.hover()) })
        });
        of_user_function.or_else(|| self.document().hover(offset, target))
    }

    fn completions(&self, offset: usize) -> Option<Completions> {
        let facts = self.analysis.facts(self.chunk.id);
        let document = match facts.as_deref() {
            Some(Facts::Sample(source, sample)) if source.at.is_empty() => Some(&sample.record),
            _ => None,
        };
        let callees = Callee::all(self.analysis, self.analysis.project(self.chunk.file), Language::Wrangle);
        let functions = callees.iter().map(Callee::completion).collect();
        self.document().completions(offset, &Surroundings { tables: self.other_tables(), document, functions })
    }

    fn signature(&self, offset: usize) -> Option<Signature> {
        self.document().signature(offset, &|name, argument| Some(self.callee(name)?.signature(argument)))
    }

    fn definition(&self, offset: usize) -> Vec<Location> {
        let location = |definition| match definition {
            Definition::Here(span) => Some(Location { file: self.path.to_path_buf(), span }),
            Definition::Data(file) => Some(Location { file, span: Span::default() }),
            Definition::Table(name) => {
                let table =
                    self.analysis.definition(self.analysis.project(self.chunk.file), Namespace::Table, &name)?;
                Some(project::name_location(self.analysis, table))
            }
        };
        let project = self.analysis.project(self.chunk.file);
        let of_user_function =
            self.called_at(offset).and_then(|called| udf::definition(self.analysis, project, &called.text));
        of_user_function.or_else(|| location(self.document().definition(offset)?)).into_iter().collect()
    }

    fn symbols(&self) -> Vec<Symbol> {
        self.document().symbols()
    }

    fn folds(&self) -> Vec<Fold> {
        ranges::folds(&self.chunk.text, tokens(&self.chunk.text), self.statements())
    }

    fn selections(&self, offset: usize) -> Vec<Span> {
        let token = ranges::token_at(tokens(&self.chunk.text), offset).map(|token| token.span());
        let steps = self.document().selectors().flat_map(|(selector, _)| &selector.steps).map(|(_, span)| *span);
        let exprs = self.analysed.syntax.exprs.iter().map(|expr| expr.span);
        ranges::nested(steps.chain(token).chain(exprs).chain(self.statements()), offset)
    }

    fn highlights(&self, range: Span) -> Vec<Highlight> {
        let mut highlights = self.document().highlights();
        highlights.retain(|highlight| ranges::overlap(highlight.span, range));
        highlights
    }

    fn inlay_hints(&self, range: Span) -> Vec<InlayHint> {
        self.document().inlay_hints(range)
    }

    fn lenses(&self, range: Span) -> Vec<Lens> {
        self.document().lenses().into_iter().filter(|lens| ranges::overlap(lens.span, range)).collect()
    }

    fn compiled_at(&self, offset: usize, target: Target) -> Option<Compiled> {
        self.document().compiled_at(offset, target)
    }

    fn compiled_in(&self, range: Span, target: Target) -> Vec<Compiled> {
        self.document().compiled_in(range, target).collect()
    }

    fn preview_target(&self, _offset: usize) -> Option<(ChunkId, Span)> {
        Some((self.chunk.id, self.statements().next()?))
    }
}
