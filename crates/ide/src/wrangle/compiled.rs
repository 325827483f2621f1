//! The SQL of a statement, or of the whole file.

use exl_compile::Target;
use exl_model::diagnostic::{Diagnostic, Severity, Span};
use exl_model::wrangle::{NodeId, Stage};
use exl_syntax::wrangle::ast::{Statement, StatementKind};

use super::Document;
use crate::types::Compiled;

impl Document<'_> {
    /// The code of the attribute or the condition at the offset, or else of the whole file.
    pub fn compiled_at(self, offset: usize, target: Target) -> Option<Compiled> {
        let whole = || {
            let table = self.checked.table.as_ref()?;
            let code = exl_compile::wrangle::query(table, target);
            Some(Compiled::new(table.name.as_str(), Span::new(0, self.text.len()), code))
        };
        self.file.statement_at(offset).and_then(|statement| self.compiled_statement(statement, target)).or_else(whole)
    }

    /// The code of each attribute and condition that the range touches.
    pub fn compiled_in(self, range: Span, target: Target) -> Vec<Compiled> {
        let touched = self.file.statements.iter().filter(|statement| statement.span.overlaps(range));
        touched.filter_map(|statement| self.compiled_statement(statement, target)).take(Compiled::MOST).collect()
    }

    pub(super) fn compiled_statement(self, statement: &Statement, target: Target) -> Option<Compiled> {
        let is_own_error = |found: &Diagnostic| found.severity == Severity::Error && statement.span.covers(found.span);
        if self.checked.diagnostics.iter().any(is_own_error) {
            return None;
        }
        let (name, node) = self.root_node(statement)?;
        Some(Compiled::new(name, statement.span, exl_compile::wrangle::expression(&self.checked.draft, node, target)))
    }

    fn root_node(self, statement: &Statement) -> Option<(String, NodeId)> {
        match &statement.kind {
            StatementKind::Attribute { name, .. } => {
                let (attribute, ..) = self.attributes().find(|(_, span, _)| *span == name.span)?;
                Some((attribute.name.to_string(), attribute.value))
            }
            StatementKind::Where(_) => {
                let earlier = self.file.statements.iter().take_while(|other| other.span != statement.span);
                let position = earlier.filter(|other| matches!(other.kind, StatementKind::Where(_))).count();
                let mut conditions = self.checked.draft.stages.iter().filter_map(|stage| match stage {
                    Stage::Where(condition) => Some(*condition),
                    Stage::Define(_) => None,
                });
                Some(("where".into(), conditions.nth(position)?))
            }
            _ => None,
        }
    }
}
