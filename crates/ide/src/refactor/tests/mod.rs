//! Fixtures mark the cursor with `|`, and a selection with two. A line `//- NAME` starts another file, and the first line
//! of a data file gives its columns.

mod actions;
mod dimensions;
mod names;
mod sweep;

use exl_analysis::facts::{Facts, Request};
use exl_analysis::{Analysis, FileId, Product, Selection};
use exl_model::Name;
use exl_model::diagnostic::{Namespace, Severity, Span};
use exl_model::schema::{DimType, Dimension};
use exl_model::source::{Column, Input, Inspection, KeyField, MeasureField, Structure};

use super::changes::applied;
use super::meaning::fingerprint;
use crate::types::FileEdits;

struct Fixture {
    analysis: Analysis,
    /// Each file's name and text.
    files: Vec<(String, String)>,
    file: FileId,
    span: Span,
}

impl Fixture {
    fn new(marked: &str) -> Fixture {
        let marked = format!("main.exl\n{marked}");
        let files: Vec<(&str, &str)> = marked.split("//- ").filter_map(|file| file.split_once('\n')).collect();
        let (holder, text) = files.iter().find(|(_, text)| text.contains('|')).unwrap_or(&files[0]);
        let start = text.find('|').unwrap_or(0);
        let span = Span::new(start, text.rfind('|').map_or(0, |last| last.saturating_sub(1)).max(start));
        let files: Vec<_> = files.iter().map(|(name, text)| (name.to_string(), text.replace('|', ""))).collect();
        let programs: Vec<_> = files.iter().filter(|(name, _)| !name.ends_with(".csv")).cloned().collect();
        let (mut analysis, main) = Analysis::from_fixture(&joined(&programs));
        analysis.settle_project(analysis.project(main));
        for (chunk, request) in analysis.take_requests() {
            let Request::Inspect(source) = request else { continue };
            let Input::File { path, .. } = &source.inputs[0] else { continue };
            if let Some((_, text)) = files.iter().find(|(name, _)| name == path) {
                analysis.provide(chunk, Facts::Inspection(source.clone(), inspection(text.trim())));
            }
        }
        let file = analysis.file(&analysis.path(main).with_file_name(holder)).unwrap();
        Fixture { analysis, files, file, span }
    }

    fn edited(&self, changes: &[FileEdits]) -> String {
        let edit = |(name, text): &(String, String)| {
            let own = changes.iter().find(|change| change.file.ends_with(name));
            (name.clone(), own.map_or(text.clone(), |change| applied(text, &change.edits)))
        };
        joined(&self.files.iter().map(edit).collect::<Vec<_>>())
    }

    fn errors(&self) -> Vec<String> {
        let files = self.analysis.files(self.analysis.project(self.file)).into_iter();
        let all = files.flat_map(|file| self.analysis.diagnostics(file, usize::MAX));
        all.filter(|found| found.severity == Severity::Error).map(|found| found.message).collect()
    }

    /// What a run computes, with every cube traced back to its sources.
    fn meaning(&self) -> Vec<u64> {
        let program = self.analysis.program(self.analysis.project(self.file), &Selection::Results).unwrap();
        let results = program.results.iter().map(|name| self.traced(Namespace::Cube, name));
        results.chain(program.assertions.iter().map(|check| self.traced(Namespace::Check, &check.name))).collect()
    }

    fn traced(&self, namespace: Namespace, name: &Name) -> u64 {
        let chunk = self.analysis.definition(self.analysis.project(self.file), namespace, name).unwrap();
        let product: Product = self.analysis.checked(chunk).product.clone().unwrap();
        fingerprint(&product, &|namespace, name| self.traced(namespace, name))
    }

    /// The edited fixture, once it is seen to mean the same.
    fn refactored(&self, changes: &[FileEdits]) -> String {
        let edited = self.edited(changes);
        if self.errors().is_empty() {
            let after = Fixture::new(&edited);
            assert_eq!(after.errors(), Vec::<String>::new(), "{edited}");
            assert_eq!(after.meaning(), self.meaning(), "{edited}");
        }
        edited
    }
}

fn joined(files: &[(String, String)]) -> String {
    let others = files[1..].iter().map(|(name, text)| format!("//- {name}\n{text}"));
    files[0].1.clone() + &others.collect::<String>()
}

/// Every column but the last is inferred as a text dimension.
fn inspection(header: &str) -> Inspection {
    let columns: Vec<String> = header.split(',').map(str::to_owned).collect();
    let key = |column: &String| KeyField { dimension: Dimension::new(column, DimType::Text), column: Column::Implied };
    let (last, keys) = columns.split_last().unwrap();
    let measure = MeasureField { name: "value".into(), ty: None, column: Column::Named(last.clone()) };
    let inferred = Some(Structure { keys: keys.iter().map(key).collect(), measure });
    Inspection { columns, inferred, ..Inspection::default() }
}

/// `[old→new]` in the fixture marks what the renaming must change, and nothing else may.
#[track_caller]
fn renames(new: &str, marked: &str) {
    let fixture = Fixture::new(&side(marked, 0));
    let changes = super::rename(&fixture.analysis, fixture.file, fixture.span.start, new).unwrap();
    assert_eq!(fixture.refactored(&changes), side(marked, 1).replace('|', ""));
}

fn side(marked: &str, index: usize) -> String {
    let part = |(position, part): (usize, &str)| match position % 2 {
        0 => part.to_owned(),
        _ => part.split('→').nth(index).unwrap().to_owned(),
    };
    marked.split(['[', ']']).enumerate().map(part).collect()
}

#[track_caller]
fn refuses(new: &str, marked: &str, reason: &str) {
    let fixture = Fixture::new(marked);
    let refusal = super::rename(&fixture.analysis, fixture.file, fixture.span.start, new).unwrap_err();
    assert!(refusal.contains(reason), "{refusal}");
}

/// The fixture with each reference in angle brackets, doubled for a definition.
fn references(marked: &str, in_file_only: bool) -> String {
    let fixture = Fixture::new(marked);
    let mut changes: Vec<FileEdits> = Vec::new();
    for found in super::references(&fixture.analysis, fixture.file, fixture.span.start, in_file_only) {
        let (span, count) = (found.location.span, 1 + usize::from(found.is_definition));
        if changes.last().is_none_or(|last| last.file != found.location.file) {
            changes.push(FileEdits { file: found.location.file, edits: Vec::new() });
        }
        let marks = [(span.start, "‹"), (span.end, "›")]
            .map(|(at, mark)| exl_model::diagnostic::Edit::insert(at, mark.repeat(count)));
        changes.last_mut().unwrap().edits.extend(marks);
    }
    fixture.edited(&changes)
}
