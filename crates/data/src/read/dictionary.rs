//! Coding texts as numbers: a dictionary that all threads share, and a memo that spares each thread its lock.

use std::hash::BuildHasher;
use std::sync::Mutex;

use exl_model::Name;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::Result;
use crate::parallel::lock;

/// The texts of one column, shared by all its batches. Codes count from 0 without gaps, in no particular order, and
/// every text in it is in some tuple.
#[derive(Debug, Default)]
pub struct Dictionary(Mutex<Entries>);

#[derive(Debug, Default)]
struct Entries {
    texts: Vec<Name>,
    /// A text's code, and enough of its hash to grow the table without reading the texts again.
    index: HashTable<(u32, u32)>,
}

impl Dictionary {
    /// The texts whose codes are `first` or more. They include those of every batch handed out so far.
    pub fn texts_from(&self, first: usize) -> Vec<Name> {
        lock(&self.0).texts.get(first..).unwrap_or_default().to_vec()
    }

    pub(super) fn text(&self, code: i64) -> Name {
        lock(&self.0).texts[code as usize].clone()
    }

    /// Appends the code of each text to `codes`, adding the texts that are new.
    pub(super) fn encode(&self, new_texts: impl IntoIterator<Item = Name>, codes: &mut Vec<u32>) {
        let Entries { texts, index } = &mut *lock(&self.0);
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        for text in new_texts {
            let hash = FxBuildHasher.hash_one(text.as_bytes()) as u32;
            let is_same = |&(code, other): &(u32, u32)| other == hash && texts[code as usize] == text;
            let entry = index.entry(spread(hash), is_same, |&(_, hash)| spread(hash));
            let (code, _) = *entry.or_insert((texts.len() as u32, hash)).get();
            if code as usize == texts.len() {
                texts.push(text);
            }
            codes.push(code);
        }
    }
}

/// What each spelling has already been read as.
#[derive(Default)]
pub struct Memo {
    table: HashTable<Entry>,
    /// The spellings too long for a fingerprint to hold.
    long: Vec<u8>,
}

struct Entry {
    print: Fingerprint,
    start: u32,
    value: i32,
}

/// All the bytes of a text of up to 16; of a longer one, its hash.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Fingerprint {
    head: u64,
    tail: u64,
    length: usize,
}

const SHORT: usize = 16;

impl Fingerprint {
    #[inline(always)]
    fn of(bytes: &[u8]) -> Fingerprint {
        let length = bytes.len();
        let (head, tail) = if length > SHORT {
            (FxBuildHasher.hash_one(bytes), 0)
        } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            (u64::from_le_bytes(*head), u64::from_le_bytes(*tail))
        } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            (u32::from_le_bytes(*head).into(), u32::from_le_bytes(*tail).into())
        } else if length > 0 {
            (u64::from(bytes[0]) | u64::from(bytes[length / 2]) << 8, bytes[length - 1].into())
        } else {
            (0, 0)
        };
        Fingerprint { head, tail, length }
    }

    #[inline(always)]
    fn hash(self) -> u64 {
        let product = u128::from(self.head ^ 0x243f_6a88_85a3_08d3) * u128::from(self.tail ^ 0x9e37_79b9_7f4a_7c15);
        ((product >> 64) as u64 ^ product as u64).wrapping_add(self.length as u64)
    }
}

impl Memo {
    /// Past this many spellings, a memo costs more in memory than it saves in time.
    pub const CAPACITY: usize = 1 << 18;

    pub fn len(&self) -> usize {
        self.table.len()
    }

    #[inline(always)]
    pub fn get_or(&mut self, text: &str, read: impl FnOnce() -> Result<i32>) -> Result<i32> {
        let print = Fingerprint::of(text.as_bytes());
        let is_same = |entry: &Entry| {
            entry.print == print
                && (text.len() <= SHORT || self.long[entry.start as usize..].starts_with(text.as_bytes()))
        };
        match self.table.find(print.hash(), is_same) {
            Some(entry) => Ok(entry.value),
            None => self.add(text, print, read),
        }
    }

    #[inline(never)]
    fn add(&mut self, text: &str, print: Fingerprint, read: impl FnOnce() -> Result<i32>) -> Result<i32> {
        let value = read()?;
        if let Ok(start) = u32::try_from(self.long.len()) {
            if text.len() > SHORT {
                self.long.extend_from_slice(text.as_bytes());
            }
            self.table.insert_unique(print.hash(), Entry { print, start, value }, |entry| entry.print.hash());
        }
        Ok(value)
    }

    pub fn clear(&mut self) {
        self.table.clear();
        self.long.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_one_byte_are_told_apart() {
        let mut texts: Vec<String> = (0..40).map(|length| "a".repeat(length)).collect();
        for length in 1..40 {
            texts.extend((0..length).map(|at| format!("{}b{}", "a".repeat(at), "a".repeat(length - at - 1))));
        }
        let mut memo = Memo::default();
        for fallback in [None, Some(-1)] {
            for (position, text) in (0..).zip(&texts) {
                assert_eq!(memo.get_or(text, || Ok(fallback.unwrap_or(position))), Ok(position));
            }
        }
    }
}
