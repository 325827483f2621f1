//! What each spelling in a column has already been read as. Keys repeat, so nearly every cell ends here.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// A hash table with linear probing, kept so empty that the first slot nearly always answers.
pub struct Memo {
    /// Positions in `entries`. The entry at 0 marks a free slot, and matches nothing.
    slots: Vec<u32>,
    entries: Vec<Entry>,
    /// The spellings too long for a fingerprint to hold.
    long: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Entry {
    print: Fingerprint,
    /// Where it starts in `long`, if it is there.
    long: u32,
    value: i32,
}

/// All the bytes of a text of up to 16; of a longer one, its hash.
#[derive(Clone, Copy)]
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
        let (head, tail) = if (2..=8).contains(&length) {
            // Overlapping pairs cover any of these lengths without a branch, which shuffled codes would mispredict.
            let pair = |at: usize| u64::from(u16::from_le_bytes([bytes[at], bytes[at + 1]]));
            let last = length - 2;
            (pair(0) | pair(last.min(2)) << 16, pair(last.min(4)) | pair(last) << 16)
        } else if length > SHORT {
            (FxBuildHasher.hash_one(bytes), 0)
        } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            (u64::from_le_bytes(*head), u64::from_le_bytes(*tail))
        } else {
            (bytes.first().copied().unwrap_or(0).into(), 0)
        };
        Fingerprint { head, tail, length }
    }

    #[inline(always)]
    fn equals(self, other: Fingerprint) -> bool {
        (self.head ^ other.head) | (self.tail ^ other.tail) | (self.length ^ other.length) as u64 == 0
    }

    #[inline(always)]
    fn hash(self) -> usize {
        let product = u128::from(self.head ^ 0x243f_6a88_85a3_08d3) * u128::from(self.tail ^ 0x9e37_79b9_7f4a_7c15);
        let folded = ((product >> 64) as u64 ^ product as u64).wrapping_add(self.length as u64);
        (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize
    }
}

impl Default for Memo {
    fn default() -> Memo {
        let nothing = Entry { print: Fingerprint { head: 0, tail: 0, length: usize::MAX }, long: 0, value: 0 };
        Memo { slots: vec![0; 256], entries: vec![nothing], long: vec![] }
    }
}

impl Memo {
    /// Past this many spellings, a memo costs more in memory than it saves in time.
    pub fn is_full(&self) -> bool {
        self.entries.len() > 1 << 17 || self.long.len() > 16 << 20
    }

    #[inline(always)]
    pub fn get_or<E>(&mut self, text: &str, read: impl FnOnce() -> Result<i32, E>) -> Result<i32, E> {
        let print = Fingerprint::of(text.as_bytes());
        let mut slot = print.hash();
        loop {
            slot &= self.slots.len() - 1;
            let position = self.slots[slot];
            let entry = &self.entries[position as usize];
            if entry.print.equals(print)
                && (text.len() <= SHORT || self.long[entry.long as usize..].starts_with(text.as_bytes()))
            {
                return Ok(entry.value);
            }
            if position == 0 {
                return read().inspect(|value| self.add(slot, text, print, *value));
            }
            slot += 1;
        }
    }

    #[inline(never)]
    fn add(&mut self, slot: usize, text: &str, print: Fingerprint, value: i32) {
        self.slots[slot] = self.entries.len() as u32;
        self.entries.push(Entry { print, long: self.long.len() as u32, value });
        if text.len() > SHORT {
            self.long.extend_from_slice(text.as_bytes());
        }
        // A small table can afford more free slots and still stay in the cache.
        let slots_per_entry = if self.entries.len() < 4096 { 16 } else { 4 };
        if slots_per_entry * self.entries.len() > self.slots.len() {
            self.grow();
        }
    }

    fn grow(&mut self) {
        self.slots = vec![0; 4 * self.slots.len()];
        let mask = self.slots.len() - 1;
        for (position, entry) in (0..).zip(&self.entries).skip(1) {
            let mut slot = entry.print.hash() & mask;
            while self.slots[slot] != 0 {
                slot = (slot + 1) & mask;
            }
            self.slots[slot] = position;
        }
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
                assert_eq!(memo.get_or(text, || Ok::<_, ()>(fallback.unwrap_or(position))), Ok(position));
            }
        }
    }
}
