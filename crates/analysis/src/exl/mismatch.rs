//! Operands whose dimensions do not fit, and the ways to make them fit.

use exl_model::diagnostic::{Code, Diagnostic, Edit, Fix, Place};
use exl_model::names;
use exl_model::schema::{Dimension, Dims};
use exl_syntax::ast::ExprKind;

use super::checker::{At, Checker};
use super::tuple_level::Sourced;

impl<'db> Checker<'db> {
    /// The dimensions of the operand that has all of the other's.
    pub fn wider(&mut self, at: At<'db>, left: Sourced<'db>, right: Sourced<'db>) -> Option<Dims> {
        let (left_dims, right_dims) = (&self.node(left.1).dims, &self.node(right.1).dims);
        if left_dims.includes(right_dims) {
            Some(left_dims.clone())
        } else if right_dims.includes(left_dims) {
            Some(right_dims.clone())
        } else {
            self.mismatch(at, left, right, "one operand needs all the dimensions of the other")
        }
    }

    /// Reports two operands whose dimensions break a rule.
    pub fn mismatch<T>(&mut self, at: At<'db>, left: Sourced<'db>, right: Sourced<'db>, rule: &str) -> Option<T> {
        let (left_dims, right_dims) = (self.dims(left.1), self.dims(right.1));
        let (left_text, right_text) = (self.describe(left.0), self.describe(right.0));
        let has = |text: &str, dims: &Dims| match dims.is_empty() {
            true => format!("{text} has no dimensions"),
            false => format!("{text} has {dims}"),
        };
        let message = format!("{}, but {}", has(&left_text, &left_dims), has(&right_text, &right_dims));
        let mut error = Diagnostic::new(Code::DimensionMismatch, at.span(), message).with_help(rule);
        if let Some((own, other)) = lookalikes(&right_dims, &left_dims).filter(|_| right.0.frame == at.frame) {
            let (own, other) = (names::written(&own.name), names::written(&other.name));
            let span = right.0.span();
            let edits =
                vec![Edit::insert(span.start, "rename("), Edit::insert(span.end, format!(", {own} as {other})"))];
            error = error.with_fix(format!("Rename `{own}` of {right_text} to `{other}`"), edits);
        }
        let mut sides = [(left.0, &left_dims, &right_dims), (right.0, &right_dims, &left_dims)];
        sides.sort_by_key(|(_, own, other)| own.iter().all(|dimension| coarser_in(dimension, own, other).is_none()));
        for (operand, own, other) in sides.into_iter().filter(|(operand, ..)| operand.frame == at.frame) {
            let lacking = own.iter().filter(|dimension| !other.contains(dimension)).map(|extra| format!("`{extra}`"));
            let lacking = names::listed(lacking, "and");
            if !lacking.is_empty() {
                error = error.with_related(Place::Here(operand.span()), format!("only this has {lacking}"));
                error.fixes.extend(self.aggregations(operand, own, other).into_iter().filter(|_| !other.is_empty()));
            }
        }
        error.fixes.extend(self.spreading(left, right).or_else(|| self.spreading(right, left)));
        self.report(at.frame, error)
    }

    /// A fix that repeats one operand over the finer periods of the other.
    fn spreading(&self, coarse: Sourced<'db>, fine: Sourced<'db>) -> Option<Fix> {
        let ExprKind::Name(name) = fine.0.kind() else { return None };
        let (own, other) = (self.dims(coarse.1), self.dims(fine.1));
        let is_reached = |goal: &Dimension| {
            other.contains(goal) || other.iter().any(|time| coarser_in(time, &other, &own) == Some(goal))
        };
        let span = coarse.0.span();
        (coarse.0.frame == fine.0.frame && !other.includes(&own) && own.iter().all(is_reached)).then(|| Fix {
            title: format!("Spread {} over `{name}`", self.describe(coarse.0)),
            edits: vec![
                Edit::insert(span.start, "spread("),
                Edit::insert(span.end, format!(", {})", names::written(name))),
            ],
        })
    }

    /// Fixes that leave an operand only dimensions that the other has.
    fn aggregations(&self, operand: At<'db>, own: &Dims, other: &Dims) -> [Fix; 2] {
        let group = |dimension: &Dimension| {
            let name = names::written(&dimension.name);
            if other.contains(dimension) {
                return Some(name.into_owned());
            }
            let coarser = coarser_in(dimension, own, other)?;
            let alias = if coarser.name == coarser.ty.name() {
                String::new()
            } else {
                format!(" as {}", names::written(&coarser.name))
            };
            Some(format!("{}({name}){alias}", coarser.ty))
        };
        let groups: Vec<String> = own.iter().filter_map(group).collect();
        let (grouping, by) = match groups.join(", ") {
            list if list.is_empty() => (String::new(), "over all its dimensions".to_owned()),
            list => (format!(", group by {list}"), format!("by {list}")),
        };
        [("sum", "Sum"), ("avg", "Average")].map(|(function, verb)| Fix {
            title: format!("{verb} {} {by}", self.describe(operand)),
            edits: vec![
                Edit::insert(operand.span().start, format!("{function}(")),
                Edit::insert(operand.span().end, format!("{grouping})")),
            ],
        })
    }
}

/// The dimension of `other` that this one can be rolled up to, and that `own` lacks.
fn coarser_in<'a>(dimension: &Dimension, own: &Dims, other: &'a Dims) -> Option<&'a Dimension> {
    let frequency = dimension.ty.frequency().filter(|_| !other.contains(dimension))?;
    other.times().find(|candidate| !own.contains(candidate) && candidate.ty.frequency() > Some(frequency))
}

/// The one dimension that only `own` has, and the only one of its type that only `other` has.
fn lookalikes<'a>(own: &'a Dims, other: &'a Dims) -> Option<(&'a Dimension, &'a Dimension)> {
    let only_in =
        |these: &'a Dims, those: &Dims| Vec::from_iter(these.iter().filter(|one| those.named(&one.name).is_none()));
    let [extra] = only_in(own, other)[..] else { return None };
    let mut candidates = only_in(other, own);
    candidates.retain(|candidate| candidate.ty == extra.ty);
    if let [only] = candidates[..] { Some((extra, only)) } else { None }
}
