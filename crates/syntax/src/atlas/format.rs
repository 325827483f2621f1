//! The formatter of ATLaS files.

use super::ast::{Item, ItemKind};
use super::tokens::{self, is_any};
use crate::layout::{Statement, lay_out};
use crate::lexer::{Kind, Token};

pub fn format(text: &str) -> String {
    let mut statements = vec![];
    collect_statements(&super::parse(text).items, &mut statements);
    lay_out(text, tokens::tokens(text), statements, is_spaced)
}

fn collect_statements(items: &[Item], statements: &mut Vec<Statement>) {
    for item in items {
        match &item.kind {
            ItemKind::Routine(routine) => collect_statements(&routine.items, statements),
            ItemKind::Block(block) => collect_statements(&block.items, statements),
            kind => statements.push(Statement { span: item.span, is_broken: matches!(kind, ItemKind::Broken(_)) }),
        }
    }
}

fn is_spaced(earlier: &[Token], previous: &Token, token: &Token) -> bool {
    match (previous.text, token.text) {
        ("-", "-") | (".", "." | "..") => true,
        (".", _) | (_, ".") => previous.kind == Kind::Number || token.kind == Kind::Number,
        (_, "," | ")" | "]" | ";" | ":" | "..") | ("(" | "[" | "..", _) => false,
        (_, "(") if is_any(previous, &["table"]) => false,
        (_, "(") if previous.kind == Kind::Name => {
            let follows = |words: &[&str]| earlier.last().is_some_and(|token| is_any(token, words));
            is_any(previous, &["with", "using", "by", "all", "offset"]) || follows(&["into"])
        }
        ("-" | "+", _) => earlier
            .last()
            .is_some_and(|token| token.ends_operand() && !is_any(token, &["by", "offset"]) || is_any(token, &["null"])),
        _ => true,
    }
}
