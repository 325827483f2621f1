//! The cubes that can stand in an expression, the most likely first.

use exl_analysis::meaning::Meaning;
use exl_model::diagnostic::Namespace;
use exl_model::operator::{Builtin, Class};

use super::expectation::left_operand;
use super::offer::Offer;
use crate::types::Completion;

impl Offer<'_> {
    /// Those whose dimensions suit the place come first, and among them the nearest above the cursor.
    pub fn cubes(&mut self) {
        let (document, spot) = (self.document, self.spot);
        let first = self.list.items.len();
        self.definitions(Namespace::Cube, |_, _| true);
        let left = matches!(spot.back(1), "+" | "-" | "*" | "/" | "^").then(|| left_operand(document, spot)).flatten();
        let operator = spot.nesting.innermost().operator().filter(|_| spot.back(1) == "(");
        let needs_time = operator.is_some_and(|it| it.class() == Class::Series || it.builtin == Builtin::Shift);
        let own = &spot.site.chunk;
        let rank = |item: &Completion| {
            let chunk = document.defining(Namespace::Cube, &item.label)?;
            let suits = match document.analysis.last_meaning(chunk.id) {
                Meaning::Cube(dims) if needs_time => dims.times().count() == 1,
                Meaning::Cube(dims) => left.as_ref().is_none_or(|left| left.includes(&dims) || dims.includes(left)),
                _ => !needs_time,
            };
            let is_above = chunk.file == own.file && chunk.start < own.start;
            Some((!suits, if is_above { own.start - chunk.start } else { usize::MAX }))
        };
        self.list.items[first..].sort_by_cached_key(rank);
    }
}
