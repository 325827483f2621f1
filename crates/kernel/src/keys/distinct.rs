//! Sorts keys and removes repeats, in the cheapest way that their order and density allow.

use super::Places;
use super::packed::Key;
use crate::blocks;

/// The distinct keys in order, and each given key's place among them. No key has more than `bits` bits.
pub fn distinct<K: Key>(keys: Vec<K>, bits: u32) -> (Vec<K>, Places) {
    let disorder = blocks::map(keys.len().saturating_sub(1), |rows| {
        let pairs = || keys[rows.clone()].iter().zip(keys.iter().skip(rows.start + 1));
        (pairs().filter(|(key, next)| key > next).count(), pairs().any(|(key, next)| key == next))
    });
    let descents: usize = disorder.iter().map(|part| part.0).sum();
    let has_repeats = disorder.iter().any(|part| part.1);
    if descents == 0 && !has_repeats {
        return (keys, Places::Same);
    }
    let (sorted, places) = if descents == 0 {
        by_runs(keys)
    } else if bits <= 32 && 1u64 << bits <= 64 * keys.len() as u64 {
        by_bitmap(keys, bits)
    } else {
        by_sorting(keys, descents)
    };
    (sorted, Places::Rows(places))
}

fn by_runs<K: Key>(mut keys: Vec<K>) -> (Vec<K>, Vec<u32>) {
    let mut places = vec![0; keys.len()];
    let (mut place, mut previous) = (0, keys[0]);
    for row in 1..keys.len() {
        let key = keys[row];
        place += usize::from(key != previous);
        (keys[place], places[row], previous) = (key, place as u32, key);
    }
    keys.truncate(place + 1);
    keys.shrink_to_fit();
    (keys, places)
}

/// A key's place is the number of bits set below its own.
fn by_bitmap<K: Key>(keys: Vec<K>, bits: u32) -> (Vec<K>, Vec<u32>) {
    #[derive(Clone, Copy, Default)]
    struct Word {
        bits: u32,
        set_before: u32,
    }
    // Keys often come a power of two apart. A spare cache line in each page keeps them from sharing one cache set.
    let slot = |word: usize| word + word / 512 * 8;
    let word_count = 1 << bits.saturating_sub(5);
    let mut words = vec![Word::default(); slot(word_count)];
    for key in &keys {
        let key = key.bits_at(0);
        words[slot(key as usize / 32)].bits |= 1 << (key % 32);
    }
    let mut count = 0;
    for word in &mut words {
        word.set_before = count;
        count += word.bits.count_ones();
    }
    let mut places = vec![0; keys.len()];
    blocks::fill(&mut places, |start, part| {
        for (place, key) in part.iter_mut().zip(&keys[start..]) {
            let key = key.bits_at(0);
            let word = words[slot(key as usize / 32)];
            *place = word.set_before + (word.bits & ((1 << (key % 32)) - 1)).count_ones();
        }
    });
    let mut sorted = keys;
    sorted.clear();
    for index in 0..word_count {
        let mut rest = words[slot(index)].bits;
        while rest != 0 {
            sorted.push(K::default().with(index as u32 * 32 + rest.trailing_zeros(), 0));
            rest &= rest - 1;
        }
    }
    sorted.shrink_to_fit();
    (sorted, places)
}

fn by_sorting<K: Key>(keys: Vec<K>, descents: usize) -> (Vec<K>, Vec<u32>) {
    const FEW_RUNS: usize = 16;
    let mut order: Vec<(K, u32)> = keys.iter().copied().zip(0..).collect();
    if descents < FEW_RUNS {
        // The stable sort finds the runs and only merges them.
        order.sort_by_key(|entry| entry.0);
    } else {
        blocks::sort_by_key(&mut order, |entry| entry.0);
    }
    let mut places = vec![0; order.len()];
    let mut sorted = keys;
    sorted.clear();
    for (key, row) in order {
        if sorted.last() != Some(&key) {
            sorted.push(key);
        }
        places[row as usize] = sorted.len() as u32 - 1;
    }
    sorted.shrink_to_fit();
    (sorted, places)
}
