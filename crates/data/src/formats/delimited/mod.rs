//! CSV and TSV in all their dialects.

mod dialect;
mod fields;
mod lines;

use std::ops::Range;

use exl_model::report::grouped;
use exl_model::source::{Header, ReadOptions, SourcePart};

use self::dialect::Sample;
pub use self::fields::Index;
use self::fields::{QuoteFault, Starts};
use self::lines::Lines;
use super::header::{self, Expected, Headings};
use crate::error::shown;
use crate::{Cell, DataFile, Error, Progress, Result};

/// What every piece of one file has in common.
#[derive(Clone, Copy)]
struct Shape {
    delimiter: u8,
    newline: u8,
    /// The cells up to the header's last name. A value past them is an error.
    named: Option<usize>,
    /// Without a header, the cells of the first row.
    first_width: usize,
    /// The cells up to the last column in use.
    needed: usize,
    /// Whether the text was decoded, which turns invalid bytes into U+FFFD.
    is_decoded: bool,
    header_line: Option<u64>,
    /// The first line that may hold data.
    first_line: u64,
}

pub struct Body {
    lines: Lines,
    shape: Shape,
    has_started: bool,
}

pub fn open(
    file: &DataFile,
    options: &ReadOptions,
    expected: &Expected,
    progress: &Progress,
) -> Result<(Headings, Body)> {
    let mut lines = Lines::new(file.open_text(options, progress)?, file.is_pipe())?;
    let start = lines.peek()?;
    refuse_binary(start)?;
    let announced = dialect::announced(start);
    let after_announcement = if announced.is_some() { 2 } else { 1 };
    lines.skip_to(header::first_line(options).max(after_announcement))?;
    if !matches!(options.header, Some(Header::Line(_))) {
        lines.last_line = options.rows.and_then(|rows| rows.last);
    }

    let (line, newline) = (lines.line, lines.newline);
    let text = lines.peek()?;
    let sample = match dialect::declared(options)?.or(announced) {
        Some(delimiter) => Sample::new(text, delimiter, line, newline),
        None => dialect::sniff(text, expected, line, newline),
    };
    let is_decoded = options.encoding.is_some();
    let mut shape = Shape {
        delimiter: sample.delimiter,
        newline,
        named: None,
        first_width: 0,
        needed: 0,
        is_decoded,
        header_line: None,
        first_line: line,
    };
    let found = header::find(&sample.rows, options, expected);
    let row = found.as_ref().ok().copied().flatten();
    if let Some(row) = row {
        let span = sample.spans[row].clone();
        shape.check_text(&text[span.start..span.end.min(text.len())], sample.rows.line(row))?;
        if let Some(&(_, fault)) = sample.faults.iter().find(|(at, _)| span.contains(at)) {
            return Err(quote_error(fault).at_line(sample.rows.line(row)));
        }
        shape.header_line = Some(sample.rows.line(row));
        let rest_of_line_end = text.iter().skip(span.end - 1).take_while(|&&byte| byte == b'\r').count();
        let end =
            span.end + if text.get(span.end - 1 + rest_of_line_end) == Some(&b'\n') { rest_of_line_end } else { 0 };
        lines.skip_bytes(end);
    }
    let found = found?;
    let is_too_wide =
        |own: &usize| sample.rows.width(*own) > dialect::MOST_COLUMNS && found.is_none_or(|row| row == *own);
    if let Some(row) = (0..sample.rows.len()).find(is_too_wide) {
        let cause = format!("the table has more than {} columns", grouped(dialect::MOST_COLUMNS as u64));
        return Err(Error::new(cause).at_line(sample.rows.line(row)));
    }
    let headings = Headings::new(&sample.rows, found);
    shape.named = row.map(|_| headings.cells());
    shape.first_width = if sample.rows.is_empty() { 0 } else { sample.rows.width(0) };
    lines.skip_to(options.rows.map_or(0, |rows| rows.first))?;
    lines.last_line = options.rows.and_then(|rows| rows.last);
    shape.first_line = lines.line;
    Ok((headings, Body { lines, shape, has_started: false }))
}

fn refuse_binary(start: &[u8]) -> Result<()> {
    let signatures: [(&[u8], &str); 3] =
        [(b"PK\x03\x04", "xlsx"), (b"\xd0\xcf\x11\xe0", "xls"), (b"PAR1\x15", "parquet")];
    let error = || Error::new("this is not a text file");
    if let Some((_, format)) = signatures.iter().find(|(signature, _)| start.starts_with(signature)) {
        return Err(error().with_option(&format!("if it is {format}"), format!("format = \"{format}\"")));
    }
    match start.iter().take(1024).position(|&byte| byte == 0) {
        _ if start.starts_with(b"\x1f\x8b") => Err(error().with_help("if it is compressed, end its name with .gz")),
        Some(0) => Err(error().with_option("if it is UTF-16", r#"encoding = "utf-16be""#)),
        Some(_) => Err(error().with_option("if it is UTF-16", r#"encoding = "utf-16le""#)),
        None => Ok(()),
    }
}

impl Body {
    pub fn delimiter(&self) -> u8 {
        self.shape.delimiter
    }

    /// Rows must have at least this many cells.
    pub fn require(&mut self, cells: usize) {
        self.shape.needed = cells;
    }

    pub fn is_finished(&self) -> bool {
        self.lines.is_finished()
    }

    pub fn next_piece(&mut self, spare: Vec<u8>) -> Result<Option<Piece>> {
        let is_first = !std::mem::replace(&mut self.has_started, true);
        let piece = self.lines.next_piece(self.shape.delimiter, is_first, spare)?;
        Ok(piece.map(|(bytes, line)| Piece { bytes, line, shape: self.shape }))
    }
}

/// Whole rows, not yet split.
pub struct Piece {
    pub bytes: Vec<u8>,
    line: u64,
    shape: Shape,
}

impl Piece {
    /// False only if no cell has a comma in it.
    pub fn may_hold_comma(&self) -> bool {
        memchr::memchr(if self.shape.delimiter == b',' { b'"' } else { b',' }, &self.bytes).is_some()
    }

    pub fn split<'a>(&'a mut self, index: &'a mut Index) -> Result<Fields<'a>> {
        let shape = self.shape;
        index.build(&mut self.bytes, shape.delimiter);
        let text = shape.check_text(&self.bytes, self.line)?;
        let line_at = |at: usize| self.line + shape.count_lines(&text.as_bytes()[..at]);
        if let Some(&(at, fault)) = index.faults.first() {
            let start = text[at..].lines().next().unwrap_or_default();
            let mut error = quote_error(fault).at_line(line_at(at));
            error.cause.push_str(&format!(": {}", shown(start)));
            return Err(error);
        }

        let mut rows = std::mem::take(&mut index.rows);
        let is_blank = |cell: u32| index.text(text, cell).trim_start().is_empty();
        // Without a header there is nothing to count against, but `1,234` without quotes must still not be read as 1.
        let ends_in_use = shape.delimiter == b',' && shape.needed == shape.first_width;
        let widths = shape.needed..=shape.named.unwrap_or(if ends_in_use { shape.first_width } else { usize::MAX });
        let is_plainly_sound = |cells: &Range<u32>| {
            let start = &text.as_bytes()[index.span(cells.start).start..];
            let first = start.get(usize::from(start[0] == b'"'));
            widths.contains(&cells.len())
                && first.is_some_and(|&byte| (b'-'..=b'z').contains(&byte) && byte != shape.delimiter)
        };
        let mut misfit = None;
        if !rows.iter().all(is_plainly_sound) {
            rows.retain(|cells| !cells.clone().all(is_blank));
            let is_digits = |cell: u32| index.text(text, cell).starts_with(|first: char| first.is_ascii_digit());
            let is_long = |cells: &Range<u32>| match shape.named {
                Some(named) => !cells.clone().skip(named).all(is_blank),
                None => cells.clone().nth(*widths.end()).is_some_and(is_digits),
            };
            misfit = rows.iter().find(|cells| cells.len() < shape.needed || is_long(cells)).cloned();
        }
        if let Some(cells) = misfit {
            let span = index.span(cells.start).start..index.span(cells.end - 1).end;
            let filled = cells.len() - cells.clone().rev().take_while(|&cell| is_blank(cell)).count();
            return Err(shape.misfit(cells.len(), filled, &text[span.clone()], line_at(span.start)));
        }
        index.rows = rows;
        Ok(Fields { text, rows: &index.rows, cells: index.cells(), line: self.line, newline: shape.newline })
    }
}

impl Shape {
    fn count_lines(&self, text: &[u8]) -> u64 {
        memchr::memchr_iter(self.newline, text).count() as u64
    }

    fn check_text<'a>(&self, bytes: &'a [u8], first_line: u64) -> Result<&'a str> {
        let (error, at) = match simdutf8::compat::from_utf8(bytes) {
            Err(error) => (Error::invalid_text(), error.valid_up_to()),
            Ok(text) => match self.is_decoded.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
                Some(at) => (Error::new("the text is not in this `encoding`").on(SourcePart::Option("encoding")), at),
                None => return Ok(text),
            },
        };
        let is_boundary = |byte: &u8| *byte == self.delimiter || fields::is_line_end(*byte);
        let start = bytes[..at].iter().rposition(is_boundary).map_or(0, |before| before + 1);
        let cell = bytes[start..].split(is_boundary).next().unwrap_or_default();
        let mut error = error.at_line(first_line + self.count_lines(&bytes[..at]));
        error.cause.push_str(&format!(": {}", shown(&String::from_utf8_lossy(cell))));
        Err(error)
    }

    fn misfit(&self, width: usize, filled: usize, row: &str, line: u64) -> Error {
        let count = |cells: usize| format!("{cells} {}", if cells == 1 { "cell" } else { "cells" });
        if width < self.needed {
            let header = self.named.map(|named| format!("the header has {named} and ")).unwrap_or_default();
            let (needed, row) = (self.needed, shown(row));
            let error =
                Error::new(format!("the row has {}, but {header}column {needed} is in use: {row}", count(width)));
            let error = match line > self.first_line {
                true => error.with_option(
                    "if the table ends above it",
                    header::rows_option(self.header_line, self.first_line, Some(line - 1)),
                ),
                false => error,
            };
            return error.at_line(line);
        }
        let (model, expected) = self.named.map_or(("first row", self.first_width), |named| ("header", named));
        let error =
            Error::new(format!("the row has {}, but the {model} has {expected}: {}", count(filled), shown(row)));
        let help = match line == self.first_line {
            true => format!("if the header is wrong, give the columns by position and add `with (rows = {line}..)`"),
            false => {
                format!("a cell that holds {} needs quotes around it", shown(&char::from(self.delimiter).to_string()))
            }
        };
        error.at_line(line).with_help(help)
    }
}

fn quote_error(fault: QuoteFault) -> Error {
    let cause = match fault {
        QuoteFault::Unclosed => "a quote opens a cell and is never closed",
        QuoteFault::TextAfter => "a quoted cell goes on after its closing quote",
    };
    Error::new(cause).with_help("put the whole cell in quotes, and double each quote inside it")
}

/// The cells of a piece. No row is empty.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    text: &'a str,
    rows: &'a [Range<u32>],
    cells: Starts<'a>,
    line: u64,
    newline: u8,
}

impl<'a> Fields<'a> {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn width(&self, row: usize) -> usize {
        self.rows[row].len()
    }

    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> Cell<'a> {
        let cells = &self.rows[row];
        let cell = cells.start + column as u32;
        Cell::Text(if cell < cells.end { self.cells.text(self.text, cell) } else { "" })
    }

    pub fn has_consecutive_lines(&self) -> bool {
        memchr::memchr_iter(self.newline, self.text.as_bytes()).count() == self.len()
    }

    /// The line of each row in turn.
    pub fn lines(&self) -> impl Iterator<Item = u64> {
        let are_consecutive = self.has_consecutive_lines();
        self.rows.iter().scan((self.line, 0), move |(line, counted), cells| {
            let start = self.cells.span(cells.start).start;
            let passed = &self.text.as_bytes()[*counted..start];
            *line += match are_consecutive {
                true => u64::from(!passed.is_empty()),
                false => memchr::memchr_iter(self.newline, passed).count() as u64,
            };
            *counted = start;
            Some(*line)
        })
    }
}
