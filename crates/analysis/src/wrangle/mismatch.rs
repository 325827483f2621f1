//! What operators want of their operands, and the casts that would give it to them.

use exl_model::date_pattern::DatePattern;
use exl_model::diagnostic::{Code, Diagnostic, Edit, Span};
use exl_model::wrangle::{Kind, NodeId, Type, selector};
use exl_model::{Name, names};
use exl_syntax::wrangle::ast::{ExprId, ExprKind};

use super::Checker;

/// A checked expression, with its place in the text.
#[derive(Clone)]
pub struct Operand {
    pub expr: ExprId,
    pub span: Span,
    pub node: NodeId,
    pub ty: Type,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Want {
    Number,
    NumberOrTime,
    Int,
    Text,
    Boolean,
    Scalar,
    Array,
    Struct,
}

impl Want {
    pub fn is_met_by(self, ty: &Type) -> bool {
        ty.is_open()
            || match self {
                Want::Number => ty.is_number(),
                Want::NumberOrTime => ty.is_number() || ty.is_time(),
                Want::Int => ty.kind == Kind::Int,
                Want::Text => ty.kind == Kind::String,
                Want::Boolean => ty.kind == Kind::Boolean,
                Want::Scalar => ty.is_scalar(),
                Want::Array => ty.element().is_some(),
                Want::Struct => ty.fields().is_some() || ty.struct_variant().is_some(),
            }
    }

    fn noun(self) -> &'static str {
        match self {
            Want::Number => "a number",
            Want::NumberOrTime => "a number or a date",
            Want::Int => "an int",
            Want::Text => "a string",
            Want::Boolean => "a boolean",
            Want::Scalar => "a single value of one type",
            Want::Array => "an array",
            Want::Struct => "a struct",
        }
    }

    /// The calls that would turn this type into the wanted one.
    fn casts(self, ty: &Type) -> Vec<String> {
        let are_whole = !ty.examples.is_empty() && ty.examples.iter().all(|text| text.trim().parse::<i64>().is_ok());
        match (self, &ty.kind) {
            (Want::Array, Kind::Struct(_)) => vec!["entries".into()],
            (Want::Number | Want::Int, Kind::Array(_)) => vec!["count".into()],
            (Want::Array | Want::Struct, _) | (_, Kind::Array(_) | Kind::Struct(_)) => vec![],
            (Want::Text | Want::Scalar, _) => vec!["toString".into()],
            (_, Kind::Date | Kind::Timestamp) => vec![],
            (Want::Boolean, _) => vec!["toBoolean".into()],
            (Want::NumberOrTime, _) if !are_whole && !date_casts(ty).is_empty() => date_casts(ty),
            _ if are_whole || self == Want::Int => vec!["toInt".into()],
            _ => vec!["toDouble".into()],
        }
    }
}

/// The date patterns that read the type's examples.
pub fn fitting_patterns(ty: &Type) -> Vec<DatePattern> {
    let examples: Vec<&str> = ty.examples.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).collect();
    DatePattern::fitting(&examples)
}

/// The same, as they are written in a program.
pub(super) fn quoted_patterns(ty: &Type) -> Vec<String> {
    fitting_patterns(ty).iter().map(|pattern| names::quoted(pattern.text())).collect()
}

fn date_casts(ty: &Type) -> Vec<String> {
    quoted_patterns(ty).iter().map(|pattern| format!("toDate({pattern})")).collect()
}

/// The type in a sentence, with a value from the data if there is one.
fn described(ty: &Type) -> String {
    match (&ty.kind, ty.examples.first().map(Name::as_str)) {
        (Kind::Varied(_), _) => format!("varies: it is {}", ty.noun()),
        (Kind::String, Some(example)) => format!("is a string, such as {}", names::quoted(example)),
        _ => format!("is {}", ty.noun()),
    }
}

impl Checker<'_> {
    pub(super) fn expect(&mut self, operand: &Operand, want: Want, user: &str) -> bool {
        if want.is_met_by(&operand.ty) {
            return true;
        }
        let message =
            format!("`{user}` needs {}, and {} {}", want.noun(), self.subject(operand), described(&operand.ty));
        let error = Diagnostic::new(Code::TypeMismatch, operand.span, message);
        self.report(self.with_casts(error, operand, want.casts(&operand.ty)));
        false
    }

    /// The type of the operand's elements, if it is an array of what is wanted.
    pub(super) fn elements(&mut self, array: &Operand, want: Want, user: &str) -> Option<Type> {
        self.expect(array, Want::Array, user);
        let element = array.ty.element()?;
        if want.is_met_by(&element) {
            return Some(element);
        }
        let (subject, found) = (self.subject(array), described(&element));
        let message = format!("`{user}` needs each element to be {}, and in {subject} each {found}", want.noun());
        let error = want.casts(&element).iter().fold(
            Diagnostic::new(Code::TypeMismatch, array.span, message),
            |error, cast| {
                let edits = vec![
                    Edit::insert(array.span.start, "("),
                    Edit::insert(array.span.end, format!(" iterate t\".\" -> {cast})")),
                ];
                error.with_fix(format!("Apply `{cast}` to each element"), edits)
            },
        );
        self.report(error);
        None
    }

    /// The type of a place that holds either operand.
    pub(super) fn common(&mut self, left: &Operand, right: &Operand, user: &str) -> Option<Type> {
        if left.ty.agrees_with(&right.ty) {
            return Some(left.ty.merge(&right.ty));
        }
        let (ours, theirs) = match left.ty.noun() == right.ty.noun() {
            true => (format!("`{}`", left.ty), format!("`{}`", right.ty)),
            false => (left.ty.noun(), right.ty.noun()),
        };
        let (text, other) = if left.ty.kind == Kind::String { (left, right) } else { (right, left) };
        let message = format!("`{user}` needs values of one type, and has {ours} and {theirs}");
        let error = Diagnostic::new(Code::TypeMismatch, right.span, message);
        self.report(match &other.ty {
            _ if text.ty.kind != Kind::String => error,
            _ if matches!(self.file[text.expr].kind, ExprKind::Literal(_)) => {
                self.with_casts(error, other, vec!["toString".into()])
            }
            ty if ty.is_time() => self.with_casts(error, text, date_casts(&text.ty)),
            ty if ty.is_number() => self.with_casts(error, text, Want::Number.casts(&text.ty)),
            ty if ty.kind == Kind::Boolean => self.with_casts(error, text, Want::Boolean.casts(&text.ty)),
            _ => error,
        });
        None
    }

    fn with_casts(&self, error: Diagnostic, operand: &Operand, casts: Vec<String>) -> Diagnostic {
        use ExprKind::{Call, Literal, Parenthesized, Select};
        let is_tight = matches!(self.file[operand.expr].kind, Select(_) | Literal(_) | Parenthesized(_) | Call(_));
        let Span { start, end } = operand.span;
        casts.iter().fold(error, |mut error, cast| {
            let edits = match is_tight {
                true => vec![Edit::insert(end, format!(" -> {cast}"))],
                false => vec![Edit::insert(start, "("), Edit::insert(end, format!(") -> {cast}"))],
            };
            error.help.get_or_insert_with(|| format!("add `-> {cast}`"));
            error.with_fix(format!("Add `-> {cast}`"), edits)
        })
    }

    fn subject(&self, operand: &Operand) -> String {
        match &self.file[operand.expr].kind {
            ExprKind::Select(selected) => selector(&selected.path()),
            _ => "this".into(),
        }
    }
}
