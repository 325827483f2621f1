//! Attributes, `where` and `explode`, and the target record that they make.

use std::sync::Arc;

use exl_model::diagnostic::{Code, Diagnostic, Edit, Place, Span};
use exl_model::names;
use exl_model::wrangle::{Attribute, Field, Fields, Kind, NodeId, Stage, Type};
use exl_syntax::wrangle::ast::{Label, StatementKind};

use super::Checker;
use super::mismatch::Want;

/// Each statement can wrap or double the value of the one before, so an attribute's type has limits of its own.
const LEVELS: usize = 768;
const TYPE_PARTS: usize = 1_000_000;

fn is_too_large(ty: &Type, level: usize, parts_left: &mut usize) -> bool {
    *parts_left = parts_left.saturating_sub(1);
    match &ty.kind {
        _ if level > LEVELS || *parts_left == 0 => true,
        Kind::Array(element) => is_too_large(element, level + 1, parts_left),
        Kind::Struct(fields) => fields.named.iter().any(|field| is_too_large(&field.ty, level + 1, parts_left)),
        _ => false,
    }
}

impl Checker<'_> {
    pub(super) fn statements(&mut self) {
        let statements = &self.file.statements;
        let mut explode: Option<(&Label, Span)> = None;
        let mut is_output_known = true;
        for (index, statement) in statements.iter().enumerate() {
            self.checked.diagnostics.extend(statement.error().cloned());
            let misplaced = |message: &str| Diagnostic::new(Code::Syntax, statement.span, message);
            match &statement.kind {
                StatementKind::Broken(_) => is_output_known = false,
                StatementKind::From(_) if statements[..index].iter().any(|earlier| earlier.error().is_none()) => {
                    self.report(
                        misplaced("`from` comes first, and once").with_help("put commas between several sources"),
                    );
                }
                StatementKind::From(_) => {}
                StatementKind::Attribute { name, is_let, value } => {
                    let value = match value {
                        Ok(value) => self.expr(*value),
                        Err(_) => self.unknown(),
                    };
                    self.define(name, value, !is_let);
                }
                StatementKind::Where(condition) => {
                    let condition = self.operand(*condition);
                    self.expect(&condition, Want::Boolean, "where");
                    self.checked.draft.stages.push(Stage::Where(condition.node));
                }
                StatementKind::Explode(_) if explode.is_some() => {
                    self.report(
                        misplaced("a file has one `explode`").with_help("explode again in a file that reads this one"),
                    );
                }
                StatementKind::Explode(name) => explode = Some((name, statement.span)),
            }
        }
        if let Some((name, span)) = explode {
            let mut later = statements.iter().filter(|later| later.span.start > span.start && later.error().is_none());
            if later.any(|later| !matches!(later.kind, StatementKind::Explode(_))) {
                self.report(Diagnostic::new(Code::Syntax, span, "`explode` must be the last statement"));
            }
            self.checked.draft.explode = self.exploded(name);
            is_output_known &= self.checked.draft.explode.is_some();
        }
        if is_output_known {
            self.checked.output = self.output(explode.map_or(Span::default(), |(name, _)| name.span));
        }
    }

    pub(super) fn attribute(&self, name: &str) -> Option<usize> {
        self.attributes.get(name).copied()
    }

    fn define(&mut self, name: &Label, mut value: NodeId, is_in_target: bool) {
        if let Some(earlier) = self.attribute(&name.text) {
            let error =
                Diagnostic::new(Code::DuplicateDefinition, name.span, format!("`{}` is defined twice", name.text));
            return self
                .report(error.with_related(Place::Here(self.checked.definitions[earlier]), "first defined here"));
        }
        if is_too_large(self.ty(value), 0, &mut { TYPE_PARTS }) {
            let message = format!("`{}` is nested more than {LEVELS} levels deep, or has too many fields", name.text);
            self.report(Diagnostic::new(Code::Limit, name.span, message));
            value = self.unknown();
        }
        let table = &mut self.checked.draft;
        self.attributes.insert(name.text.clone(), table.attributes.len());
        table.stages.push(Stage::Define(table.attributes.len()));
        table.attributes.push(Attribute { name: name.text.clone(), value, is_in_target });
        self.checked.definitions.push(name.span);
    }

    fn exploded(&mut self, Label { text: name, span }: &Label) -> Option<usize> {
        let table = &self.checked.draft;
        let error = match self.attribute(name).map(|index| (index, &table.attributes[index])) {
            Some((_, attribute)) if !attribute.is_in_target => {
                Diagnostic::new(Code::BadArgument, *span, format!("`{name}` is left out of the target by its `let`"))
                    .with_help("drop the `let`: the elements take the attribute's place")
            }
            Some((index, attribute)) if self.ty(attribute.value).element().is_some() => return Some(index),
            Some((_, attribute)) => {
                let message = format!("`explode` needs an array, and `{name}` is {}", self.ty(attribute.value).noun());
                Diagnostic::new(Code::TypeMismatch, *span, message)
            }
            None => {
                let mut error = Diagnostic::new(Code::UnknownField, *span, format!("there is no attribute `{name}`"));
                if let Some(near) = names::nearest(name, table.target().map(|(_, attribute)| attribute.name.as_str())) {
                    error.message.push_str(&format!("; did you mean `{near}`?"));
                    error =
                        error.with_fix(format!("Change to `{near}`"), vec![Edit::replace(*span, names::quoted(near))]);
                }
                error.with_help("`explode` takes an attribute of the target, so define it first")
            }
        };
        self.report(error);
        None
    }

    fn output(&mut self, explode_span: Span) -> Type {
        let table = &self.checked.draft;
        if table.target().next().is_none() {
            let record = table.record.clone();
            self.checked.draft.columns = record.fields().into_iter().flat_map(Fields::names).map(Into::into).collect();
            return record;
        }
        let mut output = Fields::default();
        let mut is_known = true;
        let mut clash = None;
        for (index, Attribute { name, value, .. }) in table.target() {
            let ty = self.ty(*value);
            let Some(element) = ty.element().filter(|_| table.explode == Some(index)) else {
                output.named.push(Field { name: name.clone(), ty: ty.clone() });
                continue;
            };
            let Some(fields) = element.fields() else {
                is_known &= !element.is_open();
                self.checked.selects_unseen_fields |= element.kind == Kind::Unseen;
                output.named.push(Field { name: name.clone(), ty: element });
                continue;
            };
            clash = table
                .target()
                .find(|(other, attribute)| *other != index && fields.names().any(|field| field == attribute.name));
            let lifted =
                |field: &Field| Field { ty: field.ty.clone().optional_if(element.is_optional), ..field.clone() };
            output.named.extend(fields.named.iter().map(lifted));
            (output.is_partial, output.others) = (fields.is_partial, fields.others.clone());
        }
        if let Some((index, attribute)) = clash {
            let message = format!("the elements have a field `{}`, and so does the target", attribute.name);
            let error =
                Diagnostic::new(Code::DuplicateDefinition, explode_span, message).with_help("rename one of them");
            self.report(error.with_related(Place::Here(self.checked.definitions[index]), "the target's"));
            return Type::default();
        }
        self.checked.draft.columns = output.names().map(Into::into).collect();
        if is_known { Kind::Struct(Arc::new(output)).into() } else { Type::default() }
    }
}
