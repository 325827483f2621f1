//! Finds a function in the text of a Python or R script, which is never run for it.

use exl_model::diagnostic::Span;
use exl_model::udf::Language;

/// A header that runs on for longer is broken.
const LONGEST_HEADER: usize = 1000;

#[derive(Debug, PartialEq, Eq)]
pub struct Definition<'t> {
    pub name: Span,
    /// Up to the end of the parameters, and of any return type.
    pub header: &'t str,
    /// A docstring, or the comments just above.
    pub documentation: String,
}

/// The last one at the top level, since that is the one that counts.
pub fn definition<'t>(text: &'t str, language: Language, name: &str) -> Option<Definition<'t>> {
    text.rmatch_indices(name).find_map(|(start, _)| {
        let span = Span::new(start, start + name.len());
        let (before, after) = (&text[..start], text[span.end..].trim_start_matches([' ', '\t']));
        let starts_line = |before: &str| before.is_empty() || before.ends_with(['\n', '\r']);
        let line_start = match before.strip_suffix("def ") {
            Some(above) if language == Language::Python && starts_line(above) && after.starts_with('(') => above.len(),
            _ if starts_line(before) && (after.starts_with("<-") || after.starts_with('=')) => start,
            _ => return None,
        };
        let (header, body) = text[line_start..].split_at(header_length(&text[line_start..], language));
        let docstring = docstring(body).filter(|_| language == Language::Python);
        let documentation = docstring.unwrap_or_else(|| comments_at_end(&text[..line_start]));
        Some(Definition { name: span, header: header.trim_end(), documentation })
    })
}

fn header_length(text: &str, language: Language) -> usize {
    let text = &text[..text.floor_char_boundary(LONGEST_HEADER)];
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        match character {
            '(' | '[' => depth += 1,
            ')' if depth == 1 && language == Language::R => return at + 1,
            ')' | ']' => depth -= 1,
            ':' if depth <= 0 && language == Language::Python => return at,
            '\n' if depth <= 0 => return at,
            _ => {}
        }
    }
    text.len()
}

fn docstring(body: &str) -> Option<String> {
    let body = body.strip_prefix(':')?.trim_start();
    let inside = |quotes: &str| Some(body.trim_start_matches('r').strip_prefix(quotes)?.split_once(quotes)?.0);
    Some(["\"\"\"", "'''"].into_iter().find_map(inside)?.trim().to_owned())
}

fn comments_at_end(text: &str) -> String {
    let comments = text.lines().rev().map_while(|line| line.strip_prefix('#'));
    let mut lines: Vec<&str> = comments.map(|comment| comment.trim_start_matches(['#', '\'']).trim()).collect();
    lines.reverse();
    lines.join("\n")
}
