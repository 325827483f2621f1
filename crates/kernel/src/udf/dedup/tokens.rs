//! Token ordering: each text becomes a sorted set of numbers, in which the rarest token is the smallest.

use std::hash::BuildHasher;

use exl_model::names::is_name_part;
use exl_model::udf::Tokens;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use unicode_normalization::UnicodeNormalization;

use super::side_by_side;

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

    fn followed_by(mut self, later: Lists) -> Lists {
        self.bounds.extend(later.bounds[1..].iter().map(|bound| bound + self.items.len()));
        self.items.extend(later.items);
        self
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn get(&self, position: u32) -> &[u32] {
        &self.items[self.bounds[position as usize]..self.bounds[position as usize + 1]]
    }
}

/// Fewer texts are not worth a thread.
const SMALLEST_SHARE: usize = 4096;

/// The set of each text, and the number of different tokens.
pub fn ordered_sets(texts: &[&str], tokens: Tokens) -> (Lists, usize) {
    let share = texts.len().div_ceil(rayon::current_num_threads()).max(SMALLEST_SHARE);
    let mut plain = vec![String::new(); texts.len().div_ceil(share)];
    let mut shares =
        side_by_side(texts.chunks(share).zip(&mut plain), |(texts, plain)| Share::new(texts, tokens, plain));

    let mut all = Vocabulary::default();
    let numbers: Vec<Vec<u32>> = shares.iter().map(|share| all.merge(&share.vocabulary)).collect();
    let mut by_rarity: Vec<u32> = (0..all.uses.len() as u32).collect();
    by_rarity.sort_by_key(|number| all.uses[*number as usize]);
    let mut ranks = vec![0; all.uses.len()];
    by_rarity.into_iter().zip(0..).for_each(|(number, rank)| ranks[number as usize] = rank);

    side_by_side(shares.iter_mut().zip(numbers), |(Share { sets, .. }, numbers)| {
        let own_ranks: Vec<u32> = numbers.into_iter().map(|number| ranks[number as usize]).collect();
        sets.items.iter_mut().for_each(|token| *token = own_ranks[*token as usize]);
        sets.bounds.windows(2).for_each(|set| sets.items[set[0]..set[1]].sort_unstable());
    });
    (shares.into_iter().map(|share| share.sets).reduce(Lists::followed_by).unwrap_or_default(), ranks.len())
}

/// Tokens, numbered in order of first appearance.
#[derive(Default)]
struct Vocabulary<'t> {
    numbers: HashTable<u32>,
    tokens: Vec<&'t str>,
    /// For each token, the number of texts that have it.
    uses: Vec<u32>,
}

impl<'t> Vocabulary<'t> {
    #[inline]
    fn number(&mut self, token: &'t str) -> u32 {
        let Vocabulary { numbers, tokens, uses } = self;
        let hash = |token: &str| FxBuildHasher.hash_one(token.as_bytes());
        if let Some(number) = numbers.find(hash(token), |number| tokens[*number as usize] == token) {
            return *number;
        }
        let number = tokens.len() as u32;
        tokens.push(token);
        uses.push(0);
        *numbers.insert_unique(hash(token), number, |other| hash(tokens[*other as usize])).get()
    }

    /// Gives the number here of each of the other's tokens.
    fn merge(&mut self, other: &Vocabulary<'t>) -> Vec<u32> {
        let add = |(token, uses): (&&'t str, &u32)| {
            let number = self.number(token);
            self.uses[number as usize] += uses;
            number
        };
        other.tokens.iter().zip(&other.uses).map(add).collect()
    }
}

/// The sets of consecutive texts, in numbers of their own.
struct Share<'t> {
    sets: Lists,
    vocabulary: Vocabulary<'t>,
}

impl<'t> Share<'t> {
    /// The tokens are kept in `plain`.
    fn new(texts: &[&str], tokens: Tokens, plain: &'t mut String) -> Share<'t> {
        let mut bytes = Vec::with_capacity(texts.iter().map(|text| text.len() + 2).sum());
        let ends: Vec<usize> = texts.iter().map(|text| push_words(text, &mut bytes)).collect();
        *plain = String::from_utf8(bytes).expect("it is made of whole characters");
        let plain = plain.as_str();

        let (mut sets, mut vocabulary, mut start) = (Lists::default(), Vocabulary::default(), 0);
        let mut last_text_with = Vec::new();
        for (position, &end) in (0..).zip(&ends) {
            split(&plain[start..end], tokens, |token| {
                let number = vocabulary.number(token);
                last_text_with.resize(vocabulary.tokens.len(), u32::MAX);
                if std::mem::replace(&mut last_text_with[number as usize], position) != position {
                    vocabulary.uses[number as usize] += 1;
                    sets.items.push(number);
                }
            });
            sets.bounds.push(sets.items.len());
            start = end;
        }
        Share { sets, vocabulary }
    }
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
