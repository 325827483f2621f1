//! Settling a file's delimiter from its first lines.

use exl_model::diagnostic::Code;
use exl_model::source::{ReadOptions, SourcePart};

use super::fields::{Index, QuoteFault, is_line_end};
use crate::formats::header::{self, Expected};
use crate::spelling::Look;
use crate::{Cell, Error, Result, Rows};

/// In the order in which they win a tie: a comma is the likeliest to be there for another reason.
const DELIMITERS: [u8; 4] = *b"\t;|,";

/// A sample's cells take far more room than their text, so it keeps only enough of a row to show that it has too many.
pub const MOST_COLUMNS: usize = 1_000_000;

/// The first rows of a text, split by one delimiter.
pub struct Sample {
    pub delimiter: u8,
    pub rows: Rows,
    /// For each row, the bytes that it takes, with one line end.
    pub spans: Vec<std::ops::Range<usize>>,
    pub faults: Vec<(usize, QuoteFault)>,
}

impl Sample {
    pub fn new(text: &[u8], delimiter: u8, first_line: u64, newline: u8) -> Sample {
        let mut bytes = [text, b"\n"].concat();
        let mut index = Index::default();
        index.build(&mut bytes, delimiter);
        // Whether the bytes are UTF-8 is checked later, and only on the lines in use. This keeps their positions.
        let masked = bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]]);
        let masked: String = masked.collect();
        let (mut rows, mut spans) = (Rows::default(), vec![]);
        let (mut line, mut counted) = (first_line, 0);
        let is_filled =
            |cells: &&std::ops::Range<u32>| (*cells).clone().any(|cell| !index.text(&masked, cell).trim().is_empty());
        for cells in index.rows.iter().filter(is_filled).take(header::SAMPLE_ROWS) {
            let span = index.span(cells.start).start..index.span(cells.end - 1).end + 1;
            line += memchr::memchr_iter(newline, &bytes[counted..span.start]).count() as u64;
            counted = span.start;
            cells.clone().take(MOST_COLUMNS + 1).for_each(|cell| rows.push(Cell::Text(index.text(&masked, cell))));
            rows.end_row(line);
            spans.push(span);
        }
        Sample { delimiter, rows, spans, faults: index.faults }
    }

    /// How well the delimiter explains the text; more is better.
    fn fit(&self, expected: &Expected) -> (bool, usize, bool, usize, usize) {
        let rows = &self.rows;
        let split: Vec<usize> = (0..rows.len()).filter(|&row| rows.width(row) > 1).collect();
        let is_steady = split.first().is_some_and(|first| 5 * split.len() >= 4 * (rows.len() - first));
        let typed = split.iter().flat_map(|&row| (0..rows.width(row)).map(move |column| rows.cell(row, column)));
        let typed_bytes = typed.filter(|cell| Look::of(*cell).is_typed()).map(|cell| cell.to_string().len()).sum();
        let named = (0..rows.len()).map(|row| header::names_found(rows, row, expected)).max().unwrap_or(0);
        let is_regular = split.len() == rows.len() && split.iter().all(|&row| rows.width(row) == rows.width(0));
        // A delimiter that the first row lacks, and that nothing but a list in some cell explains, must not win by it.
        let typed_bytes = if is_regular { 4 * typed_bytes + 1 } else { typed_bytes };
        (named == usize::MAX, named, is_steady, typed_bytes, split.len())
    }
}

/// The delimiter that the options name.
pub fn declared(options: &ReadOptions) -> Result<Option<u8>> {
    let Some(delimiter) = options.delimiter else { return Ok(None) };
    u8::try_from(delimiter).ok().filter(|&byte| can_delimit(byte)).map(Some).ok_or_else(|| {
        let cause = format!("{delimiter:?} cannot be a delimiter: it must be an ASCII sign other than a quote");
        Error::new(cause).with_code(Code::BadArgument).on(SourcePart::Option("delimiter"))
    })
}

fn can_delimit(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric() && byte != b'"' && !is_line_end(byte)
}

/// The delimiter that a first line such as `sep=;` names.
pub fn announced(text: &[u8]) -> Option<u8> {
    let line = text.split(|&byte| is_line_end(byte)).next()?;
    let (start, rest) = line.strip_prefix(b"\"").unwrap_or(line).split_at_checked(4)?;
    let (&delimiter, padding) = rest.split_first()?;
    let is_announcement =
        start.eq_ignore_ascii_case(b"sep=") && padding.iter().all(|&byte| byte == b'"' || can_delimit(byte));
    (is_announcement && can_delimit(delimiter)).then_some(delimiter)
}

/// The sample under the delimiter that explains it best.
pub fn sniff(text: &[u8], expected: &Expected, first_line: u64, newline: u8) -> Sample {
    let present = DELIMITERS.into_iter().filter(|&delimiter| memchr::memchr(delimiter, text).is_some());
    let mut samples: Vec<Sample> = present.map(|delimiter| Sample::new(text, delimiter, first_line, newline)).collect();
    samples.retain(|sample| (0..sample.rows.len()).any(|row| sample.rows.width(row) > 1));
    let best = match samples.len() {
        0 | 1 => samples.pop(),
        _ => samples.into_iter().rev().max_by_key(|sample| sample.fit(expected)),
    };
    best.unwrap_or_else(|| Sample::new(text, b',', first_line, newline))
}
