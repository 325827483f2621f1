//! JSON's strings.

use std::borrow::Cow;

use wide::u8x16;

/// A valid string without its quotes, as it was written.
#[derive(Clone, Copy, Debug)]
pub struct RawText<'a> {
    pub raw: &'a str,
    pub has_escapes: bool,
}

impl<'a> RawText<'a> {
    /// Half of a surrogate pair is no character, and becomes U+FFFD.
    #[inline]
    pub fn decoded(self) -> Cow<'a, str> {
        if self.has_escapes { Cow::Owned(unescape(self.raw)) } else { Cow::Borrowed(self.raw) }
    }
}

/// A key with its quotes and its colon, as nearly every file writes it. Records mostly list their fields in one order,
/// so a reader can guess the next key, and checking a guess is quicker than reading.
#[derive(Clone, Debug)]
pub struct WrittenKey {
    bytes: Vec<u8>,
    /// The first bytes as a number, and the bits of it that they take.
    head: u128,
    mask: u128,
}

impl WrittenKey {
    const HEAD: usize = size_of::<u128>();

    pub fn new(key: &str) -> WrittenKey {
        let mut bytes = Vec::new();
        write_text(key, &mut bytes);
        bytes.push(b':');
        let head = u128::from_le_bytes(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)));
        WrittenKey { head, mask: u128::MAX >> (8 * Self::HEAD.saturating_sub(bytes.len())), bytes }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// It may miss a key at the very end of the text.
    #[inline(always)]
    pub(super) fn starts(&self, text: &[u8]) -> bool {
        text.first_chunk().is_some_and(|head| u128::from_le_bytes(*head) & self.mask == self.head)
            && (self.len() <= Self::HEAD || text.starts_with(&self.bytes))
    }
}

fn unescape(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some(backslash) = rest.find('\\') {
        text.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        if rest.starts_with("\\u") {
            let units = std::iter::from_fn(|| {
                let (digits, after) = rest.strip_prefix("\\u")?.split_at(4);
                rest = after;
                u16::from_str_radix(digits, 16).ok()
            });
            text.extend(char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)));
            continue;
        }
        text.push(match rest.as_bytes()[1] {
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            itself => itself.into(),
        });
        rest = &rest[2..];
    }
    text + rest
}

/// The position of the first quote, backslash or control character from `at` on, or the end.
#[inline(always)]
pub(super) fn plain_run(bytes: &[u8], mut at: usize) -> usize {
    while let Some(chunk) = bytes[at..].first_chunk::<16>() {
        let chunk = u8x16::from_array(*chunk);
        let is_control = chunk.min(u8x16::splat(0x1f)).simd_eq(chunk);
        let stops = (chunk.simd_eq(u8x16::splat(b'"')) | chunk.simd_eq(u8x16::splat(b'\\')) | is_control).to_bitmask();
        if stops != 0 {
            return at + stops.trailing_zeros() as usize;
        }
        at += 16;
    }
    at + bytes[at..].iter().take_while(|byte| IS_PLAIN[usize::from(**byte)]).count()
}

/// Appends a text as a JSON string.
#[inline(always)]
pub fn write_text(text: &str, out: &mut Vec<u8>) {
    const SHORT: usize = 16;
    let bytes = text.as_bytes();
    if bytes.len() > SHORT {
        return write_escaped(bytes, out);
    }
    // Most texts are short keys and codes. Checking them while they are copied spares two calls.
    let start = out.len();
    out.extend_from_slice(&[b'"'; SHORT + 2]);
    let mut is_plain = true;
    for (slot, byte) in out[start + 1..].iter_mut().zip(bytes) {
        *slot = *byte;
        is_plain &= IS_PLAIN[usize::from(*byte)];
    }
    out.truncate(if is_plain { start + bytes.len() + 2 } else { start });
    if !is_plain {
        write_escaped(bytes, out);
    }
}

/// For each byte, whether a string holds it as it is.
const IS_PLAIN: [bool; 256] = {
    let mut table = [true; 256];
    let mut control = 0;
    while control < 0x20 {
        table[control] = false;
        control += 1;
    }
    (table[b'"' as usize], table[b'\\' as usize]) = (false, false);
    table
};

fn write_escaped(mut rest: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    loop {
        let (plain, after) = rest.split_at(plain_run(rest, 0));
        out.extend_from_slice(plain);
        let Some((special, after)) = after.split_first() else { break };
        match special {
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', *special]),
            b'\n' => out.extend_from_slice(b"\\n"),
            b'\r' => out.extend_from_slice(b"\\r"),
            b'\t' => out.extend_from_slice(b"\\t"),
            _ => out.extend_from_slice(format!("\\u{special:04x}").as_bytes()),
        }
        rest = after;
    }
    out.push(b'"');
}
