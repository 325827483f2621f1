//! Names and types in an ATLaS file, as a pure function of its tree.

mod aggregates;
mod conditions;
mod declarations;
mod effects;
mod expressions;
pub(crate) mod file;
mod from;
mod functions;
mod keyed;
mod plan;
mod queries;
mod scope;
mod statements;
mod symbols;
mod types;

use std::path::Path;
use std::sync::Arc;

use exl_model::Name;
use exl_model::atlas::{Effects, Program, Slot, TableId};
use exl_model::diagnostic::{Code, Diagnostic, Severity, Span};
use exl_syntax::atlas::ast::File;
use rustc_hash::FxHashMap;
use smol_str::StrExt;

use self::declarations::{Signature, TableEntry};
pub use self::file::AtlasFile;
use self::scope::Scope;
pub use self::symbols::{Note, Occurrence, Symbol, SymbolId, SymbolKind, Symbols};

#[derive(Clone, Debug, PartialEq)]
pub struct Checked {
    pub diagnostics: Vec<Diagnostic>,
    /// It can be run only if `is_sound`. A null stands for each mistake.
    pub program: Arc<Program>,
    pub is_sound: bool,
    pub symbols: Symbols,
}

pub fn check(file: &File, text: &str, path: &Path) -> Checked {
    let mut checker = Checker {
        text,
        line_starts: text.match_indices('\n').map(|(at, _)| at + 1).collect(),
        program: Program { file: path.to_owned(), ..Program::default() },
        diagnostics: file.errors.clone(),
        ..Checker::default()
    };
    checker.file(&file.items);
    let Checker { mut program, mut diagnostics, mut symbols, .. } = checker;
    effects::settle(&mut program);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup();
    symbols.occurrences.sort_unstable();
    symbols.occurrences.dedup();
    let is_sound = diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    Checked { diagnostics, program: Arc::new(program), is_sound, symbols }
}

#[derive(Default)]
struct Checker<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    program: Program,
    diagnostics: Vec<Diagnostic>,
    symbols: Symbols,
    /// These three are keyed by names in lower case. A name with a broken declaration has `None`.
    globals: FxHashMap<Name, Option<TableEntry>>,
    locals: FxHashMap<Name, Option<TableEntry>>,
    routines: FxHashMap<Name, Vec<Option<usize>>>,
    signatures: Vec<Signature>,
    /// The routine whose statements are being checked.
    routine: Option<usize>,
    is_in_revise: bool,
    current: Current,
}

/// What is gathered while one statement is checked.
#[derive(Default)]
struct Current {
    scopes: Vec<Scope>,
    next_slot: Slot,
    /// Each column that has been named, in order.
    read_slots: Vec<Slot>,
    read_tables: Vec<TableId>,
    effects: Effects,
    reads_sqlcode: bool,
    reads_parameters: bool,
    /// Each alias that `GROUP BY` names before it is defined, and where it is named.
    early_aliases: Vec<(Span, Span)>,
    /// Counts the expressions made, since `BETWEEN`, `IN` and `CASE` repeat their first operand.
    size: usize,
    /// By the first slot of their results.
    subquery_sizes: FxHashMap<Slot, usize>,
    is_too_large: bool,
}

impl Checker<'_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    fn error(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(code, span, message));
    }

    /// The first of this many new slots.
    fn allocate(&mut self, count: usize) -> Slot {
        self.current.next_slot += count;
        self.current.next_slot - count
    }

    /// A part of the text, on one line.
    fn quote(&self, span: Span) -> String {
        self.text[span.range()].split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

fn folded(name: &str) -> Name {
    if name.is_ascii() {
        name.to_ascii_lowercase_smolstr()
    } else {
        name.chars().flat_map(char::to_lowercase).collect()
    }
}

#[cfg(test)]
mod tests;
