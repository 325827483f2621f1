//! Cuts a file into routines, blocks and statements by its tokens, and has the grammar parse each statement.

use exl_model::diagnostic::{Diagnostic, Edit, Place, Span};
use exl_model::names;
use tree_sitter::Parser;

use super::ast::{Block, File, Item, ItemKind, Label, Phase};
use super::lower;
use super::tokens::{self, is_any};
use crate::errors::{closes_nothing, error, replace};
use crate::lexer::{Kind, Token};
use crate::reuse::{Shift, Unchanged};
use crate::{comments, tree};

/// Where an item ends depends on at most so many tokens after it.
const LOOKAHEAD: usize = 3;

pub fn parse(text: &str) -> File {
    reparse(text, "", &File::default())
}

/// Gives what `parse` would, and takes from an earlier text's tree the top-level items that are unchanged.
pub fn reparse(text: &str, earlier_text: &str, earlier: &File) -> File {
    let parser = tree::parser(tree_sitter_exl::ATLAS);
    let (code, unchanged) = (tokens::code_tokens(text), Unchanged::between(earlier_text, text));
    let mut cutter = Cutter { text, code: &code, at: 0, parser, errors: vec![], earlier, unchanged };
    let items = cutter.items(Level::File);
    cutter.errors.sort_by_key(|error| error.span);
    File { items, errors: cutter.errors }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    File,
    Routine,
    Block,
}

struct Cutter<'a> {
    text: &'a str,
    code: &'a [Token<'a>],
    at: usize,
    parser: Parser,
    errors: Vec<Diagnostic>,
    earlier: &'a File,
    unchanged: Unchanged,
}

impl<'a> Cutter<'a> {
    fn word(&self, index: usize) -> &'a str {
        self.code.get(index).map_or("", |token| token.text)
    }

    /// Whether one of these keywords, a name and a bracket are here.
    fn declares(&self, index: usize, keywords: &[&str]) -> bool {
        matches!(&self.code[index..], [keyword, name, bracket, ..]
            if is_any(keyword, keywords) && name.kind == Kind::Name && bracket.text == "(")
    }

    fn starts_routine(&self, index: usize) -> bool {
        self.declares(index, &["aggregate", "function"])
    }

    fn starts_label(&self, index: usize) -> bool {
        let (next, after) = (self.word(index + 1), self.word(index + 2));
        match Phase::named(self.word(index)) {
            Some(_) => next == "{" || next == ":" && !matches!(self.word(index.wrapping_sub(1)), "(" | ","),
            None => {
                self.code[index].kind == Kind::Name && next == ":" && (after == "{" || Phase::named(after).is_some())
            }
        }
    }

    fn items(&mut self, level: Level) -> Vec<Item> {
        let mut items = vec![];
        while let Some(token) = self.code.get(self.at) {
            let first = self.at;
            let kind = match token.text {
                ";" => {
                    self.at += 1;
                    continue;
                }
                "}" if level == Level::File => {
                    if self.errors.is_empty() {
                        self.errors.push(closes_nothing(token));
                    }
                    self.at += 1;
                    continue;
                }
                "}" => break,
                _ if self.starts_routine(first) && level != Level::File => break,
                _ if self.starts_label(first) && level == Level::Block => break,
                _ if self.starts_label(first) => self.block(),
                _ if level == Level::File
                    && let Some(kind) = self.reused() =>
                {
                    kind
                }
                _ => self.statement(level),
            };
            let (documentation, allowed) = self.comments_before(first);
            items.push(Item { kind, span: Span::new(token.start, self.end()), documentation, allowed });
        }
        items
    }

    /// Takes the earlier tree's item, if one that had no mistake starts here and the edit is clear of it.
    fn reused(&mut self) -> Option<ItemKind> {
        let (File { items, errors }, start) = (self.earlier, self.code[self.at].start);
        let earlier_start = self.unchanged.earlier_start(self.code[self.at].span())?;
        let item = &items[items.binary_search_by_key(&earlier_start, |item| item.span.start).ok()?];
        let next_error = errors.get(errors.partition_point(|error| error.span.start < earlier_start));
        if matches!(item.kind, ItemKind::Block(_)) || next_error.is_some_and(|error| error.span.start <= item.span.end)
        {
            return None;
        }
        let end = start + item.span.range().len();
        let next = self.at + self.code[self.at..].iter().take_while(|token| token.start < end).count();
        // With one more token, the last that counts cannot have been cut short.
        let horizon = self.code.get(next + LOOKAHEAD).map_or(self.text.len() + 1, Token::end);
        self.unchanged.earlier_start(Span::new(start, horizon))?;
        let mut kind = item.kind.clone();
        kind.shift(start as isize - earlier_start as isize);
        self.at = next;
        Some(kind)
    }

    /// The end of the last token that was taken.
    fn end(&self) -> usize {
        self.code[self.at - 1].end()
    }

    fn block(&mut self) -> ItemKind {
        let mut labels = vec![];
        while self.at < self.code.len() && self.starts_label(self.at) {
            let token = &self.code[self.at];
            match Phase::named(token.text) {
                Some(phase) => labels.push((phase, token.span())),
                None => self.errors.push(
                    error(token.span(), format!("`{}` is not a label", token.text))
                        .with_near(names::nearest(token.text, Phase::ALL.map(Phase::name)))
                        .with_help("the labels are INITIALIZE, ITERATE, REVISE and TERMINATE"),
                ),
            }
            let has_colon = self.word(self.at + 1) == ":";
            if !has_colon {
                self.errors.push(replace(token.span(), "a label ends with `:`", &format!("{}:", token.text)));
            }
            self.at += 1 + usize::from(has_colon);
        }
        ItemKind::Block(Block { labels, items: self.body(Level::Block) })
    }

    fn body(&mut self, level: Level) -> Vec<Item> {
        let opening = self.code.get(self.at).filter(|token| token.text == "{");
        if opening.is_none() {
            self.errors.push(error(self.code[self.at - 1].span(), "expected `{` after this"));
        }
        self.at += usize::from(opening.is_some());
        let known_errors = self.errors.len();
        let items = self.items(level);
        match opening {
            _ if self.word(self.at) == "}" => self.at += 1,
            Some(opening) if self.errors.len() == known_errors => self.errors.push(
                error(self.code[self.at - 1].span(), "a `}` is missing")
                    .with_related(Place::Here(opening.span()), "opened here")
                    .with_fix("Add `}`", vec![Edit::insert(self.end(), " }")]),
            ),
            _ => {}
        }
        items
    }

    /// A statement, or a routine's header and its body.
    fn statement(&mut self, level: Level) -> ItemKind {
        let first = self.at;
        let is_routine = is_any(&self.code[first], &["aggregate", "function"]);
        self.take_statement();
        let tokens = &self.code[first..self.at];
        let has_body = self.word(self.at) == "{" && level == Level::File;
        let mut kind = lower::statement(&mut self.parser, self.text, tokens, is_routine).unwrap_or_else(|error| {
            self.errors.push(*error);
            let declares = is_routine || has_body || is_any(&tokens[0], &["table", "stream"]);
            let name = tokens.get(1).filter(|name| declares && name.kind == Kind::Name);
            ItemKind::Broken(name.map(|name| Label { text: tokens::unquoted(name.text), span: name.span() }))
        });
        match &mut kind {
            ItemKind::Routine(routine) if level == Level::File => routine.items = self.body(Level::Routine),
            ItemKind::Broken(_) if has_body => drop(self.body(Level::Routine)),
            ItemKind::Broken(_) => {}
            _ if matches!(self.word(self.at), "" | ";" | "}") => {}
            _ => self.errors.push(
                error(tokens[tokens.len() - 1].span(), "a `;` is missing after this")
                    .with_fix("Add `;`", vec![Edit::insert(self.end(), ";")]),
            ),
        }
        kind
    }

    /// Moves past a statement's tokens. Where its `;` is missing, it ends at whatever can only start another.
    fn take_statement(&mut self) {
        let mut awaits_query = is_any(&self.code[self.at], &["insert"]);
        self.at += 1;
        while let Some(token) = self.code.get(self.at) {
            let previous = &self.code[self.at - 1];
            let continues = awaits_query || is_any(previous, &["(", "as", "union", "all", "intersect", "except"]);
            let ends = matches!(token.text, ";" | "{" | "}")
                || is_any(token, &["insert", "update", "delete"]) && self.starts_change(self.at)
                || is_any(token, &["select"]) && !continues && token.breaks_before > 0
                || self.declares(self.at, &["table", "aggregate", "function"])
                || self.declares(self.at, &["stream"]) && token.breaks_before > 0
                || self.starts_label(self.at) && (token.breaks_before > 0 || Phase::named(token.text).is_some());
            if ends {
                break;
            }
            awaits_query &= !is_any(token, &["select", "values"]);
            self.at += 1;
        }
    }

    fn starts_change(&self, index: usize) -> bool {
        let is = |distance: usize, word: &str| self.word(index + distance).eq_ignore_ascii_case(word);
        is(1, "into") || is(0, "delete") && is(1, "from") || is(2, "set")
    }

    fn comments_before(&self, index: usize) -> (Option<String>, Vec<String>) {
        let start = index.checked_sub(1).map_or(0, |before| self.code[before].end());
        let (mut lines, mut allowed) = (vec![], vec![]);
        for token in tokens::tokens(&self.text[start..self.code[index].start]) {
            if token.breaks_before > 1 {
                lines.clear();
            }
            let Some(line) = token.text.strip_prefix("--") else { continue };
            match comments::allowed_codes(token.text) {
                Some(codes) => allowed.extend(codes),
                None if token.breaks_before == 0 && index > 0 => {}
                None => lines.push(line.trim_start_matches('-').trim()),
            }
        }
        let is_attached = !lines.is_empty() && self.code[index].breaks_before < 2;
        (is_attached.then(|| lines.join("\n")), allowed)
    }
}
