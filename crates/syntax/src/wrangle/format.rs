//! The formatter. Like EXL's, it settles spaces and indentation and keeps the author's line breaks.

use super::tokens;
use crate::lexer::{self, Kind, Token};

const INDENT: &str = "    ";

/// A broken statement stays as it is.
pub fn format(text: &str) -> String {
    let newline = lexer::line_end(text);
    let mut out = String::from(if text.starts_with('\u{feff}') { "\u{feff}" } else { "" });
    let file = super::parse(text);
    let mut statements = file.statements.iter().peekable();
    let tokens = tokens::tokens(text);
    // For each open bracket, the indentation of the line that holds it.
    let mut brackets: Vec<usize> = Vec::new();
    let mut indentation = 0;
    let mut code: Vec<Token> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        while statements.next_if(|statement| statement.span.end <= token.start).is_some() {
            code.clear();
            brackets.clear();
            indentation = 0;
        }
        let statement = statements.peek().filter(|statement| statement.span.start <= token.start);
        let is_inside = statement.is_some_and(|statement| statement.span.start < token.start);
        let is_broken = statement.is_some_and(|statement| statement.error().is_some());
        match index.checked_sub(1).map(|before| &tokens[before]) {
            None => {}
            Some(previous) if is_broken && is_inside => out.push_str(&text[previous.end()..token.start]),
            Some(_) if token.breaks_before > 0 => {
                indentation = match brackets.last() {
                    Some(opened_at) => opened_at + usize::from(token.text != ")"),
                    None => usize::from(is_inside),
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
            "(" => brackets.push(indentation),
            ")" => drop(brackets.pop()),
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

/// Whether a space goes between the statement so far and the next token on the same line.
fn is_spaced(before: &[Token], token: &Token) -> bool {
    let Some((previous, earlier)) = before.split_last() else { return token.text != ";" };
    match (previous.text, token.text) {
        (_, "," | ")" | ";" | "..") | ("(" | "..", _) => false,
        (word, "(") if previous.kind == Kind::Name => word == "with",
        ("-", _) => earlier.last().is_some_and(Token::ends_operand),
        _ => true,
    }
}
