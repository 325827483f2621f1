//! Cutting a stream of text into pieces of whole rows, and counting its lines.

use std::io::{ErrorKind, Read};

use super::fields::{is_line_end, whole_rows};
use crate::{Error, Result};

/// The first piece is small, since it is also the sample that settles the dialect.
const FIRST_PIECE: usize = 64 << 10;
/// Small enough that a piece, and what is made from it, stay in a core's cache.
const PIECE: usize = 256 << 10;
const PEEKED_LINES: usize = 300;
const LONGEST_ROW: usize = 64 << 20;

pub struct Lines {
    input: Box<dyn Read + Send>,
    /// Whether to hand over what has arrived, rather than wait for a full piece.
    is_live: bool,
    has_ended: bool,
    buffer: Vec<u8>,
    /// The line that the buffer starts on.
    pub line: u64,
    /// The byte that is counted: LF, unless the file's lines end in CR alone.
    pub newline: u8,
    pub last_line: Option<u64>,
}

impl Lines {
    pub fn new(input: Box<dyn Read + Send>, is_live: bool) -> Result<Lines> {
        let mut lines =
            Lines { input, is_live, has_ended: false, buffer: vec![], line: 1, newline: b'\n', last_line: None };
        lines.fill_lines(1)?;
        let count = |byte| memchr::memchr_iter(byte, &lines.buffer).count();
        if count(b'\r') > 2 * count(b'\n') + 1 || count(b'\r') == 1 && count(b'\n') == 0 && lines.has_ended {
            lines.newline = b'\r';
        }
        Ok(lines)
    }

    /// Reads until the buffer has this many bytes.
    fn fill(&mut self, wanted: usize) -> Result<()> {
        let mut length = self.buffer.len();
        if length >= wanted || self.has_ended {
            return Ok(());
        }
        self.buffer.resize(if self.is_live { length + FIRST_PIECE } else { wanted }, 0);
        while length < self.buffer.len() && !self.has_ended {
            match self.input.read(&mut self.buffer[length..]) {
                Ok(0) => self.has_ended = true,
                Ok(count) => length += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(error.into()),
            }
            if self.is_live {
                break;
            }
        }
        self.buffer.truncate(length);
        Ok(())
    }

    /// Reads as much again, up to just past the longest row.
    fn grow(&mut self) -> Result<()> {
        if self.buffer.len() > LONGEST_ROW {
            let error = Error::new(format!("a row is longer than {} MB", LONGEST_ROW >> 20)).at_line(self.line);
            return Err(error.with_help("look for a quote that is never closed"));
        }
        self.fill((2 * self.buffer.len()).min(LONGEST_ROW) + 1)
    }

    fn fill_lines(&mut self, lines: usize) -> Result<()> {
        if !self.is_live {
            self.fill(FIRST_PIECE)?;
        }
        let has_enough =
            |text: &[u8]| text.split(|&byte| is_line_end(byte)).filter(|line| !line.is_empty()).nth(lines).is_some();
        let is_usable = |this: &Lines| this.is_live && this.buffer.last().copied().is_some_and(is_line_end);
        // A row that is too long is refused when its turn comes, so that its line is known.
        let has_room = |text: &[u8]| text.len() <= LONGEST_ROW || !text.iter().copied().any(is_line_end);
        while !self.has_ended && !is_usable(self) && !has_enough(&self.buffer) && has_room(&self.buffer) {
            self.grow()?;
        }
        Ok(())
    }

    /// Some whole lines from here on, without consuming them.
    pub fn peek(&mut self) -> Result<&[u8]> {
        self.fill_lines(16)?;
        let whole = memchr::memrchr2(b'\n', b'\r', &self.buffer).map_or(0, |last| last + 1);
        let enough = memchr::memchr_iter(self.newline, &self.buffer).nth(PEEKED_LINES).map(|last| last + 1);
        let length = enough.unwrap_or(if self.has_ended { self.buffer.len() } else { whole });
        Ok(&self.buffer[..self.within_range(length)])
    }

    pub fn skip_bytes(&mut self, count: usize) {
        let count = count.min(self.buffer.len());
        self.line += memchr::memchr_iter(self.newline, &self.buffer[..count]).count() as u64;
        self.buffer.drain(..count);
    }

    pub fn skip_to(&mut self, line: u64) -> Result<()> {
        while self.line < line && !(self.has_ended && self.buffer.is_empty()) {
            self.fill(FIRST_PIECE)?;
            let last = memchr::memchr_iter(self.newline, &self.buffer).nth((line - self.line - 1) as usize);
            self.skip_bytes(last.map_or(self.buffer.len(), |last| last + 1));
        }
        Ok(())
    }

    /// How many of the buffer's first `length` bytes come before the end of the last wanted line.
    fn within_range(&self, length: usize) -> usize {
        let Some(last_line) = self.last_line else { return length };
        let Some(lines) = last_line.checked_sub(self.line) else { return 0 };
        memchr::memchr_iter(self.newline, &self.buffer[..length]).nth(lines as usize).map_or(length, |last| last + 1)
    }

    pub fn is_finished(&self) -> bool {
        self.has_ended && self.buffer.is_empty() || self.last_line.is_some_and(|last| self.line > last)
    }

    /// The next whole rows, ending with a line end, and the line that they start on. `spare` is a buffer to reuse.
    pub fn next_piece(&mut self, delimiter: u8, is_first: bool, mut spare: Vec<u8>) -> Result<Option<(Vec<u8>, u64)>> {
        if !self.is_live {
            self.fill(if is_first { FIRST_PIECE } else { PIECE })?;
        }
        let length = loop {
            let available = self.within_range(self.buffer.len());
            if self.has_ended || available < self.buffer.len() || self.is_finished() {
                break available;
            }
            match whole_rows(&self.buffer, delimiter) {
                0 => self.grow()?,
                length => break length,
            }
        };
        if length == 0 {
            return Ok(None);
        }
        spare.clear();
        spare.extend_from_slice(&self.buffer[length..]);
        let mut piece = std::mem::replace(&mut self.buffer, spare);
        piece.truncate(length);
        let first_line = self.line;
        self.line += memchr::memchr_iter(self.newline, &piece).count() as u64;
        if !is_line_end(piece[length - 1]) {
            piece.push(b'\n');
        }
        Ok(Some((piece, first_line)))
    }
}
