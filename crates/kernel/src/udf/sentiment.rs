//! The tone of a text, from lists of positive and negative words.

use std::fmt::Display;
use std::path::Path;

use encoding_rs::UTF_8;
use exl_model::udf::Sentiment;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::Failure;

/// A negation reverses what starts within this many words after it, in the same clause.
const NEGATED_WORDS: usize = 3;

const CLAUSE_ENDS: [char; 12] = ['.', ',', ';', ':', '!', '?', '\n', '(', ')', '—', '…', '/'];
const AROUND_WORDS: [char; 16] = ['"', '\'', '‘', '“', '”', '«', '»', '[', ']', '*', '_', '-', '–', '#', '¡', '¿'];

#[derive(Clone, Copy, Default)]
struct Entry {
    is_positive: bool,
    is_negative: bool,
    is_negation: bool,
}

#[derive(Default)]
pub struct Lexicon {
    /// The words of a phrase have one space between them. Each start of a phrase is here too, with no meaning.
    entries: FxHashMap<String, Entry>,
}

impl Lexicon {
    pub fn read(lists: &Sentiment) -> Result<Lexicon, Failure> {
        let negations = lists.negations.as_deref().map(read_list).transpose()?.unwrap_or_default();
        Ok(Lexicon::new(&read_list(&lists.positive)?, &read_list(&lists.negative)?, &negations))
    }

    fn new(positive: &str, negative: &str, negations: &str) -> Lexicon {
        let mut lexicon = Lexicon::default();
        lexicon.add(positive, |entry| entry.is_positive = true);
        lexicon.add(negative, |entry| entry.is_negative = true);
        lexicon.add(negations, |entry| entry.is_negation = true);
        lexicon
    }

    fn add(&mut self, list: &str, mark: fn(&mut Entry)) {
        let list = folded(list);
        let lines = list.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with([';', '#']));
        for phrase in lines.flat_map(|line| line.split(CLAUSE_ENDS)) {
            let words = words(phrase);
            for length in 1..=words.len() {
                let entry = self.entries.entry(words[..length].join(" ")).or_default();
                if length == words.len() {
                    mark(entry);
                }
            }
        }
    }

    /// Positive less negative words, over both. It is 0 for a text with neither.
    pub fn score(&self, text: &str) -> f64 {
        let (mut positive, mut negative) = (0u32, 0u32);
        let mut phrase = String::new();
        for clause in folded(text).split(CLAUSE_ENDS) {
            let words = words(clause);
            let (mut at, mut negated_until) = (0, 0);
            while at < words.len() {
                let (length, entry) = self.longest(&words[at..], &mut phrase);
                if entry.is_negation {
                    negated_until = at + length + NEGATED_WORDS;
                } else {
                    let is_negated = at < negated_until;
                    positive += u32::from(if is_negated { entry.is_negative } else { entry.is_positive });
                    negative += u32::from(if is_negated { entry.is_positive } else { entry.is_negative });
                }
                at += length;
            }
        }
        (f64::from(positive) - f64::from(negative)) / f64::from((positive + negative).max(1))
    }

    /// The longest listed phrase that the words start with, or else the first word with no meaning.
    fn longest(&self, words: &[&str], phrase: &mut String) -> (usize, Entry) {
        let mut longest = (1, Entry::default());
        phrase.clear();
        for (length, word) in (1..).zip(words) {
            phrase.push_str(word);
            let Some(entry) = self.entries.get(phrase) else { break };
            if entry.is_positive || entry.is_negative || entry.is_negation {
                longest = (length, *entry);
            }
            phrase.push(' ');
        }
        longest
    }
}

fn folded(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().replace('’', "'").nfc().collect() }
}

fn words(clause: &str) -> Vec<&str> {
    clause.split_whitespace().map(|word| word.trim_matches(AROUND_WORDS)).filter(|word| !word.is_empty()).collect()
}

fn read_list(path: &Path) -> Result<String, Failure> {
    let unreadable = |cause: &dyn Display| Failure::new(format!("cannot read {}: {cause}", path.display()));
    let bytes = std::fs::read(path).map_err(|error| unreadable(&error))?;
    let (text, ..) = UTF_8.decode(&bytes);
    match text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
        Some(line) => Err(unreadable(&format!("line {} is not UTF-8", line + 1)).with_help("save the list as UTF-8")),
        None => Ok(text.into_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(text: &str) -> f64 {
        Lexicon::new("; good ones\r\nGood\r\nwell made\r\na+\r\n", "bad\nnaïve\nwell below", "not\ndon't").score(text)
    }

    #[test]
    fn the_score_is_the_balance_of_the_listed_words() {
        assert_eq!(score("GOOD, \"good\", good... but bad!"), 0.5);
        assert_eq!(score("A naI\u{308}ve plan"), -1.0);
        assert_eq!(score("a few ones, well"), 0.0);
        assert_eq!(score("well  made"), 1.0);
    }

    #[test]
    fn a_negation_reaches_three_words_of_its_clause() {
        assert_eq!(score("not a very good one"), -1.0);
        assert_eq!(score("I don’t feel bad"), 1.0);
        assert_eq!(score("not the one with good seams"), 1.0);
        assert_eq!(score("why not, good"), 1.0);
    }

    #[test]
    fn a_list_is_utf_8_unless_a_mark_says_otherwise() {
        let read = |bytes: &[u8]| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, bytes).unwrap();
            read_list(file.path())
        };
        let utf_16: Vec<u8> = "\u{feff}naïve".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["naïve".as_bytes(), "\u{feff}naïve".as_bytes(), &utf_16] {
            assert_eq!(read(bytes).unwrap(), "naïve");
        }
        assert!(read(b"bad\nna\xefve").unwrap_err().event.ends_with("line 2 is not UTF-8"));
    }
}
