//! How VTL spells names, texts and comments.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// Fails with a description of what VTL cannot spell.
pub type Result<T> = std::result::Result<T, String>;

static KEYWORDS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("keywords.txt").split_whitespace().collect());

/// Engines pass a component's name on to SQL and the like, where punctuation is not safe even in quotes.
pub fn plain(name: &str) -> String {
    name.chars().map(|character| if character.is_alphanumeric() { character } else { '_' }).collect()
}

/// A name that `plain` gave.
pub fn column(name: &str) -> String {
    let is_bare = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || matches!(character, '_' | '.'));
    if is_bare && !KEYWORDS.contains(name) { name.to_owned() } else { format!("'{name}'") }
}

/// Any name of the user's.
pub fn name(name: &str) -> Result<String> {
    // The grammar has `\'`, but says neither that it means a quote nor how to end a name with a backslash.
    if name.contains('\'') || name.ends_with('\\') {
        return Err(format!("the name `{name}`"));
    }
    Ok(column(name))
}

pub fn string(text: &str) -> Result<String> {
    if text.contains('"') { Err("a text with a double quote".to_owned()) } else { Ok(format!("\"{text}\"")) }
}

pub fn comment(text: &str) -> String {
    let lines = text.split(['\n', '\r']).filter(|_| !text.is_empty());
    lines.map(|line| format!("// {line}").trim_end().to_owned() + "\n").collect()
}
