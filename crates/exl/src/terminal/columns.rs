//! Aligned columns of text.

use std::io::{self, Write};

use super::printable;

pub struct Columns {
    are_right_aligned: Vec<bool>,
    lines: Vec<Vec<String>>,
}

impl Columns {
    /// A `>` before a heading aligns its column to the right.
    pub fn new(headings: &[&str]) -> Columns {
        Columns::aligned(headings.iter().map(|it| (it.trim_start_matches('>').to_owned(), it.starts_with('>'))))
    }

    /// Takes each heading, and whether its column is aligned to the right.
    pub fn aligned(headings: impl Iterator<Item = (String, bool)>) -> Columns {
        let (headings, are_right_aligned) = headings.map(|(heading, is_right)| (printable(&heading), is_right)).unzip();
        Columns { are_right_aligned, lines: vec![headings] }
    }

    /// Takes a cell for each column.
    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        self.lines.push(cells.into_iter().map(|cell| printable(&cell)).collect());
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_indented("", out)
    }

    pub fn write_indented(&self, indent: &str, out: &mut impl Write) -> io::Result<()> {
        let width =
            |column: usize| self.lines.iter().map(|line| line[column].chars().count()).max().unwrap_or_default();
        let widths: Vec<usize> = (0..self.are_right_aligned.len()).map(width).collect();
        for line in &self.lines {
            let padded = |((cell, width), is_right): ((&String, &usize), &bool)| match is_right {
                true => format!("{cell:>width$}"),
                false => format!("{cell:<width$}"),
            };
            let cells: Vec<String> = line.iter().zip(&widths).zip(&self.are_right_aligned).map(padded).collect();
            writeln!(out, "{indent}{}", cells.join("  ").trim_end())?;
        }
        Ok(())
    }
}
