//! A set of rows that numbers them in order of first appearance.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::value::Value;

#[derive(Default)]
pub struct KeySet {
    /// All of one width.
    cells: Vec<Value>,
    width: usize,
    numbers: HashTable<u32>,
    /// Keys of one `Int` and their numbers, each in the place that its low bits give.
    recent: Vec<(i64, Option<u32>)>,
}

#[inline(always)]
pub fn hash<'v>(key: impl IntoIterator<Item = &'v Value>) -> u64 {
    let mut hasher = FxHasher::default();
    key.into_iter().for_each(|value| value.hash(&mut hasher));
    hasher.finish()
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
        let is_it =
            |number: &u32| key.iter().zip(&self.cells[*number as usize * key.len()..]).all(|(one, other)| one == other);
        self.numbers.find(hash(key), is_it).map(|number| *number as usize)
    }

    /// Like `find` for a key of one `Int`. Such keys are mostly consecutive, and then need no hashing.
    #[inline(always)]
    pub fn find_whole(&mut self, whole: i64) -> Option<usize> {
        match self.recent.get(whole as usize & self.recent.len().wrapping_sub(1)) {
            Some(&(known, Some(number))) if known == whole => Some(number as usize),
            _ => self.find_and_remember(whole),
        }
    }

    #[inline(never)]
    fn find_and_remember(&mut self, whole: i64) -> Option<usize> {
        let number = self.find(&[Value::Int(whole)])?;
        if self.recent.len() < self.len() {
            self.recent = vec![(0, None); self.len().next_power_of_two()];
        }
        let place = whole as usize & (self.recent.len() - 1);
        self.recent[place] = (whole, Some(number as u32));
        Some(number)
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
