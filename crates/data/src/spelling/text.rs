//! Text keys: their normal form, SDMX labels, Eurostat flags, and the guard against spreadsheet formulas.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Trimmed, and in NFC.
#[inline]
pub fn normalized(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

/// The code of an SDMX `code: label`, or the whole text if it is not one.
pub fn without_label(text: &str) -> &str {
    let is_code = |code: &str| {
        !code.is_empty() && code.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_@$-.:()+".contains(&byte))
    };
    // Eurostat leaves out the space. A second colon or a bracket then means a time or a reference such as `A:B(1.0)`.
    let unspaced = || {
        let (code, label) = text.split_once(':')?;
        let is_time = code.contains('T') && label.split(':').next()?.bytes().all(|byte| byte.is_ascii_digit());
        let is_reference = is_code(label) && label.ends_with(')');
        (!is_time && !is_reference && !label.starts_with("//")).then_some(code)
    };
    let spaced = text.split_once(": ").map(|(code, _)| code).filter(|code| is_code(code));
    let code = spaced.or(Some(text)).filter(|code| code.ends_with(')') && is_code(code) || !code.contains(':'));
    code.or_else(|| unspaced().or(spaced).filter(|code| is_code(code))).unwrap_or(text)
}

/// Splits a Eurostat cell into its value and its flags: `12.5 bp`, `: @C`.
#[inline]
pub fn split_flags(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    let flags =
        text.bytes().rev().take_while(|&byte| byte.is_ascii_alphabetic() || matches!(byte, b'@' | b'|')).count();
    match text.split_at(text.len() - flags) {
        (value, flags) if value.ends_with([' ', ':']) => (value.trim_ascii_end(), flags),
        _ => (text, ""),
    }
}

/// Whether a key needs a leading apostrophe in CSV: a spreadsheet would run it as a formula, or the reader would take
/// an apostrophe of its own for the guard.
pub fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    match bare.as_bytes() {
        [b'+' | b'-', rest @ ..] => {
            let points = rest.iter().filter(|&&byte| byte == b'.').count();
            points > 1 || !rest.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.')
        }
        [b'=' | b'@' | b'\t' | b'\r', _, ..] => true,
        _ => false,
    }
}

pub fn without_guard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_go_and_other_colons_stay() {
        let labelled = [
            ("FI193:Keski-Suomi (NUTS 2021)", "FI193"),
            ("A: Value: A", "A"),
            ("CP01:Food: all kinds", "CP01"),
            ("T:Total", "T"),
            ("2014-01: 2014-01", "2014-01"),
            ("2014:2014", "2014"),
            ("AG:FLOW(1.0): Accounts", "AG:FLOW(1.0)"),
        ];
        for (text, code) in labelled {
            assert_eq!(without_label(text), code);
        }
        for text in ["IT", "AG:FLOW(1.0)", "2020-01-01T10:00:00", "https://example.org", "See also: notes"] {
            assert_eq!(without_label(text), text);
        }
    }

    #[test]
    fn flags_follow_a_space_or_a_colon() {
        assert_eq!(
            ["12.5 bp", ": @C", ":c", "7 ", "NA"].map(split_flags),
            [("12.5", "bp"), (":", "@C"), (":", "c"), ("7", ""), ("NA", "")]
        );
    }

    #[test]
    fn only_formulas_are_guarded() {
        assert!(["=1+1", "@SUM(A1)", "+A1", "-2+3", "'=x"].into_iter().all(needs_guard));
        assert!(!["-5", "+1.5", "-", "a=b", "'s-Hertogenbosch", ""].into_iter().any(needs_guard));
        assert_eq!(["'=1", "''=1", "'s"].map(without_guard), ["=1", "'=1", "'s"]);
    }
}
