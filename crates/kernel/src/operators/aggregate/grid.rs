//! A dense array over ranges of integers, which grows to hold the coordinates that it meets.

use std::ops::Range;

use multiversion::multiversion;

pub struct Grid<T> {
    /// The last one varies fastest.
    spans: Vec<Range<i64>>,
    pub cells: Vec<T>,
    empty: T,
    most_bytes: usize,
}

impl<T: Copy> Grid<T> {
    pub fn new(empty: T, most_bytes: usize) -> Grid<T> {
        Grid { spans: Vec::new(), cells: Vec::new(), empty, most_bytes }
    }

    /// Grows to hold these ranges, one for each axis. `None` if that would take too much memory.
    pub fn cover(&mut self, needed: &[Range<i64>]) -> Option<()> {
        let spans: Vec<Range<i64>> = if self.cells.is_empty() {
            needed.to_vec()
        } else {
            self.spans.iter().zip(needed).map(|(span, needed)| widened(span, needed)).collect::<Option<_>>()?
        };
        if spans == self.spans && !self.cells.is_empty() {
            return Some(());
        }
        let count = spans.iter().try_fold(1usize, |count, span| count.checked_mul(length(span)))?;
        if count > self.most_bytes / size_of::<T>() {
            return None;
        }
        let old = std::mem::replace(self, Grid { spans, cells: vec![self.empty; count], ..*self });
        for (start, row) in old.rows() {
            let start = self.position(&old.coordinates(start));
            self.cells[start..][..row.len()].copy_from_slice(row);
        }
        Some(())
    }

    /// The runs of cells along the last axis, each with its first position.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &[T])> {
        let width = self.spans.last().map_or(1, length);
        (0..).step_by(width).zip(self.cells.chunks(width))
    }

    pub fn position(&self, coordinates: &[i64]) -> usize {
        let step =
            |position: usize, (span, at): (&Range<i64>, &i64)| position * length(span) + (at - span.start) as usize;
        self.spans.iter().zip(coordinates).fold(0, step)
    }

    /// Takes `positions`, which start as zeros, one axis further, to these coordinates on it without their last `shift`
    /// bits.
    pub fn advance(&self, axis: usize, coordinates: &[i64], shift: u32, positions: &mut [usize]) {
        advance(&self.spans[axis], coordinates, shift, positions);
    }

    /// Changes the cell at each position by its item, in order.
    #[inline(always)]
    pub fn update<I>(&mut self, positions: &[usize], items: &[I], mut change: impl FnMut(T, &I) -> T) {
        let Some(&(mut current)) = positions.first() else { return };
        // In a sorted file neighbours have the same cell, and each would wait for it to come back from memory.
        let mut cell = self.cells[current];
        for (&position, item) in positions.iter().zip(items) {
            if position != current {
                self.cells[current] = cell;
                (current, cell) = (position, self.cells[position]);
            }
            cell = change(cell, item);
        }
        self.cells[current] = cell;
    }

    pub fn coordinates(&self, mut position: usize) -> Vec<i64> {
        let mut coordinates = vec![0; self.spans.len()];
        for (coordinate, span) in coordinates.iter_mut().zip(&self.spans).rev() {
            *coordinate = span.start + (position % length(span)) as i64;
            position /= length(span);
        }
        coordinates
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn advance(span: &Range<i64>, coordinates: &[i64], shift: u32, positions: &mut [usize]) {
    let (start, length) = (span.start, length(span));
    for (position, coordinate) in positions.iter_mut().zip(coordinates) {
        *position = *position * length + ((coordinate >> shift) - start) as usize;
    }
}

fn length(span: &Range<i64>) -> usize {
    usize::try_from(span.end.abs_diff(span.start)).unwrap_or(usize::MAX)
}

/// A side that must move goes half the span further, so that a sorted file moves it seldom.
fn widened(span: &Range<i64>, needed: &Range<i64>) -> Option<Range<i64>> {
    let spare = (span.end - span.start) / 2;
    let start = if needed.start < span.start { needed.start.checked_sub(spare)? } else { span.start };
    let end = if needed.end > span.end { needed.end.checked_add(spare)? } else { span.end };
    Some(start..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_keep_their_coordinates_as_the_grid_grows() {
        let mut grid = Grid::new(0u8, 1000);
        grid.cover(&[2..4, -3..0]).unwrap();
        let position = grid.position(&[3, -2]);
        grid.cells[position] = 7;
        grid.cover(&[-1..3, 5..6]).unwrap();
        assert_eq!(grid.coordinates(grid.cells.iter().position(|&cell| cell == 7).unwrap()), [3, -2]);
        assert!(grid.cover(&[0..1, i64::MIN..i64::MAX]).is_none() && grid.cover(&[0..1, 0..1000]).is_none());
    }
}
