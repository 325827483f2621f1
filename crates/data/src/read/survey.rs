//! Searching a column for the cell that settles a [`Doubt`]. It runs once per column, when the first cell that depends
//! on the answer is met, and stops at the first cell that gives one: nearly always in the rows already at hand.

use std::collections::HashMap;
use std::sync::Mutex;

use super::doubt::{self, Doubt, Reading, Verdict};
use super::{Context, Origin, Reader};
use crate::formats::{Extent, Grid, Opened, Scratch};
use crate::parallel::lock;
use crate::spelling::Look;
use crate::{Cell, Error, Progress, Result};

/// `None` if no cell settles the doubt.
type Answer = Result<Option<Verdict>>;

/// The answers found so far, by the doubt and what it is about.
pub struct Answers<K>(Mutex<HashMap<(Doubt, K), Answer>>);

impl<K> Default for Answers<K> {
    fn default() -> Self {
        Answers(Mutex::default())
    }
}

impl<K: Eq + std::hash::Hash> Answers<K> {
    fn get_or(&self, doubt: Doubt, key: K, find: impl FnOnce() -> Result<Option<Verdict>>) -> Result<Option<Verdict>> {
        lock(&self.0).entry((doubt, key)).or_insert_with(find).clone()
    }
}

/// An input, a delimiter and a column: files of one glob that share them are taken to spell cells alike.
pub type Family = (usize, Option<u8>, Vec<String>);

struct Search<'a> {
    doubt: Doubt,
    origin: &'a Origin,
    /// Whether a lone point is decimal, unless the column proves otherwise.
    trusts_point: bool,
    has_lone_point: bool,
}

impl Context<'_> {
    /// How to read `cell`, which is in `column`.
    pub fn settle(&self, doubt: Doubt, column: usize, cell: Cell<'_>) -> Result<Verdict> {
        let origin = self.origin;
        // The cells of a wide table are one column.
        let is_value = origin.layout.values.contains(&column);
        let columns = if is_value { &origin.layout.values[..] } else { &[column] };
        let verdict = origin.answers.get_or(doubt, columns[0], || self.survey(doubt, columns))?;
        verdict.ok_or_else(|| {
            let mut error = doubt.unsettled(cell);
            // The rest of the source may yet settle what a sample does not.
            error.is_about_cell = self.reader.extent == Extent::Sample
                && !(self.is_last && self.reader.siblings(origin).next().is_none());
            error
        })
    }

    fn survey(&self, doubt: Doubt, columns: &[usize]) -> Result<Option<Verdict>> {
        let origin = self.origin;
        let trusts_point = origin.trusts_point() && doubt == Doubt::Decimal;
        let mut search = Search { doubt, origin, trusts_point, has_lone_point: false };
        let is_sample = self.reader.extent == Extent::Sample;
        let mut verdict = if self.is_first || is_sample { search.in_grid(self.grid, columns) } else { None };
        if verdict.is_none() && !is_sample && !(self.is_first && self.is_last) {
            verdict = search.in_table(self.reader.open(origin.stream, &Progress::default())?, columns)?;
        }
        let verdict = verdict.or_else(|| search.has_lone_point.then(|| Reading::Point.into()));
        if verdict.is_some() || is_sample { Ok(verdict) } else { self.reader.ask_siblings(search, columns) }
    }
}

impl Search<'_> {
    fn in_grid(&mut self, grid: &Grid<'_>, columns: &[usize]) -> Option<Verdict> {
        let cells = (0..grid.len()).flat_map(|row| columns.iter().map(move |&column| (row, column)));
        for (row, column) in cells {
            let cell = self.origin.bare_value(grid.cell(row, column));
            let Cell::Text(text) = cell else { continue };
            if self.origin.markers.has_text(text.trim()) {
                continue;
            }
            if let Some(reading) = self.doubt.evidence(cell) {
                return Some(Verdict { reading, witness: Some(doubt::witness(cell, &grid.place(row))) });
            }
            self.has_lone_point =
                self.has_lone_point || self.trusts_point && text.contains('.') && Look::of(cell).is_numeric();
        }
        None
    }

    fn in_table(&mut self, mut table: Opened, columns: &[usize]) -> Result<Option<Verdict>> {
        table.select(columns);
        let (mut scratch, mut verdict) = (Scratch::default(), None);
        while verdict.is_none()
            && let Some(chunk) = table.next_chunk(&mut scratch)?
        {
            // Once the point is presumed, only a comma can overturn it.
            if !self.has_lone_point || chunk.may_hold_comma() {
                chunk.visit(table.headings.packed(), &mut scratch, |grid| {
                    verdict = verdict.take().or_else(|| self.in_grid(grid, columns));
                    Ok::<(), Error>(())
                })?;
            }
        }
        Ok(verdict)
    }
}

impl Reader<'_> {
    /// The other files of the same glob.
    fn siblings(&self, origin: &Origin) -> impl Iterator<Item = usize> {
        let (own, input) = (origin.stream, self.streams[origin.stream].input);
        (0..self.streams.len()).filter(move |&stream| stream != own && self.streams[stream].input == input)
    }

    /// The reading that the other files of a glob prove, if those that prove one all agree. A day's file cannot show
    /// by itself whether its date has the day first.
    fn ask_siblings(&self, mut search: Search<'_>, columns: &[usize]) -> Result<Option<Verdict>> {
        let origin = search.origin;
        let names = &origin.headings.names;
        let family = (
            self.streams[origin.stream].input,
            origin.delimiter,
            columns.iter().map(|&column| format!("{column}:{}", names[column])).collect(),
        );
        search.trusts_point = false;
        self.family_answers.get_or(search.doubt, family, || {
            let mut agreed: Option<Verdict> = None;
            for stream in self.siblings(origin) {
                let in_file = |error: Error| error.in_file(&self.streams[stream].name);
                let table = self.open(stream, &Progress::default()).map_err(in_file)?;
                let is_alike = table.delimiter() == origin.delimiter
                    && columns.iter().all(|&column| table.headings.names.get(column) == names.get(column));
                match (
                    is_alike.then(|| search.in_table(table, columns)).transpose().map_err(in_file)?.flatten(),
                    &agreed,
                ) {
                    (Some(found), Some(earlier)) if found.reading != earlier.reading => return Ok(None),
                    (Some(found), None) => agreed = Some(found),
                    _ => {}
                }
            }
            Ok(agreed)
        })
    }
}
