//! A pull parser. It checks everything that it passes, read or skipped, and allocates nothing.

use super::NESTING;
use super::text::{RawText, WrittenKey, plain_run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    Text,
    Array,
    Object,
}

/// What is wrong at the cursor's position. [`super::Records::explain`] makes a message of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Broken {
    Value,
    Key,
    Colon,
    AfterField,
    AfterElement,
    Number,
    Escape,
    ControlCharacter,
    OpenText,
    TooDeep,
}

#[derive(Clone, Debug)]
pub struct Cursor<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor { text, at: 0, depth: 0 }
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.at
    }

    /// The text passed since an earlier position.
    #[inline]
    pub fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    /// The byte at the position, or 0 at the end.
    #[inline(always)]
    pub(super) fn byte(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    /// Moves to the next byte that is not white space, and gives it.
    #[inline(always)]
    pub(super) fn token(&mut self) -> u8 {
        loop {
            let byte = self.byte();
            if byte > b' ' || !matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
                return byte;
            }
            self.at += 1;
        }
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Moves to the next value and tells its kind. Then call that kind's method, or `skip`.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Kind, Broken> {
        Ok(match self.token() {
            b'"' => Kind::Text,
            b'0'..=b'9' | b'-' => Kind::Number,
            b'{' => Kind::Object,
            b'[' => Kind::Array,
            b't' | b'f' => Kind::Bool,
            b'n' => Kind::Null,
            _ => return Err(Broken::Value),
        })
    }

    #[inline]
    pub fn null(&mut self) -> Result<(), Broken> {
        self.word("null")
    }

    #[inline]
    pub fn boolean(&mut self) -> Result<bool, Broken> {
        if self.byte() == b't' { self.word("true").map(|()| true) } else { self.word("false").map(|()| false) }
    }

    #[inline(always)]
    fn word(&mut self, word: &str) -> Result<(), Broken> {
        if self.take(word.as_bytes()) {
            return Ok(());
        }
        if word.starts_with(&self.text[self.at..]) {
            self.at = self.text.len();
        }
        Err(Broken::Value)
    }

    /// Passes exactly these bytes, if they come next.
    #[inline(always)]
    fn take(&mut self, bytes: &[u8]) -> bool {
        let is_next = self.text.as_bytes()[self.at..].starts_with(bytes);
        self.at += if is_next { bytes.len() } else { 0 };
        is_next
    }

    #[inline(always)]
    pub fn text(&mut self) -> Result<RawText<'a>, Broken> {
        let start = self.at + 1;
        let has_escapes = self.skip_text()?;
        Ok(RawText { raw: &self.text[start..self.at - 1], has_escapes })
    }

    /// Tells whether the string has escapes.
    #[inline(always)]
    fn skip_text(&mut self) -> Result<bool, Broken> {
        self.at = plain_run(self.text.as_bytes(), self.at + 1);
        if self.byte() != b'"' {
            return self.skip_escaped_text().map(|()| true);
        }
        self.at += 1;
        Ok(false)
    }

    #[inline(never)]
    fn skip_escaped_text(&mut self) -> Result<(), Broken> {
        let bytes = self.text.as_bytes();
        loop {
            let length = match &bytes[self.at..] {
                [b'"', ..] => break,
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', rest @ ..] if rest.iter().take(4).all(u8::is_ascii_hexdigit) => 6,
                [b'\\'] => 1,
                [b'\\', ..] => return Err(Broken::Escape),
                [] | [b'\n' | b'\r', ..] => return Err(Broken::OpenText),
                _ => return Err(Broken::ControlCharacter),
            };
            self.at = plain_run(bytes, bytes.len().min(self.at + length));
        }
        self.at += 1;
        Ok(())
    }

    /// Enters an array. If it has an element, read that and call `more_elements`.
    #[inline(always)]
    pub fn enter_array(&mut self) -> Result<bool, Broken> {
        self.enter(b']')
    }

    #[inline(always)]
    pub fn more_elements(&mut self) -> Result<bool, Broken> {
        self.more(b']', Broken::AfterElement)
    }

    /// Enters an object. If it has a field, read its key and its value and call `more_fields`.
    #[inline(always)]
    pub fn enter_object(&mut self) -> Result<bool, Broken> {
        self.enter(b'}')
    }

    #[inline(always)]
    pub fn more_fields(&mut self) -> Result<bool, Broken> {
        self.more(b'}', Broken::AfterField)
    }

    #[inline(always)]
    fn enter(&mut self, close: u8) -> Result<bool, Broken> {
        if self.depth == NESTING {
            return Err(Broken::TooDeep);
        }
        self.at += 1;
        if self.token() == close {
            self.at += 1;
            return Ok(false);
        }
        self.depth += 1;
        Ok(true)
    }

    #[inline(always)]
    fn more(&mut self, close: u8, otherwise: Broken) -> Result<bool, Broken> {
        let token = self.token();
        if token == b',' {
            self.at += 1;
            return Ok(true);
        }
        if token != close {
            return Err(otherwise);
        }
        self.at += 1;
        self.depth -= 1;
        Ok(false)
    }

    /// Passes a key and its colon, if they are next and written exactly so.
    #[inline(always)]
    pub fn take_key(&mut self, key: &WrittenKey) -> bool {
        self.token();
        let is_next = key.starts(&self.text.as_bytes()[self.at..]);
        self.at += if is_next { key.len() } else { 0 };
        is_next
    }

    /// Reads a key and its colon.
    #[inline(always)]
    pub fn key(&mut self) -> Result<RawText<'a>, Broken> {
        if self.token() != b'"' {
            return Err(Broken::Key);
        }
        let key = self.text()?;
        self.colon().map(|()| key)
    }

    #[inline(always)]
    fn colon(&mut self) -> Result<(), Broken> {
        if self.token() != b':' {
            return Err(Broken::Colon);
        }
        self.at += 1;
        Ok(())
    }

    /// Passes one value of any kind.
    #[inline(always)]
    pub fn skip(&mut self) -> Result<(), Broken> {
        match self.peek()? {
            Kind::Text => self.skip_text().map(drop),
            Kind::Number => self.skip_number(),
            Kind::Null => self.null(),
            Kind::Bool => self.boolean().map(drop),
            Kind::Array => self.skip_array(),
            Kind::Object => self.skip_object(),
        }
    }

    fn skip_array(&mut self) -> Result<(), Broken> {
        let mut has_more = self.enter_array()?;
        while has_more {
            self.skip()?;
            has_more = self.more_elements()?;
        }
        Ok(())
    }

    fn skip_object(&mut self) -> Result<(), Broken> {
        let mut has_more = self.enter_object()?;
        while has_more {
            if self.token() != b'"' {
                return Err(Broken::Key);
            }
            self.skip_text()?;
            self.colon()?;
            self.skip()?;
            has_more = self.more_fields()?;
        }
        Ok(())
    }
}
