//! The formatter of wrangle files.

use super::tokens;
use crate::layout::{Statement, lay_out};
use crate::lexer::{Kind, Token};

pub fn format(text: &str) -> String {
    let file = super::parse(text);
    let statements = file.statements.iter().map(|it| Statement { span: it.span, is_broken: it.error().is_some() });
    lay_out(text, tokens::tokens(text), statements, is_spaced)
}

fn is_spaced(earlier: &[Token], previous: &Token, token: &Token) -> bool {
    match (previous.text, token.text) {
        (_, "," | ")" | ";" | "..") | ("(" | "..", _) => false,
        (word, "(") if previous.kind == Kind::Name => word == "with",
        ("-", _) => earlier.last().is_some_and(Token::ends_operand),
        _ => true,
    }
}
