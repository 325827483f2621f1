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
        let is_it = |number: &u32| self.cells[*number as usize * key.len()..][..key.len()] == *key;
        self.numbers.find(hash(key), is_it).map(|number| *number as usize)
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
