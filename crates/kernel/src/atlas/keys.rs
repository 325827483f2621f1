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
    dense: Dense,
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

    /// Like `find` for keys of one `Int`, and counts those before the first that is new. Such keys are mostly near each
    /// other, and then need no hashing.
    pub fn find_wholes(&mut self, wholes: &[i64], numbers: &mut [u32]) -> usize {
        if self.len() > 2 * self.dense.keys_at_start {
            self.dense = Dense::over(&self.cells);
        }
        let (least, mut dense) = (self.dense.least, std::mem::take(&mut self.dense.numbers));
        let mut count = 0;
        for (whole, number) in wholes.iter().zip(numbers) {
            *number = match dense.get_mut(whole.wrapping_sub(least) as usize) {
                Some(known) if *known != UNKNOWN => *known,
                slot => {
                    let Some(found) = self.find_whole(*whole) else { break };
                    slot.into_iter().for_each(|slot| *slot = found);
                    found
                }
            };
            count += 1;
        }
        self.dense.numbers = dense;
        count
    }

    #[inline(never)]
    fn find_whole(&self, whole: i64) -> Option<u32> {
        self.find(&[Value::Int(whole)]).map(|number| number as u32)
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
