//! Syntax errors in the user's words. The common slips are recognized from tokens, and the grammar catches the rest.

use exl_model::diagnostic::{Code, Diagnostic, Edit, Place};
use exl_model::wrangle::{DEPTH, FunctionInfo};
use exl_model::{limits, names};

use super::tokens::{INFIX_KEYWORDS, STATEMENT_KEYWORDS, is_selector, is_string};
use crate::errors::*;
use crate::lexer::{Kind, Token};

/// The first mistake that shows in a statement's tokens, of which there is at least one.
pub fn in_tokens(tokens: &[Token]) -> Option<Diagnostic> {
    if let Some(token) = tokens.iter().find(|token| token.kind == Kind::Invalid) {
        return Some(invalid(token));
    }
    let is_operator = |token: &&Token| {
        matches!(token.kind, Kind::Symbol | Kind::Keyword) && !matches!(token.text, "(" | ")" | "," | "<<")
    };
    if let Some(token) = tokens.iter().filter(is_operator).nth(DEPTH) {
        let error = Diagnostic::new(Code::Limit, token.span(), format!("a statement has at most {DEPTH} operators"));
        return Some(error.with_help("name a part of it with `let`"));
    }
    in_head(tokens).or_else(|| in_body(tokens))
}

fn invalid(token: &Token) -> Diagnostic {
    let span = token.span();
    match token.text {
        _ if let Some(error) = common_slip(token, "//") => error,
        text if text.starts_with('"') || is_selector(token) => unclosed_text(token, '"'),
        text if text == "'" || text.starts_with(CURLY_QUOTES) => {
            error(span, "text goes in straight double quotes, as in `\"IT\"`")
        }
        "&" => error(span, "`&` is written `and`"),
        "|" => error(span, "`|` is written `or`, and a value goes to a function with `->`"),
        "!" => error(span, "`!` is written `not`"),
        "?" => replace(span, "a default is given with `??`", "??"),
        "." | "[" => error(span, "a path goes inside one selector, as in `t\"lines.[0].price\"`")
            .with_help("to select from a computed value, name it with `let` first"),
        "{" => error(span, "a struct is built as in `struct(\"name\" << value)`"),
        _ => unexpected_character(token),
    }
}

fn in_head(tokens: &[Token]) -> Option<Diagnostic> {
    let first = &tokens[0];
    if matches!(first.text, "from" | "where" | "explode") {
        return None;
    }
    match &tokens[usize::from(first.text == "let")..] {
        [name, arrow, ..] if arrow.text == "<<" => unquoted(name),
        [name, sign, ..] if matches!(sign.text, "=" | ":=" | ":" | "<") && (is_string(name) || first.text == "let") => {
            Some(replace(sign.span(), "an attribute is defined with `<<`", "<<"))
        }
        _ if first.text == "let" || is_string(first) => {
            Some(error(first.span(), "an attribute is defined as in `\"name\" << t\"field\"`"))
        }
        _ => Some(
            starts_no_statement(first)
                .with_near(names::nearest(first.text, STATEMENT_KEYWORDS))
                .with_help("a statement starts with `\"name\" <<`, or with from, let, where or explode"),
        ),
    }
}

fn unquoted(name: &Token) -> Option<Diagnostic> {
    let message = "`<<` needs a name in double quotes before it";
    match name.kind {
        _ if is_string(name) => None,
        Kind::String => Some(replace(name.span(), message, &name.text[1..])),
        Kind::Name => Some(replace(name.span(), message, &names::quoted(name.text.trim_matches('`')))),
        _ => Some(error(name.span(), message)),
    }
}

fn in_body(tokens: &[Token]) -> Option<Diagnostic> {
    let is_from = tokens[0].text == "from";
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate().skip(1) {
        match token.text {
            "(" if open.len() == limits::NESTING => {
                return Some(nested_too_deep(token).with_help("name a part with `let`"));
            }
            "(" => open.push(token.span()),
            ")" if open.pop().is_none() => return Some(closes_nothing(token)),
            _ => {}
        }
        let next = tokens.get(index + 1).map_or("", |next| next.text);
        if !is_from && let Some(error) = in_pair(&tokens[index - 1], token, next, !open.is_empty()) {
            return Some(error);
        }
    }
    let last = tokens.last()?;
    if !last.ends_operand() && !matches!(last.text, "(" | ",") {
        let wanted = match last.text {
            "from" => "a path in double quotes, or the name of a wrangle file",
            "explode" => "the name of an attribute in double quotes",
            "->" => "a function",
            _ => "a value",
        };
        return Some(error(last.span(), format!("expected {wanted} after `{}`", last.text)));
    }
    let error = error(last.span(), "a `)` is missing").with_related(Place::Here(*open.last()?), "opened here");
    Some(error.with_fix("Add `)`", vec![Edit::insert(last.end(), ")".repeat(open.len()))]))
}

fn in_pair(previous: &Token, token: &Token, next: &str, in_brackets: bool) -> Option<Diagnostic> {
    let span = token.span();
    if (previous.text, token.text) == ("=", "=") {
        return Some(double_equals(previous, token));
    }
    if token.text == "<<" {
        return unquoted(previous);
    }
    if previous.ends_operand() && matches!(token.kind, Kind::Name | Kind::Number | Kind::String) {
        let near = names::nearest(token.text, INFIX_KEYWORDS).filter(|_| token.kind == Kind::Name);
        return Some(if near.is_none() && in_brackets {
            error(span, "a `,` or an operator is missing before this")
                .with_fix("Add `,`", vec![Edit::insert(previous.end(), ",")])
        } else {
            error(span, format!("expected an operator before `{}`", token.text)).with_near(near)
        });
    }
    let is_value = matches!(token.text, "true" | "false" | "null") || next == "(";
    if token.kind != Kind::Name || is_value || previous.text == "->" || next == "<<" {
        return None;
    }
    let name = token.text.trim_matches('`');
    Some(match FunctionInfo::named(name) {
        _ if previous.text == "explode" => {
            replace(span, "`explode` takes a name in double quotes", &names::quoted(name))
        }
        Some(function) => error(span, format!("`{name}` is a function: write `{}`", function.signature())),
        None => replace(span, format!("a field is selected as in `t\"{name}\"`"), &format!("t{}", names::quoted(name))),
    })
}

/// The message for an error that the grammar found at `offset`.
pub fn in_grammar(tokens: &[Token], offset: usize) -> Diagnostic {
    let count = |word: &str| tokens.iter().filter(|token| token.text == word).count();
    let token = tokens.iter().find(|token| token.end() > offset).unwrap_or(&tokens[tokens.len() - 1]);
    match tokens[0].text {
        "from" => error(token.span(), "a source is written as `from \"path\" at t\"field\" with (option = value)`")
            .with_help("`at` and `with` may be left out"),
        "explode" if tokens.len() == 2 && is_selector(&tokens[1]) => {
            replace(tokens[1].span(), "`explode` takes the name of an attribute", &tokens[1].text[1..])
        }
        "explode" => error(token.span(), "`explode` takes one name in double quotes"),
        _ if count("if") != count("then") || count("if") != count("else") => {
            let keyword = tokens.iter().rfind(|token| matches!(token.text, "if" | "then" | "else")).unwrap_or(token);
            error(keyword.span(), "a choice is written as `if … then … else …`")
        }
        _ => error(token.span(), format!("unexpected `{}`", token.text)),
    }
}
