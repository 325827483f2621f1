//! One view of a piece of any format: rows and columns of cells.

use exl_model::report::counted;

use super::delimited::Fields;
use super::json::Values;
use super::parquet::Columns;
use crate::{Cell, Error, Result, Rows};

pub enum Cells<'a> {
    Fields(Fields<'a>),
    Rows(&'a Rows),
    Columns(&'a Columns),
    Json(&'a Values<'a>),
}

pub struct Grid<'a> {
    cells: Cells<'a>,
    /// How many columns share the first cell, with commas between them.
    packed: usize,
}

/// An error that is yet to be given its place.
#[derive(Debug)]
pub struct Fault {
    pub row: u32,
    pub column: usize,
    pub error: Error,
}

impl<'a> Grid<'a> {
    pub fn new(cells: Cells<'a>, packed: usize) -> Result<Grid<'a>> {
        let grid = Grid { cells, packed };
        if packed > 1 {
            let parts = |row: usize| grid.stored(row, 0).to_string().split(',').count();
            if let Some(row) = (0..grid.len()).find(|&row| parts(row) != packed) {
                let cause =
                    format!("the first cell has {}, but its heading has {packed}", counted(parts(row) as u64, "code"));
                return Err(Error::new(cause).at(grid.place(row)));
            }
        }
        Ok(grid)
    }

    pub fn len(&self) -> usize {
        match &self.cells {
            Cells::Fields(fields) => fields.len(),
            Cells::Rows(rows) => rows.len(),
            Cells::Columns(columns) => columns.len(),
            Cells::Json(values) => values.len(),
        }
    }

    pub fn width(&self, row: usize) -> usize {
        let stored = match &self.cells {
            Cells::Fields(fields) => fields.width(row),
            Cells::Rows(rows) => rows.width(row),
            Cells::Columns(columns) => columns.width(),
            Cells::Json(values) => values.width(),
        };
        stored + self.packed - 1
    }

    #[inline(always)]
    fn stored(&self, row: usize, column: usize) -> Cell<'a> {
        match &self.cells {
            Cells::Fields(fields) => fields.cell(row, column),
            Cells::Rows(rows) => rows.cell(row, column),
            Cells::Columns(columns) => columns.cell(row, column),
            Cells::Json(values) => values.cell(row, column),
        }
    }

    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> Cell<'a> {
        if column >= self.packed || self.packed == 1 {
            return self.stored(row, column + 1 - self.packed);
        }
        match self.stored(row, 0) {
            Cell::Text(codes) => Cell::Text(codes.split(',').nth(column).unwrap_or_default()),
            other => other,
        }
    }

    /// Reads one column's cells in these rows into `out`. Where the format stores equal cells once, `read` sees them
    /// once.
    #[inline(always)]
    pub fn map<T: Copy + Default>(
        &self,
        column: usize,
        rows: &[u32],
        out: &mut Vec<T>,
        mut read: impl FnMut(Cell<'a>) -> Result<T>,
    ) -> Result<(), Fault> {
        out.resize(rows.len(), T::default());
        let fault = |row: u32, error: Error| Fault { row, column, error };
        let is_packed = column < self.packed && self.packed > 1;
        let stored = (column + 1).saturating_sub(self.packed);
        // One loop for each format, so that nothing is decided per cell.
        macro_rules! read_each {
            ($cells:expr, $column:expr) => {
                for (slot, &row) in out.iter_mut().zip(rows) {
                    *slot = read($cells.cell(row as usize, $column)).map_err(|error| fault(row, error))?;
                }
            };
        }
        match self.cells {
            Cells::Fields(fields) if !is_packed => read_each!(fields, stored),
            Cells::Json(values) => read_each!(values, column),
            Cells::Columns(columns) if let Some(stored) = columns.column(column) => {
                stored.map(rows, out, read).map_err(|(row, error)| fault(row, error))?;
            }
            _ => read_each!(self, column),
        }
        Ok(())
    }

    /// The line of each row in turn; in a format without lines, its number.
    pub fn lines(&self) -> Box<dyn Iterator<Item = u64> + '_> {
        match &self.cells {
            Cells::Fields(fields) => Box::new(fields.lines()),
            Cells::Rows(rows) => Box::new((0..rows.len()).map(|row| rows.line(row))),
            Cells::Columns(columns) => Box::new((columns.first_row..).take(columns.len())),
            Cells::Json(values) => Box::new(values.lines()),
        }
    }

    /// True only if each row is on the line after the one before. It is much quicker than `lines`.
    pub fn has_consecutive_lines(&self) -> bool {
        match &self.cells {
            Cells::Fields(fields) => fields.has_consecutive_lines(),
            Cells::Columns(_) => true,
            Cells::Rows(_) | Cells::Json(_) => false,
        }
    }

    /// Where a row is, for a message.
    pub fn place(&self, row: usize) -> String {
        let unit = if matches!(self.cells, Cells::Columns(_)) { "row" } else { "line" };
        format!("{unit} {}", self.lines().nth(row).unwrap_or_default())
    }

    /// The file that the rows come from, if it is not the table's own.
    pub fn file(&self) -> Option<&'a str> {
        match &self.cells {
            Cells::Rows(rows) => rows.file.as_deref(),
            Cells::Fields(_) | Cells::Columns(_) | Cells::Json(_) => None,
        }
    }
}
