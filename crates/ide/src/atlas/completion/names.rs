//! The items that come from the file's declarations and from its data.

use exl_analysis::atlas::{Symbol, SymbolKind};
use exl_analysis::facts::Facts;
use exl_model::atlas::{BUILTINS, TIME_COLUMN};
use exl_model::source::Input;
use exl_syntax::atlas::ast::same_name;
use exl_syntax::atlas::tokens::{is_any, unquoted, written};
use exl_syntax::lexer::{Kind as TokenKind, Token};

use super::keywords;
use super::spot::Spot;
use crate::atlas::hover::BUILT_IN_NAMES;
use crate::atlas::{Document, kind};
use crate::types::{Completion, Kind};

const VALUE_KEYWORDS: [&str; 7] = ["CASE", "NOT", "NULL", "EXISTS", "CAST", "TIMESTAMP", "SELECT"];

fn built_in(name: &str, kind: Kind) -> impl Iterator<Item = Completion> {
    let found = BUILT_IN_NAMES.iter().filter(move |(own, _)| *own == name);
    found.map(move |(name, text)| Completion::new(*name, kind).with_documentation(*text))
}

impl Document<'_> {
    /// The columns of the file that a declaration reads.
    pub(super) fn headings(&self, spot: &Spot<'_>) -> Vec<Completion> {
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
            matches!(symbol.kind, SymbolKind::Table | SymbolKind::Stream)
                && (symbol.parent.is_none() || symbol.parent == spot.routine)
        };
        let mut tables: Vec<&Symbol> = self.names().all.iter().filter(is_visible).collect();
        tables.sort_by_key(|table| table.parent.is_none());
        tables
    }

    pub(super) fn tables(&self, spot: &Spot<'_>) -> Vec<Completion> {
        let mut items: Vec<Completion> = self.visible_tables(spot).into_iter().map(|table| self.item(table)).collect();
        if spot.follows(&["into"]) {
            items.extend(built_in("RETURN", Kind::Table).filter(|_| spot.routine.is_some()));
        } else if !spot.follows(&["update"]) {
            items.extend(built_in("EXPIRED", Kind::Table).filter(|_| spot.is_in_revise));
            items.push(Completion::keyword("TABLE").with_snippet("TABLE($0)"));
        }
        items
    }

    pub(super) fn routines(&self, are_functions: bool) -> Vec<Completion> {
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
    pub(super) fn columns(&self, spot: &Spot<'_>, wanted: Option<&str>) -> Vec<Completion> {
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
                items.extend((relation.kind == SymbolKind::Stream).then(|| Completion::new(TIME_COLUMN, Kind::Field)));
            } else if same_name(&name, "EXPIRED") {
                items.extend(self.parameters(spot));
            } else if is_any(previous, &["as"]) && token.kind == TokenKind::Name && wanted.is_none() {
                items.push(Completion::new(name.as_str(), Kind::Local).with_insert(token.text));
            }
        }
        // A name that is no table's is that of a subquery.
        if items.is_empty() && wanted.is_some() { self.columns(spot, None) } else { items }
    }

    pub(super) fn values(&self, spot: &Spot<'_>) -> Vec<Completion> {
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
