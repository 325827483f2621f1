//! Coding texts as numbers, the same on every thread.

use std::hash::BuildHasher;
use std::hint::black_box;
use std::sync::Mutex;

use exl_model::Name;
use rustc_hash::FxBuildHasher;

use crate::parallel::lock;

/// The texts of one column, shared by all its batches. Codes count from 0 without gaps, in no particular order, and
/// every text in it is in some tuple.
#[derive(Debug, Default)]
pub struct Dictionary(Mutex<Entries>);

#[derive(Debug, Default)]
struct Entries {
    texts: Vec<Name>,
    /// A hash table with linear probing, at most half full.
    slots: Vec<Slot>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    /// Odd, unless the slot is free.
    hash: u32,
    code: u32,
}

/// How many look-ups wait for memory together.
const GROUP: usize = 32;

impl Dictionary {
    /// The texts whose codes are `first` or more. They include those of every batch handed out so far.
    pub fn texts_from(&self, first: usize) -> Vec<Name> {
        lock(&self.0).texts.get(first..).unwrap_or_default().to_vec()
    }

    pub(super) fn text(&self, code: i64) -> Name {
        lock(&self.0).texts[code as usize].clone()
    }

    /// Appends the code of each text to `codes`, and takes the texts that are new.
    pub(super) fn encode(&self, texts: &mut [Name], codes: &mut Vec<u32>) {
        let hashes = Vec::from_iter(texts.iter().map(|text| FxBuildHasher.hash_one(text.as_bytes()) as u32 | 1));
        let mut entries = lock(&self.0);
        entries.reserve(texts.len());
        for (texts, hashes) in texts.chunks_mut(GROUP).zip(hashes.chunks(GROUP)) {
            entries.warm(hashes);
            codes.extend(texts.iter_mut().zip(hashes).map(|(text, &hash)| entries.code(text, hash)));
        }
    }
}

impl Entries {
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The first slot from a hash's home that is free or that passes.
    #[inline]
    fn probe(&self, hash: u32, passes: impl Fn(Slot) -> bool) -> usize {
        let mut at = self.home(hash);
        while self.slots[at].hash != 0 && !passes(self.slots[at]) {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    fn reserve(&mut self, more: usize) {
        let needed = 2 * (self.texts.len() + more);
        if needed > self.slots.len() {
            let old = std::mem::replace(&mut self.slots, vec![Slot::default(); needed.next_power_of_two()]);
            for slot in old.into_iter().filter(|slot| slot.hash != 0) {
                let at = self.probe(slot.hash, |_| false);
                self.slots[at] = slot;
            }
        }
    }

    /// Loads the slots and texts that these hashes lead to. With no branch between them, the cache misses overlap.
    fn warm(&self, hashes: &[u32]) {
        let text_length = |hash: u32| {
            let slot = self.slots[self.home(hash)];
            self.texts.get((slot.code * u32::from(slot.hash == hash)) as usize).map_or(0, |text| text.len())
        };
        black_box(hashes.iter().fold(0, |all, &hash| all ^ self.slots[self.home(hash)].code));
        black_box(hashes.iter().fold(0, |all, &hash| all ^ text_length(hash)));
    }

    fn code(&mut self, text: &mut Name, hash: u32) -> u32 {
        let at = self.probe(hash, |slot| slot.hash == hash && self.texts[slot.code as usize] == *text);
        if self.slots[at].hash == 0 {
            self.slots[at] = Slot { hash, code: self.texts.len() as u32 };
            self.texts.push(std::mem::take(text));
        }
        self.slots[at].code
    }
}
