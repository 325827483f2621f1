//! A table's rows in order of insertion, with the indexes that its readers have come to need.

use std::collections::BTreeSet;

use super::keys::hash;
use super::sorting::ordered_bits;
use super::value::Value;

/// Up to this many rows, a scan is quicker than an index.
const SCANNED: usize = 8;

/// A routine may change a table while its caller scans it, so rows keep their numbers until no scan is left.
#[derive(Clone, Default)]
pub struct Store {
    width: usize,
    cells: Vec<Value>,
    is_deleted: Vec<bool>,
    deleted: usize,
    /// No row before it is left.
    first: usize,
    pub scans: u32,
    indexes: Vec<Index>,
}

/// Rows by a digest of their key, which may bring some that do not match.
#[derive(Clone)]
struct Index {
    columns: Vec<usize>,
    is_ordered: bool,
    /// Built at the second lookup, since one lookup costs less as a scan.
    entries: Option<BTreeSet<(u64, usize)>>,
}

/// The rows that were there when it was made, and are not deleted since.
pub enum Cursor {
    All(std::ops::Range<usize>),
    Equal { index: usize, digest: u64, rows: std::ops::Range<usize> },
    Listed(std::vec::IntoIter<usize>),
}

/// A number that grows with the value, though not strictly.
fn rank(value: &Value) -> u64 {
    if let Value::Text(text) = value {
        return (exl_model::names::leading_bytes(text) >> 64) as u64;
    }
    ordered_bits(value.number())
}

impl Index {
    fn digest(&self, row: &[Value]) -> u64 {
        if self.is_ordered {
            rank(&row[self.columns[0]])
        } else {
            hash(self.columns.iter().map(|column| &row[*column]))
        }
    }

    fn note(&mut self, number: usize, row: &[Value], is_present: bool) {
        let entry = (self.digest(row), number);
        if let Some(entries) = &mut self.entries {
            _ = if is_present { entries.insert(entry) } else { entries.remove(&entry) };
        }
    }
}

impl Store {
    pub fn new(width: usize) -> Store {
        Store { width, ..Store::default() }
    }

    pub fn with_capacity(width: usize, rows: usize) -> Store {
        Store { cells: Vec::with_capacity(width * rows), is_deleted: Vec::with_capacity(rows), ..Store::new(width) }
    }

    pub fn len(&self) -> usize {
        self.is_deleted.len() - self.deleted
    }

    pub fn is_small(&self) -> bool {
        self.len() <= SCANNED
    }

    #[inline]
    pub fn row(&self, number: usize) -> &[Value] {
        &self.cells[number * self.width..][..self.width]
    }

    pub fn only_row(&self) -> Option<usize> {
        (self.len() == 1).then_some(self.first)
    }

    fn index_row(&mut self, number: usize, is_present: bool, is_affected: impl Fn(&Index) -> bool) {
        for index in self.indexes.iter_mut().filter(|index| is_affected(index)) {
            index.note(number, &self.cells[number * self.width..][..self.width], is_present);
        }
    }

    pub fn insert(&mut self, row: impl Iterator<Item = Value>) {
        // Most tables of most groups never get a second row.
        if self.cells.capacity() == 0 {
            self.cells.reserve_exact(self.width);
        }
        self.cells.extend(row);
        self.is_deleted.push(false);
        self.index_row(self.is_deleted.len() - 1, true, |_| true);
    }

    #[inline]
    pub fn set(&mut self, number: usize, column: usize, value: Value) {
        if !self.is_deleted[number] {
            self.index_row(number, false, |index| index.columns.contains(&column));
            self.cells[number * self.width + column] = value;
            self.index_row(number, true, |index| index.columns.contains(&column));
        }
    }

    pub fn delete(&mut self, number: usize) {
        if !std::mem::replace(&mut self.is_deleted[number], true) {
            self.deleted += 1;
            self.index_row(number, false, |_| true);
            self.first += self.is_deleted[self.first..].iter().take_while(|is_deleted| **is_deleted).count();
        }
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.is_deleted.clear();
        self.indexes.clear();
        (self.deleted, self.first) = (0, 0);
    }

    /// Closes the gaps of deleted rows, once they are the majority.
    pub fn compact(&mut self) {
        if self.scans > 0 || self.deleted <= self.len() {
            return;
        }
        let mut is_kept = self.is_deleted.iter().flat_map(|is_deleted| std::iter::repeat_n(!is_deleted, self.width));
        self.cells.retain(|_| is_kept.next() == Some(true));
        self.is_deleted.retain(|is_deleted| !is_deleted);
        self.indexes.iter_mut().for_each(|index| index.entries = None);
        (self.deleted, self.first) = (0, 0);
    }

    fn index(&mut self, columns: &[usize], is_ordered: bool) -> Option<usize> {
        let is_it = |index: &Index| index.columns == columns && index.is_ordered == is_ordered;
        let Some(position) = self.indexes.iter().position(is_it) else {
            self.indexes.push(Index { columns: columns.to_vec(), is_ordered, entries: None });
            return None;
        };
        if self.indexes[position].entries.is_none() {
            let rows = (0..self.is_deleted.len()).filter(|number| !self.is_deleted[*number]);
            let entries = rows.map(|number| (self.indexes[position].digest(self.row(number)), number)).collect();
            self.indexes[position].entries = Some(entries);
        }
        Some(position)
    }

    fn entries(&self, index: usize, from: (u64, usize)) -> impl Iterator<Item = (u64, usize)> {
        self.indexes[index].entries.iter().flat_map(move |entries| entries.range(from..)).copied()
    }

    #[inline]
    pub fn all(&self) -> Cursor {
        Cursor::All(self.first..self.is_deleted.len())
    }

    /// At least the rows that have this key.
    pub fn equal(&mut self, columns: &[usize], key: &[Value]) -> Cursor {
        match if self.is_small() { None } else { self.index(columns, false) } {
            Some(index) => Cursor::Equal { index, digest: hash(key), rows: self.first..self.is_deleted.len() },
            None => self.all(),
        }
    }

    /// At least the rows between these ends.
    pub fn between(&mut self, column: usize, low: Option<Value>, high: Option<Value>) -> Cursor {
        let Some(index) = self.index(&[column], true) else { return self.all() };
        let (low, high) = (low.as_ref().map_or(0, rank), high.as_ref().map_or(u64::MAX, rank));
        let within = self.entries(index, (low, 0)).take_while(|(digest, _)| *digest <= high);
        let mut rows: Vec<usize> = within.map(|(_, number)| number).collect();
        rows.sort_unstable();
        Cursor::Listed(rows.into_iter())
    }

    #[inline]
    pub fn next(&self, cursor: &mut Cursor) -> Option<usize> {
        match cursor {
            Cursor::All(rows) => rows.find(|number| !self.is_deleted[*number]),
            Cursor::Listed(rows) => rows.find(|number| !self.is_deleted[*number]),
            Cursor::Equal { rows, .. } if rows.start >= rows.end => None,
            Cursor::Equal { index, digest, rows } => {
                let (end, entries) = (rows.end, self.entries(*index, (*digest, rows.start)));
                let mut found = entries.take_while(|entry| *entry < (*digest, end)).map(|(_, number)| number);
                let number = found.next();
                rows.start = found.next().unwrap_or(end);
                number
            }
        }
    }
}
