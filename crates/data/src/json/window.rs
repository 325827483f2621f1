//! The part of a stream that has been read and not yet handed on.

use std::io::{ErrorKind, Read};

use super::RECORD_BYTES;
use crate::{Error, Result};

/// Small enough that a block, and what is made from it, stay in a core's cache.
pub const BLOCK_BYTES: usize = 256 << 10;

pub struct Window {
    reader: Box<dyn Read + Send>,
    /// Starts with the `split` bytes of a character that the last read cut in two.
    incoming: Vec<u8>,
    split: usize,
    text: String,
    start: usize,
    /// The line that `rest` starts on.
    pub line: u64,
    pub has_ended: bool,
    /// Whether to go on with what has arrived, and not wait for a full block.
    pub is_eager: bool,
}

impl Window {
    pub fn new(reader: Box<dyn Read + Send>) -> Window {
        let (incoming, text) = (vec![0; BLOCK_BYTES], String::new());
        Window { reader, incoming, split: 0, text, start: 0, line: 1, has_ended: false, is_eager: false }
    }

    pub fn rest(&self) -> &str {
        &self.text[self.start..]
    }

    pub fn advance(&mut self, bytes: usize) {
        self.line += count_lines(&self.rest()[..bytes]);
        self.start += bytes;
    }

    /// Hands on the first bytes, and copies whichever side of the cut is shorter.
    pub fn take(&mut self, bytes: usize) -> String {
        let start = self.start;
        self.advance(bytes);
        if start > 0 || bytes < self.rest().len() {
            return self.text[start..self.start].to_owned();
        }
        let mut rest = String::with_capacity(self.rest().len() + BLOCK_BYTES);
        rest.push_str(self.rest());
        self.text.truncate(bytes);
        self.start = 0;
        std::mem::replace(&mut self.text, rest)
    }

    /// Reads on. What is held at least doubles, so that looking through a long record again and again stays linear.
    pub fn grow(&mut self) -> Result<()> {
        self.text.drain(..std::mem::take(&mut self.start));
        let held = self.text.len();
        if held >= RECORD_BYTES {
            let error = Error::new("the record is longer than the limit of 1 GiB").at_line(self.line);
            return Err(error.with_help("if the records are in an array inside it, name that array with `at`"));
        }
        let wanted = RECORD_BYTES.min(held + held.max(BLOCK_BYTES));
        while !self.has_ended && self.text.len() < wanted {
            self.read(BLOCK_BYTES.min(wanted - self.text.len() + self.split))?;
            if self.is_eager && held < BLOCK_BYTES {
                break;
            }
        }
        Ok(())
    }

    fn read(&mut self, up_to: usize) -> Result<()> {
        let count = match self.reader.read(&mut self.incoming[self.split..up_to]) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            outcome => outcome?,
        };
        self.has_ended = count == 0;
        let filled = self.split + count;
        let bytes = &self.incoming[..filled];
        let (valid, is_invalid) = match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => (text, false),
            Err(error) => {
                let valid = simdutf8::basic::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default();
                (valid, error.error_len().is_some() || self.has_ended)
            }
        };
        self.text.push_str(valid);
        if is_invalid {
            return Err(Error::invalid_text().at_line(self.line + count_lines(self.rest())));
        }
        self.split = filled - valid.len();
        self.incoming.copy_within(filled - self.split..filled, 0);
        Ok(())
    }
}

pub fn count_lines(text: &str) -> u64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
}
