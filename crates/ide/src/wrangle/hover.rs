//! Types, values from the data and SQL, at the cursor.

use exl_compile::Target;
use exl_model::diagnostic::Span;
use exl_model::names;
use exl_model::report::counted;
use exl_model::wrangle::{FunctionInfo, Kind, Type, selector};
use exl_syntax::options::OPTIONS;
use exl_syntax::wrangle::ast::{Statement, StatementKind};
use exl_syntax::wrangle::tokens::tokens;

use super::Document;
use super::keywords::explanation;
use crate::markdown::{self, code, fenced};
use crate::ranges;
use crate::types::Hover;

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
        let called = self.called_at(offset)?;
        let sections = match FunctionInfo::named(&called.text) {
            Some(info) => vec![fenced("wrangle", &info.signature()), info.documentation.into()],
            None => self.callee(&called.text)?.hover(),
        };
        Some((called.span, sections))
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
                let heading = typed(&names::quoted(&name.text), ty);
                Some((name.span, vec![heading, documentation, examples(ty), sql(), self.sample_note()]))
            }
            StatementKind::Where(_) => {
                Some((keyword("where")?, vec![explanation("where")?.into(), documentation, sql()]))
            }
            StatementKind::Explode(_) => {
                Some((statement.span, vec![typed("target", &self.checked.output), documentation]))
            }
            StatementKind::From(from)
                if let Some(option) = from.options.iter().find(|it| it.name_span.touches(offset)) =>
            {
                let info = OPTIONS.iter().find(|info| info.name == option.name)?;
                Some((option.name_span, vec![info.documentation.into()]))
            }
            StatementKind::From(_) => {
                let heading = typed("source", &self.checked.draft.record);
                Some((statement.span, vec![heading, documentation, self.sample_note()]))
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
