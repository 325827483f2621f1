//! Completion. The statement being typed seldom parses, so its tokens tell what fits and which tables it reads.

mod names;
mod spot;

use exl_syntax::atlas::ast::Phase;
use exl_syntax::atlas::tokens::{self, STATEMENT_KEYWORDS, is_any, unquoted};
use exl_syntax::lexer::Kind as TokenKind;

use self::spot::Spot;
use super::Document;
use super::hover::phase_documentation;
use crate::completing::{inside_string, path_completions, replaced, source_options, up_to_cursor};
use crate::types::{Completion, Completions, Kind};

const TYPES: [&str; 5] = ["Int", "Real", "Text", "Timestamp", "Char"];
const OPERATORS: [&str; 12] =
    ["AND", "OR", "IN", "NOT", "IS NULL", "LIKE", "BETWEEN", "AS", "WHEN", "THEN", "ELSE", "END"];
const CLAUSES: [&str; 12] = [
    "FROM",
    "WHERE",
    "JOIN",
    "LEFT JOIN",
    "ON",
    "GROUP BY",
    "HAVING",
    "ORDER BY",
    "DESC",
    "LIMIT",
    "UNION",
    "UNION ALL",
];
const WINDOW_KEYWORDS: [&str; 9] =
    ["PARTITION BY", "ROWS", "RANGE", "SECONDS", "MINUTES", "HOURS", "DAYS", "PRECEDING", "WHERE"];

fn keywords(words: &[&str]) -> Vec<Completion> {
    words.iter().map(|word| Completion::keyword(word)).collect()
}

impl Document<'_> {
    pub(super) fn complete(&self, offset: usize) -> Option<Completions> {
        let all = tokens::tokens(&self.chunk.text);
        let (code, current) = up_to_cursor(all.iter().copied(), offset);
        let spot = self.spot(&all, code, offset);
        match current {
            Some(token) if token.text.starts_with('\'') && spot.follows(&["source"]) => {
                return Some(path_completions(&self.chunk.text[token.start + 1..offset], inside_string(token, offset)));
            }
            Some(token) if !matches!(token.kind, TokenKind::Name | TokenKind::Keyword) => return None,
            _ => {}
        }
        let mut items = self.candidates(&spot);
        let mut seen = rustc_hash::FxHashSet::default();
        items.retain(|item| seen.insert(item.label.clone()));
        Some(Completions { span: replaced(current, offset), items, ..Completions::default() })
    }

    fn candidates(&self, spot: &Spot<'_>) -> Vec<Completion> {
        let Some(last) = spot.before.last() else { return self.statement_starts(spot) };
        let is_declaration = is_any(&spot.before[0], &["table", "stream", "aggregate", "function"]);
        if is_declaration && !spot.before.iter().any(|token| is_any(token, &["as"])) {
            return self.in_declaration(spot);
        }
        let is_in_window = spot.open.last().is_some_and(|at| spot.before[*at].text == "[");
        let is_wildcard =
            last.text == "*" && spot.before.len() > 1 && !spot.before[spot.before.len() - 2].ends_operand();
        let starts_item = spot.follows(&["(", ","]);
        match &spot.before[..] {
            [.., table, dot] if dot.text == "." => self.columns(spot, Some(&unquoted(table.text))),
            [first] if is_any(first, &["insert"]) => keywords(&["INTO"]),
            [first] if is_any(first, &["delete"]) => keywords(&["FROM"]),
            [first, _] if is_any(first, &["update"]) => keywords(&["SET"]),
            [first, _, _] if is_any(first, &["insert"]) => keywords(&["VALUES", "SELECT"]),
            _ if spot.follows(&["group", "order", "partition"]) => keywords(&["BY"]),
            _ if spot.follows(&["from", "join", "into", "update"]) || last.text == "," && spot.is_in_from() => {
                self.tables(spot)
            }
            _ if spot.follows(&["as"]) && spot.is_inside(&["cast"]) => {
                TYPES.map(|name| Completion::new(name, Kind::Type)).into()
            }
            _ if spot.follows(&["as"]) && is_declaration => keywords(&["VALUES", "SELECT"]),
            _ if spot.follows(&["as"]) => vec![],
            _ if starts_item && spot.is_inside(&["table"]) => self.routines(true),
            _ if is_in_window && !spot.follows(&["by"]) && (last.text == "[" || last.ends_operand()) => {
                keywords(&WINDOW_KEYWORDS)
            }
            _ if is_wildcard || last.text == "]" || last.ends_operand() && !spot.follows(&["by", "offset", "all"]) => {
                [keywords(&CLAUSES), keywords(&OPERATORS)].concat()
            }
            _ => self.values(spot),
        }
    }

    fn statement_starts(&self, spot: &Spot<'_>) -> Vec<Completion> {
        let routine = spot.routine.and_then(|routine| self.routine(&self.names().all[routine]));
        match routine {
            None => keywords(&STATEMENT_KEYWORDS),
            Some(routine) if routine.is_function => keywords(&STATEMENT_KEYWORDS[..5]),
            Some(_) if spot.braces > 1 => keywords(&STATEMENT_KEYWORDS[..4]),
            Some(_) => {
                let label = |phase: Phase| {
                    let item = Completion::keyword(phase.name()).with_documentation(phase_documentation(phase));
                    item.with_snippet(format!("{}: {{\n\t$0\n}}", phase.name()))
                };
                Phase::ALL.map(label).into_iter().chain([Completion::keyword("TABLE")]).collect()
            }
        }
    }

    fn in_declaration(&self, spot: &Spot<'_>) -> Vec<Completion> {
        let starts_item = spot.follows(&["(", ","]);
        match spot.open.len() {
            _ if spot.is_inside(&["with"]) && starts_item => source_options(
                |name| spot.whole.windows(2).any(|pair| is_any(&pair[0], &[name]) && pair[1].text == "="),
                false,
            ),
            _ if spot.is_inside(&["btree"]) => self.columns(spot, None),
            _ if spot.is_inside(&["with"]) => vec![],
            1 if starts_item => self.headings(spot),
            depth if depth == 1 || spot.follows(&[":"]) => TYPES.map(|name| Completion::new(name, Kind::Type)).into(),
            0 if spot.before.len() > 2 && is_any(&spot.before[0], &["table", "stream"]) => {
                keywords(&["SOURCE", "AS", "BTREE", "MEMORY", "WITH"])
            }
            _ => vec![],
        }
    }
}
