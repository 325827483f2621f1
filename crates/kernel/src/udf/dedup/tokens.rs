//! Token ordering: each text becomes a sorted set of numbers, in which the rarest token is the smallest.

use exl_model::names::is_name_part;
use exl_model::udf::Tokens;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

/// Lists of numbers, end to end.
pub struct Lists {
    items: Vec<u32>,
    bounds: Vec<usize>,
}

impl Default for Lists {
    fn default() -> Lists {
        Lists { items: Vec::new(), bounds: vec![0] }
    }
}

impl Lists {
    pub fn push(&mut self, list: &[u32]) {
        self.items.extend_from_slice(list);
        self.bounds.push(self.items.len());
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn get(&self, position: u32) -> &[u32] {
        &self.items[self.bounds[position as usize]..self.bounds[position as usize + 1]]
    }
}

/// The set of each text, and the number of different tokens.
pub fn ordered_sets(texts: &[&str], tokens: Tokens) -> (Lists, usize) {
    let mut plain = Vec::with_capacity(texts.iter().map(|text| text.len() + 2).sum());
    let ends: Vec<usize> = texts.iter().map(|text| push_words(text, &mut plain)).collect();
    let plain = String::from_utf8(plain).expect("it is made of whole characters");

    let mut numbers: FxHashMap<&str, u32> = FxHashMap::default();
    // For each token: the texts that have it, and the last of them.
    let mut uses: Vec<(u32, usize)> = Vec::new();
    let (mut sets, mut start) = (Lists::default(), 0);
    for (position, &end) in ends.iter().enumerate() {
        split(&plain[start..end], tokens, |token| {
            let number = *numbers.entry(token).or_insert_with(|| {
                uses.push((0, usize::MAX));
                uses.len() as u32 - 1
            });
            let (count, last) = &mut uses[number as usize];
            if std::mem::replace(last, position) != position {
                *count += 1;
                sets.items.push(number);
            }
        });
        sets.bounds.push(sets.items.len());
        start = end;
    }

    let mut by_rarity: Vec<u32> = (0..uses.len() as u32).collect();
    by_rarity.sort_by_key(|number| uses[*number as usize].0);
    let mut ranks = vec![0; uses.len()];
    by_rarity.into_iter().zip(0..).for_each(|(number, rank)| ranks[number as usize] = rank);
    sets.items.iter_mut().for_each(|token| *token = ranks[*token as usize]);
    sets.bounds.windows(2).for_each(|set| sets.items[set[0]..set[1]].sort_unstable());
    (sets, ranks.len())
}

/// Appends the runs of letters and digits in lower case, with one space around each, and gives the new length.
fn push_words(text: &str, plain: &mut Vec<u8>) -> usize {
    let end_word = |plain: &mut Vec<u8>| {
        if plain.last() != Some(&b' ') {
            plain.push(b' ');
        }
    };
    plain.push(b' ');
    if text.is_ascii() {
        for byte in text.bytes() {
            if byte.is_ascii_alphanumeric() { plain.push(byte.to_ascii_lowercase()) } else { end_word(plain) }
        }
    } else {
        for character in text.to_lowercase().nfc() {
            match character != '_' && is_name_part(character) {
                true => plain.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
                false => end_word(plain),
            }
        }
    }
    end_word(plain);
    plain.len()
}

#[inline]
fn split<'t>(words: &'t str, tokens: Tokens, mut each: impl FnMut(&'t str)) {
    match tokens {
        Tokens::Words => words.split_ascii_whitespace().for_each(each),
        Tokens::Trigrams => {
            let starts = words.char_indices().map(|(start, _)| start);
            let ends = starts.clone().chain([words.len()]).skip(3);
            starts.zip(ends).for_each(|(start, end)| each(&words[start..end]));
        }
    }
}
