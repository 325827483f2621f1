//! The parts of a file: its outline, its nested spans, and its names by kind.

use exl_model::atlas::BuiltinInfo;
use exl_model::diagnostic::Span;
use exl_syntax::atlas::ast::{Item, ItemKind};
use exl_syntax::atlas::tokens;

use super::{Document, all_items, children, kind};
use crate::ranges::overlap;
use crate::types::{Highlight, Kind, Symbol};

impl Document<'_> {
    pub(super) fn outline(&self, items: &[Item]) -> Vec<Symbol> {
        let entry = |item: &Item| {
            let name = match &item.kind {
                ItemKind::Table(table) => &table.name,
                ItemKind::Routine(routine) => &routine.name,
                ItemKind::Block(block) => {
                    let name = block.labels.iter().map(|(phase, _)| phase.name()).collect::<Vec<_>>().join(", ");
                    let name_span = block.labels.first()?.1;
                    return Some(Symbol {
                        name,
                        kind: Kind::Keyword,
                        detail: None,
                        span: item.span,
                        name_span,
                        children: vec![],
                    });
                }
                _ => return None,
            };
            let own = self.entry(self.names().at(name.span.start)?.symbol);
            let columns = &self.names().all[self.names().at(name.span.start)?.symbol].columns;
            let children = match item.kind {
                ItemKind::Table(_) => columns.iter().map(|column| self.entry(*column)).collect(),
                _ => self.outline(children(item)),
            };
            Some(Symbol { span: item.span, children, ..own })
        };
        items.iter().filter_map(entry).collect()
    }

    fn entry(&self, symbol: usize) -> Symbol {
        let own = &self.names().all[symbol];
        let (name, detail) = (own.name.to_string(), Some(own.detail.clone()));
        Symbol { name, kind: kind(own), detail, span: own.span, name_span: own.span, children: vec![] }
    }

    /// Tokens, bracket pairs and items.
    pub(super) fn parts(&self) -> Vec<Span> {
        let mut spans: Vec<Span> = all_items(&self.file.syntax.items).iter().map(|item| item.span).collect();
        let mut open = vec![];
        for token in tokens::tokens(&self.chunk.text) {
            match token.text {
                "(" | "[" | "{" => open.push(token.start),
                ")" | "]" | "}" => spans.extend(open.pop().map(|start| Span::new(start, token.end()))),
                _ => spans.push(token.span()),
            }
        }
        spans
    }

    pub(super) fn colours(&self, range: Span) -> Vec<Highlight> {
        let names = self.names();
        let own = names.occurrences.iter().map(|found| {
            let symbol = &names.all[found.symbol];
            Highlight {
                span: found.span,
                kind: kind(symbol),
                is_definition: symbol.span == found.span,
                is_builtin: false,
            }
        });
        let code = tokens::code_tokens(&self.chunk.text);
        let calls = code.windows(2).filter(|pair| pair[1].text == "(" && BuiltinInfo::named(pair[0].text).is_some());
        let built_in = calls.map(|pair| Highlight {
            span: pair[0].span(),
            kind: Kind::Function,
            is_definition: false,
            is_builtin: true,
        });
        let mut all: Vec<Highlight> = own.chain(built_in).filter(|highlight| overlap(highlight.span, range)).collect();
        all.sort_by_key(|highlight| highlight.span);
        all.dedup_by_key(|highlight| highlight.span);
        all
    }
}
