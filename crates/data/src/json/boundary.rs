//! Finds where records end without parsing them. The answers are exact for valid JSON. In broken JSON they may be
//! wrong, and parsing the block then finds the fault.

use crate::bits::{positions, running_parity};

/// The last line end that lies between two top-level values. No string holds a line end, and inside an array or an
/// object one of `,:[]{}` always stands beside it, so its neighbours tell.
pub fn last_between_lines(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr_iter(b'\n', bytes).take(LINES_TRIED).find(|&at| {
        let before = bytes[..at].trim_ascii_end().last();
        let after = bytes[at..].trim_ascii_start().first();
        !matches!(before, None | Some(b',' | b':' | b'[' | b'{'))
            && !matches!(after, None | Some(b',' | b':' | b']' | b'}'))
    })
}

/// Past this many lines, the text is laid out for people, and following its brackets is quicker.
const LINES_TRIED: usize = 8;

#[derive(Debug, PartialEq, Eq)]
pub enum Boundary {
    None,
    /// The end of the last whole value.
    AfterValue(usize),
    /// The bracket that closes what holds the values.
    Closing(usize),
}

/// Follows the brackets and strings of a text that starts outside any value, 64 bytes at a time.
pub fn by_brackets(bytes: &[u8]) -> Boundary {
    let mut strings = Strings::default();
    let mut depth = 0usize;
    let mut last = Boundary::None;
    let (chunks, rest) = bytes.as_chunks::<64>();
    let mut padded = [b' '; 64];
    padded[..rest.len()].copy_from_slice(rest);
    for (index, chunk) in chunks.iter().chain([&padded]).enumerate() {
        let outside = !strings.inside(chunk);
        let opening = positions(chunk, *b"[{") & outside;
        let mut brackets = opening | (positions(chunk, *b"]}") & outside);
        let mut after_brackets = u64::MAX;
        while brackets != 0 {
            let bit = brackets.trailing_zeros() as usize;
            let Some(new_depth) = (depth + 2 * (opening >> bit & 1) as usize).checked_sub(1) else {
                return Boundary::Closing(index * 64 + bit);
            };
            depth = new_depth;
            if depth == 0 {
                last = Boundary::AfterValue(index * 64 + bit + 1);
            }
            after_brackets = u64::MAX << bit;
            brackets &= brackets - 1;
        }
        if depth == 0
            && let Some(bit) = (positions(chunk, [b',']) & outside & after_brackets).checked_ilog2()
            && index * 64 + bit as usize > 0
        {
            last = Boundary::AfterValue(index * 64 + bit as usize);
        }
    }
    last
}

/// What one chunk leaves for the next.
#[derive(Default)]
struct Strings {
    is_inside: bool,
    is_escaped: bool,
}

impl Strings {
    /// One bit for each byte in a string.
    #[inline(always)]
    fn inside(&mut self, chunk: &[u8; 64]) -> u64 {
        let mut escaped = u64::from(std::mem::take(&mut self.is_escaped));
        let mut backslashes = positions(chunk, [b'\\']) & !escaped;
        while backslashes != 0 {
            let first = backslashes & backslashes.wrapping_neg();
            escaped |= first << 1;
            self.is_escaped = first == 1 << 63;
            backslashes &= !(first | first << 1);
        }
        let quotes = positions(chunk, [b'"']) & !escaped;
        let after_odd_quotes = running_parity(quotes);
        let inside = if self.is_inside { !after_odd_quotes } else { after_odd_quotes };
        self.is_inside = inside >> 63 == 1;
        inside
    }
}
