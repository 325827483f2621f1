//! One opened file or table, and one grid of it.

use exl_model::source::ReadOptions;

use super::Reader;
use super::cells::Markers;
use super::layout::Layout;
use super::survey::Answers;
use crate::error::shown;
use crate::formats::{Convention, Fault, Grid, Headings, Opened, rows_option};
use crate::spelling::period::{self, Spelled};
use crate::spelling::{Look, number, text};
use crate::{Cell, Error, Format};

/// What is settled once for all the rows of a file or table.
pub struct Origin {
    /// Its position in `Reader::streams`.
    pub stream: usize,
    pub headings: Headings,
    pub format: Option<Format>,
    pub delimiter: Option<u8>,
    pub layout: Layout,
    pub markers: Markers,
    pub answers: Answers<usize>,
}

impl Origin {
    /// With no layout yet.
    pub fn new(stream: usize, opened: &Opened, options: &ReadOptions) -> Origin {
        Origin {
            stream,
            headings: opened.headings.clone(),
            format: opened.format,
            delimiter: opened.delimiter(),
            layout: Layout::default(),
            markers: Markers::new(options),
            answers: Answers::default(),
        }
    }

    #[inline]
    pub fn has_flags(&self) -> bool {
        matches!(self.headings.convention, Convention::Eurostat { .. })
    }

    pub fn has_labels(&self) -> bool {
        self.headings.convention == Convention::Sdmx { has_labels: true }
    }

    /// Whether a lone point is decimal, unless its column proves otherwise.
    pub fn trusts_point(&self) -> bool {
        self.format != Some(Format::Spreadsheet) && number::trusts_point(self.delimiter)
    }

    /// A value's cell without its flags.
    #[inline]
    pub fn bare_value<'a>(&self, cell: Cell<'a>) -> Cell<'a> {
        match cell {
            Cell::Text(text) if self.has_flags() => Cell::Text(text::split_flags(text).0),
            _ => cell,
        }
    }

    /// A key's cell without spaces around it, its label, or its guard against spreadsheets.
    pub fn bare_key<'a>(&self, cell: Cell<'a>) -> Cell<'a> {
        let Cell::Text(text) = cell else { return cell };
        let text = if self.delimiter.is_some() { text::without_guard(text.trim()) } else { text.trim() };
        Cell::Text(if self.has_labels() { text::without_label(text) } else { text })
    }

    /// All that `bare_key` depends on.
    pub fn key_spelling(&self) -> [bool; 2] {
        [self.delimiter.is_some(), self.has_labels()]
    }

    /// A column in a message.
    pub fn column_name(&self, column: usize) -> String {
        match self.headings.names.get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column {}", shown(name)),
            None => format!("column {}", column + 1),
        }
    }
}

pub struct Context<'a> {
    pub reader: &'a Reader<'a>,
    pub origin: &'a Origin,
    pub grid: &'a Grid<'a>,
    /// Whether the grid has the first rows of its file.
    pub is_first: bool,
    /// True only if it has the last ones.
    pub is_last: bool,
}

impl Context<'_> {
    pub fn file(&self) -> &str {
        self.grid.file().unwrap_or(&self.reader.streams[self.origin.stream].name)
    }

    pub fn locate(&self, fault: Fault) -> Error {
        const PURPOSE: &str = "to leave out notes around the table";
        // A survey may have met a damaged row, which has a place of its own.
        if !fault.error.place.is_empty() || fault.error.file.is_some() {
            return fault.error.in_file(self.file());
        }
        let row = fault.row as usize;
        let bounds = self.bounds_without(row).or_else(|| self.bounds_above(row, fault.column));
        let error = match bounds.filter(|_| fault.error.is_about_cell) {
            // A note is no missing value, and marking it as one would only lead to the next note.
            Some(option) if self.origin.layout.values.contains(&fault.column) && self.time_column().is_some() => {
                fault.error.without_advice().with_option(PURPOSE, option)
            }
            Some(option) => fault.error.with_option(PURPOSE, option),
            None => fault.error,
        };
        error.at(self.origin.column_name(fault.column)).at(self.grid.place(row)).in_file(self.file())
    }

    fn time_column(&self) -> Option<usize> {
        let keys = self.origin.layout.keys.iter().enumerate();
        let of_time = keys.filter(|(key, _)| self.reader.column_type(*key).frequency().is_some());
        of_time.flat_map(|(_, place)| place.columns()).next()
    }

    /// The options that leave out the last row of a file of any length, if it has a word where the one above has none.
    fn bounds_above(&self, row: usize, column: usize) -> Option<String> {
        let look = |row: usize| Look::of(self.grid.cell(row, column));
        let is_label = !self.origin.layout.values.contains(&column) && look(row) == Look::Text;
        if !self.is_last || row + 1 != self.grid.len() || !is_label || !look(row.checked_sub(1)?).is_typed() {
            return None;
        }
        let header = self.origin.headings.line?;
        let first = self.reader.source.options.rows.map_or(header + 1, |rows| rows.first);
        Some(rows_option(Some(header), first, self.grid.lines().nth(row - 1)))
    }

    /// The options that leave a row out, if it lies above or below all the rows that look like data.
    fn bounds_without(&self, row: usize) -> Option<String> {
        let (layout, grid) = (&self.origin.layout, self.grid);
        if !self.is_first || !matches!(self.origin.format, Some(Format::Delimited | Format::Spreadsheet)) {
            return None;
        }
        let time = self.time_column();
        let is_data = |&row: &usize| match time {
            Some(column) => period::in_cell(grid.cell(row, column), self.reader.pattern.as_ref()) != Spelled::Nothing,
            None => layout.values.iter().any(|&column| Look::of(grid.cell(row, column)).is_numeric()),
        };
        let (first, last) = ((0..grid.len()).find(is_data)?, (0..grid.len()).rfind(is_data)?);
        let ends_early = self.is_last && time.is_some() && last + 1 < grid.len();
        let line = |row: usize| grid.lines().nth(row);
        let option = rows_option(self.origin.headings.line, line(first)?, line(last).filter(|_| ends_early));
        (row < first || ends_early && row > last).then_some(option)
    }
}
