//! Inlay hints: inferred dimensions after a name, and materialization and the last run's counts after a statement.

use exl_analysis::meaning::Meaning;
use exl_analysis::{Chunk, Product};
use exl_mappings::Reason;
use exl_model::diagnostic::Span;
use exl_model::report::abridged;
use exl_model::report::counted;
use exl_syntax::ast::{ExprKind, Statement, StatementKind};
use exl_syntax::print;

use super::composed::Part;
use super::describe::brief;
use super::last_run::{Outcome, Reports};
use super::{Composed, Document, Placement};

use crate::types::{HintKind, InlayHint};

/// Editors ask for what is on the screen, or for the whole file. Past this many statements, the rest get no hints.
const MOST_STATEMENTS: usize = 500;
const MOST_PARTS: usize = 3;
const WIDTH: usize = 80;

pub(super) fn inlay_hints(document: Document, range: Span) -> Vec<InlayHint> {
    let analysis = document.analysis;
    let mut chunks = analysis.chunks_in(document.file, range);
    chunks.truncate(MOST_STATEMENTS);
    let last_run = analysis.last_run(document.project);
    let reports = Reports::of(&last_run);
    let mut hints = Vec::new();
    document.composed(&chunks.iter().map(|chunk| chunk.id).collect::<Vec<_>>(), |composed| {
        for chunk in &chunks {
            let statement = analysis.statement(chunk.id);
            let end = statement.span.end;
            let own = dimensions(document, chunk, &statement).into_iter();
            let own = own
                .chain(materializations(composed, chunk, end))
                .chain(reports.outcome(chunk).and_then(|outcome| last_run_hint(outcome, end)));
            hints.extend(own.map(|hint| InlayHint { offset: chunk.start + hint.offset, ..hint }));
        }
    });
    hints.retain(|hint| range.touches(hint.offset));
    hints
}

fn dimensions(document: Document, chunk: &Chunk, statement: &Statement) -> Option<InlayHint> {
    let checked = document.analysis.checked(chunk.id);
    let (name, label, whole) = match (&statement.kind, &checked.defines.as_ref()?.1, &checked.product) {
        (StatementKind::Assignment { name, .. }, Meaning::Cube(dims), _) => (name, brief(dims), dims.to_string()),
        (StatementKind::Assignment { name, value }, Meaning::Constant(number), _)
            if matches!(statement[*value].kind, ExprKind::Arithmetic(..) | ExprKind::Call(_) | ExprKind::Name(_)) =>
        {
            (name, format!(" = {number}"), "A constant".to_owned())
        }
        (StatementKind::Declaration(declaration), _, Some(Product::Source(source)))
            if declaration.structure.is_none() =>
        {
            let structure = source.structure.as_ref()?;
            let whole = format!("Inferred from the data: {}", print::structure(structure));
            (&declaration.name, structure.dims().to_string(), whole)
        }
        _ => return None,
    };
    Some(InlayHint {
        offset: name.span.end,
        kind: HintKind::Type,
        label: abridged(&label, WIDTH),
        tooltip: Some(whole),
    })
}

fn materializations(composed: &Composed, chunk: &Chunk, offset: usize) -> Vec<InlayHint> {
    let hint = |label, tooltip| InlayHint { offset, kind: HintKind::Materialization, label, tooltip: Some(tooltip) };
    let own = composed.placement(chunk).and_then(|placement| {
        let label = match &placement {
            Placement::Materialized(Reason::Result) => " result".into(),
            Placement::Materialized(reason) => format!(" stored: {}", briefly(reason)),
            Placement::WidelyUsed(users) => format!(" stored: {}", counted(*users as u64, "user")),
            _ => return None,
        };
        Some(hint(label, placement.sentence(str::to_owned)))
    });
    // That a series operator stands alone is plain from the text. Hover lists those parts.
    let parts = composed.parts(chunk).into_iter();
    let parts = parts.filter(|part| !matches!(part.reason, Reason::WholeSeries(_) | Reason::OperandOf(_)));
    let parts = parts.take(MOST_PARTS).map(|Part { label, reason, .. }| {
        hint(format!(" {label} stored: {}", briefly(&reason)), format!("{label} is materialized: {reason}"))
    });
    own.into_iter().chain(parts).collect()
}

/// Editors cut long hints short.
fn briefly(reason: &Reason) -> String {
    match reason {
        Reason::Shared(uses) => format!("used {uses} times"),
        Reason::WholeSeries(operator) => operator.to_string(),
        Reason::OperandOf(operator) => format!("for {operator}"),
        Reason::LacksDimension { dimension, .. } => format!("lacks {dimension}"),
        Reason::SecondAggregate => "second aggregate".into(),
        other => other.to_string(),
    }
}

fn last_run_hint(Outcome { phrases, sentence }: Outcome, offset: usize) -> Option<InlayHint> {
    let label = (!phrases.is_empty()).then(|| format!(" last run: {}", phrases.join("; ")))?;
    Some(InlayHint { offset, kind: HintKind::LastRun, label, tooltip: Some(sentence) })
}
