//! Gives a part of a statement a name of its own.

use exl_analysis::{Analysis, Chunk, Product};
use exl_model::diagnostic::{Edit, Span};
use exl_model::expr::Op;
use exl_model::names;
use exl_model::operator::{self, Builtin};
use exl_syntax::ast::{ExprId, ExprKind, StatementKind};

use super::changes::{Changes, line_before, own_start};
use super::fixes::free_name;
use crate::types::{Action, ActionKind};

/// Offered for a selected expression, or for a call with the cursor on its name.
pub(super) fn action(analysis: &Analysis, chunk: &Chunk, selection: Span) -> Option<Action> {
    let statement = analysis.statement(chunk.id);
    let StatementKind::Assignment { name, value } = &statement.kind else { return None };
    let selected = chunk.text.get(selection.range())?;
    let start = selection.end - selected.trim_start().len();
    let trimmed = Span::new(start, start + selected.trim().len());
    let is_chosen = |id: &ExprId| match &statement[*id].kind {
        ExprKind::Call(call) if call.function.span.covers(trimmed) => true,
        _ => statement[*id].span == trimmed,
    };
    let chosen = statement.unbracketed(statement.expr_ids().find(is_chosen)?);
    let span = statement[chosen].span;
    let is_cube = analysis.annotations(chunk.id).cubes.iter().any(|(cube, _)| *cube == span);
    let is_whole = chosen == statement.unbracketed(*value) || matches!(statement[chosen].kind, ExprKind::Name(_));
    if !is_cube || is_whole || may_hide_from_strict(analysis, chunk, &statement[chosen].kind) {
        return None;
    }

    let suffix = match &statement[chosen].kind {
        ExprKind::Call(call) => call.function.name.to_uppercase(),
        _ => "PART".to_owned(),
    };
    let new = free_name(analysis, chunk, &format!("{}_{suffix}", name.name));
    let new = names::written(&new);
    let with_brackets = statement.expr_ids().rfind(|id| statement.unbracketed(*id) == chosen)?;
    let edits = [
        line_before(analysis, chunk, own_start(chunk), &format!("{new} := {}", &chunk.text[span.range()])),
        Edit::replace(statement[with_brackets].span, spaced(&chunk.text, statement[with_brackets].span, &new)),
    ];
    Some(Changes::of(chunk, edits).into_action(
        analysis,
        ActionKind::Extract,
        format!("Extract the cube `{}`", new.trim_matches('`')),
    ))
}

/// A name for the place of some brackets, which may touch a keyword: `not(A)`.
fn spaced(text: &str, span: Span, name: &str) -> String {
    let gap = |is_needed| if is_needed { " " } else { "" };
    let (before, after) =
        (text[..span.start].ends_with(names::is_name_part), text[span.end..].starts_with(names::is_name_part));
    format!("{}{name}{}", gap(before), gap(after))
}

/// `strict` looks into arithmetic for its leftmost cube, also from inside a `def`, and a name would hide that cube.
fn may_hide_from_strict(analysis: &Analysis, chunk: &Chunk, chosen: &ExprKind) -> bool {
    let is_arithmetic = match chosen {
        ExprKind::Call(call) => operator::find(&call.function.name)
            .is_none_or(|operator| matches!(operator.builtin, Builtin::Unary(_) | Builtin::Binary(_))),
        other => matches!(other, ExprKind::Arithmetic(..) | ExprKind::Negate(_)),
    };
    let has_strict = match &analysis.checked(chunk.id).product {
        Some(Product::Derived(expr)) => expr.nodes.iter().any(|node| node.op == Op::Strict),
        _ => chunk.text.to_lowercase().contains("strict"),
    };
    is_arithmetic && has_strict
}
