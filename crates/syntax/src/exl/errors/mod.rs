//! Syntax errors in the user's words. The common slips are recognized from tokens, which also spares a keystroke the
//! cost of tree-sitter's error recovery; the grammar catches the rest.

mod characters;
mod forms;
mod pairs;
#[cfg(test)]
mod tests;

use exl_model::diagnostic::{Code, Diagnostic, Edit, Place, Span};
use exl_model::{limits, names};

use crate::errors::{closes_nothing, error, nested_too_deep, replace, starts_no_statement};
use crate::lexer::{Kind, Token};
use crate::scan::{self, JOINING_KEYWORDS, STATEMENT_KEYWORDS};

/// Suggests the keyword that a name at the error's place is a slip for.
fn with_keyword(error: Diagnostic, token: &Token) -> Diagnostic {
    error.with_near(names::nearest(token.text, JOINING_KEYWORDS).filter(|_| token.kind == Kind::Name))
}

/// The first mistake that shows in a statement's tokens, of which there is at least one.
pub fn in_tokens(chunk: &str, tokens: &[Token]) -> Option<Diagnostic> {
    if let Some(error) = in_head(chunk, tokens) {
        return Some(error);
    }
    if let Some(error) = too_long(tokens) {
        return Some(error);
    }
    let slip = in_sequence(chunk, tokens)?;
    // The form knows better what belongs at a place, unless the slip is a known one.
    let is_known = !slip.fixes.is_empty() || slip.help.is_some() || !slip.related.is_empty();
    let is_better =
        |other: &Diagnostic| other.span.start < slip.span.start + usize::from(!is_known || !other.fixes.is_empty());
    Some(forms::first_departure(chunk, tokens).filter(is_better).unwrap_or(slip))
}

/// A mistake that only the grammar sees, near `offset`.
pub fn in_grammar(chunk: &str, tokens: &[Token], offset: usize) -> Diagnostic {
    forms::first_departure(chunk, tokens).unwrap_or_else(|| {
        let culprit = tokens[1..].iter().find(|token| token.start >= offset);
        let found = match culprit.filter(|_| offset > tokens[0].start) {
            Some(token) => error(token.span(), format!("`{}` is not expected here", token.text)),
            None => error(tokens[tokens.len() - 1].span(), "this statement is unfinished, or a part of it is missing"),
        };
        Diagnostic { help: forms::form_of(tokens), ..found }
    })
}

/// Counts only what is sure to be an operator, to refuse before a tree is built. The checker has the last word.
fn too_long(tokens: &[Token]) -> Option<Diagnostic> {
    let pairs = tokens.windows(2).filter(|pair| pair[0].ends_operand());
    let mut operators =
        pairs.map(|pair| &pair[1]).filter(|token| matches!(token.text, "+" | "-" | "*" | "/" | "^" | "and" | "or"));
    operators.nth(limits::OPERATORS)?;
    let error = Diagnostic::new(Code::Limit, tokens[0].span(), "this statement has more than 1,000,000 operators");
    Some(error.with_help("name a part of it as a cube"))
}

fn in_head(chunk: &str, tokens: &[Token]) -> Option<Diagnostic> {
    let (first, second) = (&tokens[0], tokens.get(1));
    let found = match (first.kind, second.map(|second| second.text)) {
        (Kind::Name, Some(":=")) => return None,
        (Kind::Keyword, Some(":=")) => reserved(first),
        (Kind::Keyword, _) if STATEMENT_KEYWORDS.contains(&first.text) => return None,
        (Kind::Invalid, _) => characters::explain(chunk, tokens, 0),
        (Kind::Name, Some("=" | "<" | ":")) => {
            let rest = tokens.get(2).filter(|next| matches!((tokens[1].text, next.text), ("<", "-") | (":", "=")));
            replace(Span::new(tokens[1].start, rest.unwrap_or(&tokens[1]).end()), "a cube is defined with `:=`", ":=")
        }
        _ => pairs::dashes(tokens, 1).unwrap_or_else(|| no_statement(chunk, tokens)),
    };
    Some(found)
}

fn no_statement(chunk: &str, tokens: &[Token]) -> Diagnostic {
    let first = &tokens[0];
    if let Some(keyword) = scan::misspelt_keyword(tokens) {
        return starts_no_statement(first).with_near(Some(keyword));
    }
    let before = tokens.iter().position(|token| token.text == ":=").map(|assigned| &tokens[..assigned]);
    match before.unwrap_or_default() {
        [_, open, .., close] if scan::is_called_definition(tokens) => {
            let brackets = Span::new(open.start, close.end());
            error(brackets, "a cube's dimensions are inferred, and an operator with parameters starts with `def`")
                .with_fix("Add `def`", vec![Edit::insert(first.start, "def ")])
                .with_fix("Remove the brackets", vec![Edit::replace(brackets, "")])
        }
        words @ [_, .., last]
            if words[1..].iter().all(|word| word.breaks_before == 0 && !word.text.starts_with('`')) =>
        {
            let name = Span::new(first.start, last.end());
            error(name, "a name has only letters, digits and `_`, and does not start with a digit")
                .with_help("any other name goes in backticks")
                .with_fix("Put it in backticks", vec![Edit::replace(name, format!("`{}`", &chunk[name.range()]))])
        }
        _ => {
            let keywords = names::listed(STATEMENT_KEYWORDS.map(|keyword| format!("`{keyword}`")), "or");
            starts_no_statement(first).with_help(format!("a statement starts with `NAME :=`, or with {keywords}"))
        }
    }
}

fn reserved(token: &Token) -> Diagnostic {
    let quoted = format!("`{}`", token.text);
    error(token.span(), format!("{quoted} is a reserved word"))
        .with_help("to use it as a name, put it in backticks")
        .with_fix("Put it in backticks", vec![Edit::replace(token.span(), quoted)])
}

fn in_sequence(chunk: &str, tokens: &[Token]) -> Option<Diagnostic> {
    let mut open = Vec::new();
    // Where the bracket that was closed last opens.
    let mut opened = 1;
    for (index, token) in tokens.iter().enumerate().skip(1) {
        let follows_minimum = tokens[index - 1].text == ")" && tokens[opened - 1].text == "complete";
        match token.text {
            _ if token.kind == Kind::Invalid => return Some(characters::explain(chunk, tokens, index)),
            "(" if open.len() == limits::NESTING => {
                return Some(nested_too_deep(token).with_help("name an inner part as a cube"));
            }
            "(" => open.push(index),
            ")" if open.is_empty() => return Some(closes_nothing(token)),
            ")" => opened = open.pop()?,
            _ => {}
        }
        if let Some(error) = pairs::explain(tokens, index, !open.is_empty()).filter(|_| !follows_minimum) {
            return Some(error);
        }
    }
    unfinished(tokens, open.last().map(|index| tokens[*index].span()))
}

fn unfinished(tokens: &[Token], open_bracket: Option<Span>) -> Option<Diagnostic> {
    let last = tokens.last()?;
    let count = |word: &str| tokens.iter().filter(|token| token.text == word).count();
    let found = match open_bracket {
        _ if !last.ends_operand() && last.text != ".." => unfinished_after(last, pairs::wanted_after(last)),
        Some(_) => unfinished_after(last, "`)`").with_fix("Add `)`", vec![Edit::insert(last.end(), ")")]),
        None if count("if") > count("then").min(count("else")) => {
            let word = if count("if") > count("then") { "then" } else { "else" };
            let choice = tokens.iter().rfind(|token| token.text == "if")?;
            let found = match last.text {
                ")" => error(choice.span(), format!("an `if` here has no `{word}`")),
                _ => unfinished_after(last, &format!("`{word}`")),
            };
            found.with_help("a choice is written `if condition then A else B`")
        }
        None => return None,
    };
    Some(match open_bracket.filter(|open| *open != last.span()) {
        Some(open) => found.with_related(Place::Here(open), "this bracket is not closed"),
        None => found,
    })
}

fn unfinished_after(last: &Token, missing: &str) -> Diagnostic {
    error(last.span(), format!("this statement is unfinished: expected {missing} after `{}`", last.text))
}
