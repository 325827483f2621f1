//! Any sequence of edits gives what a fresh start gives.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use exl_model::diagnostic::{Diagnostic, Span};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::seeded;
use crate::{Analysis, Language, Selection};

const FILES: [&str; 4] = ["/project/main.exl", "/project/a.exl", "/project/z.exl", "/project/feed.wrangle"];

const START: &str = "cube S(m: month, geo: text) -> v from \"s.csv\"\nA := sum(S, group by geo)\nB := A + f(C)\n\
                     //- a.exl\nC := avg(S, group by geo)\ndef f(X) := X * P\nparam P: int = 2\n\
                     //- feed.wrangle\nfrom \"f.json\"\n\"geo\" << \"é\"\n\"v\" << 1\n";

/// Few names, so that they meet in every way: as duplicates, in cycles, as dimensions, and in shared aggregates.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\nA := B\n", "\nB := C * 2\n", "\nC := A + S\n", "\nA := sum(S, group by geo)\n", "\nD := sum(S, group by geo) + A\n",
    "\nE := A + C\n", "\na := 1\n", "\ngeo := sum(A, group by geo)\n", "\nE := filter(S, geo = \"x\")\n",
    "\ndef f(X) := g(X) + A\n", "\ndef g(X) := f(X)\n", "\ndef g(X) := h(X)\n", "\nD := g(S)\n", "\nparam P: int\n",
    "\nmapping zone(geo: text) -> text from \"z.csv\"\n", "\nZ := sum(S, group by zone(geo))\n", "\nW := spread(Z, S)\n",
    "\ncube T from feed\n", "\ncube A(geo: text) -> v from \"{P}.csv\"\n", "\noutput A\n", "\noutput B, D\n",
    "\nassert ok: A > 0\n", "\n// exl: allow(unused)\n", "\nfrom feed\n", "\nWHERE geo\n", "\nP := 3\n",
    "", "", "", "\n", "\r\n", " ", "(", ")", "/*", "*/", "//", "\"", "`", ";", ":=", "+", "A", "S", "é", "1", "cube ",
];

#[derive(Clone, Debug)]
enum Step {
    Edit {
        file: usize,
        at: Index,
        removed: usize,
        inserted: &'static str,
        is_at_line: bool,
    },
    Remove(usize),
    /// Settles part of the project only, as a hover does.
    Ask(usize, Index),
    Publish,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let edit =
        (0..FILES.len(), any::<Index>(), select(&[0, 0, 0, 1, 3, 30]), select(PIECES), prop::bool::weighted(0.6));
    let step = prop_oneof![
        10 => edit.prop_map(|(file, at, removed, inserted, is_at_line)| Step::Edit { file, at, removed, inserted, is_at_line }),
        1 => (0..FILES.len()).prop_map(Step::Remove),
        2 => (0..FILES.len(), any::<Index>()).prop_map(|(file, at)| Step::Ask(file, at)),
        5 => Just(Step::Publish),
    ];
    prop::collection::vec(step, 1..40)
}

type Published = BTreeMap<PathBuf, Vec<Diagnostic>>;

/// Only the files that the analysis names are asked again, as in the editor.
fn publish(analysis: &mut Analysis, published: &mut Published) {
    while let Some(file) = analysis.next_touched() {
        published.insert(analysis.path(file).to_path_buf(), analysis.diagnostics(file, usize::MAX));
    }
    published.retain(|path, _| analysis.file(path).is_some());
}

fn take(analysis: &mut Analysis, published: &mut Published, step: &Step) {
    let project = analysis.projects().next().unwrap();
    match step {
        Step::Edit { file, at, removed, inserted, is_at_line } => {
            let path = Path::new(FILES[*file]);
            let file = analysis
                .file(path)
                .unwrap_or_else(|| analysis.set_file(project, path, Language::of(path).unwrap(), ""));
            let text = analysis.text(file).to_string();
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            let start = if *is_at_line { text[..start].rfind('\n').unwrap_or(0) } else { start };
            analysis.edit(file, Span::new(start, text.floor_char_boundary(start + removed)), inserted);
        }
        Step::Remove(file) => {
            analysis.file(Path::new(FILES[*file])).into_iter().for_each(|file| analysis.remove_file(file))
        }
        Step::Ask(file, at) => {
            let chunks = analysis.file(Path::new(FILES[*file])).map(|file| analysis.chunks(file)).unwrap_or_default();
            analysis.settle(&Vec::from_iter(chunks.get(at.index(chunks.len() + 1)).map(|chunk| chunk.id)));
        }
        Step::Publish => publish(analysis, published),
    }
}

fn started_afresh(edited: &Analysis) -> Analysis {
    let mut fresh = Analysis::default();
    let project = fresh.add_project(Path::new("/project"));
    for file in edited.files(project) {
        fresh.set_file(project, &edited.path(file), edited.language(file), &edited.text(file).to_string());
    }
    fresh
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn edits_give_the_diagnostics_and_the_program_of_a_fresh_start(steps in steps()) {
        let (mut edited, main) = Analysis::from_fixture(START);
        let (project, mut published, mut expected) = (edited.project(main), Published::new(), Published::new());
        steps.iter().for_each(|step| take(&mut edited, &mut published, step));
        publish(&mut edited, &mut published);
        let mut fresh = started_afresh(&edited);
        publish(&mut fresh, &mut expected);
        let texts: Vec<_> = edited.files(project).into_iter().map(|file| (edited.path(file), edited.text(file).to_string())).collect();
        prop_assert_eq!(published, expected, "{:#?}", texts);
        let program = |analysis: &Analysis| analysis.program(project, &Selection::Results).ok();
        prop_assert_eq!(program(&edited), program(&fresh), "{:#?}", texts);
    }
}
