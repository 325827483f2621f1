//! A piece of a table, and its cells in the types of their columns.

use std::cell::OnceCell;
use std::sync::Arc;

use super::Column;
use crate::formats::{Chunk, Grid, Scratch};
use crate::{Cell, Result};

pub struct TablePiece {
    pub columns: Arc<[Column]>,
    pub(super) chunk: Chunk,
    pub(super) packed: usize,
}

/// Some consecutive rows of the columns that were asked for.
pub struct TypedRows<'g> {
    grid: &'g Grid<'g>,
    columns: Vec<Vec<Cell<'g>>>,
    lines: OnceCell<Vec<u64>>,
}

impl TablePiece {
    /// Shows the columns that a program uses, by their positions. A cell with two readings is an error.
    pub fn read(self, used: &[usize], mut visit: impl FnMut(&TypedRows<'_>) -> Result<()>) -> Result<()> {
        let columns = self.columns.clone();
        self.read_leniently(used, |rows| {
            used.iter().try_for_each(|column| columns[*column].ensure_one_reading(rows.grid))?;
            visit(rows)
        })
    }

    pub(super) fn read_leniently(
        self,
        used: &[usize],
        mut visit: impl FnMut(&TypedRows<'_>) -> Result<()>,
    ) -> Result<()> {
        self.chunk.visit(self.packed, &mut Scratch::default(), |grid| {
            let rows = Vec::from_iter(0..grid.len() as u32);
            let columns = used.iter().map(|column| self.columns[*column].cells(grid, &rows)).collect();
            visit(&TypedRows { grid, columns, lines: OnceCell::new() })
        })
    }
}

impl<'g> TypedRows<'g> {
    pub fn rows(&self) -> std::ops::Range<usize> {
        0..self.grid.len()
    }

    #[inline(always)]
    pub fn cells(&self, row: usize) -> impl ExactSizeIterator<Item = Cell<'g>> {
        self.columns.iter().map(move |column| column[row])
    }

    pub fn line(&self, row: usize) -> u64 {
        self.lines.get_or_init(|| self.grid.lines().collect())[row]
    }
}
