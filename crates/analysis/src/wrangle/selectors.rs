//! What each step of a selector finds.

use exl_model::diagnostic::{Code, Diagnostic, Edit, Severity, Span};
use exl_model::names;
use exl_model::wrangle::{Fields, Kind, NodeId, Op, Root, Step, Type};
use exl_syntax::wrangle::ast::{ExprId, Selector, StatementKind};

use super::{Checker, Selection};

const NAMES_SHOWN: usize = 12;

impl Checker<'_> {
    pub(super) fn select(&mut self, expr: ExprId, selector: &Selector) -> NodeId {
        let record = self.checked.draft.record.clone();
        let (root, mut types) = match (&self.element, selector.steps.first()) {
            (Some(element), _) if !selector.is_from_record => (Root::Element, vec![element.clone()]),
            (_, Some((Step::Key(name), _))) if let Some(index) = self.attribute(name) => {
                (Root::Attribute(index), vec![record, self.ty(self.checked.draft.attributes[index].value).clone()])
            }
            _ => (Root::Record, vec![record]),
        };
        let skipped = types.len() - 1;
        let mut ty = types[skipped].clone();
        for (index, (step, span)) in selector.steps.iter().enumerate().skip(skipped) {
            ty = self.step(&ty, step, *span, (index == 0).then_some(root));
            types.push(ty.clone());
        }
        let is_blind = |((step, _), parent): &(&(Step, Span), &Type)| {
            matches!((step, &parent.kind), (Step::Key(_), Kind::Null | Kind::Unseen))
        };
        if let Some(((step, span), parent)) = selector.steps.iter().zip(&types).skip(skipped).find(is_blind) {
            self.checked.selects_unseen_fields |= parent.kind == Kind::Unseen;
            let place = if parent.kind == Kind::Unseen { "sample" } else { "source" };
            let message = format!("cannot check the field `{step}`: its parent has no value in the {place}");
            self.report(Diagnostic {
                severity: Severity::Warning,
                ..Diagnostic::new(Code::UnknownField, *span, message)
            });
        }
        self.checked.selections.push(Selection { expr, root, types });
        self.node(Op::Select(root, selector.path().split_off(skipped)), ty)
    }

    /// `root` is given for a first step.
    fn step(&mut self, parent: &Type, step: &Step, span: Span, root: Option<Root>) -> Type {
        let mismatch = |message: String| Diagnostic::new(Code::TypeMismatch, span, message);
        let variant = parent.struct_variant().filter(|_| matches!(step, Step::Key(_)));
        let parent = variant.as_ref().unwrap_or(parent);
        let diagnostic = match (&parent.kind, step) {
            _ if let Some(ty) = parent.step(step) => return ty,
            (Kind::Struct(fields), Step::Key(key)) => {
                self.checked.selects_unseen_fields |= fields.is_partial;
                self.unknown_field(key, span, fields, root)
            }
            (Kind::Array(_), Step::Key(key)) => mismatch(format!("this is an array, so it has no field `{key}`"))
                .with_help("`iterate` takes every element, and `[0]` the first")
                .with_fix("Take the first element", vec![Edit::insert(span.start, "[0].")]),
            (Kind::Varied(_), _) => mismatch(format!("the type here varies: it is {}", parent.noun()))
                .with_help("a field whose type varies can only be copied or cast"),
            (_, Step::Key(key)) => mismatch(format!("this is {}, so it has no field `{key}`", parent.noun())),
            (_, Step::Index(_)) => mismatch(format!("an index needs an array, and this is {}", parent.noun())),
        };
        self.report(diagnostic);
        Type::default()
    }

    fn unknown_field(&self, key: &str, span: Span, fields: &Fields, root: Option<Root>) -> Diagnostic {
        let table = &self.checked.draft;
        let attributes = table.attributes.iter().map(|attribute| attribute.name.as_str());
        let known = fields.names().chain(attributes.filter(|_| root == Some(Root::Record)));
        let mut diagnostic = Diagnostic::new(Code::UnknownField, span, format!("there is no field `{key}`"));
        if fields.is_partial {
            diagnostic.severity = Severity::Warning;
            diagnostic.message.push_str(" in the sample of the source");
        }
        let is_in_record =
            self.attribute(key).is_some() || table.record.fields().is_some_and(|record| record.get(key).is_some());
        if root == Some(Root::Element) && is_in_record {
            return diagnostic
                .with_help(format!("paths start at the element here, and `t\"$.{key}\"` starts at the record"))
                .with_fix("Start at the record", vec![Edit::insert(span.start, "$.")]);
        }
        if root == Some(Root::Record) && self.is_defined_later(key, span) {
            return diagnostic.with_help(format!("the attribute `{key}` can be selected only after its definition"));
        }
        if let Some((array, index)) = key.split_once('[').filter(|(array, _)| known.clone().any(|name| name == *array))
        {
            return diagnostic.with_near(Some(format!("{array}.[{index}")));
        }
        let near = names::nearest(key, known.clone());
        let dotted = known.clone().find(|name| name.strip_prefix(key).is_some_and(|rest| rest.starts_with('.')));
        let mut shown: Vec<String> = known.take(NAMES_SHOWN + 1).map(|name| format!("`{name}`")).collect();
        if let Some(last) = shown.get_mut(NAMES_SHOWN) {
            *last = "more".into();
        }
        match (near, dotted) {
            (_, Some(name)) => diagnostic.with_help(format!("a key with a dot goes in single quotes: `'{name}'`")),
            (None, _) if !shown.is_empty() => {
                diagnostic.with_help(format!("the fields are {}", names::listed(shown, "and")))
            }
            _ => diagnostic.with_near(near.map(|near| Step::Key(near.into()).to_string())),
        }
    }

    fn is_defined_later(&self, key: &str, span: Span) -> bool {
        let mut later = self.file.statements.iter().filter(|statement| statement.span.start > span.start);
        later.any(|statement| matches!(&statement.kind, StatementKind::Attribute { name, .. } if name.text == key))
    }
}
