//! Numbers, with either decimal mark and with thousands separators.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub fn byte(self) -> u8 {
        match self {
            Mark::Point => b'.',
            Mark::Comma => b',',
        }
    }
}

/// Whether a lone point is decimal in a file with this delimiter. Those who write decimal commas use the others.
pub fn trusts_point(delimiter: Option<u8>) -> bool {
    matches!(delimiter, None | Some(b',' | b'\t'))
}

pub fn is_missing(text: &str) -> bool {
    matches!(text, "" | "." | ".." | "..." | "…" | ":")
        || ["NA", "N/A", "NaN", "null"].iter().any(|marker| marker.eq_ignore_ascii_case(text))
}

/// With up to this many digits, the digits and the power of ten are both exact, so one division rounds correctly.
pub const EXACT_DIGITS: usize = 15;
pub const POWERS_OF_TEN: [f64; EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// The common case of [`read`]: no spaces and no separators. While the mark is not known, only whole numbers.
#[inline(always)]
pub fn read_plain(text: &str, mark: Option<Mark>) -> Option<f64> {
    let (is_negative, digits) = split_sign(text);
    let (whole, decimals) = match digits.len() {
        0 => return None,
        1..=8 => digits_in_word(digits, mark)?,
        9..=EXACT_DIGITS => digits_in_turn(digits, mark)?,
        _ => return if mark == Some(Mark::Point) { finite(text.as_bytes()) } else { None },
    };
    let value = whole as f64 / POWERS_OF_TEN[decimals];
    Some(if is_negative { -value } else { value })
}

/// What `parse` gives, but quicker.
#[inline(always)]
pub fn read_whole(text: &str) -> Option<i64> {
    let (is_negative, digits) = split_sign(text);
    match digits.len() {
        1..=8 if let Some((whole, _)) = digits_in_word(digits, None) => Some(if is_negative { -whole } else { whole }),
        _ => text.parse().ok(),
    }
}

#[inline(always)]
fn split_sign(text: &str) -> (bool, &[u8]) {
    match text.as_bytes() {
        [b'-', rest @ ..] => (true, rest),
        all => (false, all),
    }
}

/// The digits as a whole number, and how many follow the mark. It works on all eight bytes of a word at once, since a
/// loop whose length varies from cell to cell costs more in mispredicted branches than in arithmetic.
#[inline(always)]
fn digits_in_word(digits: &[u8], mark: Option<Mark>) -> Option<(i64, usize)> {
    const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);
    let length = digits.len();
    let word = match (digits.first_chunk(), digits.last_chunk()) {
        (Some(head), Some(tail)) => {
            u64::from(u32::from_le_bytes(*head)) | u64::from(u32::from_le_bytes(*tail)) << (8 * (length - 4))
        }
        _ => [0, length / 2, length - 1].iter().fold(0, |word, &at| word | u64::from(digits[at]) << (8 * at)),
    };
    // Each byte becomes its digit, with the last one in the top byte and zeros before the first.
    let mut word = (word ^ (EACH_BYTE * u64::from(b'0'))) << (8 * (8 - length));
    let above_nine = (word.wrapping_add(EACH_BYTE * (0x7f - 9)) | word) & (EACH_BYTE * 0x80);
    let mut decimals = 0;
    if above_nine != 0 {
        let at = above_nine.trailing_zeros() / 8;
        if above_nine & (above_nine - 1) != 0 || at == 7 || (word >> (8 * at)) as u8 != mark?.byte() ^ b'0' {
            return None;
        }
        let before = (1 << (8 * at)) - 1;
        word = (word & before) << 8 | word & !before << 8;
        decimals = 7 - at as usize;
    }
    let pairs = (word * 10 + (word >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours as u32 * 10_000 + (fours >> 32) as u32).into(), decimals))
}

#[inline(always)]
fn digits_in_turn(digits: &[u8], mark: Option<Mark>) -> Option<(i64, usize)> {
    let mut whole = 0;
    let before = add_digits(digits, &mut whole);
    let after = match &digits[before..] {
        [] => 0,
        [found, fraction @ ..] if *found == mark?.byte() && !fraction.is_empty() => {
            (add_digits(fraction, &mut whole) == fraction.len()).then_some(fraction.len())?
        }
        _ => return None,
    };
    Some((whole, after))
}

/// Appends the leading digits to `whole`, and counts them.
#[inline(always)]
fn add_digits(bytes: &[u8], whole: &mut i64) -> usize {
    let mut count = 0;
    while let Some(digit @ 0..=9) = bytes.get(count).map(|byte| byte.wrapping_sub(b'0')) {
        *whole = *whole * 10 + i64::from(digit);
        count += 1;
    }
    count
}

fn finite(bytes: &[u8]) -> Option<f64> {
    fast_float2::parse(bytes).ok().filter(|value: &f64| value.is_finite())
}

/// The finite number that a trimmed text is with this decimal mark, if it is one.
pub fn read(text: &str, mark: Mark) -> Option<f64> {
    let (sign, unsigned) = match text.strip_prefix(['-', '−']) {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == char::from(mark.byte())) {
        return None;
    }
    let whole_end = unsigned.bytes().position(|byte| matches!(byte, b'e' | b'E') || byte == mark.byte());
    let (whole, rest) = unsigned.split_at(whole_end.unwrap_or(unsigned.len()));
    let separator = whole.chars().find(|character| !character.is_ascii_digit());
    match separator {
        None if mark == Mark::Point => return Some(sign * finite(unsigned.as_bytes())?),
        Some(separator) if !is_grouped(whole, separator) || rest.contains(['e', 'E']) => return None,
        _ => {}
    }
    let mut plain: Vec<u8> = Vec::with_capacity(unsigned.len());
    plain.extend(whole.bytes().filter(u8::is_ascii_digit));
    plain.extend(rest.bytes().enumerate().map(|(at, byte)| if at == 0 && byte == b',' { b'.' } else { byte }));
    // With a decimal comma, a point after it must not pass for the mark.
    if rest.bytes().skip(1).any(|byte| byte == b'.') { None } else { Some(sign * finite(&plain)?) }
}

/// Whether the digits come in threes, or in the Indian way: `12,34,567`.
fn is_grouped(whole: &str, separator: char) -> bool {
    if !matches!(separator, '.' | ',' | ' ' | '\u{a0}' | '\u{2009}' | '\u{202f}' | '\'' | '’') {
        return false;
    }
    let has = |group: &str, digits: usize| group.len() == digits && group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split(separator);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    let is_indian = separator == ',' && first.len() <= 2 && groups.clone().all(|group| has(group, 2));
    let starts_well = (1..=3).contains(&first.len()) && !first.starts_with('0');
    starts_well && has(last, 3) && (is_indian || groups.all(|group| has(group, 3)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn readings(text: &str) -> (Option<f64>, Option<f64>) {
        (read(text, Mark::Point), read(text, Mark::Comma))
    }

    #[test]
    fn most_spellings_leave_one_reading() {
        for (text, value) in [("0.123", 0.123), ("1234.567", 1234.567), ("1,234.5", 1234.5), ("12,34,567", 1234567.0)] {
            assert_eq!(readings(text), (Some(value), None), "{text}");
        }
        for (text, value) in [("−1,5", -1.5), ("1.234.567", 1234567.0), ("1 234,5", 1234.5), ("1,234E3", 1234.0)] {
            assert_eq!(readings(text), (None, Some(value)), "{text}");
        }
        for (text, value) in [("+7", 7.0), ("1\u{a0}234", 1234.0), ("1'234", 1234.0), ("2e-3", 0.002)] {
            assert_eq!(readings(text), (Some(value), Some(value)), "{text}");
        }
        assert_eq!(readings("1,234"), (Some(1234.0), Some(1.234)));
    }

    #[test]
    fn near_numbers_are_not_numbers() {
        let texts =
            ["-", ".", "inf", "1e999", "1_000", "5%", "--1", "+-1", "1,2,3", "1 2", "1.2.3", "0x1", "1e", "1,5.0"];
        for text in texts {
            assert_eq!(readings(text), (None, None), "{text}");
            assert_eq!(read_plain(text, Some(Mark::Point)), None, "{text}");
        }
    }

    #[test]
    fn the_common_case_rounds_like_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut text = (random.i64(..) >> random.u32(..63)).to_string();
            assert_eq!(read_whole(&text), text.parse().ok(), "{text}");
            text.insert(text.len() - random.usize(1..=text.trim_start_matches('-').len()), '.');
            assert_eq!(read_plain(&text, Some(Mark::Point)), text.parse().ok(), "{text}");
            assert_eq!(read_plain(&text, None), None, "{text}");
        }
    }
}
