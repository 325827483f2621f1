//! Between the protocol's lines and columns, and byte offsets.

use std::cell::Cell;

use exl_model::diagnostic::Span;
use lsp_types::{Position, Range};
use ropey::Rope;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

pub struct Lines {
    pub text: Rope,
    counts_bytes: bool,
    /// The line that was used last, with its bytes. Most answers go through a text in order.
    last: Cell<(usize, Span)>,
}

impl Lines {
    pub fn new(text: Rope, encoding: Encoding) -> Lines {
        let counts_bytes = encoding == Encoding::Utf8 || text.len_bytes() == text.len_chars();
        Lines { text, counts_bytes, last: Cell::default() }
    }

    pub fn whole(&self) -> Span {
        Span::new(0, self.text.len_bytes())
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len_bytes());
        if !self.last.get().1.range().contains(&offset) {
            let line = self.text.byte_to_line(offset);
            self.last.set((line, Span::new(self.text.line_to_byte(line), self.text.line_to_byte(line + 1))));
        }
        let (line, bytes) = self.last.get();
        Position::new(line as u32, (self.units_before(offset) - self.units_before(bytes.start)) as u32)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    /// A place past the end of its line or of the text is that end, and one inside a character is its start.
    pub fn offset(&self, position: Position) -> usize {
        let text = &self.text;
        let Some(line) = text.get_line(position.line as usize) else { return text.len_bytes() };
        let ending = line.bytes_at(line.len_bytes()).reversed().take_while(|byte| matches!(byte, b'\n' | b'\r'));
        let start = text.line_to_byte(position.line as usize);
        let end = start + line.len_bytes() - ending.count();
        let units = (self.units_before(start) + position.character as usize).min(self.units_before(end));
        text.char_to_byte(if self.counts_bytes { text.byte_to_char(units) } else { text.utf16_cu_to_char(units) })
    }

    pub fn span(&self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    pub fn units_before(&self, offset: usize) -> usize {
        if self.counts_bytes { offset } else { self.text.char_to_utf16_cu(self.text.byte_to_char(offset)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "a😀è\r\nb\rc\u{2028}d\n";

    #[test]
    fn columns_count_the_units_of_the_encoding() {
        for (encoding, column) in [(Encoding::Utf16, 3), (Encoding::Utf8, 5)] {
            let lines = Lines::new(Rope::from(TEXT), encoding);
            let offset = TEXT.find('è').unwrap();
            assert_eq!(lines.position(offset), Position::new(0, column));
            assert_eq!(lines.offset(Position::new(0, column)), offset);
        }
    }

    #[test]
    fn only_carriage_returns_and_line_feeds_end_a_line() {
        let lines = Lines::new(Rope::from(TEXT), Encoding::Utf16);
        assert_eq!(lines.position(TEXT.find('d').unwrap()), Position::new(2, 2));
        assert_eq!(lines.position(TEXT.len()), Position::new(3, 0));
    }

    #[test]
    fn places_that_do_not_exist_move_to_one_that_does() {
        for encoding in [Encoding::Utf16, Encoding::Utf8] {
            let lines = Lines::new(Rope::from(TEXT), encoding);
            assert_eq!(lines.offset(Position::new(0, 2)), 1);
            assert_eq!(lines.offset(Position::new(0, u32::MAX)), TEXT.find('\r').unwrap());
            assert_eq!(lines.offset(Position::new(9, 0)), TEXT.len());
        }
    }
}
