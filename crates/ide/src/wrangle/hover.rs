//! Types, values from the data and SQL, at the cursor.

use exl_compile::Target;
use exl_model::diagnostic::Span;
use exl_model::names;
use exl_model::report::counted;
use exl_model::wrangle::{FunctionInfo, Kind, NodeId, Stage, Type, selector};
use exl_syntax::options::OPTIONS;
use exl_syntax::wrangle::ast::{ExprKind, Statement, StatementKind};
use exl_syntax::wrangle::tokens::tokens;

use super::Document;
use super::keywords::explanation;
use crate::markdown::{self, code, fenced};
use crate::ranges;
use crate::types::{Compiled, Hover};

const FIELDS_SHOWN: usize = 40;
const EXAMPLES_SHOWN: usize = 3;

impl Document<'_> {
    pub fn hover(self, offset: usize, target: Target) -> Option<Hover> {
        let statement = self.file.statement_at(offset)?;
        let (span, sections) = self
            .selector_hover(offset)
            .or_else(|| self.function_hover(offset))
            .or_else(|| self.statement_hover(statement, offset, target))
            .or_else(|| self.keyword_hover(offset))?;
        Some(Hover { span, markdown: markdown::sections(sections) })
    }

    fn selector_hover(self, offset: usize) -> Option<(Span, Vec<String>)> {
        let (written, selection) =
            self.selectors().find(|(_, selection)| self.file[selection.expr].span.touches(offset))?;
        let step = written.steps.iter().position(|(_, span)| span.touches(offset));
        let taken = step.map_or(written.steps.len(), |step| step + 1);
        let span = step.map_or(self.file[selection.expr].span, |step| written.steps[step].1);
        let ty = &selection.types[taken];
        Some((span, vec![typed(&selector(&written.path()[..taken]), ty), examples(ty), self.sample_note()]))
    }

    fn function_hover(self, offset: usize) -> Option<(Span, Vec<String>)> {
        self.file.exprs.iter().find_map(|expr| match &expr.kind {
            ExprKind::Call(call) if call.function.span.touches(offset) => {
                let info = FunctionInfo::named(&call.function.text)?;
                Some((call.function.span, vec![fenced("wrangle", &info.signature()), info.documentation.into()]))
            }
            _ => None,
        })
    }

    fn keyword_hover(self, offset: usize) -> Option<(Span, Vec<String>)> {
        let token = ranges::token_at(tokens(self.text), offset)?;
        Some((token.span(), vec![fenced("wrangle", token.text), explanation(token.text)?.into()]))
    }

    fn statement_hover(self, statement: &Statement, offset: usize, target: Target) -> Option<(Span, Vec<String>)> {
        let target = if exl_compile::wrangle::TARGETS.contains(&target) { target } else { Target::DuckDb };
        let sql = || match self.compiled_statement(statement, target).map(|compiled| compiled.code) {
            Some(Ok(code)) => fenced("sql", &code),
            Some(Err(reason)) => fenced("sql", target.comment(&reason).trim_end()),
            None => String::new(),
        };
        let documentation = markdown::text(statement.documentation.as_deref().unwrap_or_default());
        let keyword = |word: &str| {
            Some(Span::new(0, word.len()).shifted(statement.span.start)).filter(|span| span.touches(offset))
        };
        match &statement.kind {
            StatementKind::Attribute { name, .. } if name.span.touches(offset) => {
                let (_, _, ty) = self.attributes().find(|(_, span, _)| *span == name.span)?;
                Some((
                    name.span,
                    vec![typed(&names::quoted(&name.text), ty), documentation, examples(ty), sql(), self.sample_note()],
                ))
            }
            StatementKind::Where(_) => {
                Some((keyword("where")?, vec![explanation("where")?.into(), documentation, sql()]))
            }
            StatementKind::Explode(_) => {
                Some((statement.span, vec![typed("target", &self.checked.output), documentation]))
            }
            StatementKind::From(from) => {
                Some(match from.options.iter().find(|option| option.name_span.touches(offset)) {
                    Some(option) => (
                        option.name_span,
                        vec![OPTIONS.iter().find(|info| info.name == option.name)?.documentation.into()],
                    ),
                    None => (
                        statement.span,
                        vec![typed("source", &self.checked.draft.record), documentation, self.sample_note()],
                    ),
                })
            }
            _ => None,
        }
    }

    pub(super) fn sample_note(self) -> String {
        match self.checked.partial_sample {
            Some(records @ 1..) => {
                format!("Types come from a sample: the first {} of the source.", counted(records, "record"))
            }
            _ => String::new(),
        }
    }

    /// The code of the attribute or the condition at the offset, or else of the whole file.
    pub fn compiled_at(self, offset: usize, target: Target) -> Option<Compiled> {
        let whole = || {
            let table = self.checked.table.as_ref()?;
            let code = exl_compile::wrangle::query(table, target).map_err(|refusal| refusal.to_string());
            Some(Compiled {
                name: table.name.to_string(),
                span: Span::new(0, self.text.len()),
                code,
                tgd: None,
                materialization: None,
            })
        };
        self.file.statement_at(offset).and_then(|statement| self.compiled_statement(statement, target)).or_else(whole)
    }

    /// The code of each attribute and condition that the range touches.
    pub fn compiled_in(self, range: Span, target: Target) -> impl Iterator<Item = Compiled> {
        let touched = self
            .file
            .statements
            .iter()
            .filter(move |statement| statement.span.start <= range.end && range.start <= statement.span.end);
        touched.filter_map(move |statement| self.compiled_statement(statement, target))
    }

    fn compiled_statement(self, statement: &Statement, target: Target) -> Option<Compiled> {
        let is_faulty = self.checked.diagnostics.iter().any(|diagnostic| {
            diagnostic.severity == exl_model::diagnostic::Severity::Error && statement.span.covers(diagnostic.span)
        });
        let (name, node) = self.root_node(statement).filter(|_| !is_faulty)?;
        let code =
            exl_compile::wrangle::expression(&self.checked.draft, node, target).map_err(|refusal| refusal.to_string());
        Some(Compiled { name, span: statement.span, code, tgd: None, materialization: None })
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

/// A name with its type. The fields of a struct, or of an array's structs, each get a line.
pub(crate) fn typed(name: &str, ty: &Type) -> String {
    const WIDTH: usize = 70;
    let element = ty.element();
    let fields =
        ty.fields().or(element.as_ref().and_then(Type::fields)).filter(|_| ty.abridged(2 * WIDTH).len() > WIDTH);
    let Some(fields) = fields else { return fenced("wrangle", &format!("{name}: {ty}")) };
    let mut text = format!("{name}: {}", ty.abridged(if ty.fields().is_some() { 0 } else { "array<".len() + 1 }));
    for field in fields.named.iter().take(FIELDS_SHOWN) {
        text += &format!("\n  {}: {}", field.name.escape_debug(), field.ty.abridged(WIDTH));
    }
    if fields.named.len() > FIELDS_SHOWN {
        text += &format!("\n  // and {} more", fields.named.len() - FIELDS_SHOWN);
    }
    fenced("wrangle", &text)
}

pub(super) fn examples(ty: &Type) -> String {
    let element = ty.element();
    let ty = element.as_ref().filter(|_| ty.examples.is_empty()).unwrap_or(ty);
    let shown = |example: &str| if ty.kind == Kind::String { names::quoted(example) } else { example.to_owned() };
    let values: Vec<String> = ty.examples.iter().take(EXAMPLES_SHOWN).map(|example| code(&shown(example))).collect();
    if values.is_empty() { String::new() } else { format!("In the data: {}", values.join(", ")) }
}
