//! The parts of a file: its outline, its nested spans, and its names by kind.

use exl_model::atlas::BuiltinInfo;
use exl_model::diagnostic::Span;
use exl_syntax::atlas::ast::{Item, ItemKind};
use exl_syntax::atlas::tokens;

use super::{Document, all_items, children, kind};
use crate::types::{Highlight, Kind, Symbol};

impl Document<'_> {
    pub(super) fn outline(&self, items: &[Item]) -> Vec<Symbol> {
        let entry = |item: &Item| {
            let name = match &item.kind {
                ItemKind::Table(table) => &table.name,
                ItemKind::Routine(routine) => &routine.name,
                ItemKind::Block(block) => {
                    let name = block.labels.iter().map(|(phase, _)| phase.name()).collect::<Vec<_>>().join(", ");
                    return Some(Symbol::new(name, Kind::Keyword, item.span, block.labels.first()?.1));
                }
                _ => return None,
            };
            let own = self.names().at(name.span.start)?.symbol;
            let children = match item.kind {
                ItemKind::Table(_) => self.names().all[own].columns.iter().map(|column| self.entry(*column)).collect(),
                _ => self.outline(children(item)),
            };
            Some(Symbol { span: item.span, children, ..self.entry(own) })
        };
        items.iter().filter_map(entry).collect()
    }

    fn entry(&self, symbol: usize) -> Symbol {
        let own = &self.names().all[symbol];
        Symbol { detail: Some(own.detail.clone()), ..Symbol::new(own.name.as_str(), kind(own), own.span, own.span) }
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
            Highlight::new(found.span, kind(symbol), symbol.span == found.span)
        });
        let code = tokens::code_tokens(&self.chunk.text);
        let calls = code.windows(2).filter(|pair| pair[1].text == "(" && BuiltinInfo::named(pair[0].text).is_some());
        let built_in = calls.map(|pair| Highlight::builtin(pair[0].span(), Kind::Function));
        let mut all: Vec<Highlight> = own.chain(built_in).filter(|highlight| highlight.span.overlaps(range)).collect();
        all.sort_by_key(|highlight| highlight.span);
        all.dedup_by_key(|highlight| highlight.span);
        all
    }
}
