//! The tokens of a wrangle file, and where its statements start. Both cope with any text.

use std::ops::Range;

use crate::lexer::{self, Kind, Token};

pub const STATEMENT_KEYWORDS: [&str; 4] = ["from", "let", "where", "explode"];
pub const INFIX_KEYWORDS: [&str; 6] = ["iterate", "filter", "and", "or", "then", "else"];

/// EXL's tokens, comments included, with this language's keywords and symbols. A selector is a string that starts
/// with `t`.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    for mut token in lexer::tokens(text) {
        if let Some(previous) = tokens.last_mut().filter(|previous| previous.end() == token.start) {
            let joined = match (previous.text, token.text) {
                ("t", string) if string.starts_with('"') => Some(token.kind),
                ("<", "<") | ("?", "?") => Some(Kind::Symbol),
                _ => None,
            };
            if let Some(kind) = joined {
                *previous = Token { kind, text: &text[previous.start..token.end()], ..*previous };
                continue;
            }
        }
        token.kind = match token.kind {
            Kind::Name | Kind::Keyword if is_reserved(token.text) => Kind::Keyword,
            Kind::Keyword => Kind::Name,
            Kind::Invalid if token.text == "%" => Kind::Symbol,
            kind => kind,
        };
        tokens.push(token);
    }
    tokens
}

pub fn code_tokens(text: &str) -> Vec<Token<'_>> {
    tokens(text).into_iter().filter(|token| token.kind != Kind::Comment).collect()
}

fn is_reserved(word: &str) -> bool {
    STATEMENT_KEYWORDS.contains(&word) || INFIX_KEYWORDS.contains(&word) || matches!(word, "if" | "not")
}

pub fn is_selector(token: &Token) -> bool {
    token.text.starts_with("t\"")
}

pub fn is_string(token: &Token) -> bool {
    token.kind == Kind::String && !is_selector(token)
}

/// Cuts tokens that hold no comment into statements. A `;` belongs to none.
pub fn statements(text: &str, code: &[Token]) -> Vec<Range<usize>> {
    let is_closed = closed_brackets(code);
    let mut statements: Vec<Range<usize>> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for (index, token) in code.iter().enumerate() {
        if token.text == ";" && open.is_empty() {
            continue;
        }
        let previous = index.checked_sub(1).map_or("", |before| code[before].text);
        let next = code.get(index + 1).map_or("", |next| next.text);
        let is_at_margin = text[..token.start].ends_with(['\n', '\r']);
        let starts = match open.last() {
            _ if token.kind == Kind::Keyword => STATEMENT_KEYWORDS.contains(&token.text),
            Some(_) if next != "<<" => false,
            // Inside a bracket that is never closed, the layout tells a struct's field from the next attribute.
            Some(&bracket) => !is_closed[bracket] && (is_at_margin || !matches!(previous, "(" | ",")),
            None if previous == "let" => false,
            None => next == "<<" || (is_at_margin && index > 0 && is_stray(&code[index - 1], token)),
        };
        match statements.last_mut() {
            Some(statement) if !starts && statement.end == index => statement.end += 1,
            _ => {
                statements.push(index..index + 1);
                open.clear();
            }
        }
        match token.text {
            "(" => open.push(index),
            ")" => drop(open.pop()),
            _ => {}
        }
    }
    statements
}

/// Whether a token cannot go on with the statement before it, as when a new one is being typed.
fn is_stray(previous: &Token, token: &Token) -> bool {
    previous.ends_operand()
        && !matches!(token.kind, Kind::Symbol | Kind::Keyword)
        && !matches!(token.text, "at" | "with")
        && previous.text != "at"
}

/// For each token, whether it is a `(` that is closed before the next statement keyword.
fn closed_brackets(code: &[Token]) -> Vec<bool> {
    let mut is_closed = vec![false; code.len()];
    let mut open = Vec::new();
    for (index, token) in code.iter().enumerate() {
        match token.text {
            "(" => open.push(index),
            ")" => open.pop().into_iter().for_each(|opening| is_closed[opening] = true),
            word if STATEMENT_KEYWORDS.contains(&word) => open.clear(),
            _ => {}
        }
    }
    is_closed
}
