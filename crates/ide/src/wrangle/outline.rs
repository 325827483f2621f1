//! What the editor shows throughout a file: symbols, folds, selections, colours, hints and lenses.

use exl_model::diagnostic::Span;
use exl_model::report::counted;
use exl_model::wrangle::{Attribute, FunctionInfo, Kind as TypeKind, Root, Step, Type};
use exl_syntax::wrangle::ast::StatementKind;
use exl_syntax::wrangle::tokens::tokens;

use super::{Document, inside_quotes};
use crate::ranges;
use crate::types::{Fold, Highlight, HintKind, InlayHint, Kind, Lens, LensKind, Symbol};

const HINT_WIDTH: usize = 32;

impl Document<'_> {
    pub fn symbols(self) -> Vec<Symbol> {
        let symbols = self.attributes().filter(|(attribute, ..)| !attribute.name.trim().is_empty());
        let symbol = |(attribute, name_span, ty): (&Attribute, Span, &Type)| {
            let kind = if attribute.is_in_target { Kind::Field } else { Kind::Local };
            let span = self.file.statement_at(name_span.start).map_or(name_span, |statement| statement.span);
            let detail = (ty.kind != TypeKind::Unknown).then(|| ty.abridged(HINT_WIDTH));
            Symbol { detail, ..Symbol::new(attribute.name.as_str(), kind, span, name_span) }
        };
        symbols.map(symbol).collect()
    }

    pub fn folds(self) -> Vec<Fold> {
        ranges::folds(self.text, tokens(self.text), self.file.statements.iter().map(|statement| statement.span))
    }

    pub fn selections(self, offset: usize) -> Vec<Span> {
        let token = ranges::token_at(tokens(self.text), offset).map(|token| token.span());
        let steps = self.selectors().flat_map(|(selector, _)| &selector.steps).map(|(_, span)| *span);
        let exprs = self.file.exprs.iter().map(|expr| expr.span);
        let statements = self.file.statements.iter().map(|statement| statement.span);
        ranges::nested(steps.chain(token).chain(exprs).chain(statements), offset)
    }

    pub fn highlights(self, range: Span) -> Vec<Highlight> {
        let highlight = |span, kind| Highlight::new(span, kind, false);
        let kind_of = |attribute: usize| {
            if self.checked.draft.attributes[attribute].is_in_target { Kind::Dimension } else { Kind::Local }
        };
        let mut found = Vec::new();
        for (attribute, span) in self.checked.definitions.iter().enumerate().filter(|(_, span)| span.range().len() > 2)
        {
            let span = if self.text[span.range()].starts_with('"') { inside_quotes(*span) } else { *span };
            found.push(Highlight::new(span, kind_of(attribute), true));
        }
        for (selector, selection) in self.selectors() {
            for (index, (step, span)) in selector.steps.iter().enumerate() {
                match (step, selection.root) {
                    (Step::Index(_), _) => {}
                    (_, Root::Attribute(attribute)) if index == 0 => found.push(highlight(*span, kind_of(attribute))),
                    _ => found.push(highlight(*span, Kind::Field)),
                }
            }
        }
        for called in self.file.calls().map(|call| &call.function) {
            let is_builtin = FunctionInfo::named(&called.text).is_some();
            found.push(Highlight { is_builtin, ..highlight(called.span, Kind::Function) });
        }
        found.extend(self.file.tables().iter().map(|table| highlight(table.span, Kind::Table)));
        found.retain(|highlight| highlight.span.overlaps(range));
        found.sort_by_key(|highlight| highlight.span);
        found
    }

    pub fn inlay_hints(self, range: Span) -> Vec<InlayHint> {
        let hint = |offset: usize, label: String, tooltip: String| InlayHint {
            offset,
            kind: HintKind::Type,
            label,
            tooltip: Some(tooltip),
        };
        let from = self.file.statements.iter().find(|statement| matches!(statement.kind, StatementKind::From(_)));
        let sample = from.zip(self.checked.partial_sample.filter(|records| *records > 0)).map(|(from, records)| {
            hint(from.span.end, format!(" types from the first {}", counted(records, "record")), self.sample_note())
        });
        let known = self.attributes().filter(|(_, span, ty)| ty.kind != TypeKind::Unknown && range.touches(span.end));
        let types =
            known.map(|(_, span, ty)| hint(span.end, format!(": {}", ty.abridged(HINT_WIDTH)), ty.abridged(400)));
        sample.into_iter().filter(|hint| range.touches(hint.offset)).chain(types).collect()
    }

    pub fn lenses(self, range: Span) -> Vec<Lens> {
        let statements = &self.file.statements;
        let preview = statements.first().map(|first| Lens { span: first.span, kind: LensKind::Preview });
        let known = statements.iter().filter(|statement| !matches!(statement.kind, StatementKind::Broken(_)));
        let sql = known.map(|statement| Lens { span: statement.span, kind: LensKind::ShowSql });
        preview.into_iter().chain(sql).filter(|lens| lens.span.overlaps(range)).collect()
    }
}
