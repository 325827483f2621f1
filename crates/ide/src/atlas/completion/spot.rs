//! The cursor among the tokens of a statement.

use exl_analysis::atlas::SymbolId;
use exl_syntax::atlas::ast::{ItemKind, Phase};
use exl_syntax::atlas::tokens::is_any;
use exl_syntax::lexer::{Kind as TokenKind, Token};

use crate::atlas::{Document, all_items};

fn ends_statement(token: &Token) -> bool {
    matches!(token.text, ";" | "{" | "}")
}

/// Where the cursor is.
pub(super) struct Spot<'t> {
    /// The statement's tokens up to the cursor, and all of them.
    pub before: Vec<Token<'t>>,
    pub whole: Vec<Token<'t>>,
    /// The positions in `before` of the brackets that are open.
    pub open: Vec<usize>,
    pub braces: usize,
    pub routine: Option<SymbolId>,
    pub is_in_revise: bool,
}

impl Spot<'_> {
    pub fn follows(&self, words: &[&str]) -> bool {
        self.before.last().is_some_and(|token| is_any(token, words))
    }

    /// Whether the innermost open bracket comes after one of these.
    pub fn is_inside(&self, words: &[&str]) -> bool {
        self.open.last().is_some_and(|at| *at > 0 && is_any(&self.before[at - 1], words))
    }

    pub fn is_in_from(&self) -> bool {
        let mut depth = 0;
        let own_level = self.before[self.open.last().map_or(0, |at| at + 1)..].iter().filter(|token| {
            depth += i32::from(matches!(token.text, "(" | "[")) - i32::from(matches!(token.text, ")" | "]"));
            depth == 0 && is_any(token, &["select", "from", "where", "by", "having", "set", "values"])
        });
        own_level.last().is_some_and(|clause| is_any(clause, &["from"]))
    }
}

impl Document<'_> {
    pub(super) fn spot<'t>(&self, all: &[Token<'t>], mut before: Vec<Token<'t>>, offset: usize) -> Spot<'t> {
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
}
