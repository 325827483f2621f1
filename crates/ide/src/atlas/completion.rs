//! Completion. The statement being typed seldom parses, so its tokens tell what fits and which tables it reads.

use exl_analysis::atlas::{Symbol, SymbolId, SymbolKind};
use exl_analysis::facts::Facts;
use exl_model::atlas::{BUILTINS, TIME_COLUMN};
use exl_model::source::Input;
use exl_syntax::atlas::ast::{ItemKind, Phase, same_name};
use exl_syntax::atlas::tokens::{self, STATEMENT_KEYWORDS, is_any, unquoted, written};
use exl_syntax::lexer::{Kind as TokenKind, Token};

use super::hover::{BUILT_IN_NAMES, phase_documentation};
use super::{Document, all_items, kind};
use crate::completing::{inside_string, path_completions, replaced, source_options, up_to_cursor};
use crate::types::{Completion, Completions, Kind};

const TYPES: [&str; 5] = ["Int", "Real", "Text", "Timestamp", "Char"];
const VALUE_KEYWORDS: [&str; 7] = ["CASE", "NOT", "NULL", "EXISTS", "CAST", "TIMESTAMP", "SELECT"];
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

fn built_in(name: &str, kind: Kind) -> impl Iterator<Item = Completion> {
    let found = BUILT_IN_NAMES.iter().filter(move |(own, _)| *own == name);
    found.map(move |(name, text)| Completion::new(*name, kind).with_documentation(*text))
}

fn ends_statement(token: &Token) -> bool {
    matches!(token.text, ";" | "{" | "}")
}

/// Where the cursor is.
struct Spot<'t> {
    /// The statement's tokens up to the cursor, and all of them.
    before: Vec<Token<'t>>,
    whole: Vec<Token<'t>>,
    /// The positions in `before` of the brackets that are open.
    open: Vec<usize>,
    braces: usize,
    routine: Option<SymbolId>,
    is_in_revise: bool,
}

impl Spot<'_> {
    fn follows(&self, words: &[&str]) -> bool {
        self.before.last().is_some_and(|token| is_any(token, words))
    }

    /// Whether the innermost open bracket comes after one of these.
    fn is_inside(&self, words: &[&str]) -> bool {
        self.open.last().is_some_and(|at| *at > 0 && is_any(&self.before[at - 1], words))
    }

    fn is_in_from(&self) -> bool {
        let mut depth = 0;
        let own_level = self.before[self.open.last().map_or(0, |at| at + 1)..].iter().filter(|token| {
            depth += i32::from(matches!(token.text, "(" | "[")) - i32::from(matches!(token.text, ")" | "]"));
            depth == 0 && is_any(token, &["select", "from", "where", "by", "having", "set", "values"])
        });
        own_level.last().is_some_and(|clause| is_any(clause, &["from"]))
    }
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
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| seen.insert(item.label.clone()));
        Some(Completions { span: replaced(current, offset), items, ..Completions::default() })
    }

    fn spot<'t>(&self, all: &[Token<'t>], mut before: Vec<Token<'t>>, offset: usize) -> Spot<'t> {
        let count = |brace: &str| before.iter().filter(|token| token.text == brace).count();
        let braces = count("{").saturating_sub(count("}"));
        before.drain(..before.iter().rposition(ends_statement).map_or(0, |end| end + 1));
        let start = before.first().map_or(offset, |first| first.start);
        let rest = all.iter().filter(|token| token.start >= start && token.kind != TokenKind::Comment);
        let whole = rest.take_while(|token| !ends_statement(token)).copied().collect();
        let mut open = vec![];
        for (position, token) in before.iter().enumerate() {
            match token.text {
                "(" | "[" => open.push(position),
                ")" | "]" => drop(open.pop()),
                _ => {}
            }
        }
        let (mut routine, mut is_in_revise) = (None, false);
        for item in all_items(&self.file.syntax.items).into_iter().filter(|item| item.span.start < offset && braces > 0)
        {
            match &item.kind {
                ItemKind::Routine(own) => {
                    (routine, is_in_revise) = (self.names().at(own.name.span.start).map(|own| own.symbol), false)
                }
                ItemKind::Block(block) => is_in_revise = block.labels.iter().any(|(phase, _)| *phase == Phase::Revise),
                _ => {}
            }
        }
        Spot { before, whole, open, braces, routine, is_in_revise }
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
            _ if spot.follows(&["as"]) => {
                if is_declaration {
                    keywords(&["VALUES", "SELECT"])
                } else {
                    vec![]
                }
            }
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

    /// The columns of the file that a declaration reads.
    fn headings(&self, spot: &Spot<'_>) -> Vec<Completion> {
        let is_written = |text: &str| spot.whole.iter().any(|token| same_name(&unquoted(token.text), text));
        let facts = self.analysis.facts(self.chunk.id);
        let Some(Facts::Headings(sources, found)) = facts.as_deref() else { return vec![] };
        let own = sources
            .iter()
            .zip(found)
            .filter(|(source, _)| matches!(&source.inputs[..], [Input::File { path, .. }] if is_written(path)));
        let headings = own.flat_map(|(_, found)| &found.columns).filter(|heading| !is_written(heading));
        headings.map(|heading| Completion::new(heading, Kind::Field).with_insert(written(heading))).collect()
    }

    fn item(&self, symbol: &Symbol) -> Completion {
        let item = Completion::new(symbol.name.as_str(), kind(symbol)).with_insert(written(&symbol.name));
        item.with_detail(&symbol.detail).with_documentation(self.documentation(symbol))
    }

    /// The local ones first.
    fn visible_tables(&self, spot: &Spot<'_>) -> Vec<&Symbol> {
        let is_visible = |symbol: &&Symbol| {
            symbol.kind == SymbolKind::Table && (symbol.parent.is_none() || symbol.parent == spot.routine)
        };
        let mut tables: Vec<&Symbol> = self.names().all.iter().filter(is_visible).collect();
        tables.sort_by_key(|table| table.parent.is_none());
        tables
    }

    fn tables(&self, spot: &Spot<'_>) -> Vec<Completion> {
        let mut items: Vec<Completion> = self.visible_tables(spot).into_iter().map(|table| self.item(table)).collect();
        if spot.follows(&["into"]) {
            items.extend(built_in("RETURN", Kind::Table).filter(|_| spot.routine.is_some()));
        } else if !spot.follows(&["update"]) {
            items.extend(built_in("EXPIRED", Kind::Table).filter(|_| spot.is_in_revise));
            items.push(Completion::keyword("TABLE").with_snippet("TABLE($0)"));
        }
        items
    }

    fn routines(&self, are_functions: bool) -> Vec<Completion> {
        let is_wanted =
            |symbol: &&Symbol| self.routine(symbol).is_some_and(|routine| routine.is_function == are_functions);
        self.names().all.iter().filter(is_wanted).map(|symbol| self.item(symbol)).collect()
    }

    fn parameters(&self, spot: &Spot<'_>) -> Vec<Completion> {
        let is_own =
            |symbol: &&Symbol| matches!(symbol.kind, SymbolKind::Parameter(_)) && symbol.parent == spot.routine;
        self.names().all.iter().filter(is_own).map(|symbol| self.item(symbol)).collect()
    }

    /// The columns of the statement's tables, or of the one that goes by this name.
    fn columns(&self, spot: &Spot<'_>, wanted: Option<&str>) -> Vec<Completion> {
        let functions =
            self.names().all.iter().filter(|symbol| self.routine(symbol).is_some_and(|routine| routine.is_function));
        let relations: Vec<&Symbol> = self.visible_tables(spot).into_iter().chain(functions).collect();
        let has_query =
            spot.whole.iter().any(|token| is_any(token, &["select"]) && spot.before.iter().any(|seen| seen == token));
        let mut items = vec![];
        for (position, token) in spot.whole.iter().enumerate().skip(1) {
            let (name, previous) = (unquoted(token.text), &spot.whole[position - 1]);
            let is_called = |wanted: &str| {
                same_name(&name, wanted)
                    || alias(&spot.whole[position + 1..]).is_some_and(|alias| same_name(&alias, wanted))
            };
            if previous.text == "." || has_query && is_any(previous, &["into"]) || !wanted.is_none_or(is_called) {
                continue;
            }
            if let Some(relation) = relations.iter().find(|relation| same_name(&relation.name, &name)) {
                items.extend(relation.columns.iter().map(|column| self.item(&self.names().all[*column])));
                items.extend(relation.detail.starts_with("STREAM").then(|| Completion::new(TIME_COLUMN, Kind::Field)));
            } else if same_name(&name, "EXPIRED") {
                items.extend(self.parameters(spot));
            } else if is_any(previous, &["as"]) && token.kind == TokenKind::Name && wanted.is_none() {
                items.push(Completion::new(name.as_str(), Kind::Local).with_insert(token.text));
            }
        }
        // A name that is no table's is that of a subquery.
        if items.is_empty() && wanted.is_some() { self.columns(spot, None) } else { items }
    }

    fn values(&self, spot: &Spot<'_>) -> Vec<Completion> {
        let mut items = [self.columns(spot, None), self.parameters(spot)].concat();
        // A query's list is typed before its `FROM`, so any table's columns may be meant.
        let has = |word| spot.whole.iter().any(|token| is_any(token, &[word]));
        if has("select") && !has("from") {
            let columns = self.visible_tables(spot).into_iter().flat_map(|table| &table.columns);
            items.extend(columns.map(|column| self.item(&self.names().all[*column])));
        }
        items.extend(self.routines(false));
        items.extend(built_in("SQLCODE", Kind::Local));
        items.extend(BUILTINS.iter().map(|info| {
            Completion::new(info.name, Kind::Function)
                .with_detail(info.signature())
                .with_documentation(info.documentation)
        }));
        items.extend(keywords(&VALUE_KEYWORDS));
        items
    }
}

/// The alias in the tokens after the name of a table or a function.
fn alias(mut rest: &[Token]) -> Option<exl_model::Name> {
    if rest.first()?.text == "(" {
        let mut depth = 1;
        let end = rest.iter().position(|token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth == 0
        })?;
        rest = &rest[end + 1..];
    }
    let name = rest.iter().find(|token| !is_any(token, &["as"]))?;
    (name.kind == TokenKind::Name).then(|| unquoted(name.text))
}
