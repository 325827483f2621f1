//! An aggregate's SQL.

use exl_compile::Target;
use exl_model::atlas::Routine;
use exl_model::diagnostic::Span;
use exl_syntax::atlas::ast::ItemKind;

use super::Document;

impl Document<'_> {
    /// Each with the span of its declaration.
    pub(super) fn aggregates(&self) -> impl Iterator<Item = (Span, &Routine)> {
        let items = self.file.syntax.items.iter().filter(|item| matches!(item.kind, ItemKind::Routine(_)));
        let routines = items.map(|item| item.span).zip(&self.file.checked.program.routines);
        routines.filter(|(_, routine)| !routine.is_function)
    }

    pub(super) fn code(&self, aggregate: &Routine, target: Target) -> Result<String, String> {
        match target {
            _ if !self.file.checked.is_sound => Err("this file has an error".into()),
            Target::Postgres => exl_compile::sql::atlas::aggregate(aggregate)
                .map_err(|reason| format!("postgres cannot express {}: it {reason}", aggregate.name)),
            _ => Err("only postgres can have an ATLaS aggregate; choose that target to see it".into()),
        }
    }
}
