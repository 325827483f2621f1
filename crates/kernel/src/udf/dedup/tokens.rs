//! Token ordering: each text becomes a sorted set of numbers, in which the rarest token is the smallest.

use std::convert::Infallible;

use exl_data::Memo;
use exl_model::Name;
use exl_model::names::is_name_part;
use exl_model::udf::Tokens;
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
    /// With room for as many numbers.
    pub fn empty_like(&self) -> Lists {
        Lists { items: Vec::with_capacity(self.items.len()), ..Lists::default() }
    }

    pub fn push(&mut self, list: impl Iterator<Item = u32>) {
        self.items.extend(list);
        self.bounds.push(self.items.len());
    }

    fn followed_by(mut self, later: Lists) -> Lists {
        self.bounds.extend(later.bounds[1..].iter().map(|bound| bound + self.items.len()));
        self.items.extend(later.items);
        self
    }

    /// Replaces each number by its rank, and sorts each list without its repeats.
    fn into_sets(mut self, ranks: &[u32]) -> Lists {
        let (mut start, mut kept, mut set) = (0, 0, Vec::new());
        for bound in &mut self.bounds[1..] {
            set.clear();
            set.extend(self.items[start..*bound].iter().map(|number| ranks[*number as usize]));
            set.sort_unstable();
            set.dedup();
            self.items[kept..][..set.len()].copy_from_slice(&set);
            kept += set.len();
            start = std::mem::replace(bound, kept);
        }
        self.items.truncate(kept);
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
    let (lists, vocabularies): (Vec<Lists>, Vec<Vocabulary>) =
        side_by_side(texts.chunks(share), |texts| numbered(texts, tokens)).into_iter().unzip();

    let mut vocabularies = vocabularies.into_iter();
    let mut all = vocabularies.next().unwrap_or_default();
    let mut numbers = vec![Vec::from_iter(0..all.uses.len() as u32)];
    numbers.extend(vocabularies.map(|other| all.merge(other)));
    let mut by_rarity: Vec<u32> = (0..all.uses.len() as u32).collect();
    by_rarity.sort_by_key(|number| all.uses[*number as usize]);
    let mut ranks = vec![0; all.uses.len()];
    by_rarity.into_iter().zip(0..).for_each(|(number, rank)| ranks[number as usize] = rank);

    let sets = side_by_side(lists.into_iter().zip(numbers), |(lists, numbers)| {
        lists.into_sets(&Vec::from_iter(numbers.into_iter().map(|number| ranks[number as usize])))
    });
    (sets.into_iter().reduce(Lists::followed_by).unwrap_or_default(), ranks.len())
}

/// Tokens, numbered in order of first appearance.
#[derive(Default)]
struct Vocabulary {
    numbers: Memo,
    tokens: Vec<Name>,
    /// How often each has come.
    uses: Vec<usize>,
}

impl Vocabulary {
    #[inline(always)]
    fn number(&mut self, token: &str) -> u32 {
        let Ok(number) = self.numbers.get_or(token, || {
            self.tokens.push(token.into());
            self.uses.push(0);
            Ok::<_, Infallible>(self.uses.len() as i32 - 1)
        });
        number as u32
    }

    /// Gives the number here of each of the other's tokens.
    fn merge(&mut self, other: Vocabulary) -> Vec<u32> {
        let numbers: Vec<u32> = other.tokens.iter().map(|token| self.number(token)).collect();
        numbers.iter().zip(other.uses).for_each(|(number, uses)| self.uses[*number as usize] += uses);
        numbers
    }
}

/// The tokens of each text, in numbers of their own.
fn numbered(texts: &[&str], tokens: Tokens) -> (Lists, Vocabulary) {
    let (mut lists, mut vocabulary) = (Lists::default(), Vocabulary::default());
    lists.items.reserve(texts.iter().map(|text| text.len() / 4).sum());
    let (mut plain, mut padded) = (String::new(), String::new());
    for text in texts {
        plain = spaced_words(text, plain);
        match tokens {
            Tokens::Words => for_each_word(&plain, |word| lists.items.push(vocabulary.number(word))),
            Tokens::Trigrams => {
                padded.replace_range(.., " ");
                for_each_word(&plain, |word| padded.extend([word, " "]));
                lists.items.extend(trigrams(&padded).map(|trigram| vocabulary.number(trigram)));
            }
        }
        lists.bounds.push(lists.items.len());
    }
    lists.items.iter().for_each(|number| vocabulary.uses[*number as usize] += 1);
    (lists, vocabulary)
}

/// The text in lower case and with a space after it, and with spaces for all but its letters and digits.
fn spaced_words(text: &str, spare: String) -> String {
    if !text.is_ascii() {
        let spaced = |character| if character != '_' && is_name_part(character) { character } else { ' ' };
        return text.to_lowercase().nfc().map(spaced).chain([' ']).collect();
    }
    let mut bytes = spare.into_bytes();
    bytes.clear();
    bytes.extend(text.bytes().map(|byte| if byte.is_ascii_alphanumeric() { byte | 0x20 } else { b' ' }));
    bytes.push(b' ');
    String::from_utf8(bytes).expect("it is ASCII")
}

#[inline(always)]
fn for_each_word(spaced: &str, mut visit: impl FnMut(&str)) {
    let mut start = 0;
    for end in memchr::memchr_iter(b' ', spaced.as_bytes()) {
        if end > start {
            visit(&spaced[start..end]);
        }
        start = end + 1;
    }
}

fn trigrams(text: &str) -> impl Iterator<Item = &str> {
    let starts = text.char_indices().map(|(start, _)| start);
    let ends = starts.clone().chain([text.len()]).skip(3);
    starts.zip(ends).map(|(start, end)| &text[start..end])
}
