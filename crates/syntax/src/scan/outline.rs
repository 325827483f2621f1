//! The names that a statement defines and mentions, from its tokens alone.

use std::borrow::Cow;

use exl_model::diagnostic::{Namespace, Span};
use exl_model::{Name, names};

use super::{Head, STATEMENT_KEYWORDS};
use crate::lexer::{self, Kind, Token};

/// A name where it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention<N = Name> {
    pub namespace: Namespace,
    pub name: N,
    pub span: Span,
}

/// A mention that borrows its name from the text.
pub type Written<'a> = Mention<Cow<'a, str>>;

/// What a chunk's tokens tell, even if it does not parse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    pub head: Head,
    /// From the first token to the last.
    pub span: Span,
    pub defines: Option<Mention>,
    /// Every name that may refer to another statement. Dimensions are among them, as cubes.
    pub mentions: Vec<Mention>,
}

pub fn outline(chunk: &str) -> Outline {
    let tokens: Vec<Token> = lexer::code_tokens(chunk).collect();
    let span = match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => Span::new(first.start, last.end()),
        _ => Span::empty(chunk.len()),
    };
    let owned = |Mention { namespace, name, span }: Written| Mention { namespace, name: name.into(), span };
    let (parts, mut mentions) = (Parts::of(&tokens), Vec::new());
    parts.for_each_mention(|mention| mentions.push(owned(mention)));
    Outline { head: parts.head, span, defines: parts.defines().map(owned), mentions }
}

/// A statement's tokens of code, cut after the name that it defines.
pub struct Parts<'t, 'a> {
    pub head: Head,
    name: Option<&'t Token<'a>>,
    rest: &'t [Token<'a>],
}

impl<'t, 'a> Parts<'t, 'a> {
    pub fn of(tokens: &'t [Token<'a>]) -> Parts<'t, 'a> {
        let (head, name, rest) = match tokens {
            // A slip for `:=` still defines the name, so that its users get no errors of their own.
            [name, next, rest @ ..] if name.kind == Kind::Name && matches!(next.text, ":=" | "=" | ":" | "<") => {
                (Head::Assignment, Some(name), rest)
            }
            // Cubes are by custom in capitals.
            [name, rest @ ..] if is_called_definition(tokens) => {
                (if name.text.starts_with(char::is_uppercase) { Head::Assignment } else { Head::Def }, Some(name), rest)
            }
            [first, rest @ ..] => match (Head::of_keyword(misspelt_keyword(tokens).unwrap_or(first.text)), rest) {
                (Some(Head::Output), _) => (Head::Output, None, rest),
                (Some(head), [name, rest @ ..]) if name.kind == Kind::Name => (head, Some(name), rest),
                (head, _) => (head.unwrap_or(Head::Other), None, tokens),
            },
            [] => (Head::Other, None, tokens),
        };
        Parts { head, name, rest }
    }

    #[inline]
    pub fn defines(&self) -> Option<Written<'a>> {
        Some(mention(self.head.namespace()?, self.name?))
    }

    #[inline]
    pub fn for_each_mention(&self, visit: impl FnMut(Written<'a>)) {
        let rest = self.rest;
        match self.head {
            Head::Cube | Head::Mapping => declaration_mentions(rest).into_iter().for_each(visit),
            Head::Def => {
                let (header, body) =
                    rest.split_at(rest.iter().position(|token| token.text == ":=").unwrap_or_default());
                let parameters: Vec<_> = expression_mentions(header).map(|parameter| parameter.name).collect();
                let is_free = |found: &Written| found.namespace != Namespace::Cube || !parameters.contains(&found.name);
                expression_mentions(body).filter(is_free).for_each(visit);
            }
            _ => expression_mentions(rest).for_each(visit),
        }
    }
}

/// The keyword that a statement's first word is a slip for.
pub(crate) fn misspelt_keyword(tokens: &[Token]) -> Option<&'static str> {
    match tokens {
        [_, _, assigned, ..] if assigned.text == ":=" => None,
        [first, name, ..] if first.kind == Kind::Name && name.kind == Kind::Name => {
            names::nearest(first.text, STATEMENT_KEYWORDS)
        }
        _ => None,
    }
}

/// Whether a statement starts like `f(X) :=`.
pub(crate) fn is_called_definition(tokens: &[Token]) -> bool {
    let assigned = tokens.windows(2).any(|pair| pair[0].text == ")" && pair[1].text == ":=");
    matches!(tokens, [name, open, ..] if name.kind == Kind::Name && open.text == "(" && assigned)
}

#[inline(always)]
fn mention<'a>(namespace: Namespace, token: &Token<'a>) -> Written<'a> {
    Mention { namespace, name: lexer::composed(lexer::unquoted(token.text)), span: token.span() }
}

#[inline]
fn expression_mentions<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = Written<'a>> {
    tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Name).map(|(index, token)| {
        let is_called = tokens.get(index + 1).is_some_and(|next| next.text == "(");
        mention(if is_called { Namespace::Function } else { Namespace::Cube }, token)
    })
}

/// A declaration refers to wrangle tables in its list of sources, and to parameters in its paths and clauses.
fn declaration_mentions<'a>(tokens: &[Token<'a>]) -> Vec<Written<'a>> {
    let mut mentions = Vec::new();
    let (mut in_sources, mut in_structure, mut depth) = (false, true, 0);
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).map_or("", |next| next.text);
        match (token.kind, token.text) {
            (Kind::Symbol, "(") => depth += 1,
            (Kind::Symbol, ")") => depth -= 1,
            (Kind::Keyword, word) => {
                in_sources = word == "from";
                in_structure = false;
            }
            (Kind::String, _) if in_sources => {
                mentions.extend(lexer::placeholders(token.text).map(|(name, span)| Mention {
                    namespace: Namespace::Cube,
                    name: lexer::composed(name),
                    span: span.shifted(token.start),
                }));
            }
            (Kind::Name, _) if next == "(" || next.starts_with('"') => {}
            (Kind::Name, _) if in_sources && depth == 0 => mentions.push(mention(Namespace::Table, token)),
            (Kind::Name, _) if !in_structure || (index > 0 && tokens[index - 1].text == "=") => {
                mentions.push(mention(Namespace::Cube, token));
            }
            _ => {}
        }
    }
    mentions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_leave_out_parameters_and_columns() {
        let names = |chunk| -> Vec<String> {
            outline(chunk).mentions.iter().map(|found| format!("{:?} {}", found.namespace, found.name)).collect()
        };
        assert_eq!(names("def f(X) := g(X) * `Y 1`"), ["Function g", "Cube Y 1"]);
        assert_eq!(
            names("cube A(k: text) -> v from \"{P}.csv\", feed, values ((Q, 1))"),
            ["Cube P", "Table feed", "Cube Q"]
        );
    }
}
