//! Every feature, at every point of typing a program and in texts that are no program.

use exl_model::diagnostic::Span;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Fixture;
use crate::Target;

const PROGRAM: &str = "/// Città 😀\r\ncube `é 1`(k: text = \"é\", y: year = (1, 2)) -> v from \"{REF}/é.csv\", feed, values ((\"a\", 2000, 1))\r\n  \
    where é in (\"é\") combine sum with (rows = 2.., missing = (\"-\"))\r\n\
    def f(X) := if defined(X) then X else -1; É := f(sum(POP, group by complete(2) year(d) as y, area(region))) /* é */\r\n\
    assert a for É: area <> \"é\"\rtest t: É = stl_T(É, period = 4) within 1e-9\noutput É";

const PIECES: [&str; 40] = [
    "A",
    "B",
    "POP",
    "é",
    "`",
    "\"",
    "\"é\"",
    "(",
    ")",
    ",",
    ":=",
    "=",
    ":",
    ";",
    "->",
    "\n",
    "\r\n",
    "\nA := ",
    "\nB := ",
    "\ncube ",
    "\ndef ",
    "\nassert ",
    "mapping",
    "from",
    "where",
    "with",
    "sum(",
    "slice(",
    "area(",
    "year(",
    "group by",
    "region",
    "if",
    "in",
    "complete",
    "*",
    "1",
    "//",
    "/*",
    "{",
];

fn ask_everything(at: &Fixture, offset: usize) {
    let (analysis, file, text) = (&at.analysis, at.file, &at.text);
    let completions = crate::completions(analysis, file, offset);
    assert!(completions.span.touches(offset), "{text:?} at {offset}");
    let mut spans = vec![completions.span];
    spans.extend(crate::hover(analysis, file, offset, Target::Postgres).map(|hover| hover.span));
    spans.extend(crate::selections(analysis, file, offset));
    spans.extend(crate::preview_target(analysis, file, offset).map(|(_, span)| span));
    spans.extend(crate::compiled_at(analysis, file, offset, Target::Sqlite).map(|compiled| compiled.span));
    spans.extend(crate::highlights(analysis, file, Span::empty(offset)).iter().map(|highlight| highlight.span));
    spans.extend(crate::inlay_hints(analysis, file, Span::new(0, offset)).iter().map(|hint| Span::empty(hint.offset)));
    spans.extend(crate::lenses(analysis, file, at.whole()).iter().map(|lens| lens.span));
    spans.extend(crate::folds(analysis, file).iter().map(|fold| fold.span));
    spans.extend(crate::symbols(analysis, file).iter().flat_map(|symbol| [symbol.span, symbol.name_span]));
    assert!(spans.iter().all(|span| text.get(span.range()).is_some()), "{text:?} at {offset}: {spans:?}");

    let mut locations = crate::definition(analysis, file, offset);
    let calls = [crate::callers(analysis, file, offset), crate::callees(analysis, file, offset)];
    locations.extend(calls.into_iter().flatten().map(|call| call.location));
    let lineage = crate::lineage(analysis, file, Some(offset));
    assert!(lineage.edges.iter().all(|(from, to)| *from.max(to) < lineage.nodes.len()));
    locations.extend(lineage.nodes.into_iter().map(|node| node.location));
    for location in locations {
        let end = analysis.file(&location.file).map_or(0, |file| analysis.text(file).len_bytes());
        assert!(location.span.end <= end, "{text:?} at {offset}: {location:?}");
    }
    let signature = crate::signature(analysis, file, offset);
    assert!(signature.is_none_or(|it| it.parameters.iter().all(|parameter| it.label.contains(parameter))));
}

#[test]
fn every_feature_answers_while_a_program_is_typed() {
    let (mut typed, whole) = (Fixture::new("|"), Fixture::new(PROGRAM));
    for character in PROGRAM.chars() {
        typed = typed.typing(&character.to_string());
        ask_everything(&typed, typed.offset);
        ask_everything(&whole, typed.offset);
    }
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_feature_answers_in_any_text(pieces in prop::collection::vec((prop::sample::select(&PIECES[..]), " ?"), 0..16)) {
        let at = Fixture::new(&pieces.iter().map(|(piece, gap)| format!("{piece}{gap}")).collect::<String>());
        for offset in (0..=at.text.len()).filter(|offset| at.text.is_char_boundary(*offset)) {
            ask_everything(&at, offset);
        }
    }
}
