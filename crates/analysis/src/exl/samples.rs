//! A declaration against its data: the sample of its files, and the columns of its wrangle tables.

use std::sync::Arc;

use exl_model::diagnostic::{Diagnostic, Edit, Fix, Namespace, Span};
use exl_model::names;
use exl_model::source::{Input, Source, SourceFix, SourcePart, SourceProblem};
use exl_model::wrangle::Type;
use exl_syntax::ast::{ClauseKind, Declaration, ExprId, ExprKind};
use exl_syntax::print;

use super::checker::Checker;
use crate::facts::{self, Facts, Request};
use crate::meaning::Meaning;
use crate::wrangle;

impl<'db> Checker<'db> {
    /// Fills in an inferred structure. A sample that has not arrived gives no diagnostic.
    pub fn against_data(
        &mut self,
        declaration: &Declaration,
        source: &mut Source,
        wants: &mut Option<Request>,
    ) -> Option<()> {
        if source.inputs.iter().any(|input| matches!(input, Input::File { .. })) && self.unset_uses == 0 {
            let earlier = match self.subject.facts {
                Some(Facts::Inspection(inspected, inspection)) => Some((inspected, inspection)),
                _ => None,
            };
            match earlier {
                Some((inspected, inspection)) if **inspected == *source => {
                    inspection.problems.iter().for_each(|problem| self.problem(declaration, problem));
                }
                _ => *wants = Some(Request::Inspect(Arc::new(source.clone()))),
            }
            // While a clause is being typed, the structure from before it is the best guess.
            if let Some((_, inspection)) = earlier.filter(|(inspected, _)| inspected.inputs == source.inputs) {
                source.structure = source.structure.take().or_else(|| inspection.inferred.clone());
            }
        }
        let outputs = self.table_outputs(source)?;
        if !outputs.is_empty() {
            let inspection = wrangle::cube_source(source, &outputs);
            inspection.problems.iter().for_each(|problem| self.problem(declaration, problem));
            source.structure = source.structure.take().or(inspection.inferred);
        }
        self.diagnostics.is_empty().then_some(())
    }

    fn table_outputs(&self, source: &Source) -> Option<Vec<Type>> {
        let output = |input: &Input| match input {
            Input::Wrangled(table) => Some(self.meaning(0, Namespace::Table, table)),
            _ => None,
        };
        let known = |meaning: &Meaning| if let Meaning::Table(output) = meaning { Some(output.clone()) } else { None };
        source.inputs.iter().filter_map(output).map(known).collect()
    }

    fn problem(&mut self, declaration: &Declaration, problem: &SourceProblem) {
        let span = self.span_of(declaration, &problem.part).unwrap_or(declaration.sources[0].span);
        let fixes = problem.fixes.iter().map(|fix| self.fix(declaration, &problem.part, span, fix)).collect();
        self.diagnostics.push(Diagnostic { fixes, ..facts::diagnostic(problem, span) });
    }

    fn span_of(&self, declaration: &Declaration, part: &SourcePart) -> Option<Span> {
        let statement = self.subject.statement;
        let column_or = |column: Option<ExprId>, name: Span| column.map_or(name, |column| statement[column].span);
        match part {
            SourcePart::Input(index) => declaration.sources.get(*index).map(|source| source.span),
            SourcePart::Key(index) => {
                declaration.structure.as_ref()?.keys.get(*index).map(|key| column_or(key.column, key.name.span))
            }
            SourcePart::Measure => {
                declaration.structure.as_ref().map(|written| column_or(written.measure_column, written.measure.span))
            }
            SourcePart::FilterColumn(column) => {
                let clause = declaration.clauses.iter().find(|clause| matches!(clause.kind, ClauseKind::Where(_)))?;
                let names_column = |kind: &ExprKind| {
                    matches!(kind, ExprKind::Name(name) if name == column)
                        || matches!(kind, ExprKind::Text(name) if name == column)
                };
                statement
                    .exprs
                    .iter()
                    .find(|expr| clause.span.covers(expr.span) && names_column(&expr.kind))
                    .map(|expr| expr.span)
            }
            SourcePart::Option(option) => declaration.clauses.iter().find_map(|clause| match &clause.kind {
                ClauseKind::With(options) => {
                    options.iter().find(|(name, _)| name.name == *option).map(|(_, value)| statement[*value].span)
                }
                _ => None,
            }),
        }
    }

    fn fix(&self, declaration: &Declaration, part: &SourcePart, span: Span, fix: &SourceFix) -> Fix {
        let (title, edit) = match fix {
            SourceFix::Replace(text) => {
                (format!("Use {}", names::quoted(text)), replacement(declaration, part, span, text))
            }
            SourceFix::Declare(structure) => {
                let written = print::structure(structure);
                (format!("Declare {written}"), Edit::insert(declaration.name.span.end, written))
            }
            SourceFix::AddOption(option) => {
                let last_option = declaration.clauses.iter().find_map(|clause| match &clause.kind {
                    ClauseKind::With(options) => Some((clause.span, options.last())),
                    _ => None,
                });
                let edit = match last_option {
                    Some((_, Some((_, value)))) => {
                        Edit::insert(self.subject.statement[*value].span.end, format!(", {option}"))
                    }
                    Some((clause, None)) => Edit::replace(clause, format!("with ({option})")),
                    None => Edit::insert(self.subject.statement.span.end, format!(" with ({option})")),
                };
                (format!("Add `{option}`"), edit)
            }
        };
        Fix { title, edits: vec![edit] }
    }
}

/// A field without `= COLUMN` keeps its name, and gets the column.
fn replacement(declaration: &Declaration, part: &SourcePart, span: Span, text: &str) -> Edit {
    let implied_until = declaration.structure.as_ref().and_then(|written| match part {
        SourcePart::Key(index) => {
            written.keys.get(*index).filter(|key| key.column.is_none()).map(|key| key.ty.span.end)
        }
        SourcePart::Measure => written.measure_column.is_none().then_some(written.measure.span.end),
        _ => None,
    });
    match (implied_until, part) {
        (Some(end), _) => Edit::insert(end, format!(" = {}", names::quoted(text))),
        (None, SourcePart::FilterColumn(_)) => Edit::replace(span, names::written(text)),
        (None, _) => Edit::replace(span, names::quoted(text)),
    }
}
