//! Syntax errors in the user's words. The common slips are recognized from tokens, and the grammar catches the rest.

use std::sync::mpsc;

use exl_model::diagnostic::{Code, Diagnostic, Place, Span};
use exl_model::{limits, names};
use tree_sitter::Parser;

use super::tokens::{self, RESERVED, STATEMENT_KEYWORDS, is_any};
use crate::errors::*;
use crate::lexer::{Kind, Token};
use crate::tree::Excerpt;

/// The first mistake that shows in a statement's tokens, of which there is at least one.
pub fn in_tokens(tokens: &[Token]) -> Option<Diagnostic> {
    if let Some(token) = tokens.iter().find(|token| token.kind == Kind::Invalid) {
        return Some(invalid(token));
    }
    let first = &tokens[0];
    if is_any(first, &["create"]) {
        return Some(error(first.span(), "a declaration starts with TABLE, STREAM, AGGREGATE or FUNCTION alone"));
    }
    if !is_any(first, &STATEMENT_KEYWORDS) && !is_any(first, &["values", "("]) {
        let error = starts_no_statement(first).with_near(names::nearest(first.text, STATEMENT_KEYWORDS));
        return Some(error.with_help(format!("one starts with {}", names::listed(STATEMENT_KEYWORDS, "or"))));
    }
    let mut open = Vec::from_iter(Some(first).filter(|first| first.text == "("));
    for (token, previous) in tokens[1..].iter().zip(tokens) {
        match token.text {
            "(" | "[" if open.len() == limits::NESTING => return Some(too_deep(token.span())),
            "(" | "[" => open.push(token),
            ")" | "]" if open.pop().is_none() => return Some(closes_nothing(token)),
            "=" if previous.text == "=" => return Some(double_equals(previous, token)),
            _ => {}
        }
    }
    let (opening, last) = (open.pop()?, tokens.last()?);
    let closing = if opening.text == "(" { ")" } else { "]" };
    let error = error(last.span(), format!("a `{closing}` is missing"));
    Some(error.with_related(Place::Here(opening.span()), "opened here"))
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(Code::Limit, span, format!("this is nested more than {} levels deep", limits::NESTING))
}

fn invalid(token: &Token) -> Diagnostic {
    let span = token.span();
    match token.text {
        _ if let Some(error) = common_slip(token, "--") => error,
        text if text.starts_with('\'') => unclosed_text(token, '\''),
        text if text.starts_with('"') => error(span, "this name has no closing quote"),
        text if text.starts_with(CURLY_QUOTES) => error(span, "text goes in straight single quotes, as in `'IT'`"),
        "&" => error(span, "`&` is written `AND`"),
        "|" => error(span, "`|` is written `OR`, and texts are joined with `||`"),
        "!" => error(span, "`!` is written `NOT`"),
        _ => unexpected_character(token),
    }
}

/// The message for a statement that the grammar refuses.
pub fn in_grammar(parser: &mut Parser, source: Excerpt, tokens: &[Token]) -> Diagnostic {
    let (offset, expected) = first_failure(parser, source.text).unwrap_or_default();
    let index = tokens.partition_point(|token| token.start < source.start + offset);
    let previous = &tokens[index.saturating_sub(1)];
    let wanted = describe(&expected);
    if let Some(error) = missing_part(tokens) {
        return error;
    }
    let Some(token) = tokens.get(index) else {
        let wanted = wanted.unwrap_or_else(|| "more".into());
        return misspelt(previous)
            .unwrap_or_else(|| error(previous.span(), format!("expected {wanted} after `{}`", previous.text)));
    };
    // A misspelt keyword passes for an alias, and the token after it is refused.
    if let Some(error) = misspelt(token).or_else(|| misspelt(previous)) {
        return error;
    }
    let error = match &wanted {
        Some(wanted) => error(token.span(), format!("expected {wanted}, not `{}`", token.text)),
        None => error(token.span(), format!("unexpected `{}`", token.text)),
    };
    match token.kind {
        Kind::Keyword if expected.iter().any(|name| name == "quoted_name") && wanted.is_some() => {
            error.with_help(format!("as a name it needs quotes: {}", tokens::written(token.text)))
        }
        Kind::Name | Kind::Number | Kind::String if wanted.is_none() => {
            error.with_help("a `,`, an operator or a keyword may be missing before it")
        }
        _ => error,
    }
}

/// A part that the statement's first word, or a `CASE`, calls for and that is nowhere in it.
fn missing_part(tokens: &[Token]) -> Option<Diagnostic> {
    let count = |word: &str| tokens.iter().filter(|token| is_any(token, &[word])).count();
    let has_result = tokens.windows(2).any(|pair| pair[0].text == ")" && pair[1].text == ":");
    let (token, message) = match &tokens[0] {
        first if is_any(first, &["aggregate", "function"]) && !has_result => {
            (tokens.last()?, "the parameters are followed by what is returned, as in `: Real` or `: (a Int, b Text)`")
        }
        first if is_any(first, &["update"]) && count("set") == 0 => {
            (first, "a change is written `UPDATE table SET column = value`")
        }
        _ if count("case") > count("end") => {
            (tokens.iter().rfind(|token| is_any(token, &["case"]))?, "this CASE has no END")
        }
        _ => return None,
    };
    Some(error(token.span(), message))
}

fn misspelt(token: &Token) -> Option<Diagnostic> {
    let keywords = RESERVED.into_iter().chain(["SOURCE", "PARTITION", "PRECEDING", "MEMORY", "BTREE"]);
    let near = names::nearest(token.text, keywords.filter(|keyword| keyword.len() > 3))?;
    (token.kind == Kind::Name && token.text.len() > 3 && !near.eq_ignore_ascii_case(token.text))
        .then(|| error(token.span(), format!("unexpected `{}`", token.text)).with_near(Some(near)))
}

/// Where the parser first stops, and the tokens that it could take there. The recovered tree tells neither: its error
/// node may start anywhere before the cause. The parser's log does.
fn first_failure(parser: &mut Parser, source: &str) -> Option<(usize, Vec<String>)> {
    let (sender, log) = mpsc::channel();
    let (mut step, mut has_failed) = (String::new(), false);
    parser.set_logger(Some(Box::new(move |_, line| {
        if line.starts_with("process ") {
            line.clone_into(&mut step);
        } else if line.starts_with("detect_error") && !std::mem::replace(&mut has_failed, true) {
            _ = sender.send(step.clone());
        }
    })));
    parser.parse(source, None);
    parser.set_logger(None);
    let step = log.try_recv().ok()?;
    let field = |name: &str| step.split(", ").find_map(|part| part.strip_prefix(name)?.parse::<usize>().ok());
    let line_start: usize = source.split_inclusive('\n').take(field("row:")?).map(str::len).sum();
    let language = parser.language()?;
    let symbols = language.lookahead_iterator(field("state:")? as u16)?;
    let names = symbols.filter(|symbol| language.node_kind_is_visible(*symbol)).filter_map(|symbol| {
        let name = language.node_kind_for_id(symbol)?;
        let is_token =
            !language.node_kind_is_named(symbol) || ["identifier", "quoted_name", "number", "string"].contains(&name);
        is_token.then(|| name.to_owned())
    });
    Some((line_start + field("col:")?, names.collect()))
}

/// Nothing if there are too many to be of help.
fn describe(expected: &[String]) -> Option<String> {
    let has = |name: &str| expected.iter().any(|other| other == name);
    if has("case") {
        return Some("a value".into());
    }
    let described = expected.iter().filter_map(|name| match name.as_str() {
        "quoted_name" => None,
        "identifier" if has("quoted_name") => Some("a name".into()),
        ":" if has("identifier") => None,
        "identifier" => Some(if has(":") { "a type" } else { "a type or a unit" }.into()),
        "number" => Some("a number".into()),
        "string" => Some("a text in single quotes".into()),
        word => Some(format!("`{}`", word.to_uppercase())),
    });
    let described: Vec<String> = described.collect();
    (1..=4).contains(&described.len()).then(|| names::listed(described, "or"))
}
