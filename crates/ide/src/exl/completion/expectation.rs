//! Asks the checker what belongs at the cursor, in a statement that is mended so that it parses.

use exl_analysis::annotations::{Annotations, Expectation};
use exl_model::Name;
use exl_model::diagnostic::{Namespace, Span};
use exl_model::schema::Dims;
use exl_syntax::ast::{ExprKind, Statement};

use crate::exl::Document;
use crate::exl::brackets::Level;
use crate::exl::describe::parameters;
use crate::exl::names::operands_at;
use crate::exl::spot::Spot;

const PLACEHOLDER: &str = " `at the cursor` ";

pub(super) struct Expected {
    pub expectation: Expectation,
    /// The cubes whose dimensions it speaks of.
    pub operands: Vec<Name>,
}

/// Nothing where any cube will do. `lead` is put before the placeholder, to ask about what would follow it.
pub(super) fn expected(document: Document, spot: &Spot, lead: &str) -> Option<Expected> {
    mended(document, spot, lead, |statement, annotations, placeholder| {
        let (_, expectation) = annotations.expectations.iter().rfind(|(span, _)| *span == placeholder)?;
        let operands = operands_at(statement, &annotations.symbols, placeholder.start);
        Some(Expected { expectation: expectation.clone(), operands })
    })
}

/// The dimensions of the cube that the arithmetic operator before the cursor would combine with.
pub(super) fn left_operand(document: Document, spot: &Spot) -> Option<Dims> {
    mended(document, spot, "", |statement, annotations, placeholder| {
        let left = statement.exprs.iter().find_map(|expr| match expr.kind {
            ExprKind::Arithmetic(_, left, right) if statement[right].span == placeholder => Some(statement[left].span),
            _ => None,
        })?;
        annotations.cubes.iter().find(|(span, _)| *span == left).map(|(_, dims)| dims.clone())
    })
}

/// Checks the statement with a placeholder at the cursor, whose span `read` gets.
fn mended<T>(
    document: Document,
    spot: &Spot,
    lead: &str,
    read: impl Fn(&Statement, &Annotations, Span) -> Option<T>,
) -> Option<T> {
    let (text, replaced) = (&spot.site.text, spot.span());
    let start = format!("{}{lead}{PLACEHOLDER}", &text[..replaced.start]);
    let placeholder = Span::new(start.len() - PLACEHOLDER.len() + 1, start.len() - 1);
    let closed: String = spot.nesting.levels[1..].iter().rev().map(|level| closing(document, level) + ")").collect();
    let closed = closed + &awaited(&spot.nesting.levels[0]);
    // The rest of the statement may tell more, as the branches of an `if` do.
    [&text[replaced.end..], &closed].into_iter().find_map(|end| {
        let (statement, annotations) = document.analysis.annotate_text(spot.site.chunk.id, &format!("{start}{end}"))?;
        read(&statement, &annotations, placeholder)
    })
}

/// What a call still needs before its closing bracket. Its arguments are checked only if none is missing.
fn closing(document: Document, level: &Level) -> String {
    let declared = || parameters(&document.meaning(Namespace::Function, level.function.as_ref()?)).map(|all| all.len());
    let required = level.operator().map(|operator| operator.arity().0).or_else(declared).unwrap_or(0);
    awaited(level) + &", 1".repeat(required.saturating_sub(level.arguments.len()))
}

fn awaited(level: &Level) -> String {
    level.awaited.iter().rev().map(|keyword| format!(" {keyword} 1")).collect()
}
