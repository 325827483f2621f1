//! What completion and signature help do alike in every language.

use exl_model::diagnostic::Span;
use exl_syntax::lexer::{Kind as TokenKind, Token};
use exl_syntax::options::OPTIONS;

use crate::types::{Completion, Completions, Kind};

/// The code before the cursor, and the word, string or comment that holds it.
pub(crate) fn up_to_cursor<'a>(
    tokens: impl IntoIterator<Item = Token<'a>>,
    offset: usize,
) -> (Vec<Token<'a>>, Option<Token<'a>>) {
    let mut before: Vec<Token> = tokens.into_iter().take_while(|token| token.start < offset).collect();
    let current = before.pop_if(|token| match token.kind {
        TokenKind::Symbol => false,
        TokenKind::String => offset < token.end(),
        TokenKind::Comment if token.text.starts_with("/*") => offset < token.end(),
        _ => offset <= token.end(),
    });
    before.retain(|token| token.kind != TokenKind::Comment);
    (before, current)
}

/// The span of the cursor's token. One that is not closed runs to the end of the line, and counts only up to the cursor.
pub(crate) fn replaced(current: Option<Token>, offset: usize) -> Span {
    match current {
        Some(token) if token.kind == TokenKind::Invalid => Span::new(token.start, offset),
        Some(token) => token.span(),
        None => Span::empty(offset),
    }
}

/// The same for a string, without its quotes.
pub(crate) fn inside_string(string: Token, offset: usize) -> Span {
    Span::new(string.start + 1, if string.kind == TokenKind::String { string.end() - 1 } else { offset })
}

/// For each bracket that these tokens leave open, innermost first: the tokens before it, and the argument being written.
pub(crate) fn open_calls<'t, 'a>(code: &'t [Token<'a>]) -> impl Iterator<Item = (&'t [Token<'a>], usize)> {
    let mut open: Vec<(&[Token], usize)> = Vec::new();
    for (index, token) in code.iter().enumerate() {
        match (token.text, open.last_mut()) {
            ("(", _) => open.push((&code[..index], 0)),
            (")", _) => drop(open.pop()),
            (",", Some((_, argument))) => *argument += 1,
            (";" | "{" | "}", _) => open.clear(),
            _ => {}
        }
    }
    open.into_iter().rev()
}

/// Asks for the entries of a folder. `typed` is the path up to the cursor, and `span` all of it without quotes.
pub(crate) fn path_completions(typed: &str, span: Span) -> Completions {
    let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
    let span = Span::new(span.start + folder.len(), span.end);
    Completions { span, folder: Some(folder.into()), ..Completions::default() }
}

/// The options of a `with` clause. Each brings its `=`, unless that is already written.
pub(crate) fn source_options(is_given: impl Fn(&str) -> bool, has_value: bool) -> Vec<Completion> {
    let items = OPTIONS.iter().filter(|option| !is_given(option.name)).map(|option| {
        let item = Completion::new(option.name, Kind::Field).with_documentation(option.documentation);
        let item = item.with_detail(format!("= {}", option.example));
        if has_value { item } else { item.with_insert(format!("{} = ", option.name)) }
    });
    items.collect()
}
