//! Small pieces of a program's text.

use std::path::{Component, Path};

use exl_model::names::{is_name_part, quoted};
use exl_model::source::{Header, ReadOptions};

const WIDTH: usize = 110;

/// A text's words, joined by underscores.
pub fn identifier(text: &str) -> String {
    let words = text.split(|character: char| character == '_' || !is_name_part(character));
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
    if name.is_empty() { "unnamed".into() } else { name }
}

/// The first words of a file's name.
pub fn short_name(file: &str) -> String {
    const LONGEST: usize = 12;
    let name = identifier(file.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default());
    let ends = name.match_indices('_').map(|(at, _)| at).chain([name.len()]);
    let end = ends.reduce(|shorter, longer| if longer <= LONGEST { longer } else { shorter });
    name[..end.unwrap_or_default()].into()
}

/// Items with `gap` between them, on as many lines as they need.
pub fn lines(items: impl IntoIterator<Item = impl AsRef<str>>, gap: &str) -> Vec<String> {
    let mut lines: Vec<String> = vec![];
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.as_ref().len() <= WIDTH => line.extend([gap, " ", item.as_ref()]),
            last => {
                last.into_iter().for_each(|line| line.push_str(gap));
                lines.push(item.as_ref().into());
            }
        }
    }
    lines
}

/// No character of the text can end the comment.
pub fn comment(opening: &str, text: &str) -> String {
    let words = text.split(|character: char| character.is_whitespace() || character.is_control());
    let lines = lines(words.filter(|word| !word.is_empty()), "");
    lines.iter().map(|line| format!("{opening} {line}\n")).collect()
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    match &lines(items, ",")[..] {
        [line] => format!("({line})"),
        lines => format!("(\n{}\n)", lines.join("\n")),
    }
}

/// The clause, after a line break, or nothing.
pub fn with(options: &ReadOptions) -> String {
    let ReadOptions {
        format,
        delimiter,
        decimal,
        date,
        empty_key,
        encoding,
        sheet,
        header,
        rows,
        missing,
        skip_other_periods,
        scale,
    } = options;
    let text = |text: &Option<String>| text.as_deref().map(quoted);
    let character = |character: char| quoted(&if character == '\t' { "tab".into() } else { character.to_string() });
    let last_line = |last: Option<u64>| last.map(|last| last.to_string()).unwrap_or_default();
    let values = [
        ("format", text(format)),
        ("delimiter", delimiter.map(character)),
        ("decimal", decimal.map(character)),
        ("date", text(date)),
        ("empty_key", text(empty_key)),
        ("encoding", text(encoding)),
        ("sheet", text(sheet)),
        ("header", header.map(|header| if let Header::Line(line) = header { line.to_string() } else { "none".into() })),
        ("rows", rows.map(|rows| format!("{}..{}", rows.first, last_line(rows.last)))),
        ("missing", (!missing.is_empty()).then(|| list(missing.iter().map(|marker| quoted(marker))))),
        ("other_periods", skip_other_periods.then(|| quoted("skip"))),
        ("scale", text(scale)),
    ];
    let set = Vec::from_iter(values.into_iter().filter_map(|(name, value)| Some(format!("{name} = {}", value?))));
    if set.is_empty() { String::new() } else { format!("\nwith ({})", set.join(", ")) }
}

/// The string that names a file from a program in this folder.
pub fn path(file: &Path, folder: &Path) -> String {
    let shared = file.components().zip(folder.components()).take_while(|(one, other)| one == other);
    let shared = Vec::from_iter(shared.map(|(component, _)| component));
    let path = match shared.last() {
        Some(Component::Normal(_)) => {
            let up = folder.components().skip(shared.len()).map(|_| Component::ParentDir);
            let parts = up.chain(file.components().skip(shared.len()));
            Vec::from_iter(parts.map(|part| part.as_os_str().to_string_lossy())).join("/")
        }
        _ => file.to_string_lossy().into_owned(),
    };
    // Braces would hold a parameter, but not in a glob's brackets.
    let has_braces = exl_syntax::lexer::placeholders(&path).next().is_some();
    quoted(&if has_braces { glob::Pattern::escape(&path).replace('{', "[{]") } else { path })
}
