//! What a name is, and what a part of a query will cost.

use exl_analysis::atlas::{Symbol, SymbolKind};
use exl_model::atlas::{BuiltinInfo, Routine};
use exl_syntax::atlas::ast::{Phase, same_name};
use exl_syntax::atlas::tokens;
use exl_syntax::lexer::Kind as TokenKind;

use super::Document;
use crate::completing::open_calls;
use crate::markdown::{self, code, fenced};
use crate::ranges::token_at;
use crate::types::{Hover, Signature};

pub const BUILT_IN_NAMES: [(&str, &str); 3] = [
    ("SQLCODE", "0 if the previous statement selected or changed a row, else 1. Each invocation has its own."),
    ("RETURN", "The rows inserted here go to the caller at once."),
    ("EXPIRED", "The tuples that have just left the window. Its columns are the parameters."),
];

pub fn phase_documentation(phase: Phase) -> &'static str {
    match phase {
        Phase::Initialize => "Runs for the first tuple of each group.",
        Phase::Iterate => "Runs for each later tuple of a group; on a window, until a tuple first expires.",
        Phase::Revise => "Runs for each tuple once a window has let one go. `EXPIRED` holds those that have just left.",
        Phase::Terminate => "Runs for each group when the input ends.",
    }
}

/// When an aggregate gives its rows.
fn timing(routine: &Routine) -> &'static str {
    match (routine.is_blocking(), routine.returns_early()) {
        _ if routine.is_function => "A table function.",
        (false, _) => "An **online** aggregate: it returns rows as tuples arrive, so it suits endless streams.",
        (true, false) => "A **blocking** aggregate: it returns its rows only when its input ends.",
        (true, true) => "A **blocking** aggregate: it returns rows as tuples arrive, but has work left when they end.",
    }
}

impl Document<'_> {
    pub(super) fn describe(&self, offset: usize) -> Option<Hover> {
        let code_tokens = tokens::code_tokens(&self.chunk.text);
        let token = token_at(code_tokens.iter().copied(), offset);
        let (mut span, mut sections) = (token.map(|token| token.span()), vec![]);
        if let Some(found) = self.names().at(offset) {
            let symbol = &self.names().all[found.symbol];
            span = Some(found.span);
            sections.extend([fenced("atlas", &symbol.detail), self.documentation(symbol)]);
        } else if let Some(token) = token.filter(|token| token.kind == TokenKind::Name) {
            let next = code_tokens.iter().find(|next| next.start > token.start).map_or("", |next| next.text);
            match (BuiltinInfo::named(token.text), Phase::named(token.text)) {
                (Some(info), _) if next == "(" => {
                    sections.extend([fenced("atlas", &info.signature()), info.documentation.into()])
                }
                (_, Some(phase)) if next == ":" => sections.push(phase_documentation(phase).into()),
                _ => sections.extend(
                    BUILT_IN_NAMES
                        .iter()
                        .filter(|(name, _)| same_name(name, token.text))
                        .map(|(_, text)| text.to_string()),
                ),
            }
        }
        let notes: Vec<_> = self.names().notes.iter().filter(|note| note.span.touches(offset)).collect();
        if sections.is_empty() {
            span = notes.first().map(|note| note.span);
        }
        sections.extend(notes.iter().filter(|note| Some(note.span) == span).map(|note| markdown::text(&note.text)));
        sections.dedup();
        Some(Hover { span: span?, markdown: markdown::sections(sections) })
    }

    pub(super) fn documentation(&self, symbol: &Symbol) -> String {
        let parent = symbol.parent.map(|parent| code(&self.names().all[parent].name));
        let role = match (symbol.kind, self.routine(symbol), parent) {
            (_, Some(routine), _) if routine.is_function => timing(routine).into(),
            (_, Some(routine), _) if routine.revise.is_some() => {
                format!("{} On a window, `REVISE` keeps it up to date.", timing(routine))
            }
            (_, Some(routine), _) => {
                let mut others = self.file.checked.program.routines.iter();
                let on_window =
                    match others.any(|other| other.revise.is_some() && same_name(&other.name, &routine.name)) {
                        true => "On a window, the version with `REVISE` is called.",
                        false => "It has no `REVISE`, so on a window it is recomputed for each tuple.",
                    };
                format!("{} {on_window}", timing(routine))
            }
            (SymbolKind::Table | SymbolKind::Stream, _, Some(routine)) => {
                format!("Each invocation of {routine} has its own.")
            }
            (SymbolKind::Parameter(_), _, Some(routine)) => format!("A parameter of {routine}."),
            (SymbolKind::Column(_), _, Some(table)) => format!("A column of {table}."),
            _ => String::new(),
        };
        markdown::sections([markdown::text(symbol.documentation.as_deref().unwrap_or_default()), role])
    }

    /// Of the innermost call around the offset.
    pub(super) fn call_signature(&self, offset: usize) -> Option<Signature> {
        let code = tokens::code_tokens(&self.chunk.text[..offset]);
        open_calls(&code).find_map(|(before, argument)| {
            let name = before.last()?.text;
            let mut own = self.names().all.iter().filter(|symbol| same_name(&symbol.name, &tokens::unquoted(name)));
            let Some((symbol, routine)) = own.find_map(|symbol| Some((symbol, self.routine(symbol)?))) else {
                let info = BuiltinInfo::named(name)?;
                return Some(Signature::new(info.signature(), info.documentation, info.parameters, argument));
            };
            let parameters: Vec<String> =
                routine.parameters.iter().map(|column| format!("{} {}", column.name, column.ty.name())).collect();
            let label = format!("{}({})", routine.name, parameters.join(", "));
            Some(Signature::new(label, &self.documentation(symbol), &parameters, argument))
        })
    }
}
