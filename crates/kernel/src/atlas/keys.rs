//! A set of rows that numbers them in order of first appearance.

use std::hash::{Hash, Hasher};

use exl_data::atlas::Values;
use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::value::Value;

#[derive(Default)]
pub struct KeySet {
    /// All of one width.
    cells: Vec<Value>,
    width: usize,
    numbers: HashTable<u32>,
    dense: Dense,
    /// The numbers of keys of one text, by its lasting code.
    by_code: Vec<u32>,
}

const UNKNOWN: u32 = u32::MAX;

/// The numbers of keys of one `Int`, by their distance from the least.
#[derive(Default)]
struct Dense {
    least: i64,
    numbers: Vec<u32>,
    keys_at_start: usize,
}

impl Dense {
    /// It has room for more keys than these, and none if they are far apart.
    fn over(keys: &[Value]) -> Dense {
        let wholes = || keys.iter().filter_map(|key| if let Value::Int(whole) = key { Some(*whole) } else { None });
        let (least, greatest) = (wholes().min().unwrap_or_default(), wholes().max().unwrap_or_default());
        let (span, room) = (greatest.abs_diff(least) as usize, keys.len() + 16);
        let length = if span <= 8 * room { span + 2 * room } else { 0 };
        Dense { least: least.wrapping_sub(room as i64), numbers: vec![UNKNOWN; length], keys_at_start: keys.len() }
    }
}

#[inline(always)]
pub fn hash<'v>(key: impl IntoIterator<Item = &'v Value>) -> u64 {
    let mut hasher = FxHasher::default();
    key.into_iter().for_each(|value| value.hash(&mut hasher));
    hasher.finish()
}

#[inline(always)]
fn find(table: &HashTable<u32>, cells: &[Value], key: &[Value]) -> Option<u32> {
    let is_it = |number: &u32| key.iter().zip(&cells[*number as usize * key.len()..]).all(|(one, other)| one == other);
    table.find(hash(key), is_it).copied()
}

/// Fills `numbers` from these places of `known`, and else by a search for the row. It stops where the search fails.
#[inline(always)]
fn recall(
    known: &mut [u32],
    places: impl Iterator<Item = usize>,
    numbers: &mut [u32],
    search: impl Fn(usize) -> Option<u32>,
) -> usize {
    for (row, (number, place)) in numbers.iter_mut().zip(places).enumerate() {
        *number = match known.get_mut(place) {
            Some(known) if *known != UNKNOWN => *known,
            slot => {
                let Some(found) = search(row) else { return row };
                slot.into_iter().for_each(|slot| *slot = found);
                found
            }
        };
    }
    numbers.len()
}

impl KeySet {
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn key(&self, number: usize) -> &[Value] {
        &self.cells[number * self.width..][..self.width]
    }

    pub fn keys(&self) -> impl Iterator<Item = &[Value]> {
        (0..self.len()).map(|number| self.key(number))
    }

    #[inline(always)]
    pub fn find(&self, key: &[Value]) -> Option<usize> {
        find(&self.numbers, &self.cells, key).map(|number| number as usize)
    }

    /// Finds the numbers of the rows from `start`, and counts the rows before the first that has none. All calls must
    /// give the same columns of one source.
    pub fn find_all(&mut self, columns: &[&Values], start: usize, numbers: &mut [u32]) -> usize {
        let KeySet { cells, numbers: table, dense, by_code, .. } = self;
        match columns {
            // Such keys are mostly near each other.
            [column @ Values::Whole(wholes, least)] if least.is_empty() => {
                if table.len() > 2 * dense.keys_at_start {
                    *dense = Dense::over(cells);
                }
                let places = wholes[start..].iter().map(|whole| whole.wrapping_sub(dense.least) as usize);
                recall(&mut dense.numbers, places, numbers, |row| find(table, cells, &[Value::at(column, start + row)]))
            }
            [column @ Values::Text(texts)] if texts.is_lasting => {
                by_code.resize(by_code.len().max(texts.labels.len()), UNKNOWN);
                let places = texts.codes[start..].iter().map(|code| *code as usize);
                recall(by_code, places, numbers, |row| find(table, cells, &[Value::at(column, start + row)]))
            }
            _ => {
                let mut key = Vec::with_capacity(columns.len());
                let found = (start..).map_while(|row| {
                    key.clear();
                    key.extend(columns.iter().map(|column| Value::at(column, row)));
                    find(table, cells, &key)
                });
                numbers.iter_mut().zip(found).map(|(slot, number)| *slot = number).count()
            }
        }
    }

    /// The number of each row. See `find_all`.
    pub fn insert_all(&mut self, columns: &[&Values], count: usize) -> Vec<u32> {
        let mut numbers = vec![0; count];
        let mut row = self.find_all(columns, 0, &mut numbers);
        while row < count {
            numbers[row] = self.insert(&Vec::from_iter(columns.iter().map(|column| Value::at(column, row)))).0 as u32;
            row += 1 + self.find_all(columns, row + 1, &mut numbers[row + 1..]);
        }
        numbers
    }

    /// The key's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, key: &[Value]) -> (usize, bool) {
        if let Some(number) = self.find(key) {
            return (number, false);
        }
        let (number, width) = (self.len(), key.len());
        self.width = width;
        self.cells.extend_from_slice(key);
        self.numbers
            .insert_unique(hash(key), number as u32, |other| hash(&self.cells[*other as usize * width..][..width]));
        (number, true)
    }
}
