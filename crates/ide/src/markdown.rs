//! Markdown in which what users wrote, and what their data holds, stays text.

/// The paragraphs that are not empty.
pub(crate) fn sections(sections: impl IntoIterator<Item = String>) -> String {
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn code(text: &str) -> String {
    let padding = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{0}{padding}{1}{padding}{0}", fence(text, 1), text.replace(char::is_control, " "))
}

pub(crate) fn fenced(language: &str, text: &str) -> String {
    format!("{0}{language}\n{1}\n{0}", fence(text, 3), text.trim_end())
}

/// More backticks than the text has in a row, so that it cannot end its own code span or block.
fn fence(text: &str, shortest: usize) -> String {
    "`".repeat(text.split(|character| character != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(shortest))
}

/// Prose. Words in backticks are shown as code, and nothing else is markup.
pub(crate) fn text(text: &str) -> String {
    text.split(['\n', '\r']).map(|line| text_line(line.trim())).collect::<Vec<_>>().join("\n")
}

fn text_line(line: &str) -> String {
    let parts: Vec<&str> = line.split('`').collect();
    let inner = &parts[1..parts.len().max(2) - 1];
    let has_code = parts.len() % 2 == 1 && inner.iter().all(|part| !part.is_empty());
    let mut shown = if has_code {
        parts.iter().enumerate().map(|(index, part)| if index % 2 == 1 { code(part) } else { escaped(part) }).collect()
    } else {
        escaped(line)
    };
    let digits = shown.bytes().take_while(u8::is_ascii_digit).count();
    let rest = &shown[digits..];
    let opens_block = match digits {
        0 => rest.starts_with(['-', '+', '=', '#', '>']),
        _ => rest.starts_with(". ") || rest.starts_with(") "),
    };
    if opens_block {
        shown.insert(digits, '\\');
    }
    shown
}

/// Some editors show the backslashes, so an underscore inside a word, which is no markup, gets none.
fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_inside_word =
            || text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric);
        if "\\`*[]<&|~".contains(character) || (character == '_' && !is_inside_word()) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_holds_no_links_images_or_html() {
        assert_eq!(text("![a](http://b) <img> *c* _d_ e_f"), r"!\[a\](http://b) \<img> \*c\* \_d\_ e_f");
        assert_eq!(text("# Title\n```\n1. `a[0]` and `b`"), "\\# Title\n\\`\\`\\`\n1\\. `a[0]` and `b`");
    }

    #[test]
    fn code_cannot_end_itself() {
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(fenced("sql", "```\n"), "````sql\n```\n````");
    }
}
