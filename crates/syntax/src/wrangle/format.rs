//! The formatter. Like EXL's, it settles spaces and indentation and keeps the author's line breaks.

use super::tokens;
use crate::layout::{Statement, lay_out};
use crate::lexer::{Kind, Token};

pub fn format(text: &str) -> String {
    let file = super::parse(text);
    let statements = file.statements.iter().map(|it| Statement { span: it.span, is_broken: it.error().is_some() });
    lay_out(text, &tokens::tokens(text), statements, is_spaced)
}

/// Whether a space goes between the code so far and the next token on the same line.
fn is_spaced(before: &[Token], token: &Token) -> bool {
    let Some((previous, earlier)) = before.split_last() else { return true };
    match (previous.text, token.text) {
        (_, "," | ")" | ";" | "..") | ("(" | "..", _) => false,
        (word, "(") if previous.kind == Kind::Name => word == "with",
        ("-", _) => earlier.last().is_some_and(Token::ends_operand),
        _ => true,
    }
}
