use std::collections::BTreeSet;

use exl_model::udf::Tokens;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn by_comparing_all(dedup: &Dedup, texts: &[&str]) -> Vec<Pair> {
    let set = |text: &&str| -> BTreeSet<String> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let padded: Vec<char> = format!(" {} ", words.join(" ")).chars().collect();
        match dedup.tokens {
            Tokens::Words => words.into_iter().map(str::to_owned).collect(),
            Tokens::Trigrams => padded.windows(3).map(|trigram| trigram.iter().collect()).collect(),
        }
    };
    let sets: Vec<_> = texts.iter().map(set).collect();
    let mut pairs = Vec::new();
    for (later, ours) in (0..).zip(&sets) {
        for (earlier, theirs) in (0..later).zip(&sets) {
            let similarity = ours.intersection(theirs).count() as f64 / ours.union(theirs).count() as f64;
            if similarity >= *dedup.threshold {
                pairs.push(Pair { later, earlier, similarity });
            }
        }
    }
    pairs
}

fn agrees_with_comparing_all(dedup: &Dedup, texts: &[String]) -> usize {
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let expected = by_comparing_all(dedup, &texts);
    let repeated: BTreeSet<u32> = expected.iter().map(|pair| pair.later).collect();
    assert_eq!(repeats(dedup, &texts), (0..texts.len() as u32).map(|at| repeated.contains(&at)).collect::<Vec<_>>());
    assert_eq!(similar_pairs(dedup, &texts).unwrap(), expected);
    expected.len()
}

/// Copies of a few texts, each with some words changed.
fn near_copies() -> impl Strategy<Value = Vec<String>> {
    let word = || "[a-dé]{1,3}";
    let originals = prop::collection::vec(prop::collection::vec(word(), 0..14), 1..5);
    let copy = (any::<prop::sample::Index>(), 0..4usize, prop::collection::vec(word(), 0..4));
    (originals, prop::collection::vec(copy, 0..30)).prop_map(|(originals, copies)| {
        let text = |(original, dropped, added): (prop::sample::Index, usize, Vec<String>)| {
            original.get(&originals).iter().skip(dropped).cloned().chain(added).collect::<Vec<_>>().join(" ")
        };
        copies.into_iter().map(text).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

    /// Sixtieths make many similarities equal the threshold exactly.
    #[test]
    fn the_join_finds_what_comparing_all_pairs_finds(texts in near_copies(), sixtieths in 1..=60, trigrams: bool) {
        let tokens = if trigrams { Tokens::Trigrams } else { Tokens::Words };
        agrees_with_comparing_all(&Dedup { threshold: (f64::from(sixtieths) / 60.0).into(), tokens }, &texts);
    }
}

#[test]
fn several_threads_find_the_same_pairs() {
    let texts: Vec<String> = (0..700).map(|n| format!("a{} b{} c{} d{}", n % 7, n % 11, n % 13, n % 2)).collect();
    assert!(agrees_with_comparing_all(&Dedup { threshold: 0.6.into(), tokens: Tokens::Words }, &texts) > 1000);
}

#[test]
fn case_punctuation_and_the_form_of_accents_do_not_count() {
    let exact = Dedup { threshold: 1.0.into(), tokens: Tokens::Words };
    let texts = ["Café Roma, Ltd.", "ltd  CAFE\u{301}_roma", "Cafe Roma Ltd", "", "?!"];
    assert_eq!(repeats(&exact, &texts), [false, true, false, false, false]);
}

#[test]
fn too_many_pairs_are_refused_but_their_repeats_are_marked() {
    let (dedup, texts) = (Dedup { threshold: 0.8.into(), tokens: Tokens::Words }, vec!["same"; 7000]);
    assert_eq!(similar_pairs(&dedup, &texts), None);
    assert_eq!(repeats(&dedup, &texts).into_iter().filter(|is_repeat| *is_repeat).count(), 6999);
}

#[test]
fn sets_are_the_same_however_the_texts_are_shared_out() {
    let texts: Vec<String> = (0..9000).map(|n| format!("a{} b{} a{} c{}", n % 7, n % 101, n % 3, n / 50)).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let [alone, shared] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (sets, tokens) = pool.install(|| tokens::ordered_sets(&texts, Tokens::Words));
        ((0..sets.len() as u32).map(|text| sets.get(text).to_vec()).collect::<Vec<_>>(), tokens)
    });
    assert_eq!((alone.0.len(), alone.1), (9000, 7 + 101 + 180));
    assert_eq!(alone, shared);
}
