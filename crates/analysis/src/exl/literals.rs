//! Values that must be known before a run: literals, constants and parameters.

use std::ops::RangeInclusive;

use exl_model::diagnostic::{Code, Diagnostic, Edit, Namespace};
use exl_model::function::Binary;
use exl_model::period::{Frequency, Period};
use exl_model::schema::{DimType, Member};
use exl_model::{Name, names};
use exl_syntax::ast::{ExprKind, StatementKind};
use exl_syntax::lexer;

use super::checker::{At, Checker};
use super::values::{Keys, Value, as_text};
use crate::annotations::Expectation;
use crate::meaning::{Literal, Meaning};

/// The whole numbers that a float holds exactly.
const EXACT: f64 = 9_007_199_254_740_992.0;

pub(super) fn whole(value: &Value) -> Option<i64> {
    match value {
        Value::Member(Member::Int(whole)) => Some(*whole),
        _ => value
            .as_number()
            .filter(|number| number.fract() == 0.0 && number.abs() <= EXACT)
            .map(|number| number as i64),
    }
}

/// The member of this type that a literal stands for.
pub(super) fn member_of(value: &Value, ty: DimType) -> Option<Member> {
    let member = match (value, ty) {
        (Value::Member(member), _) if member.ty() == ty => member.clone(),
        (Value::Member(Member::Text(text)), DimType::Time(_)) => Member::Period(Period::parse(text)?),
        (_, DimType::Time(Frequency::Year)) => Member::Period(Period::from_number(Frequency::Year, whole(value)?, 1)?),
        (_, DimType::Int) => Member::Int(whole(value)?),
        _ => return None,
    };
    (member.ty() == ty).then_some(member)
}

/// A value from the command line, for a parameter of a dimension type or else a number.
pub(crate) fn parameter_value(text: &str, ty: Option<DimType>) -> Result<Literal, String> {
    let value = match ty {
        None => text.trim().parse().ok().filter(|number: &f64| number.is_finite()).map(Literal::Number),
        Some(DimType::Int) => text.trim().parse().ok().map(Member::Int).map(Literal::Member),
        Some(ty) => member_of(&Value::Member(Member::Text(lexer::normalized(text.trim()))), ty).map(Literal::Member),
    };
    value.ok_or_else(|| match ty {
        Some(DimType::Time(frequency)) => {
            format!("`{text}` is not a {}, such as {}", frequency.name(), frequency.example())
        }
        Some(_) => format!("`{text}` is not a whole number"),
        None => format!("`{text}` is not a number"),
    })
}

impl<'db> Checker<'db> {
    /// `what` names the argument in a message.
    pub fn number(&mut self, at: At<'db>, what: &str) -> Option<f64> {
        let value = self.value(at, &Keys::NONE)?;
        value.as_number().or_else(|| {
            let message =
                format!("{what} must be a constant number, but {} is {}", self.describe(at), value.kind_name());
            self.fail(at, Code::TypeMismatch, message)
        })
    }

    pub fn whole_number(&mut self, at: At<'db>, what: &str, allowed: RangeInclusive<i64>) -> Option<i64> {
        let number = self.number(at, what)?;
        match whole(&Value::Number(number)) {
            Some(whole) if allowed.contains(&whole) => Some(whole),
            _ if self.is_unset(at) => Some(1.clamp(*allowed.start(), *allowed.end())),
            None => self.fail(at, Code::BadArgument, format!("{what} must be a whole number, not {number}")),
            Some(whole) if whole < *allowed.start() => {
                self.fail(at, Code::BadArgument, format!("{what} must be at least {}", allowed.start()))
            }
            Some(_) => self.fail(at, Code::BadArgument, format!("{what} must be at most {}", allowed.end())),
        }
    }

    pub fn count(&mut self, at: At<'db>, what: &str, least: u32) -> Option<u32> {
        self.whole_number(at, what, least.into()..=i32::MAX.into()).map(|count| count as u32)
    }

    pub fn flag(&mut self, at: At<'db>) -> Option<bool> {
        self.expect(at, || Expectation::Words(&["true", "false"]));
        let at = self.resolve(at)?;
        match at.kind() {
            ExprKind::Name(word) if word.eq_ignore_ascii_case("true") => Some(true),
            ExprKind::Name(word) if word.eq_ignore_ascii_case("false") => Some(false),
            _ => self.fail(at, Code::TypeMismatch, "this option is `true` or `false`"),
        }
    }

    pub fn member(&mut self, at: At<'db>, ty: DimType) -> Option<Member> {
        self.refuse_bare_period(at, ty)?;
        let value = self.literal(at)?;
        self.as_member(at, &value, ty)
    }

    /// A value at a place where an unknown name is most likely a text without its quotes.
    pub fn literal(&mut self, at: At<'db>) -> Option<Value> {
        match at.kind() {
            ExprKind::Name(name) if at.frame == 0 && self.is_undefined(at, name) => {
                self.refer(0, at.span(), Namespace::Cube, name);
                let error = Diagnostic::new(Code::UnknownName, at.span(), format!("there is no parameter `{name}`"));
                self.report(0, as_text(error, name))
            }
            _ => self.value(at, &Keys::NONE),
        }
    }

    fn is_undefined(&self, at: At<'db>, name: &Name) -> bool {
        *self.meaning(at.frame, Namespace::Cube, name) == Meaning::Undefined
            && self.frames[at.frame].bindings.iter().all(|binding| binding.parameter.name != *name)
    }

    /// Without its quotes, `2020-01` is a subtraction.
    pub fn refuse_bare_period(&mut self, at: At<'db>, ty: DimType) -> Option<()> {
        let is_subtraction = matches!(at.kind(), ExprKind::Arithmetic(Binary::Subtract, ..));
        if at.frame != 0 || !is_subtraction || ty.frequency().is_none_or(|own| own == Frequency::Year) {
            return Some(());
        }
        let Some(period) = Period::parse(&self.label(at).replace(' ', "")) else { return Some(()) };
        let quoted = names::quoted(&period.to_string());
        let error = Diagnostic::new(Code::TypeMismatch, at.span(), "a period goes in double quotes");
        self.report(0, error.with_fix(format!("Change to `{quoted}`"), vec![Edit::replace(at.span(), quoted)]))
    }

    pub fn as_member(&mut self, at: At<'db>, value: &Value, ty: DimType) -> Option<Member> {
        if let Some(member) = member_of(value, ty) {
            return Some(member);
        }
        // Any text may turn out to be a period, and any number a year or a whole one.
        let may_fit = match (value, ty) {
            (Value::Member(Member::Text(_)), DimType::Time(_)) => true,
            (_, DimType::Int | DimType::Time(Frequency::Year)) => value.as_number().is_some(),
            _ => false,
        };
        if may_fit && self.is_unset(at) {
            return Some(stand_in(ty));
        }
        let needed = match ty {
            DimType::Text => "a text in double quotes".to_owned(),
            DimType::Int => "a whole number".to_owned(),
            DimType::Time(frequency) => format!("a {ty}, such as \"{}\"", frequency.example()),
        };
        let mut error =
            Diagnostic::new(Code::TypeMismatch, at.span(), format!("{} is not {needed}", self.describe(at)));
        if let Some((own, needed)) = period_of(value).map(|period| period.frequency).zip(ty.frequency())
            && own > needed
            && !matches!(at.statement.kind, StatementKind::Param { .. } | StatementKind::Declaration(_))
        {
            error = error.with_help(format!("to compare whole {0}s, roll the dimension up with `{0}(…)`", own.name()));
        }
        self.report(at.frame, error)
    }
}

/// A member of the right type, to check the users of a parameter that is not set.
pub(super) fn stand_in(ty: DimType) -> Member {
    match ty {
        DimType::Int => Member::Int(1),
        DimType::Text => Member::Text("".into()),
        DimType::Time(frequency) => {
            let ordinal = *Period::new(Frequency::Year, 5000).parts(frequency).start();
            Member::Period(Period::new(frequency, ordinal))
        }
    }
}

/// The period that a literal stands for, whatever its frequency.
pub(super) fn period_of(value: &Value) -> Option<Period> {
    match value {
        Value::Member(Member::Period(period)) => Some(*period),
        Value::Member(Member::Text(text)) => Period::parse(text),
        _ => Period::from_number(Frequency::Year, whole(value)?, 1),
    }
}
