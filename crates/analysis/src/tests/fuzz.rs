//! Mutates sound and unsound programs. Nothing panics, every place lies in the text, and formatting changes no meaning.

use std::path::Path;

use exl_model::diagnostic::{Code, Place, Severity, Span};
use exl_model::wrangle::{Kind, Sample, Type};
use exl_syntax::lexer;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{all_diagnostics, cases, seeded, with_sources};
use crate::facts::{Facts, Request};
use crate::{Analysis, FileId, Language, Product, Selection};

#[rustfmt::skip]
const ODDITIES: &[&str] = &[
    "", "\n", "\r", "\r\n", "\t", "\u{a0}", "\u{feff}", "\u{2028}", "\u{85}", "\0", "é", "e\u{301}", "😀", "\"", "`", "'", "/*", "*/",
    "//", "///", "#", ";", "..", "-", "0", "1e308", "9223372036854775807", "2147483648", "\"\"", "\"0001-01\"", "\"9999\"", "()",
];

#[derive(Clone, Debug)]
struct Mutation {
    at: Index,
    removed: usize,
    /// Some tokens of a seed, or else an oddity.
    borrowed: Option<(Index, Index, usize)>,
    oddity: &'static str,
    is_spaced: bool,
}

fn mutants(seeds: Vec<String>) -> impl Strategy<Value = String> {
    let borrowed = prop::option::weighted(0.7, (any::<Index>(), any::<Index>(), select(&[1, 1, 1, 2, 4, 6])));
    let mutation = (any::<Index>(), select(&[0, 1, 1, 1, 2, 4]), borrowed, select(ODDITIES), prop::bool::weighted(0.8))
        .prop_map(|(at, removed, borrowed, oddity, is_spaced)| Mutation { at, removed, borrowed, oddity, is_spaced });
    (any::<Index>(), prop::collection::vec(mutation, 0..3)).prop_map(move |(seed, mutations)| {
        mutations.iter().fold(seed.get(&seeds).clone(), |text, mutation| mutated(text, mutation, &seeds))
    })
}

fn mutated(mut text: String, mutation: &Mutation, seeds: &[String]) -> String {
    let inserted = match &mutation.borrowed {
        Some((seed, at, count)) => {
            let seed: &String = seed.get(seeds);
            &seed[some_tokens(seed, at, *count).range()]
        }
        None => mutation.oddity,
    };
    let gap = if mutation.is_spaced { " " } else { "" };
    text.replace_range(some_tokens(&text, &mutation.at, mutation.removed).range(), &format!("{gap}{inserted}{gap}"));
    text
}

fn some_tokens(text: &str, at: &Index, count: usize) -> Span {
    let tokens: Vec<Span> = lexer::tokens(text).map(|token| token.span()).chain([Span::empty(text.len())]).collect();
    let rest = &tokens[at.index(tokens.len())..];
    Span::new(rest[0].start, rest.iter().take(count).next_back().map_or(rest[0].start, |last| last.end))
}

fn places_lie_in_the_text(analysis: &Analysis, file: FileId) {
    let text = analysis.text(file).to_string();
    for diagnostic in analysis.diagnostics(file, usize::MAX) {
        let related = diagnostic.related.iter().filter_map(|related| match related.place {
            Place::Here(span) => Some(span),
            Place::Definition(..) => None,
        });
        let edited = diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span);
        assert!(
            related.chain(edited).chain([diagnostic.span]).all(|span| text.get(span.range()).is_some()),
            "{diagnostic:?}"
        );
    }
}

fn codes(analysis: &Analysis, file: FileId) -> Vec<Code> {
    all_diagnostics(analysis, file).iter().map(|diagnostic| diagnostic.code).collect()
}

fn formatted(language: Language, text: &str) -> String {
    let comments = |text| {
        let comments = lexer::tokens(text).filter(|token| token.kind == lexer::Kind::Comment);
        comments.map(|comment| comment.text.trim_end()).collect::<Vec<_>>()
    };
    let formatted = language.format(text).unwrap();
    assert_eq!(comments(&formatted), comments(text));
    assert_eq!(language.format(&formatted).unwrap(), formatted);
    formatted
}

/// A check's labels quote its text, so only its expressions count.
fn products(analysis: &Analysis, file: FileId) -> Vec<Option<Product>> {
    let product = |chunk: &crate::Chunk| match analysis.checked(chunk.id).product.clone()? {
        Product::Assertion { check, .. } => Some(Product::Derived(check.expr.clone().into())),
        Product::Test(test) => Some(Product::Derived(test.expr.clone().into())),
        other => Some(other),
    };
    analysis.chunks(file).iter().map(product).collect()
}

fn exl_seeds() -> Vec<String> {
    let sound = include_str!("cases/sound.txt");
    let unsound = [include_str!("cases/syntax.txt"), include_str!("cases/names.txt"), include_str!("cases/types.txt")];
    unsound.into_iter().chain([sound; 10]).flat_map(cases).collect()
}

fn wrangled(text: &str) -> (Analysis, FileId) {
    let (mut analysis, main) = Analysis::from_fixture("cube C from feed\noutput C");
    let file = analysis.set_file(analysis.project(main), Path::new("/project/feed.wrangle"), Language::Wrangle, text);
    let date = Type { examples: ["31/01/2020".into()].into(), ..Kind::String.into() };
    let line = Type::record([("sku".into(), Kind::String.into()), ("price".into(), Kind::Double.into())]);
    let record =
        Type::record([("id".into(), Kind::Int.into()), ("on".into(), date), ("lines".into(), Type::array(line))]);
    analysis.settle_project(analysis.project(main));
    for (chunk, request) in analysis.take_requests() {
        let Request::Sample(source) = request else { continue };
        analysis.provide(
            chunk,
            Facts::Sample(source, Sample { record: record.clone(), is_complete: true, ..Sample::default() }),
        );
    }
    (analysis, file)
}

#[test]
fn the_wrangle_seeds_are_sound() {
    for seed in cases(include_str!("cases/wrangle.txt")) {
        let (analysis, file) = wrangled(&seed);
        assert_eq!(analysis.diagnostics(file, usize::MAX), [], "{seed}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn exl(text in mutants(exl_seeds())) {
        let (analysis, main) = with_sources(&text.replace("//- ", "// "));
        let text = analysis.text(main).to_string();
        places_lie_in_the_text(&analysis, main);
        for chunk in analysis.chunks(main) {
            prop_assert!(analysis.annotations(chunk.id).symbols.iter().all(|(span, _)| chunk.text.get(span.range()).is_some()));
        }
        let has_error = all_diagnostics(&analysis, main).iter().any(|found| found.severity == Severity::Error);
        let is_inferred = text.contains("cube") && products(&analysis, main).contains(&None);
        let is_broken = matches!(analysis.program(analysis.project(main), &Selection::All), Err(crate::Obstacle::Broken(_)));
        prop_assert!(!is_broken || has_error || is_inferred, "it cannot run, and nothing says why");

        let (after, main_after) = with_sources(&formatted(Language::Exl, &text).replace("//- ", "// "));
        prop_assert_eq!(codes(&after, main_after), codes(&analysis, main));
        prop_assert_eq!(products(&after, main_after), products(&analysis, main));
    }

    #[test]
    fn wrangle(text in mutants(cases(include_str!("cases/wrangle.txt")))) {
        let (analysis, file) = wrangled(&text);
        places_lie_in_the_text(&analysis, file);
        let (after, file_after) = wrangled(&formatted(Language::Wrangle, &text));
        prop_assert_eq!(codes(&after, file_after), codes(&analysis, file));
        let output = |analysis: &Analysis, file| analysis.wrangle_file(analysis.chunks(file)[0].id).checked.output.clone();
        prop_assert_eq!(output(&after, file_after), output(&analysis, file));
    }
}
