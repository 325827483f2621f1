//! The syntax errors that the languages have in common.

use exl_model::diagnostic::{Code, Diagnostic, Edit, Span};
use exl_model::limits;

use crate::lexer::Token;

/// What word processors put for quotes.
pub const CURLY_QUOTES: [char; 5] = ['“', '”', '‘', '’', '„'];

pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Syntax, span, message)
}

/// An error whose fix writes `with` in its place.
pub fn replace(span: Span, message: impl Into<String>, with: &str) -> Diagnostic {
    error(span, message).with_fix(format!("Change to `{with}`"), vec![Edit::replace(span, with)])
}

fn remove(span: Span, message: String) -> Diagnostic {
    error(span, message).with_fix("Remove it", vec![Edit::replace(span, "")])
}

pub fn closes_nothing(bracket: &Token) -> Diagnostic {
    remove(bracket.span(), format!("this `{}` closes nothing", bracket.text))
}

pub fn nested_too_deep(bracket: &Token) -> Diagnostic {
    let message = format!("brackets are nested more than {} levels deep", limits::NESTING);
    Diagnostic::new(Code::Limit, bracket.span(), message)
}

pub fn double_equals(first: &Token, second: &Token) -> Diagnostic {
    replace(Span::new(first.start, second.end()), "equality is written `=`", "=")
}

pub fn starts_no_statement(first: &Token) -> Diagnostic {
    error(first.span(), format!("`{}` does not start a statement", first.text))
}

/// `marker` is another language's way to start a comment.
pub fn foreign_comment(marker: Span, own: &str) -> Diagnostic {
    replace(marker, format!("a comment starts with `{own}`"), own)
}

pub fn unclosed_text(token: &Token, quote: char) -> Diagnostic {
    error(token.span(), "this text has no closing quote")
        .with_help(format!("a text ends on its own line; write `{quote}{quote}` for a quote inside it"))
}

/// Explains an invalid token, if it is the same slip in any language. `comment` starts a line comment in this one.
pub fn common_slip(token: &Token, comment: &str) -> Option<Diagnostic> {
    let span = token.span();
    let opening = |length| Span::new(span.start, span.start + length);
    Some(match token.text {
        "``" => error(span, "a name cannot be empty"),
        text if text.starts_with('`') => error(span, "this name has no closing backtick"),
        text if text.starts_with("/*") => error(opening(2), "this comment has no closing `*/`"),
        text if text.starts_with("//") => foreign_comment(opening(2), comment),
        text if text.starts_with('#') => foreign_comment(opening(1), comment),
        "−" | "–" => replace(span, "this dash is not the minus sign `-`", "-"),
        "×" => replace(span, "multiplication is written `*`", "*"),
        "÷" => replace(span, "division is written `/`", "/"),
        "≤" => replace(span, "`≤` is written `<=`", "<="),
        "≥" => replace(span, "`≥` is written `>=`", ">="),
        "≠" => replace(span, "`≠` is written `<>`", "<>"),
        text if is_invisible(text) => {
            remove(span, format!("there is an invisible character here, `{}`", text.escape_debug()))
        }
        _ => return None,
    })
}

fn is_invisible(token: &str) -> bool {
    token.parse().is_ok_and(|only: char| !only.is_ascii_graphic() && only.escape_debug().len() > 1)
}

pub fn unexpected_character(token: &Token) -> Diagnostic {
    error(token.span(), format!("unexpected character `{}`", token.text))
}

#[cfg(test)]
mod tests {
    use exl_model::diagnostic::Diagnostic;

    use crate::ast::StatementKind;

    /// The first error of each language, after a value.
    fn errors_after_a_value(slip: &str) -> [(String, Diagnostic); 3] {
        let [exl, wrangle, atlas] = ["A := 1", "\"a\" << 1", "SELECT 1"].map(|start| format!("{start} {slip}"));
        let StatementKind::Broken(in_exl) = crate::parse(&exl).kind else { panic!("{exl} is sound") };
        let in_wrangle = crate::wrangle::parse(&wrangle).statements[0].error().unwrap().clone();
        let in_atlas = crate::atlas::parse(&atlas).errors.remove(0);
        [(exl, *in_exl), (wrangle, in_wrangle), (atlas, in_atlas)]
    }

    #[test]
    fn every_language_mends_the_common_slips() {
        for (slip, mended) in [
            ("# note", ["// note", "// note", "-- note"]),
            ("− 2", ["- 2"; 3]),
            ("≤ 2", ["<= 2"; 3]),
            ("\u{200b}+ 2", ["+ 2"; 3]),
            ("== 2", ["= 2"; 3]),
            (")+ 2", ["+ 2"; 3]),
        ] {
            for ((mut text, error), mended) in errors_after_a_value(slip).into_iter().zip(mended) {
                let edit = &error.fixes[0].edits[0];
                text.replace_range(edit.span.range(), &edit.text);
                assert!(text.ends_with(&format!("1 {mended}")), "{text}");
            }
        }
    }
}
