//! How names are spelled, and which ones are near each other.

use std::borrow::Cow;

/// Words that need backticks to be used as names in EXL.
pub const RESERVED: [&str; 26] = [
    "cube", "mapping", "param", "def", "output", "assert", "warn", "test", "from", "where", "combine", "with", "group",
    "by", "except", "complete", "within", "for", "as", "if", "then", "else", "and", "or", "not", "in",
];

pub fn is_reserved(word: &str) -> bool {
    RESERVED.contains(&word)
}

pub fn is_name_start(character: char) -> bool {
    character == '_' || unicode_ident::is_xid_start(character)
}

pub fn is_name_part(character: char) -> bool {
    unicode_ident::is_xid_continue(character)
}

/// A name as it is written in a program: in backticks, unless it is a plain identifier.
pub fn written(name: &str) -> Cow<'_, str> {
    let mut characters = name.chars();
    let is_plain = characters.next().is_some_and(is_name_start) && characters.all(is_name_part);
    if is_plain && !is_reserved(name) { name.into() } else { format!("`{name}`").into() }
}

/// A text as it is written in a program.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// A name in backticks can hold anything. What some file system would refuse or misread is written as `%XX`, and so is
/// a `%` that could be taken for such a code, which keeps different names apart.
pub fn file_name(name: &str, extension: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in name.char_indices() {
        let is_code = || name.as_bytes().get(at + 1..at + 3).is_some_and(|code| code.iter().all(u8::is_ascii_hexdigit));
        let is_unsafe = character.is_ascii_control() || r#"/\:*?"<>|"#.contains(character);
        if is_unsafe || (character == '%' && is_code()) || (at == 0 && (character == '.' || is_device(name))) {
            escaped.push_str(&format!("%{:02X}", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    format!("{escaped}.{extension}")
}

/// A number that sorts as the text does, as far as it reaches.
#[inline]
pub fn leading_bytes(text: &str) -> u128 {
    let mut bytes = [0; 16];
    let length = text.len().min(bytes.len());
    bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
    u128::from_be_bytes(bytes)
}

/// Windows takes `CON.csv` for the console.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_uppercase();
    let is_port = matches!(stem.as_bytes(), [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']);
    cfg!(windows) && (is_port || ["CON", "PRN", "AUX", "NUL"].contains(&stem.as_str()))
}

/// The candidate that `typed` is most likely a slip for, if any is close enough.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = typed.to_lowercase();
    let length = folded.chars().count();
    let allowed = (length / 3).clamp(1, 3);
    let letters = letter_set(typed);
    candidates
        .into_iter()
        // One slip adds at most one letter and removes another, which rules out most candidates cheaply.
        .filter(|candidate| (letter_set(candidate) ^ letters).count_ones() as usize <= 2 * allowed)
        .filter(|candidate| *candidate != typed && candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed && *distance < length)
        .min()
        .map(|(_, candidate)| candidate)
}

fn letter_set(word: &str) -> u128 {
    word.bytes().filter(u8::is_ascii).fold(0, |set, letter| set | 1 << letter.to_ascii_lowercase())
}

/// Items in a sentence: `a`, `a and b`, `a, b and c`.
pub fn listed(items: impl IntoIterator<Item = impl AsRef<str>>, conjunction: &str) -> String {
    let items: Vec<_> = items.into_iter().collect();
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        None => String::new(),
        Some((last, [])) => last.to_string(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unusual_names_get_backticks() {
        assert_eq!(written("Città_2"), "Città_2");
        assert_eq!(written("net income"), "`net income`");
        assert_eq!(written("in"), "`in`");
    }

    #[test]
    fn near_names_forgive_case_and_swapped_letters() {
        assert_eq!(nearest("INCOEM", ["POP", "INCOME"]), Some("INCOME"));
        assert_eq!(nearest("pop", ["POP", "TOP"]), Some("POP"));
        assert_eq!(nearest("z", ["x", "y"]), None);
        assert_eq!(nearest("WAGES", ["POP", "INCOME"]), None);
    }
}
