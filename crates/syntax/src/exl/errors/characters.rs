//! Characters that EXL does not use, mostly habits from other languages and from word processors.

use exl_model::diagnostic::{Diagnostic, Edit, Span};
use exl_model::names;

use crate::errors::{CURLY_QUOTES, common_slip, error, replace, unclosed_text, unexpected_character};
use crate::lexer::{Kind, Token};

fn is_foreign_quote(character: char) -> bool {
    character == '\'' || CURLY_QUOTES.contains(&character)
}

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
        _ if let Some(error) = common_slip(token, "//") => error,
        text if text.starts_with('"') => unclosed_text(token, '"'),
        text if text.starts_with(is_foreign_quote) => wrong_quotes(chunk, span),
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
        "→" => replace(span, "the arrow is written `->`", "->"),
        _ => unexpected_character(token)
            .with_help("a name with unusual characters goes in backticks, and a text or path in double quotes"),
    }
}

fn wrong_quotes(chunk: &str, opening: Span) -> Diagnostic {
    let message = "text goes in straight double quotes";
    let line = chunk[opening.end..].lines().next().unwrap_or_default();
    let Some((length, closing)) = line.match_indices(is_foreign_quote).next() else { return error(opening, message) };
    replace(Span::new(opening.start, opening.end + length + closing.len()), message, &names::quoted(&line[..length]))
}
