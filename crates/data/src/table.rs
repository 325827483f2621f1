//! Named columns and rows of cells: what every format gives, and what a wrangle file or a database supplies.

use std::fmt;

use exl_model::date_pattern::MICROS_PER_DAY;
use exl_model::period::{Frequency, Period};

use crate::Result;

/// The tag takes a whole word. Beside a narrow one, the compiler copies a cell in overlapping pieces, which stalls the
/// processor.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[repr(u64)]
pub enum Cell<'a> {
    /// A null, or a cell past the end of its row. An empty cell of a text file is `Text("")`.
    #[default]
    Empty,
    /// Without its quotes, and not trimmed.
    Text(&'a str),
    Int(i64),
    Number(f64),
    Bool(bool),
    /// Days from 1970-01-01.
    Date(i64),
    /// Microseconds from the start of 1970-01-01.
    Timestamp(i64),
    /// An array or an object, as JSON.
    Nested(&'a str),
}

impl Cell<'_> {
    /// Whether the cell holds nothing but spaces.
    #[inline]
    pub fn is_blank(&self) -> bool {
        match self {
            Cell::Empty => true,
            Cell::Text(text) => text.trim_start().is_empty(),
            _ => false,
        }
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Far outside the supported years the calendar's arithmetic would overflow.
        let date = |days: i64| Period::new(Frequency::Day, days.clamp(i32::MIN.into(), i32::MAX.into()));
        match *self {
            Cell::Empty => Ok(()),
            Cell::Text(text) | Cell::Nested(text) => out.write_str(text),
            Cell::Int(number) => number.fmt(out),
            Cell::Number(number) => number.fmt(out),
            Cell::Bool(truth) => truth.fmt(out),
            Cell::Date(days) => date(days).fmt(out),
            Cell::Timestamp(micros) => {
                let day = date(micros.div_euclid(MICROS_PER_DAY));
                let seconds = micros.rem_euclid(MICROS_PER_DAY) / 1_000_000;
                write!(out, "{day}T{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
                match micros.rem_euclid(1_000_000) {
                    0 => Ok(()),
                    fraction => out.write_str(format!(".{fraction:06}").trim_end_matches('0')),
                }
            }
        }
    }
}

/// A stream of rows, in parts that can be worked on in parallel.
pub trait Table: Send {
    /// The headings, trimmed. A column may have an empty one.
    fn columns(&self) -> &[String];

    /// What separates the cells, in a text file.
    fn delimiter(&self) -> Option<u8> {
        None
    }

    /// Says which columns will be looked at, before the first part. The table may then leave the others empty.
    fn select(&mut self, _columns: &[usize]) {}

    /// The next part. Calls come one at a time and should be cheap: the costly work belongs in the part itself.
    fn next_part(&mut self) -> Result<Option<Part>>;

    /// True only if no part is left.
    fn is_finished(&self) -> bool {
        false
    }

    /// Called once every part has run, for faults that only the whole input shows.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Fills empty [`Rows`], on any thread. Where parts begin and end must depend on the data alone.
pub type Part = Box<dyn FnOnce(&mut Rows) -> Result<()> + Send>;

/// Rows that own their cells. Reusing one keeps its buffers.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// The file that the rows' lines are in, for messages, if it is not the table's own.
    pub file: Option<String>,
    text: String,
    cells: Vec<Stored>,
    /// For each row, where its cells end, and its line.
    rows: Vec<(usize, u64)>,
}

#[derive(Clone, Copy, Debug)]
enum Stored {
    Text(usize, usize),
    Nested(usize, usize),
    Plain(Cell<'static>),
}

impl Rows {
    pub fn clear(&mut self) {
        self.file = None;
        self.text.clear();
        self.cells.clear();
        self.rows.clear();
    }

    /// Adds a cell to the row being built.
    #[inline]
    pub fn push(&mut self, cell: Cell<'_>) {
        let stored = self.store(cell);
        self.cells.push(stored);
    }

    /// Sets a cell of the row being built. Columns that are never set are empty.
    #[inline]
    pub fn set(&mut self, column: usize, cell: Cell<'_>) {
        let at = self.start(self.len()) + column;
        if at < self.cells.len() {
            self.cells[at] = self.store(cell);
        } else {
            self.cells.resize(at, Stored::Plain(Cell::Empty));
            self.push(cell);
        }
    }

    #[inline]
    fn store(&mut self, cell: Cell<'_>) -> Stored {
        let start = self.text.len();
        if let Cell::Text(text) | Cell::Nested(text) = cell {
            self.text.push_str(text);
        }
        match cell {
            Cell::Text(_) => Stored::Text(start, self.text.len()),
            Cell::Nested(_) => Stored::Nested(start, self.text.len()),
            Cell::Empty => Stored::Plain(Cell::Empty),
            Cell::Int(number) => Stored::Plain(Cell::Int(number)),
            Cell::Number(number) => Stored::Plain(Cell::Number(number)),
            Cell::Bool(truth) => Stored::Plain(Cell::Bool(truth)),
            Cell::Date(days) => Stored::Plain(Cell::Date(days)),
            Cell::Timestamp(micros) => Stored::Plain(Cell::Timestamp(micros)),
        }
    }

    pub(crate) fn extend(&mut self, other: &Rows, rows: std::ops::Range<usize>) {
        for row in rows {
            (0..other.width(row)).for_each(|column| self.push(other.cell(row, column)));
            self.end_row(other.line(row));
        }
    }

    /// Ends the row being built. Its line counts from 1.
    #[inline]
    pub fn end_row(&mut self, line: u64) {
        self.rows.push((self.cells.len(), line));
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    #[inline]
    fn start(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |before| self.rows[before].0)
    }

    /// The number of cells in a row.
    #[inline]
    pub fn width(&self, row: usize) -> usize {
        self.rows[row].0 - self.start(row)
    }

    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        match self.cells[self.start(row)..self.rows[row].0].get(column) {
            Some(&Stored::Text(start, end)) => Cell::Text(&self.text[start..end]),
            Some(&Stored::Nested(start, end)) => Cell::Nested(&self.text[start..end]),
            Some(&Stored::Plain(cell)) => cell,
            None => Cell::Empty,
        }
    }

    pub fn line(&self, row: usize) -> u64 {
        self.rows[row].1
    }
}
