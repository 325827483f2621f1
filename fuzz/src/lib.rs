//! What must hold of any text as a program.

use std::path::Path;

use exl_analysis::facts::{Facts, Request};
use exl_analysis::{Analysis, Language, Selection};
use exl_model::diagnostic::Code;
use exl_model::wrangle::{Kind, Sample, Type};

/// Nothing panics, every place lies in the text, and formatting is settled after one pass and changes no verdict.
pub fn check_program(language: Language, file_name: &str, text: &str) {
    let formatted = language.format(text).unwrap();
    assert_eq!(language.format(&formatted).unwrap(), formatted);
    assert_eq!(codes(language, file_name, &formatted), codes(language, file_name, text));
}

fn codes(language: Language, file_name: &str, text: &str) -> Vec<Code> {
    let (mut analysis, root) = (Analysis::default(), Path::new("/project"));
    let project = analysis.add_project(root);
    let file = analysis.set_file(project, &root.join(file_name), language, text);
    analysis.settle_project(project);
    for (chunk, request) in analysis.take_requests() {
        if let Request::Sample(source) = request {
            let sample = Sample { record: record(), is_complete: true, ..Sample::default() };
            analysis.provide(chunk, Facts::Sample(source, sample));
        }
    }
    let diagnostics = analysis.diagnostics(file, usize::MAX);
    for diagnostic in &diagnostics {
        let edited = diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span);
        assert!(edited.chain([diagnostic.span]).all(|span| text.get(span.range()).is_some()), "{diagnostic:?}");
    }
    _ = analysis.program(project, &Selection::All);
    diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

/// What every source of a wrangle file holds.
fn record() -> Type {
    let date = Type { examples: ["31/01/2020".into()].into(), ..Kind::String.into() };
    let line = Type::record([("sku".into(), Kind::String.into()), ("price".into(), Kind::Double.into())]);
    Type::record([("id".into(), Kind::Int.into()), ("on".into(), date), ("lines".into(), Type::array(line))])
}
