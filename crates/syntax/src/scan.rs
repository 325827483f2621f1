//! Splits a file into chunks of one statement each, and finds the names in them without parsing.
//!
//! A chunk holds the comments before its statement and those after it on the same line. Scanning from a chunk's start
//! needs no earlier text, and where a chunk ends depends only on the first two tokens after it.

use exl_model::diagnostic::{Namespace, Span};
use exl_model::{Name, names};

use crate::lexer::{self, Kind, Token};

pub(crate) const STATEMENT_KEYWORDS: [&str; 8] =
    ["cube", "mapping", "param", "def", "output", "assert", "warn", "test"];
pub(crate) const JOINING_KEYWORDS: [&str; 9] =
    ["from", "where", "combine", "with", "within", "group", "and", "then", "else"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    Assignment,
    Cube,
    Mapping,
    Param,
    Def,
    Output,
    Assertion,
    Test,
    /// Only comments, or text that starts no statement.
    Other,
}

impl Head {
    fn of_keyword(word: &str) -> Option<Head> {
        Some(match word {
            "cube" => Head::Cube,
            "mapping" => Head::Mapping,
            "param" => Head::Param,
            "def" => Head::Def,
            "output" => Head::Output,
            "assert" | "warn" => Head::Assertion,
            "test" => Head::Test,
            _ => return None,
        })
    }

    /// The namespace of the name that such a statement defines.
    pub fn namespace(self) -> Option<Namespace> {
        match self {
            Head::Assignment | Head::Cube | Head::Param => Some(Namespace::Cube),
            Head::Mapping | Head::Def => Some(Namespace::Function),
            Head::Assertion | Head::Test => Some(Namespace::Check),
            Head::Output | Head::Other => None,
        }
    }
}

/// A name where it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub namespace: Namespace,
    pub name: Name,
    pub span: Span,
}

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

/// The chunks of a text, which cover all of it.
pub fn split(text: &str) -> Vec<&str> {
    let mut chunks = Vec::new();
    let mut start = 0;
    let mut previous: Option<Token> = None;
    let mut depth = 0usize;
    // The first line break after the previous token of code, where the next chunk would start.
    let mut line_end = None;
    let mut gap_start = 0;
    // Until a keyword or `:=` has opened the statement, words on one line are a name that lacks its backticks.
    let mut is_opened = false;
    let mut tokens = lexer::tokens(text);
    while let Some(token) = tokens.next() {
        if token.breaks_before > 0 && line_end.is_none() {
            line_end = Some(after_line_break(text, gap_start));
        }
        gap_start = token.end();
        if token.kind == Kind::Comment {
            continue;
        }
        let mut is_first = previous.is_none();
        if let Some(previous) = previous {
            let next = || tokens.clone().find(|next| next.kind != Kind::Comment);
            let is_assigned = || next().is_some_and(|next| next.text == ":=");
            let after_statement = depth == 0 && (previous.ends_operand() || previous.text == "..");
            let opens_line = line_end.is_some();
            let starts_statement = match token.kind {
                _ if previous.text == ";" && depth == 0 => token.text != ";",
                _ if !is_opened && !opens_line => false,
                Kind::Keyword => (opens_line || after_statement) && Head::of_keyword(token.text).is_some(),
                Kind::Name if opens_line && after_statement => !is_misspelt_clause(&token, next()),
                Kind::Name => (opens_line || after_statement) && is_assigned(),
                Kind::Number => opens_line && after_statement,
                Kind::String => opens_line && after_statement && !previous.text.eq_ignore_ascii_case("table"),
                Kind::Invalid => opens_line && after_statement,
                _ => false,
            };
            if starts_statement {
                let end = line_end.unwrap_or(previous.end());
                chunks.push(&text[start..end]);
                start = end;
                (depth, is_opened, is_first) = (0, false, true);
            }
        }
        is_opened |= token.text == ":=" || (is_first && Head::of_keyword(token.text).is_some());
        match token.text {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = Some(token);
        line_end = None;
    }
    chunks.push(&text[start..]);
    chunks
}

/// A line such as `WHERE unit = …` goes on with the statement before it, so that the slip is one mistake.
fn is_misspelt_clause(word: &Token, next: Option<Token>) -> bool {
    let is_operand = |next: Token| next.breaks_before == 0 && (next.kind != Kind::Symbol || next.text == "(");
    next.is_some_and(is_operand) && names::nearest(word.text, JOINING_KEYWORDS).is_some()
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

fn after_line_break(text: &str, from: usize) -> usize {
    let at = from + text[from..].find(['\n', '\r']).unwrap_or_default();
    at + if text[at..].starts_with("\r\n") { 2 } else { 1 }
}

pub fn outline(chunk: &str) -> Outline {
    let mut tokens = Vec::with_capacity(32);
    tokens.extend(lexer::code_tokens(chunk));
    let span = match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => Span::new(first.start, last.end()),
        _ => Span::empty(chunk.len()),
    };
    let (head, name, rest) = match tokens.as_slice() {
        // A slip for `:=` still defines the name, so that its users get no errors of their own.
        [name, next, rest @ ..] if name.kind == Kind::Name && matches!(next.text, ":=" | "=" | ":" | "<") => {
            (Head::Assignment, Some(name), rest)
        }
        // Cubes are by custom in capitals.
        [name, rest @ ..] if is_called_definition(&tokens) => {
            (if name.text.starts_with(char::is_uppercase) { Head::Assignment } else { Head::Def }, Some(name), rest)
        }
        [first, rest @ ..] => match (Head::of_keyword(misspelt_keyword(&tokens).unwrap_or(first.text)), rest) {
            (Some(Head::Output), _) => (Head::Output, None, rest),
            (Some(head), [name, rest @ ..]) if name.kind == Kind::Name => (head, Some(name), rest),
            (head, _) => (head.unwrap_or(Head::Other), None, tokens.as_slice()),
        },
        [] => (Head::Other, None, tokens.as_slice()),
    };
    let defines = name.zip(head.namespace()).map(|(name, namespace)| mention(namespace, name));
    let mentions = match head {
        Head::Cube | Head::Mapping => declaration_mentions(rest),
        Head::Def => {
            let (header, body) = rest.split_at(rest.iter().position(|token| token.text == ":=").unwrap_or_default());
            let parameters: Vec<Name> = expression_mentions(header).map(|parameter| parameter.name).collect();
            let is_free = |found: &Mention| found.namespace != Namespace::Cube || !parameters.contains(&found.name);
            expression_mentions(body).filter(is_free).collect()
        }
        _ => expression_mentions(rest).collect(),
    };
    Outline { head, span, defines, mentions }
}

fn mention(namespace: Namespace, token: &Token) -> Mention {
    Mention { namespace, name: lexer::name_of(token.text), span: token.span() }
}

fn expression_mentions<'a>(tokens: &'a [Token]) -> impl Iterator<Item = Mention> + 'a {
    tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Name).map(|(index, token)| {
        let is_called = tokens.get(index + 1).is_some_and(|next| next.text == "(");
        mention(if is_called { Namespace::Function } else { Namespace::Cube }, token)
    })
}

/// A declaration refers to wrangle tables in its list of sources, and to parameters in its paths and clauses.
fn declaration_mentions(tokens: &[Token]) -> Vec<Mention> {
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
                    name: lexer::normalized(name),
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
    fn comments_go_with_their_statement() {
        let text = "A := 1 // one\r\n\r\n/// Two.\r\nB := 2; C := 3 D := 4\n";
        assert_eq!(split(text), ["A := 1 // one\r\n", "\r\n/// Two.\r\nB := 2;", " C := 3", " D := 4\n"]);
    }

    #[test]
    fn an_open_bracket_does_not_spoil_the_rest() {
        assert_eq!(split("A := (B +\nC := 1\noutput C"), ["A := (B +\n", "C := 1\n", "output C"]);
    }

    #[test]
    fn statements_span_lines_and_hide_in_comments() {
        let text = "A := sum(B,\n  group by k) +\n  C /*\nD := 1 */ * \"\" \n";
        assert_eq!(split(text), [text]);
    }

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
