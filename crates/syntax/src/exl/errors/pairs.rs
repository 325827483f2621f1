//! Tokens that cannot follow each other.

use exl_model::diagnostic::{Diagnostic, Edit, Span};
use exl_model::names;

use super::{reserved, with_keyword};
use crate::errors::{double_equals, error, foreign_comment, replace};
use crate::lexer::{Kind, Token};
use crate::scan::STATEMENT_KEYWORDS;

/// Nothing if the token at `index` can follow the one before it.
pub(super) fn explain(tokens: &[Token], index: usize, in_brackets: bool) -> Option<Diagnostic> {
    let (previous, token) = (&tokens[index - 1], &tokens[index]);
    if previous.ends_operand() {
        return after_operand(tokens, index, in_brackets);
    }
    let both = Span::new(previous.start, token.end());
    match (previous.text, token.text) {
        _ if starts_operand(token) && previous.text != "group" => None,
        ("(" | "," | "..", ")") | ("..", ",") | ("not", "in") | ("group", "by" | "except") => None,
        ("(" | ",", "group" | "within" | "complete") | ("by" | "except", "complete") => None,
        ("=", "=") => Some(double_equals(previous, token)),
        ("=", ">") => Some(replace(both, "this comparison is written `>=`", ">=")),
        ("=", "<") => Some(replace(both, "this comparison is written `<=`", "<=")),
        ("*", "*") if previous.end() == token.start => Some(replace(both, "a power is written `^`", "^")),
        ("group", _) if token.text.eq_ignore_ascii_case("by") => capitals(tokens, token),
        ("group", _) if is_used_as_name(tokens, index - 1) => Some(reserved(previous)),
        ("group", _) => Some(error(previous.span(), "expected `by` or `except` after `group`")),
        _ if let Some(error) = dashes(tokens, index) => Some(error),
        (_, "by") if !is_used_as_name(tokens, index) => {
            Some(replace(token.span(), "groups are listed after `group by`", "group by"))
        }
        _ if token.kind == Kind::Keyword && is_used_as_name(tokens, index) => Some(reserved(token)),
        _ => {
            let message =
                format!("expected {} after `{}`, but found `{}`", wanted_after(previous), previous.text, token.text);
            Some(error(token.span(), message))
        }
    }
}

fn after_operand(tokens: &[Token], index: usize, in_brackets: bool) -> Option<Diagnostic> {
    let (previous, token) = (&tokens[index - 1], &tokens[index]);
    if let Some(error) = grouped_digits(tokens, index, in_brackets) {
        return Some(error);
    }
    if token.text == "group" && in_brackets {
        let comma = Edit::insert(previous.end(), ",");
        return Some(error(token.span(), "expected a comma before `group`").with_fix("Add a comma", vec![comma]));
    }
    let is_table = previous.text.eq_ignore_ascii_case("table") && token.kind == Kind::String;
    if !matches!(token.kind, Kind::Name | Kind::Number | Kind::String) || is_table {
        return None;
    }
    if previous.text.eq_ignore_ascii_case("groupby") || previous.text.eq_ignore_ascii_case("group_by") {
        return Some(replace(previous.span(), "groups are listed after `group by`", "group by"));
    }
    let known = capitals(tokens, previous).or_else(|| capitals(tokens, token)).or_else(|| dashes(tokens, index));
    known.or_else(|| {
        let wanted = if in_brackets { "a comma or an operator" } else { "an operator" };
        let found = error(token.span(), format!("expected {wanted} before `{}`", token.text));
        Some(match token.text.to_lowercase().as_str() {
            "is" => found.with_help("there are no nulls; ask whether a cube has a value with `defined(X)`"),
            "between" => found.with_help("write the two comparisons: `t >= first and t <= last`"),
            _ => with_keyword(found, token),
        })
    })
}

/// `1 000`, `1_000`, and `1,5` outside brackets.
fn grouped_digits(tokens: &[Token], index: usize, in_brackets: bool) -> Option<Diagnostic> {
    let (previous, token) = (&tokens[index - 1], &tokens[index]);
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let last = match tokens.get(index + 1) {
        _ if previous.kind != Kind::Number => return None,
        Some(next) if token.text == "," && !in_brackets && next.kind == Kind::Number && next.start == token.end() => {
            next
        }
        _ if token.text.len() >= 3 && is_digits(token.text) && !in_brackets => token,
        _ => return None,
    };
    let found =
        error(Span::new(previous.start, last.end()), "a number has no separators, and its decimal mark is a point");
    Some(found.with_help("write it as in `1234.5`"))
}

/// A keyword in the wrong case. The fix also mends the others in the statement.
fn capitals(tokens: &[Token], token: &Token) -> Option<Diagnostic> {
    let lowered = |token: &Token| {
        let word = token.text.to_lowercase();
        let is_keyword =
            token.kind == Kind::Name && names::is_reserved(&word) && !STATEMENT_KEYWORDS.contains(&word.as_str());
        is_keyword.then(|| Edit::replace(token.span(), word))
    };
    let found = error(token.span(), format!("keywords are in lower case: `{}`", lowered(token)?.text));
    Some(found.with_fix("Write the keywords in lower case", tokens.iter().filter_map(lowered).collect()))
}

/// A comment of SQL's kind on the line of the token at `index`, no later than it.
pub(super) fn dashes(tokens: &[Token], index: usize) -> Option<Diagnostic> {
    let before = tokens.get(..=index)?;
    let line = &before[before.iter().rposition(|token| token.breaks_before > 0).unwrap_or_default()..];
    let pair =
        line.windows(2).find(|pair| pair[0].text == "-" && pair[1].text == "-" && pair[0].end() == pair[1].start)?;
    Some(foreign_comment(Span::new(pair[0].start, pair[1].end()), "//"))
}

fn starts_operand(token: &Token) -> bool {
    matches!(token.kind, Kind::Name | Kind::Number | Kind::String)
        || matches!(token.text, "(" | "-" | "+" | "not" | "if")
}

fn is_used_as_name(tokens: &[Token], index: usize) -> bool {
    let is_declared = index == 1 && tokens[0].kind == Kind::Keyword && tokens[1].text != "from";
    is_declared || tokens.get(index + 1).is_none_or(|next| next.kind == Kind::Symbol && next.text != "(")
}

pub(super) fn wanted_after(token: &Token) -> &'static str {
    match token.text {
        "by" | "except" | "complete" => "a dimension",
        "from" => "a path, a table or `values (…)`",
        "where" | "if" | "and" | "or" | "not" => "a condition",
        "combine" => "an aggregate",
        "with" => "options in brackets",
        "group" => "`by` or `except`",
        "->" | "as" => "a name",
        word if STATEMENT_KEYWORDS.contains(&word) => "a name",
        _ => "a value",
    }
}
