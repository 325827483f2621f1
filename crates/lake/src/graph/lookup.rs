//! From a cell's text to the members that it spells.

use exl_model::Name;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::{Graph, LevelId, NO_MEMBER};

/// A name in the form in which matching ones are equal: lower case, with one space for any spaces and underscores.
pub fn folded(text: &str) -> Name {
    let is_gap = |character: char| character == '_' || character.is_whitespace();
    let mut folded = String::with_capacity(text.len());
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        if !folded.is_empty() {
            folded.push(' ');
        }
        folded.push_str(word);
    }
    if !folded.is_ascii() {
        return folded.to_lowercase().nfc().collect();
    }
    folded.make_ascii_lowercase();
    folded.into()
}

pub struct Lookup {
    /// For each level.
    members: Vec<FxHashMap<Name, u32>>,
    /// For each level, a bit for each first byte and length that its spellings have, to spare most look-ups.
    shapes: Vec<[u64; 256]>,
    pub spellings: usize,
    pub has_numbers: bool,
}

fn shape(spelling: &str) -> (usize, u64) {
    (spelling.bytes().next().unwrap_or(0).into(), 1 << (spelling.len() % 64))
}

impl Lookup {
    pub fn new(graph: &Graph) -> Lookup {
        let of_level = |level: &super::Level| {
            let names = level.members.iter().zip(0..).map(|(name, member)| (folded(name), member));
            let members = FxHashMap::from_iter(names.chain(level.labels.iter().cloned()));
            let mut shapes = [0; 256];
            members.keys().map(|spelling| shape(spelling)).for_each(|(first, length)| shapes[first] |= length);
            (members, shapes)
        };
        let (members, shapes): (Vec<_>, Vec<_>) = graph.levels.par_iter().map(of_level).unzip();
        let starts_number = |shapes: &[u64; 256]| b"0123456789+-.".iter().any(|&first| shapes[usize::from(first)] != 0);
        let has_numbers = shapes.iter().any(starts_number);
        Lookup { spellings: members.iter().map(FxHashMap::len).sum(), members, shapes, has_numbers }
    }

    /// The member that a text spells in each level that has one.
    pub fn members(&self, text: &str) -> impl Iterator<Item = (LevelId, u32)> {
        let spelling = folded(text);
        let (first, length) = shape(&spelling);
        let likely = (0..self.members.len()).filter(move |&level| self.shapes[level][first] & length != 0);
        let found = likely.filter_map(move |level| Some((level, *self.members[level].get(&spelling)?)));
        found.filter(|(_, member)| *member != NO_MEMBER)
    }
}
