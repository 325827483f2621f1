//! What the formatters share. They settle the space between tokens and the indentation, and keep the author's line
//! breaks, so they cannot change a program's meaning.

use exl_model::diagnostic::Span;

use crate::lexer::{self, Kind, Token};

const INDENT: &str = "    ";

pub struct Statement {
    pub span: Span,
    /// A broken statement stays as it is.
    pub is_broken: bool,
}

/// Whether a space goes between two tokens of code on one line. The first argument is the statement's code before both.
type Spacing = fn(&[Token], &Token, &Token) -> bool;

pub fn lay_out<'a>(
    text: &str,
    tokens: impl IntoIterator<Item = Token<'a>>,
    statements: impl IntoIterator<Item = Statement>,
    is_spaced: Spacing,
) -> String {
    let newline = lexer::line_end(text);
    let mut out = String::from(if text.starts_with('\u{feff}') { "\u{feff}" } else { "" });
    let mut statements = statements.into_iter().peekable();
    let mut indentation = Indentation::default();
    let mut code: Vec<Token> = Vec::new();
    let mut previous: Option<Token> = None;
    for token in tokens {
        while statements.next_if(|statement| statement.span.end <= token.start).is_some() {}
        let statement = statements.peek().filter(|statement| statement.span.start <= token.start);
        let is_inside = statement.is_some_and(|statement| statement.span.start < token.start);
        let is_broken = statement.is_some_and(|statement| statement.is_broken);
        if statement.is_some() && !is_inside {
            code.clear();
        }
        match previous.replace(token) {
            None => {}
            Some(previous) if is_broken && is_inside => out.push_str(&text[previous.end()..token.start]),
            Some(_) if token.breaks_before > 0 => {
                out.push_str(&newline.repeat(token.breaks_before.min(2) as usize));
                out.push_str(&INDENT.repeat(indentation.open_line(&token, is_inside)));
            }
            Some(previous) if [previous.kind, token.kind].contains(&Kind::Comment) => out.push(' '),
            Some(_) if code.split_last().is_none_or(|(last, earlier)| is_spaced(earlier, last, &token)) => {
                out.push(' ')
            }
            Some(_) => {}
        }
        if is_broken {
            out.push_str(token.text);
        } else {
            out.push_str(token.text.trim_end());
            indentation.pass(&token);
        }
        if token.kind != Kind::Comment {
            code.push(token);
        }
    }
    let is_open_comment = |last: Token| last.kind == Kind::Invalid && last.text.starts_with("/*");
    if previous.is_some_and(|last| !is_open_comment(last)) {
        out.push_str(newline);
    }
    out
}

#[derive(Default)]
struct Indentation<'a> {
    /// Of the current line.
    level: usize,
    /// Each open bracket or brace, with the level at which it closes.
    open: Vec<(&'a str, usize)>,
}

impl<'a> Indentation<'a> {
    /// The level of a line that starts with this token, which may continue a statement.
    fn open_line(&mut self, token: &Token, continues: bool) -> usize {
        self.level = match (self.open.last(), token.text) {
            (Some((_, level)), ")" | "]" | "}") => *level,
            (Some(("{", level)), _) => level + 1 + usize::from(continues),
            (Some((_, level)), _) => level + 1,
            (None, _) => usize::from(continues),
        };
        self.level
    }

    fn pass(&mut self, token: &Token<'a>) {
        match token.text {
            "{" => self.open.push(("{", self.open.len())),
            "(" | "[" => self.open.push((token.text, self.level)),
            ")" | "]" | "}" => drop(self.open.pop()),
            _ => {}
        }
    }
}
