//! The formatter. Like EXL's, it settles spaces and indentation and keeps the author's line breaks.

use super::ast::{Item, ItemKind};
use super::tokens::{self, is_any};
use crate::lexer::{Kind, Token};

const INDENT: &str = "    ";

/// A broken statement stays as it is.
pub fn format(text: &str) -> String {
    let newline = crate::lexer::line_end(text);
    let mut out = String::from(if text.starts_with('\u{feff}') { "\u{feff}" } else { "" });
    let file = super::parse(text);
    let mut statements = vec![];
    collect_statements(&file.items, &mut statements);
    let mut statements = statements.into_iter().peekable();
    let tokens = tokens::tokens(text);
    // For each open bracket or brace, the indentation of the line that holds it.
    let mut brackets: Vec<(&str, usize)> = Vec::new();
    let (mut indentation, mut code) = (0, Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        while statements.next_if(|statement| statement.span.end <= token.start).is_some() {}
        let statement = statements.peek().filter(|statement| statement.span.start <= token.start);
        let is_inside = statement.is_some_and(|statement| statement.span.start < token.start);
        let is_broken = statement.is_some_and(|statement| matches!(statement.kind, ItemKind::Broken(_)));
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

fn collect_statements<'a>(items: &'a [Item], statements: &mut Vec<&'a Item>) {
    for item in items {
        match &item.kind {
            ItemKind::Routine(routine) => collect_statements(&routine.items, statements),
            ItemKind::Block(block) => collect_statements(&block.items, statements),
            _ => statements.push(item),
        }
    }
}

/// Whether a space goes between the code so far and the next token on the same line.
fn is_spaced(before: &[Token], token: &Token) -> bool {
    let Some((previous, earlier)) = before.split_last() else { return true };
    match (previous.text, token.text) {
        ("-", "-") | (".", "." | "..") => true,
        (".", _) | (_, ".") => previous.kind == Kind::Number || token.kind == Kind::Number,
        (_, "," | ")" | "]" | ";" | ":" | "..") | ("(" | "[" | "..", _) => false,
        (_, "(") if is_any(previous, &["table"]) => false,
        (_, "(") if previous.kind == Kind::Name => {
            let follows = |words: &[&str]| earlier.last().is_some_and(|token| is_any(token, words));
            is_any(previous, &["with", "using", "by", "all", "offset"]) || follows(&["into"])
        }
        ("-" | "+", _) => earlier
            .last()
            .is_some_and(|token| token.ends_operand() && !is_any(token, &["by", "offset"]) || is_any(token, &["null"])),
        _ => true,
    }
}
