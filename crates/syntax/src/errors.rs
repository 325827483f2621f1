//! Syntax errors in the user's words. The common slips are recognized from tokens, which also spares a keystroke the
//! cost of tree-sitter's error recovery; the grammar catches the rest.

use exl_model::diagnostic::{Code, Diagnostic, Edit, Place, Span};
use exl_model::{limits, names};

use crate::lexer::{Kind, Token};

const STATEMENT_KEYWORDS: [&str; 8] = ["cube", "mapping", "param", "def", "output", "assert", "warn", "test"];
const JOINING_KEYWORDS: [&str; 9] = ["from", "where", "combine", "with", "within", "group", "and", "then", "else"];

fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Syntax, span, message)
}

fn replace(span: Span, message: impl Into<String>, with: &str) -> Diagnostic {
    error(span, message).with_fix(format!("Change to `{with}`"), vec![Edit::replace(span, with)])
}

/// The first mistake that shows in a statement's tokens, of which there is at least one.
pub fn in_tokens(tokens: &[Token]) -> Option<Diagnostic> {
    if let Some(index) = tokens.iter().position(|token| token.kind == Kind::Invalid) {
        return Some(invalid(&tokens[index], index.checked_sub(1).map(|before| &tokens[before])));
    }
    if let Some(error) = in_head(tokens) {
        return Some(error);
    }
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate().skip(1) {
        match token.text {
            "(" if open.len() == limits::NESTING => {
                let message = format!("brackets are nested more than {} levels deep", limits::NESTING);
                return Some(
                    Diagnostic::new(Code::Limit, token.span(), message).with_help("name an inner part as a cube"),
                );
            }
            "(" => open.push(token.span()),
            ")" if open.pop().is_none() => return Some(error(token.span(), "this `)` closes nothing")),
            _ => {}
        }
        if let Some(error) = in_pair(tokens, index, !open.is_empty()) {
            return Some(error);
        }
    }
    unfinished(tokens, open.last().copied())
}

fn invalid(token: &Token, previous: Option<&Token>) -> Diagnostic {
    let span = token.span();
    match token.text {
        "``" => error(span, "a name cannot be empty"),
        text if text.starts_with("/*") => {
            error(Span::new(span.start, span.start + 2), "this comment has no closing `*/`")
        }
        text if text.starts_with('"') => error(span, "this text has no closing quote")
            .with_help("a text ends on its own line; write `\"\"` for a quote inside it"),
        text if text.starts_with('`') => error(span, "this name has no closing backtick"),
        "." if previous.is_some_and(|number| number.kind == Kind::Number && number.end() == token.start) => {
            error(span, "a decimal point needs a digit after it").with_fix("Add `0`", vec![Edit::insert(span.end, "0")])
        }
        "'" | "“" | "”" | "‘" | "’" | "„" => {
            error(span, "text goes in straight double quotes, as in `\"IT\"`")
        }
        "#" => replace(span, "a comment starts with `//`", "//"),
        "&" => error(span, "`&` is written `and`"),
        "|" => error(span, "`|` is written `or`"),
        "!" => error(span, "`!` is written `not`"),
        "−" | "–" => replace(span, "this dash is not the minus sign `-`", "-"),
        "×" => replace(span, "multiplication is written `*`", "*"),
        text => error(span, format!("unexpected character `{}`", text.escape_debug()))
            .with_help("a name with unusual characters goes in backticks, and a text or path in double quotes"),
    }
}

fn in_head(tokens: &[Token]) -> Option<Diagnostic> {
    let (first, second) = (&tokens[0], tokens.get(1));
    match (first.kind, second.map(|second| second.text)) {
        (Kind::Name, Some(":=")) => None,
        (Kind::Keyword, Some(":=")) => Some(reserved(first)),
        (Kind::Keyword, _) if STATEMENT_KEYWORDS.contains(&first.text) => None,
        (Kind::Name, Some("=")) => Some(replace(tokens[1].span(), "a cube is defined with `:=`", ":=")),
        (Kind::Name, Some("<" | ":")) => Some(error(tokens[1].span(), "a cube is defined with `:=`")),
        _ => {
            let near = names::nearest(first.text, STATEMENT_KEYWORDS).filter(|_| second.is_some());
            let help =
                format!("a statement starts with `NAME :=`, or with {}", names::listed(STATEMENT_KEYWORDS, "or"));
            Some(
                error(first.span(), format!("`{}` does not start a statement", first.text))
                    .with_near(near)
                    .with_help(help),
            )
        }
    }
}

fn reserved(token: &Token) -> Diagnostic {
    let quoted = format!("`{}`", token.text);
    error(token.span(), format!("{quoted} is a reserved word"))
        .with_help("to use it as a name, put it in backticks")
        .with_fix("Put it in backticks", vec![Edit::replace(token.span(), quoted)])
}

fn starts_operand(token: &Token) -> bool {
    matches!(token.kind, Kind::Name | Kind::Number | Kind::String)
        || matches!(token.text, "(" | "-" | "+" | "not" | "if")
}

/// A token that cannot follow the one before it.
fn in_pair(tokens: &[Token], index: usize, in_brackets: bool) -> Option<Diagnostic> {
    let (previous, token) = (&tokens[index - 1], &tokens[index]);
    let both = Span::new(previous.start, token.end());
    if previous.ends_operand() {
        if token.text == "group" && in_brackets {
            let comma = Edit::insert(previous.end(), ",");
            return Some(error(token.span(), "expected a comma before `group`").with_fix("Add a comma", vec![comma]));
        }
        let is_table = previous.text.eq_ignore_ascii_case("table") && token.kind == Kind::String;
        let follows_minimum = previous.text == ")" && tokens[..index].iter().any(|earlier| earlier.text == "complete");
        if !matches!(token.kind, Kind::Name | Kind::Number | Kind::String) || is_table || follows_minimum {
            return None;
        }
        let is_declaration =
            matches!(tokens[0].text, "cube" | "mapping" | "param" | "assert" | "warn" | "test" | "def");
        let near = names::nearest(token.text, JOINING_KEYWORDS).filter(|_| token.kind == Kind::Name);
        let message = match (is_declaration, in_brackets) {
            (true, _) => format!("`{}` is not expected here", token.text),
            (false, true) => format!("expected a comma or an operator before `{}`", token.text),
            (false, false) => format!("expected an operator before `{}`", token.text),
        };
        let found = error(token.span(), message).with_near(near);
        return Some(if is_declaration { found.with_help(form_of(tokens)) } else { found });
    }
    match (previous.text, token.text) {
        _ if starts_operand(token) && previous.text != "group" => None,
        ("(" | "," | "..", ")") | ("..", ",") | ("not", "in") | ("group", "by" | "except") => None,
        ("(" | ",", "group" | "within" | "complete") | ("by" | "except", "complete") => None,
        ("=", "=") => Some(replace(both, "equality is written `=`", "=")),
        ("*", "*") if previous.end() == token.start => Some(replace(both, "a power is written `^`", "^")),
        ("group", _) => Some(error(previous.span(), "expected `by` or `except` after `group`")),
        (_, "by") => Some(replace(token.span(), "groups are listed after `group by`", "group by")),
        _ if token.kind == Kind::Keyword && is_used_as_name(tokens, index) => Some(reserved(token)),
        _ => {
            let message =
                format!("expected {} after `{}`, but found `{}`", wanted_after(previous), previous.text, token.text);
            Some(error(token.span(), message))
        }
    }
}

fn is_used_as_name(tokens: &[Token], index: usize) -> bool {
    tokens.get(index + 1).is_none_or(|next| next.kind == Kind::Symbol && next.text != "(")
}

fn wanted_after(token: &Token) -> &'static str {
    match token.text {
        "by" | "except" | "complete" => "a dimension",
        "from" => "a path, a table or `values (…)`",
        "where" | "if" | "and" | "or" | "not" => "a condition",
        "combine" => "an aggregate",
        "with" => "options in brackets",
        "group" => "`by` or `except`",
        "->" | "as" => "a name",
        word if STATEMENT_KEYWORDS.contains(&word) => "a name",
        _ => "a value",
    }
}

fn unfinished(tokens: &[Token], open_bracket: Option<Span>) -> Option<Diagnostic> {
    let last = tokens.last()?;
    let count = |word: &str| tokens.iter().filter(|token| token.text == word).count();
    let missing = match open_bracket {
        _ if !last.ends_operand() && last.text != ".." => wanted_after(last),
        Some(_) => "`)`",
        None if count("if") > count("then") => "`then`",
        None if count("if") > count("else") => "`else`",
        None => return None,
    };
    let found = error(last.span(), format!("this statement is unfinished: expected {missing} after `{}`", last.text));
    Some(match open_bracket.filter(|open| *open != last.span()) {
        Some(open) => found.with_related(Place::Here(open), "this bracket is not closed"),
        None => found,
    })
}

/// A mistake that only the grammar sees, near `offset`.
pub fn in_grammar(tokens: &[Token], offset: usize) -> Diagnostic {
    let found = match tokens.iter().skip(1).find(|token| token.start >= offset).filter(|_| offset > tokens[0].start) {
        Some(token) if token.text == "group" => {
            error(token.span(), "`group` follows a comma, inside an aggregate's brackets")
        }
        Some(token) => error(token.span(), format!("`{}` is not expected here", token.text)),
        None => error(tokens[tokens.len() - 1].span(), "this statement is unfinished, or a part of it is missing"),
    };
    found.with_help(form_of(tokens))
}

fn form_of(tokens: &[Token]) -> String {
    let form = match tokens[0].text {
        "cube" => "cube NAME(dimension: type, …) -> measure from \"file.csv\"",
        "mapping" => "mapping name(dimension: type, …) -> type from \"file.csv\"",
        "param" => "param NAME: type = default",
        "def" => "def name(X, …) := expression",
        "output" => "output NAME, …",
        "assert" => "assert name: condition",
        "warn" => "warn name: condition",
        "test" => "test name: A = B within 1e-9",
        _ => "NAME := expression",
    };
    format!("the form is `{form}`")
}

#[cfg(test)]
mod tests {
    use crate::ast::StatementKind;

    #[test]
    fn slips_are_explained() {
        let slips = [
            "A = B",
            "A := (B +",
            "A := sum(B, group by k",
            "A := B C",
            "A := sum(B group by k)",
            "A := sum(B, by k)",
            "A := B * * 2",
            "A := filter(B, k == 1)",
            "A := filter(B, k = 'x')",
            "A := 1 < B < 2",
            "A := 1.",
            "A := B)",
            "test := 1",
            "A := sum(B, group by test)",
            "A := if B > 1 then 2",
            "cubr A from \"a\"",
            "A := \"open",
            "cube A(k text) -> v from \"a\"",
            "cube A(k: text) from \"a\"",
            "cube A(k: text) -> v",
            "def f := 1",
            "cube A form \"a\"",
            "cube A from a.csv",
            "assert A > 0",
            "A := 1e999",
            "A := f(if B > 1 then 2)",
        ];
        let explained = slips.map(|text| match crate::parse(text).kind {
            StatementKind::Broken(error) => {
                format!("{text}\n    at `{}`: {}", &text[error.span.range()], error.message)
            }
            _ => panic!("`{text}` parsed"),
        });
        insta::assert_snapshot!(explained.join("\n"));
    }

    #[test]
    fn brackets_have_a_limit_and_long_sums_do_not() {
        let nested = |depth| format!("A := {}1{}", "(".repeat(depth), ")".repeat(depth));
        assert!(matches!(crate::parse(&nested(256)).kind, StatementKind::Assignment { .. }));
        assert!(matches!(crate::parse(&nested(257)).kind, StatementKind::Broken(_)));
        assert_eq!(crate::parse(&format!("A := 1{}", " + B".repeat(20_000))).exprs.len(), 40_001);
    }
}
