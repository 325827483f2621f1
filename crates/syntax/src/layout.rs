//! Spaces and indentation for the languages whose files are parsed whole. The author's line breaks are kept.

use exl_model::diagnostic::Span;

use crate::format::INDENT;
use crate::lexer::{self, Kind, Token};

pub struct Statement {
    pub span: Span,
    pub is_broken: bool,
}

/// A broken statement stays as it is. `is_spaced` says whether a space goes between the code so far and the next token.
pub fn lay_out(
    text: &str,
    tokens: &[Token],
    statements: impl IntoIterator<Item = Statement>,
    is_spaced: impl Fn(&[Token], &Token) -> bool,
) -> String {
    let newline = lexer::line_end(text);
    let mut out = String::from(if text.starts_with('\u{feff}') { "\u{feff}" } else { "" });
    let mut statements = statements.into_iter().peekable();
    // For each open bracket or brace, the indentation of the line that holds it.
    let mut brackets: Vec<(&str, usize)> = Vec::new();
    let (mut indentation, mut code) = (0, Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        while statements.next_if(|statement| statement.span.end <= token.start).is_some() {}
        let statement = statements.peek().filter(|statement| statement.span.start <= token.start);
        let is_inside = statement.is_some_and(|statement| statement.span.start < token.start);
        let is_broken = statement.is_some_and(|statement| statement.is_broken);
        match index.checked_sub(1).map(|before| &tokens[before]) {
            None => {}
            Some(previous) if is_broken && is_inside => out.push_str(&text[previous.end()..token.start]),
            Some(_) if token.breaks_before > 0 => {
                indentation = match (brackets.last(), token.text) {
                    (Some((_, opened_at)), ")" | "]" | "}") => *opened_at,
                    (Some(("{", opened_at)), _) => opened_at + 1 + usize::from(is_inside),
                    (Some((_, opened_at)), _) => opened_at + 1,
                    (None, _) => usize::from(is_inside),
                };
                out.push_str(&newline.repeat(token.breaks_before.min(2) as usize));
                out.push_str(&INDENT.repeat(indentation));
            }
            Some(previous) if [previous.kind, token.kind].contains(&Kind::Comment) || is_spaced(&code, token) => {
                out.push(' ');
            }
            Some(_) => {}
        }
        out.push_str(if is_broken { token.text } else { token.text.trim_end() });
        match token.text {
            _ if is_broken => {}
            "{" => brackets.push(("{", brackets.len())),
            "(" | "[" => brackets.push((token.text, indentation)),
            ")" | "]" | "}" => drop(brackets.pop()),
            _ => {}
        }
        if token.kind != Kind::Comment {
            code.push(*token);
        }
    }
    if tokens.last().is_some_and(|last| !(last.kind == Kind::Invalid && last.text.starts_with("/*"))) {
        out.push_str(newline);
    }
    out
}
