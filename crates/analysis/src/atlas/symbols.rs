//! What each name in a file stands for, for the editor.

use exl_model::Name;
use exl_model::atlas::{Column, Type};
use exl_model::diagnostic::Span;
use exl_syntax::atlas::ast::Label;

pub type SymbolId = usize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Symbols {
    pub all: Vec<Symbol>,
    /// In the order of the text, definitions included.
    pub occurrences: Vec<Occurrence>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub name: Name,
    /// Of its name.
    pub span: Span,
    /// Its declaration, on one line.
    pub detail: String,
    pub documentation: Option<String>,
    /// The columns of a table or of what a routine returns.
    pub columns: Vec<SymbolId>,
    /// The table of a column, or the routine of a parameter or a local table.
    pub parent: Option<SymbolId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Table,
    Stream,
    /// Another name for a table, in one query.
    Alias,
    Column(Type),
    Parameter(Type),
    /// With its position in the program.
    Routine(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    pub span: Span,
    pub symbol: SymbolId,
}

/// How a part of a query will be computed.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub span: Span,
    /// Prose, with code in backticks.
    pub text: String,
    /// It is on the name of an aggregate that is recomputed for each tuple.
    pub is_costly: bool,
}

impl Symbols {
    pub(super) fn define(&mut self, kind: SymbolKind, name: &Label, detail: String) -> SymbolId {
        let Label { text: name, span } = name.clone();
        self.all.push(Symbol { kind, name, span, detail, documentation: None, columns: vec![], parent: None });
        self.refer(span, Some(self.all.len() - 1));
        self.all.len() - 1
    }

    pub(super) fn define_column(&mut self, name: &Label, ty: Type) -> SymbolId {
        self.define(SymbolKind::Column(ty), name, format!("{} {}", name.text, ty.name()))
    }

    pub(super) fn refer(&mut self, span: Span, symbol: Option<SymbolId>) {
        self.occurrences.extend(symbol.map(|symbol| Occurrence { span, symbol }));
    }

    pub(super) fn note(&mut self, span: Span, text: impl Into<String>) {
        self.notes.push(Note { span, text: text.into(), is_costly: false });
    }

    pub fn at(&self, offset: usize) -> Option<Occurrence> {
        let started = self.occurrences.partition_point(|occurrence| occurrence.span.start <= offset);
        self.occurrences[..started].iter().rfind(|occurrence| occurrence.span.touches(offset)).copied()
    }
}

pub(super) fn listed(columns: &[Column]) -> String {
    let columns: Vec<String> = columns.iter().map(|column| format!("{} {}", column.name, column.ty.name())).collect();
    format!("({})", columns.join(", "))
}
