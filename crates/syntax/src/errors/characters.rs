//! Characters that EXL does not use, mostly habits from other languages and from word processors.

use exl_model::diagnostic::{Diagnostic, Edit, Span};
use exl_model::names;

use super::{error, replace};
use crate::lexer::{Kind, Token};

const QUOTES: [char; 6] = ['\'', '“', '”', '‘', '’', '„'];

/// Explains the invalid token at `index`.
pub(super) fn explain(chunk: &str, tokens: &[Token], index: usize) -> Diagnostic {
    let (token, span) = (&tokens[index], tokens[index].span());
    let follows_number =
        tokens[..index].last().is_some_and(|last| last.kind == Kind::Number && last.end() == span.start);
    let is_doubled = tokens.get(index + 1).is_some_and(|next| next.text == token.text && next.start == span.end);
    let operator = Span::new(span.start, span.end + if is_doubled { token.text.len() } else { 0 });
    let as_word = |word: &str| {
        let gap = |is_there| if is_there { "" } else { " " };
        let (before, after) =
            (gap(chunk[..span.start].ends_with([' ', '('])), gap(chunk[operator.end..].starts_with(' ')));
        error(operator, format!("`{}` is written `{word}`", &chunk[operator.range()]))
            .with_fix(format!("Change to `{word}`"), vec![Edit::replace(operator, format!("{before}{word}{after}"))])
    };
    match token.text {
        "``" => error(span, "a name cannot be empty"),
        text if text.starts_with("/*") => {
            error(Span::new(span.start, span.start + 2), "this comment has no closing `*/`")
        }
        text if text.starts_with('"') => error(span, "this text has no closing quote")
            .with_help("a text ends on its own line; write `\"\"` for a quote inside it"),
        text if text.starts_with('`') => error(span, "this name has no closing backtick"),
        text if text.starts_with(QUOTES) => wrong_quotes(chunk, span),
        text if text.starts_with('#') => {
            replace(Span::new(span.start, span.start + 1), "a comment starts with `//`", "//")
        }
        "." if follows_number => {
            error(span, "a decimal point needs a digit after it").with_fix("Add `0`", vec![Edit::insert(span.end, "0")])
        }
        "&" => as_word("and"),
        "|" => as_word("or"),
        "!" => as_word("not"),
        "%" => error(span, "there is no operator `%`")
            .with_help("5% is written `0.05`, and a remainder `A - B * floor(A / B)`"),
        "[" | "]" => error(span, "square brackets are not used")
            .with_help("pick a member with `slice(X, geo = \"IT\")`, and list members in round brackets"),
        "−" | "–" => replace(span, "this dash is not the minus sign `-`", "-"),
        "×" => replace(span, "multiplication is written `*`", "*"),
        "÷" => replace(span, "division is written `/`", "/"),
        "≤" => replace(span, "`≤` is written `<=`", "<="),
        "≥" => replace(span, "`≥` is written `>=`", ">="),
        "≠" => replace(span, "`≠` is written `<>`", "<>"),
        "→" => replace(span, "the arrow is written `->`", "->"),
        text if text != "\\" && text.escape_debug().count() > 1 => {
            error(span, format!("there is an invisible character here, `{}`", text.escape_debug()))
                .with_fix("Remove it", vec![Edit::replace(span, "")])
        }
        text => error(span, format!("unexpected character `{text}`"))
            .with_help("a name with unusual characters goes in backticks, and a text or path in double quotes"),
    }
}

fn wrong_quotes(chunk: &str, opening: Span) -> Diagnostic {
    let message = "text goes in straight double quotes";
    let line = chunk[opening.end..].lines().next().unwrap_or_default();
    let Some((length, closing)) = line.match_indices(QUOTES).next() else { return error(opening, message) };
    replace(Span::new(opening.start, opening.end + length + closing.len()), message, &names::quoted(&line[..length]))
}
