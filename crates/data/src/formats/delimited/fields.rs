//! Finding the cells of a piece of delimited text.
//!
//! A quote opens a cell only at its start, after any spaces; elsewhere it is a character, as in `TV 32"`. Both CR and
//! LF end a row, so CRLF leaves an empty row behind, which goes with the other empty ones.

use std::ops::Range;

use crate::bits::{positions, running_parity};

const QUOTE: u8 = b'"';

#[inline]
pub fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Where the cells and rows of a text are. Reusing one keeps its buffers.
#[derive(Default)]
pub struct Index {
    /// Cell `n` lies from `starts[n]` up to the byte before `starts[n + 1]`. It may hold stale entries at its end.
    starts: Vec<u32>,
    cells: usize,
    /// Each row's cells.
    pub rows: Vec<Range<u32>>,
    /// Quoted cells that have more to them than a quote at each end.
    untidy: Vec<u32>,
    /// Damaged cells, by their first byte.
    pub faults: Vec<(usize, QuoteFault)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuoteFault {
    Unclosed,
    TextAfter,
}

impl Index {
    /// Indexes a text that ends with a line end. Quoted cells are tidied in place, which moves no line end out of them.
    pub fn build(&mut self, text: &mut [u8], delimiter: u8) {
        self.untidy.clear();
        self.faults.clear();
        let is_done = match memchr::memchr(QUOTE, text) {
            None => self.split_by_blocks::<false>(text, delimiter),
            Some(_) => self.split_by_blocks::<true>(text, delimiter),
        };
        if !is_done {
            self.split_by_cells(text, delimiter);
        }
        self.untidy.dedup();
        for &cell in &self.untidy {
            tidy(&mut text[self.span(cell)]);
        }
        self.rows.clear();
        let mut first = 0;
        for (cell, &next) in (1..).zip(&self.starts[1..=self.cells]) {
            if text[next as usize - 1] != delimiter {
                if next - self.starts[first as usize] > 1 {
                    self.rows.push(first..cell);
                }
                first = cell;
            }
        }
    }

    /// Takes 64 bytes at a time. It gives up at a quote that neither opens a cell, closes one nor is doubled in one.
    fn split_by_blocks<const QUOTED: bool>(&mut self, text: &[u8], delimiter: u8) -> bool {
        let (blocks, rest) = text.as_chunks::<64>();
        let mut last = [if delimiter == b'_' { b'x' } else { b'_' }; 64];
        last[..rest.len()].copy_from_slice(rest);
        let (mut count, mut was_inside, mut was_end, mut was_closing) = (1, 0, 1, 0);
        for (block, offset) in blocks.iter().chain([&last]).zip((1..).step_by(64)) {
            if self.starts.len() < count + 72 {
                self.starts.resize(2 * count + 72, 0);
            }
            let mut ends = positions(block, [delimiter, b'\n', b'\r']);
            if QUOTED {
                let quotes = positions(block, [QUOTE]);
                let inside = running_parity(quotes) ^ was_inside;
                let (opening, closing) = (quotes & inside, quotes & !inside);
                ends &= !inside;
                let (after_end, after_closing) = (ends << 1 | was_end, closing << 1 | was_closing);
                if opening & !(after_end | after_closing) != 0 || after_closing & !(ends | opening) != 0 {
                    return false;
                }
                let mut doubled = opening & after_closing;
                while doubled != 0 {
                    self.untidy.push(count as u32 - 1 + (ends & (doubled - 1) & !doubled).count_ones());
                    doubled &= doubled - 1;
                }
                (was_inside, was_end, was_closing) = ((inside as i64 >> 63) as u64, ends >> 63, closing >> 63);
            }
            // Writing eight at a time, wanted or not, spares a branch that the processor cannot predict.
            let found = ends.count_ones() as usize;
            for eight in self.starts[count..count + 64].as_chunks_mut::<8>().0 {
                for start in eight {
                    *start = offset + ends.trailing_zeros();
                    ends &= ends.wrapping_sub(1);
                }
                if ends == 0 {
                    break;
                }
            }
            count += found;
        }
        self.cells = count - 1;
        was_inside == 0
    }

    fn split_by_cells(&mut self, text: &[u8], delimiter: u8) {
        self.untidy.clear();
        self.starts.truncate(1);
        let mut start = 0;
        while start < text.len() {
            let (end, quoting) = cell_end(text, start, delimiter);
            match quoting {
                Ok(true) => self.untidy.push(self.starts.len() as u32 - 1),
                Ok(false) => {}
                Err(fault) => self.faults.push((start, fault)),
            }
            start = end.min(text.len() - 1) + 1;
            self.starts.push(start as u32);
        }
        self.cells = self.starts.len() - 1;
    }

    #[inline(always)]
    pub fn span(&self, cell: u32) -> Range<usize> {
        self.cells().span(cell)
    }

    #[inline(always)]
    pub fn text<'a>(&self, text: &'a str, cell: u32) -> &'a str {
        self.cells().text(text, cell)
    }

    #[inline(always)]
    pub fn cells(&self) -> Starts<'_> {
        Starts(&self.starts)
    }
}

/// An index's cells, in a form that a loop can keep in registers.
#[derive(Clone, Copy)]
pub struct Starts<'i>(&'i [u32]);

impl Starts<'_> {
    #[inline(always)]
    pub fn span(self, cell: u32) -> Range<usize> {
        let bounds = &self.0[cell as usize..cell as usize + 2];
        bounds[0] as usize..bounds[1] as usize - 1
    }

    /// A cell's text, without its quotes.
    #[inline(always)]
    pub fn text(self, text: &str, cell: u32) -> &str {
        let raw = &text[self.span(cell)];
        match raw.strip_prefix('"') {
            None => raw,
            Some(rest) => rest.strip_suffix('"').or_else(|| rest.trim_ascii_end().strip_suffix('"')).unwrap_or(raw),
        }
    }
}

/// The position of the byte that ends the cell at `start`, or the text's length; and whether the cell is quoted.
pub fn cell_end(text: &[u8], start: usize, delimiter: u8) -> (usize, Result<bool, QuoteFault>) {
    let end_from =
        |from: usize| from + text[from..].iter().take_while(|&&byte| byte != delimiter && !is_line_end(byte)).count();
    let past_spaces =
        |from: usize| from + text[from..].iter().take_while(|&&byte| byte == b' ' && byte != delimiter).count();
    let mut at = past_spaces(start);
    if text.get(at) != Some(&QUOTE) {
        return (end_from(at), Ok(false));
    }
    while text.get(at) == Some(&QUOTE) {
        match memchr::memchr(QUOTE, &text[at + 1..]) {
            Some(distance) => at += distance + 2,
            None => return (text.len(), Err(QuoteFault::Unclosed)),
        }
    }
    let end = end_from(at);
    (end, if past_spaces(at) == end { Ok(true) } else { Err(QuoteFault::TextAfter) })
}

/// Rewrites a quoted cell as a quote, its plain text, a quote, and spaces.
fn tidy(cell: &mut [u8]) {
    let opening = cell.len() - cell.trim_ascii_start().len();
    let closing = cell.trim_ascii_end().len() - 1;
    cell[0] = QUOTE;
    let (mut from, mut to) = (opening + 1, 1);
    while from < closing {
        cell[to] = cell[from];
        from += if cell[to] == QUOTE { 2 } else { 1 };
        to += 1;
    }
    cell[to] = QUOTE;
    cell[to + 1..].fill(b' ');
}

/// The length of the whole rows in a text that starts at the start of a row.
pub fn whole_rows(text: &[u8], delimiter: u8) -> usize {
    let Some(last) = memchr::memrchr2(b'\n', b'\r', text) else { return 0 };
    let text = &text[..=last];
    if memchr::memchr(QUOTE, text).is_none() {
        return text.len();
    }
    // A lone quote after an ordinary character either closes a cell or is a character. Either way what follows is
    // outside quotes, so only the text from the last such quote needs a closer look.
    let is_ordinary = |byte: u8| !matches!(byte, QUOTE | b' ') && byte != delimiter && !is_line_end(byte);
    let is_certain = |&at: &usize| at > 0 && is_ordinary(text[at - 1]) && text[at + 1] != QUOTE;
    let mut before = text.len();
    for _ in 0..4 {
        let Some(quote) = memchr::memrchr_iter(QUOTE, &text[..before]).find(is_certain) else { break };
        let end = quote + text[quote..].iter().take_while(|&&byte| byte != delimiter && !is_line_end(byte)).count();
        match last_row_end(text, end, delimiter) {
            0 => before = memchr::memrchr2(b'\n', b'\r', &text[..quote]).unwrap_or(0),
            length => return length,
        }
    }
    last_row_end(text, 0, delimiter)
}

fn last_row_end(text: &[u8], mut start: usize, delimiter: u8) -> usize {
    let mut length = 0;
    while start < text.len() {
        let (end, _) = cell_end(text, start, delimiter);
        if text.get(end).copied().is_some_and(is_line_end) {
            length = end + 1;
        }
        start = end + 1;
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(index: &Index, text: &[u8]) -> Vec<Vec<String>> {
        let text = str::from_utf8(text).unwrap();
        index.rows.iter().map(|row| row.clone().map(|cell| index.text(text, cell).to_string()).collect()).collect()
    }

    fn split(text: &str) -> (Vec<Vec<String>>, Vec<(usize, QuoteFault)>) {
        let (mut index, mut bytes) = (Index::default(), text.as_bytes().to_vec());
        index.build(&mut bytes, b',');
        (cells(&index, &bytes), index.faults)
    }

    #[test]
    fn quotes_open_only_at_the_start_of_a_cell() {
        let (rows, faults) = split("TV 32\",1\r\n \"a,\"\"b\"\"\" ,\"x\ny\"\rTV 40\",\"\"\n");
        assert_eq!(rows, [["TV 32\"", "1"], ["a,\"b\"", "x\ny"], ["TV 40\"", ""]]);
        assert_eq!(faults, []);
    }

    #[test]
    fn a_stray_quote_is_a_fault() {
        assert_eq!(split("a,1\n\"b,2\nc,3\n").1, [(4, QuoteFault::Unclosed)]);
        assert_eq!(split("\"a,1\n\"b\",2\n").1, [(0, QuoteFault::TextAfter)]);
    }

    #[test]
    fn random_tables_read_back_and_are_cut_between_rows() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..400 {
            let (mut text, mut table, mut row_ends) = (String::new(), vec![], vec![0]);
            let is_sloppy = random.bool();
            for _ in 0..random.usize(1..30) {
                let cell = |random: &mut fastrand::Rng| -> String {
                    (0..random.usize(..6))
                        .map(|_| random.choice("aé ,\"\n\r".chars().collect::<Vec<_>>()).unwrap())
                        .collect()
                };
                let row = [cell(&mut random), cell(&mut random), cell(&mut random)];
                let written = row.iter().map(|cell| {
                    let has_inch_mark = cell.contains('"') && is_sloppy && cell.starts_with('a');
                    match cell.contains([',', '\n', '\r']) || cell.contains('"') && !has_inch_mark {
                        true => format!("{0}\"{1}\"{0}", if is_sloppy { " " } else { "" }, cell.replace('"', "\"\"")),
                        false => cell.clone(),
                    }
                });
                text += &(written.collect::<Vec<_>>().join(",") + "\n");
                row_ends.push(text.len());
                table.push(row.to_vec());
            }
            assert_eq!(split(&text), (table, vec![]), "{text:?}");
            let cut = random.usize(..=text.len());
            let expected = row_ends.iter().rfind(|&&end| end <= cut).unwrap();
            assert_eq!(whole_rows(&text.as_bytes()[..cut], b','), *expected, "{text:?} at {cut}");
        }
    }
}
