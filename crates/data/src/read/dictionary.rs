//! Coding texts as numbers, the same on every thread.

use std::hash::BuildHasher;
use std::sync::Mutex;

use exl_model::Name;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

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
