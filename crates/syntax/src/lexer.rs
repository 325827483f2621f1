//! EXL's tokens. Finding statements, explaining syntax errors and formatting work on these, since they must cope with
//! any text; well-formed statements go to the tree-sitter grammar.

use std::borrow::Cow;

use exl_model::diagnostic::Span;
use exl_model::{Name, names};
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Keyword,
    Number,
    String,
    /// An operator, a bracket or other punctuation.
    Symbol,
    Comment,
    /// A string, quoted name or comment that is not closed, or a character that the language does not use.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    /// Line breaks in the white space before it.
    pub breaks_before: u32,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.end())
    }

    /// Whether an operand, and so a statement, can end with it.
    pub fn ends_operand(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Number | Kind::String) || self.text == ")"
    }
}

#[derive(Clone)]
pub struct Lexer<'a, F = FirstToken> {
    text: &'a str,
    offset: usize,
    first_token: F,
}

/// The kind and the length of the token that a text starts with.
type FirstToken = fn(&str) -> Option<(Kind, usize)>;

/// Every token, comments included.
#[inline]
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> + Clone {
    Lexer { text, offset: 0, first_token }
}

pub(crate) fn tokens_by(text: &str, first_token: FirstToken) -> Lexer<'_> {
    Lexer { text, offset: 0, first_token }
}

/// The tokens that are not comments.
pub fn code_tokens(text: &str) -> impl Iterator<Item = Token<'_>> + Clone {
    tokens(text).filter(|token| token.kind != Kind::Comment)
}

impl<'a, F: Fn(&str) -> Option<(Kind, usize)>> Iterator for Lexer<'a, F> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        let breaks_before = self.skip_space();
        let rest = &self.text[self.offset..];
        let (kind, length) = (self.first_token)(rest)?;
        let token = Token { kind, text: &rest[..length], start: self.offset, breaks_before };
        self.offset += length;
        Some(token)
    }
}

impl<F> Lexer<'_, F> {
    #[inline]
    fn skip_space(&mut self) -> u32 {
        // Nearly every token follows one space, or none.
        match self.text.as_bytes()[self.offset..] {
            [b'!'..=b'~', ..] => {}
            [b' ', b'!'..=b'~', ..] => self.offset += 1,
            _ => return self.skip_any_space(),
        }
        0
    }

    fn skip_any_space(&mut self) -> u32 {
        let mut breaks = 0;
        let mut previous = ' ';
        for character in self.text[self.offset..].chars() {
            if !character.is_whitespace() && character != '\u{feff}' {
                break;
            }
            breaks += u32::from(character == '\r' || (character == '\n' && previous != '\r'));
            previous = character;
            self.offset += character.len_utf8();
        }
        breaks
    }
}

#[inline(always)]
pub(crate) fn first_token(text: &str) -> Option<(Kind, usize)> {
    let bytes = text.as_bytes();
    Some(match bytes {
        [] => return None,
        [b'/', b'/', ..] => (Kind::Comment, line_length(bytes)),
        [b'/', b'*', ..] => match text[2..].find("*/") {
            Some(end) => (Kind::Comment, end + 4),
            None => (Kind::Invalid, text.len()),
        },
        [b'"', ..] => string(bytes),
        [b'#', ..] => (Kind::Invalid, line_length(bytes)),
        [b'`', rest @ ..] => match memchr::memchr3(b'`', b'\n', b'\r', rest) {
            Some(0) if rest[0] == b'`' => (Kind::Invalid, 2),
            Some(end) if rest[end] == b'`' => (Kind::Name, end + 2),
            _ => (Kind::Invalid, line_length(bytes)),
        },
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(bytes)),
        [b':' | b'<' | b'>' | b'!', b'=', ..] | [b'<' | b'-', b'>', ..] | [b'.', b'.', ..] => (Kind::Symbol, 2),
        [b'(' | b')' | b',' | b';' | b':' | b'=' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'^', ..] => {
            (Kind::Symbol, 1)
        }
        _ => word(text),
    })
}

pub(crate) fn line_length(bytes: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())
}

pub(crate) fn string(bytes: &[u8]) -> (Kind, usize) {
    let (quote, mut end) = (bytes[0], 1);
    loop {
        match bytes[end..] {
            [first, second, ..] if first == quote && second == quote => end += 2,
            [first, ..] if first == quote => return (Kind::String, end + 1),
            [] | [b'\n' | b'\r', ..] => return (Kind::Invalid, end),
            _ => end += 1,
        }
    }
}

fn number_length(bytes: &[u8]) -> usize {
    let digits_from = |start: usize| start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits_from(0);
    if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
        end = digits_from(end + 1);
    }
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_from(end + 2),
        _ => end,
    }
}

#[inline]
fn word(text: &str) -> (Kind, usize) {
    if !text.starts_with(|first: char| first.is_ascii_alphabetic() || names::is_name_start(first)) {
        return (Kind::Invalid, text.ceil_char_boundary(1));
    }
    let plain = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    let length = match text.as_bytes().get(plain) {
        Some(0x80..) => text.find(|character| !names::is_name_part(character)).unwrap_or(text.len()),
        _ => plain,
    };
    let is_keyword = text.as_bytes()[0].is_ascii_lowercase() && names::is_reserved(&text[..length]);
    (if is_keyword { Kind::Keyword } else { Kind::Name }, length)
}

/// How a text ends its lines, going by the first line that is not empty.
pub fn line_end(text: &str) -> &'static str {
    let text = &text[tokens(text).next().map_or(0, |first| first.start)..];
    match text.as_bytes()[line_length(text.as_bytes())..] {
        [b'\r', b'\n', ..] => "\r\n",
        [b'\r', ..] => "\r",
        _ => "\n",
    }
}

/// The name that a name token stands for.
pub fn name_of(token: &str) -> Name {
    normalized(unquoted(token))
}

#[inline]
pub(crate) fn unquoted(name: &str) -> &str {
    if name.starts_with('`') { name.trim_matches('`') } else { name }
}

/// The text that a string token stands for.
pub fn text_of(token: &str) -> String {
    token[1..token.len() - 1].replace("\"\"", "\"")
}

/// One spelling for texts that look the same, as data gets when it is read.
pub fn normalized(text: &str) -> Name {
    composed(text).into()
}

#[inline]
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// The `{NAME}` placeholders of a path, each with the span of its name.
pub fn placeholders(path: &str) -> impl Iterator<Item = (&str, Span)> {
    path.match_indices('{').filter_map(|(open, _)| {
        let rest = &path[open + 1..];
        let (name, after) = rest.split_at(rest.find(|character| !names::is_name_part(character))?);
        let span = Span::new(open + 1, open + 1 + name.len());
        (after.starts_with('}') && name.starts_with(names::is_name_start)).then_some((name, span))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str) -> Vec<&str> {
        tokens(text).map(|token| token.text).collect()
    }

    #[test]
    fn a_decimal_point_needs_a_digit_after_it() {
        assert_eq!(texts("7..22 1.5e-3 2. 3e"), ["7", "..", "22", "1.5e-3", "2", ".", "3", "e"]);
    }

    #[test]
    fn strings_end_at_the_line_and_have_no_backslash_escapes() {
        assert_eq!(texts("\"a\"\"b\\\" \"open\nX"), ["\"a\"\"b\\\"", "\"open", "X"]);
        assert_eq!(text_of("\"a\"\"b\\\""), "a\"b\\");
    }

    #[test]
    fn only_names_in_braces_are_placeholders() {
        let found: Vec<_> = placeholders("in/{REF}/{a,b}/{2}{").map(|(name, _)| name).collect();
        assert_eq!(found, ["REF"]);
    }
}
