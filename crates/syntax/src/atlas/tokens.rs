//! The tokens of an ATLaS file. They cope with any text.

use std::borrow::Cow;

use exl_model::{Name, names};

use crate::lexer::{self, Kind, Token};

/// The words that need quotes to be names. The grammar has the same list.
pub const RESERVED: [&str; 34] = [
    "SELECT",
    "DISTINCT",
    "FROM",
    "WHERE",
    "GROUP",
    "HAVING",
    "ORDER",
    "LIMIT",
    "UNION",
    "INTERSECT",
    "EXCEPT",
    "JOIN",
    "ON",
    "AS",
    "AND",
    "OR",
    "NOT",
    "IN",
    "IS",
    "LIKE",
    "BETWEEN",
    "EXISTS",
    "CASE",
    "WHEN",
    "THEN",
    "ELSE",
    "NULL",
    "INSERT",
    "INTO",
    "VALUES",
    "UPDATE",
    "SET",
    "DELETE",
    "TABLE",
];

pub const STATEMENT_KEYWORDS: [&str; 8] =
    ["SELECT", "INSERT", "UPDATE", "DELETE", "TABLE", "STREAM", "AGGREGATE", "FUNCTION"];

pub fn is_reserved(word: &str) -> bool {
    let initial = word.as_bytes().first().map(u8::to_ascii_uppercase);
    // The lexer asks about every word, and few pass the first test.
    RESERVED.iter().any(|reserved| Some(reserved.as_bytes()[0]) == initial && reserved.eq_ignore_ascii_case(word))
}

/// Whether a token is one of these words, in any case.
pub fn is_any(token: &Token, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(token.text))
}

/// Every token, comments included.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    lexer::tokens_by(text, first_token).collect()
}

pub fn code_tokens(text: &str) -> Vec<Token<'_>> {
    lexer::tokens_by(text, first_token).filter(|token| token.kind != Kind::Comment).collect()
}

fn first_token(text: &str) -> Option<(Kind, usize)> {
    let bytes = text.as_bytes();
    Some(match bytes {
        [b'-', b'-', ..] => (Kind::Comment, lexer::line_length(bytes)),
        [b'\'', ..] => lexer::string(bytes),
        [b'|', b'|', ..] => (Kind::Symbol, 2),
        [b'/', b'/', ..] => (Kind::Invalid, lexer::line_length(bytes)),
        [b'{' | b'}' | b'[' | b']' | b'%' | b'-' | b':', ..] => (Kind::Symbol, 1),
        _ => match lexer::first_token(text)? {
            (Kind::Invalid, 1) if bytes[0] == b'.' => (Kind::Symbol, 1),
            (Kind::Name | Kind::Keyword | Kind::String, length) => {
                (if is_reserved(&text[..length]) { Kind::Keyword } else { Kind::Name }, length)
            }
            other => other,
        },
    })
}

/// The name or the text that a token stands for.
pub fn unquoted(token: &str) -> Name {
    match token.as_bytes() {
        [b'\'', .., b'\''] => lexer::normalized(&token[1..token.len() - 1].replace("''", "'")),
        [b'"', .., b'"'] => lexer::normalized(&lexer::text_of(token)),
        _ => lexer::name_of(token),
    }
}

/// A name as it is written in a program: in double quotes, unless it is a plain identifier.
pub fn written(name: &str) -> Cow<'_, str> {
    let is_plain = name.starts_with(names::is_name_start) && name.chars().all(names::is_name_part);
    if is_plain && !is_reserved(name) { name.into() } else { names::quoted(name).into() }
}
