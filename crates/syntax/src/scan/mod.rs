//! Splits a file into chunks of one statement each, and finds the names in them without parsing.
//!
//! A chunk holds the comments before its statement and those after it on the same line. Scanning from a chunk's start
//! needs no earlier text, and where a chunk ends depends only on the first two tokens after it.

mod outline;

use exl_model::diagnostic::Namespace;
use exl_model::names;

pub use self::outline::{Mention, Outline, Parts, Written, outline};
pub(crate) use self::outline::{is_called_definition, misspelt_keyword};
use crate::lexer::{self, Kind, Token};

pub(crate) const STATEMENT_KEYWORDS: [&str; 8] =
    ["cube", "mapping", "param", "def", "output", "assert", "warn", "test"];
pub(crate) const JOINING_KEYWORDS: [&str; 9] =
    ["from", "where", "combine", "with", "within", "group", "and", "then", "else"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    Assignment,
    Cube,
    Mapping,
    Param,
    Def,
    Output,
    Assertion,
    Test,
    /// Only comments, or text that starts no statement.
    Other,
}

impl Head {
    fn of_keyword(word: &str) -> Option<Head> {
        Some(match word {
            "cube" => Head::Cube,
            "mapping" => Head::Mapping,
            "param" => Head::Param,
            "def" => Head::Def,
            "output" => Head::Output,
            "assert" | "warn" => Head::Assertion,
            "test" => Head::Test,
            _ => return None,
        })
    }

    /// The namespace of the name that such a statement defines.
    pub fn namespace(self) -> Option<Namespace> {
        match self {
            Head::Assignment | Head::Cube | Head::Param => Some(Namespace::Cube),
            Head::Mapping | Head::Def => Some(Namespace::Function),
            Head::Assertion | Head::Test => Some(Namespace::Check),
            Head::Output | Head::Other => None,
        }
    }
}

/// The chunks of a text, which cover all of it.
pub fn split(text: &str) -> Vec<&str> {
    let mut chunks = Vec::new();
    for_each_chunk(text, |chunk, _| chunks.push(chunk));
    chunks
}

/// Shows each chunk with its tokens of code, whose positions are in the whole text.
pub fn for_each_chunk<'a>(text: &'a str, mut visit: impl FnMut(&'a str, &[Token<'a>])) {
    let mut start = 0;
    let mut code: Vec<Token> = Vec::new();
    let mut depth = 0usize;
    // The first line break after the previous token of code, where the next chunk would start.
    let mut line_end = None;
    let mut gap_start = 0;
    // Until a keyword or `:=` has opened the statement, words on one line are a name that lacks its backticks.
    let mut is_opened = false;
    let mut tokens = lexer::tokens(text);
    while let Some(token) = tokens.next() {
        if token.breaks_before > 0 && line_end.is_none() {
            line_end = Some(after_line_break(text, gap_start));
        }
        gap_start = token.end();
        if token.kind == Kind::Comment {
            continue;
        }
        if let Some(previous) = code.last() {
            let next = || tokens.clone().find(|next| next.kind != Kind::Comment);
            let is_assigned = || next().is_some_and(|next| next.text == ":=");
            let after_statement = depth == 0 && (previous.ends_operand() || previous.text == "..");
            let opens_line = line_end.is_some();
            let starts_statement = match token.kind {
                _ if previous.text == ";" && depth == 0 => token.text != ";",
                _ if !is_opened && !opens_line => false,
                Kind::Keyword => (opens_line || after_statement) && Head::of_keyword(token.text).is_some(),
                Kind::Name if opens_line && after_statement => !is_misspelt_clause(&token, next()),
                Kind::Name => (opens_line || after_statement) && is_assigned(),
                Kind::Number => opens_line && after_statement,
                Kind::String => opens_line && after_statement && !previous.text.eq_ignore_ascii_case("table"),
                Kind::Invalid => opens_line && after_statement,
                _ => false,
            };
            if starts_statement {
                let end = line_end.unwrap_or(previous.end());
                visit(&text[start..end], &code);
                code.clear();
                (start, depth, is_opened) = (end, 0, false);
            }
        }
        is_opened |= token.text == ":=" || (code.is_empty() && Head::of_keyword(token.text).is_some());
        match token.text {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        code.push(token);
        line_end = None;
    }
    visit(&text[start..], &code);
}

/// A line such as `WHERE unit = …` goes on with the statement before it, so that the slip is one mistake.
fn is_misspelt_clause(word: &Token, next: Option<Token>) -> bool {
    let is_operand = |next: Token| next.breaks_before == 0 && (next.kind != Kind::Symbol || next.text == "(");
    next.is_some_and(is_operand) && names::nearest(word.text, JOINING_KEYWORDS).is_some()
}

fn after_line_break(text: &str, from: usize) -> usize {
    let at = from + text[from..].find(['\n', '\r']).unwrap_or_default();
    at + if text[at..].starts_with("\r\n") { 2 } else { 1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_with_their_statement() {
        let text = "A := 1 // one\r\n\r\n/// Two.\r\nB := 2; C := 3 D := 4\n";
        assert_eq!(split(text), ["A := 1 // one\r\n", "\r\n/// Two.\r\nB := 2;", " C := 3", " D := 4\n"]);
    }

    #[test]
    fn an_open_bracket_does_not_spoil_the_rest() {
        assert_eq!(split("A := (B +\nC := 1\noutput C"), ["A := (B +\n", "C := 1\n", "output C"]);
    }

    #[test]
    fn statements_span_lines_and_hide_in_comments() {
        let text = "A := sum(B,\n  group by k) +\n  C /*\nD := 1 */ * \"\" \n";
        assert_eq!(split(text), [text]);
    }
}
