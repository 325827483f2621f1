//! A set of rows that numbers them in order of first appearance.

mod dense;

use std::hash::{Hash, Hasher};
use std::ops::Range;

use exl_data::atlas::{Texts, Values};
use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHasher};

use self::dense::Dense;
use super::value::Value;

#[derive(Default)]
pub struct KeySet {
    len: usize,
    /// All of one width.
    cells: Vec<Value>,
    width: usize,
    dense: Dense,
    /// At least the keys that `dense` lacks.
    hashed: HashTable<u32>,
    /// The numbers of keys of one text, by its lasting code.
    by_code: Vec<u32>,
    /// The numbers of keys of a few parts, by `packed`.
    by_parts: FxHashMap<u128, u32>,
}

const UNKNOWN: u32 = u32::MAX;

/// The numbers of so many codes are worth noting for one batch.
const FEW_LABELS: usize = 32;

/// About so many keys stay in the cache by themselves, and so many more are fetched at once.
const CACHED_KEYS: usize = 1 << 16;
const BLOCK_ROWS: usize = 512;

#[inline(always)]
pub fn hash<'v>(key: impl IntoIterator<Item = &'v Value>) -> u64 {
    let mut hasher = FxHasher::default();
    key.into_iter().for_each(|value| value.hash(&mut hasher));
    hasher.finish()
}

/// As `hash`, with no copy of a text.
#[inline(always)]
fn hash_row(columns: &[&Values], row: usize) -> u64 {
    let mut hasher = FxHasher::default();
    for column in columns {
        match column {
            Values::Text(texts) if let Some(text) = texts.at(row) => hasher.write(text.as_bytes()),
            _ => Value::at(column, row).hash(&mut hasher),
        }
    }
    hasher.finish()
}

fn can_be_packed(column: &Values) -> bool {
    matches!(column, Values::Whole(..) | Values::Text(Texts { is_lasting: true, .. }))
}

/// A row's codes and small whole numbers as one number, which is quicker to hash and to compare than their values.
#[inline(always)]
fn packed(columns: &[&Values], row: usize) -> Option<u128> {
    columns.iter().try_fold(0, |packed, column| {
        let part = match column {
            Values::Text(texts) => texts.codes[row],
            Values::Whole(wholes, _) => i32::try_from(wholes[row]).ok()?.cast_unsigned(),
            Values::Real(_) => return None,
        };
        Some(packed << u32::BITS | u128::from(part))
    })
}

/// Fills `numbers`, and counts the rows before the first that has none.
#[inline(always)]
fn fill(numbers: &mut [u32], found: impl Iterator<Item = u32>) -> usize {
    numbers
        .iter_mut()
        .zip(found)
        .take_while(|(_, number)| *number != UNKNOWN)
        .map(|(slot, number)| *slot = number)
        .count()
}

impl KeySet {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn key(&self, number: usize) -> &[Value] {
        &self.cells[number * self.width..][..self.width]
    }

    pub fn keys(&self) -> impl Iterator<Item = &[Value]> {
        (0..self.len).map(|number| self.key(number))
    }

    #[inline(always)]
    pub fn find(&self, key: &[Value]) -> Option<usize> {
        if let [only] = key
            && let Some(number) = self.dense.of_key(only)
        {
            return (number != UNKNOWN).then_some(number as usize);
        }
        self.hashed.find(hash(key), |number| self.key(*number as usize) == key).map(|number| *number as usize)
    }

    /// As `find`, with no copy of a text.
    #[inline(always)]
    fn find_row(&self, columns: &[&Values], row: usize) -> Option<u32> {
        if let [numbers @ (Values::Whole(..) | Values::Real(_))] = columns {
            return self.find(&[Value::at(numbers, row)]).map(|number| number as u32);
        }
        let is_equal = |(column, cell): (&&Values, &Value)| match (column, cell) {
            (Values::Text(texts), Value::Text(text)) => texts.at(row) == Some(text),
            _ => Value::at(column, row) == *cell,
        };
        self.hashed
            .find(hash_row(columns, row), |number| columns.iter().zip(self.key(*number as usize)).all(is_equal))
            .copied()
    }

    /// Finds the numbers of the rows from `start`, and counts the rows before the first that has none. All calls must
    /// give the same columns of one source.
    pub fn find_all(&mut self, columns: &[&Values], start: usize, numbers: &mut [u32]) -> usize {
        self.find_or(UNKNOWN, columns, start, numbers)
    }

    /// The number of each row, or the set's length for one that is absent. The set must never grow again.
    pub fn look_up_all(&mut self, columns: &[&Values], count: usize) -> Vec<u32> {
        let mut numbers = vec![0; count];
        self.find_or(self.len as u32, columns, 0, &mut numbers);
        numbers
    }

    /// Lets the next calls give other columns.
    pub fn forget_columns(&mut self) {
        self.by_code.clear();
        self.by_parts.clear();
    }

    fn find_or(&mut self, absent: u32, columns: &[&Values], start: usize, numbers: &mut [u32]) -> usize {
        match columns {
            [Values::Whole(wholes, _)] => {
                self.dense.widen(&self.cells, &[]);
                let number = |(row, whole): (usize, &i64)| match self.dense.of_whole(*whole) {
                    Some(number) => number.min(absent),
                    None => self.search(columns, row).unwrap_or(absent),
                };
                fill(numbers, (start..).zip(&wholes[start..]).map(number))
            }
            [Values::Text(texts)] if texts.is_lasting || texts.labels.len() <= FEW_LABELS => {
                let (mut lasting, mut passing) = (std::mem::take(&mut self.by_code), [UNKNOWN; FEW_LABELS]);
                lasting.resize(lasting.len().max(texts.labels.len()), UNKNOWN);
                let by_code = if texts.is_lasting { &mut lasting[..] } else { &mut passing[..] };
                let number = |(row, code): (usize, &u32)| {
                    if by_code[*code as usize] == UNKNOWN {
                        by_code[*code as usize] = self.search(columns, row).unwrap_or(absent);
                    }
                    by_code[*code as usize]
                };
                let count = fill(numbers, (start..).zip(&texts.codes[start..]).map(number));
                self.by_code = lasting;
                count
            }
            [_, _] | [_, _, _] | [_, _, _, _]
                if self.len <= CACHED_KEYS && columns.iter().all(|column| can_be_packed(column)) =>
            {
                let mut by_parts = std::mem::take(&mut self.by_parts);
                let number = |row: usize| {
                    let parts = packed(columns, row);
                    parts.and_then(|parts| by_parts.get(&parts).copied()).unwrap_or_else(|| {
                        let found = self.search(columns, row);
                        by_parts.extend(parts.zip(found));
                        found.unwrap_or(absent)
                    })
                };
                let count = fill(numbers, (start..).take(numbers.len()).map(number));
                self.by_parts = by_parts;
                count
            }
            _ => fill(numbers, (start..).map(|row| self.find_row(columns, row).unwrap_or(absent))),
        }
    }

    /// Keeps the loops that seldom need it small.
    #[inline(never)]
    fn search(&self, columns: &[&Values], row: usize) -> Option<u32> {
        self.find_row(columns, row)
    }

    /// The number of each row. See `find_all`.
    pub fn insert_all(&mut self, columns: &[&Values], count: usize) -> Vec<u32> {
        if let [Values::Whole(wholes, _)] = columns {
            self.dense.widen(&self.cells, wholes);
        }
        let (mut numbers, mut key) = (vec![0; count], vec![]);
        for start in (0..count).step_by(BLOCK_ROWS) {
            let end = count.min(start + BLOCK_ROWS);
            self.fetch(columns, start..end);
            let mut row = start + self.find_all(columns, start, &mut numbers[start..end]);
            while row < end {
                key.clear();
                key.extend(columns.iter().map(|column| Value::at(column, row)));
                numbers[row] = self.add(&key) as u32;
                row += 1 + self.find_all(columns, row + 1, &mut numbers[row + 1..end]);
            }
        }
        numbers
    }

    /// Brings the likely keys of these rows into the cache. A search waits for memory three times in turn, whereas the
    /// reads of these short loops overlap.
    fn fetch(&self, columns: &[&Values], rows: Range<usize>) {
        if self.hashed.len() > CACHED_KEYS {
            let hashes = Vec::from_iter(rows.map(|row| hash_row(columns, row)));
            let likely =
                Vec::from_iter(hashes.iter().map(|hash| self.hashed.find(*hash, |_| true).copied().unwrap_or(0)));
            std::hint::black_box(likely.iter().filter(|number| self.key(**number as usize)[0].is_null()).count());
        }
    }

    /// Inserts the rows, and tells of each whether it is new. See `find_all`.
    pub fn firsts(&mut self, columns: &[&Values], count: usize) -> Vec<bool> {
        let mut next = self.len as u32;
        let is_new = |number: u32| {
            let is_new = number == next;
            next += u32::from(is_new);
            is_new
        };
        self.insert_all(columns, count).into_iter().map(is_new).collect()
    }

    /// The key's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, key: &[Value]) -> (usize, bool) {
        match self.find(key) {
            Some(number) => (number, false),
            None => (self.add(key), true),
        }
    }

    #[inline]
    fn add(&mut self, key: &[Value]) -> usize {
        let (number, width) = (self.len, key.len());
        (self.len, self.width) = (number + 1, width);
        self.cells.extend_from_slice(key);
        if self.dense.note(key, number as u32).is_none() {
            let hash_of = |other: &u32| hash(&self.cells[*other as usize * width..][..width]);
            self.hashed.insert_unique(hash(key), number as u32, hash_of);
        }
        number
    }
}
