//! What the editor shows throughout a file: symbols, colours, hints and lenses.

use exl_model::diagnostic::Span;
use exl_model::report::counted;
use exl_model::wrangle::{FunctionInfo, Kind as TypeKind, Root, Step};
use exl_syntax::wrangle::ast::{ExprKind, StatementKind};

use super::{Document, inside_quotes};
use crate::types::{Highlight, HintKind, InlayHint, Kind, Lens, LensKind, Symbol};

const HINT_WIDTH: usize = 32;

impl Document<'_> {
    pub fn symbols(self) -> Vec<Symbol> {
        let symbols = self.attributes().filter(|(attribute, ..)| !attribute.name.trim().is_empty());
        symbols
            .map(|(attribute, name_span, ty)| Symbol {
                name: attribute.name.to_string(),
                kind: if attribute.is_in_target { Kind::Field } else { Kind::Local },
                detail: (ty.kind != TypeKind::Unknown).then(|| ty.abridged(HINT_WIDTH)),
                span: self.file.statement_at(name_span.start).map_or(name_span, |statement| statement.span),
                name_span,
                children: vec![],
            })
            .collect()
    }

    /// In the order of the text.
    pub fn highlights(self) -> Vec<Highlight> {
        let highlight = |span: Span, kind: Kind| Highlight { span, kind, is_definition: false, is_builtin: false };
        let kind_of = |attribute: usize| {
            if self.checked.draft.attributes[attribute].is_in_target { Kind::Dimension } else { Kind::Local }
        };
        let mut found = Vec::new();
        for (attribute, span) in self.checked.definitions.iter().enumerate().filter(|(_, span)| span.range().len() > 2)
        {
            let span = if self.text[span.range()].starts_with('"') { inside_quotes(*span) } else { *span };
            found.push(Highlight { is_definition: true, ..highlight(span, kind_of(attribute)) });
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
        for expr in &self.file.exprs {
            if let ExprKind::Call(call) = &expr.kind {
                let is_builtin = FunctionInfo::named(&call.function.text).is_some();
                found.push(Highlight { is_builtin, ..highlight(call.function.span, Kind::Function) });
            }
        }
        found.extend(
            self.file.from().into_iter().flat_map(|from| &from.tables).map(|table| highlight(table.span, Kind::Table)),
        );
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

    pub fn lenses(self) -> Vec<Lens> {
        let preview = self.file.statements.first().map(|first| Lens { span: first.span, kind: LensKind::Preview });
        let compiled = self
            .file
            .statements
            .iter()
            .filter(|statement| matches!(statement.kind, StatementKind::From(_) | StatementKind::Attribute { .. }));
        preview
            .into_iter()
            .chain(compiled.map(|statement| Lens { span: statement.span, kind: LensKind::ShowSql }))
            .collect()
    }
}
