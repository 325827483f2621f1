//! Functions of a key: roll-ups, mappings, `period_number`, `left` and `length`.

use exl_model::condition::KeyExpr;
use exl_model::diagnostic::{Code, Diagnostic, Namespace, Place};
use exl_model::operator::{self, Builtin};
use exl_model::period::Frequency;
use exl_model::schema::{DimType, Member};
use exl_syntax::ast::{Argument, Call, ExprKind};

use super::checker::{At, Checker, all_sound};
use super::literals::{member_of, period_of};
use super::values::{Keys, Value};
use crate::annotations::Expectation;
use crate::meaning::{MappingType, Meaning};

impl<'db> Checker<'db> {
    /// A dimension or a function of dimensions, where a bare name cannot be a cube.
    pub fn key(&mut self, at: At<'db>, keys: &Keys) -> Option<KeyExpr> {
        match self.key_or_literal(at, keys, false)? {
            Value::Key(key) => Some(key),
            other => {
                let message = format!("{} is {}, where a dimension is needed", self.describe(at), other.kind_name());
                self.fail(at, Code::TypeMismatch, message)
            }
        }
    }

    fn key_or_literal(&mut self, at: At<'db>, keys: &Keys, allows_parameter: bool) -> Option<Value> {
        let at = self.resolve(at)?;
        self.expect(at, || Expectation::Key(keys.dims.clone().unwrap_or_default()));
        let ExprKind::Name(name) = at.kind() else { return self.value(at, keys) };
        let is_dimension = keys.dims.as_ref().is_some_and(|dims| dims.named(name).is_some());
        let is_literal = || {
            let meaning = self.meaning(at.frame, Namespace::Cube, name);
            allows_parameter
                && matches!(
                    meaning,
                    Meaning::Parameter(_) | Meaning::Constant(_) | Meaning::UnsetConstant | Meaning::Unknown
                )
        };
        if is_dimension || is_literal() {
            return self.value(at, keys);
        }
        match &keys.dims {
            _ if keys.is_partial => {
                self.note_dimension(at, name, None);
                None
            }
            Some(dims) => self.unknown_dimension(at, name, dims),
            None => {
                let message = "a function of a dimension can only stand in a condition, or after `group by`";
                self.fail(at, Code::TypeMismatch, message)
            }
        }
    }

    /// A call of a built-in of the key class, whose arity is already checked, or of a mapping.
    pub fn key_function(&mut self, at: At<'db>, call: &'db Call, keys: &Keys) -> Option<Value> {
        let Some(operator) = operator::find(&call.function.name) else {
            let Meaning::Mapping(mapping) = self.meaning(at.frame, Namespace::Function, &call.function.name) else {
                return None;
            };
            return self.mapped(at, call, mapping, keys).map(Value::Key);
        };
        let operand = at.to(call.arguments[0].value);
        let value = self.key_or_literal(operand, keys, true);
        let (result, needed) = match operator.builtin {
            Builtin::RollUp(to) => (roll_up(value.as_ref()?, to), format!("a period finer than a {}", to.name())),
            Builtin::PeriodNumber => (period_number(value.as_ref()?), "a period".to_owned()),
            Builtin::Left => {
                let count = self.count(at.to(call.arguments[1].value), "the number of characters", 1);
                (left(value.as_ref()?, count?), "a text".to_owned())
            }
            _ => (length(value.as_ref()?), "a text".to_owned()),
        };
        result.or_else(|| {
            let message =
                format!("`{}` needs {needed}, but {} is {}", operator.name, self.describe(operand), value?.kind_name());
            self.fail(operand, Code::TypeMismatch, message)
        })
    }

    fn mapped(&mut self, at: At<'db>, call: &'db Call, mapping: &MappingType, keys: &Keys) -> Option<KeyExpr> {
        let name = &call.function.name;
        let error = |code, span, message: String| {
            let place = Place::Definition(Namespace::Function, name.clone());
            Diagnostic::new(code, span, message).with_related(place, "the mapping is declared here")
        };
        let is_plain = call.arguments.iter().all(Argument::is_plain);
        if !is_plain || call.arguments.len() != mapping.dims.len() {
            self.skim_arguments::<()>(at, call);
            return self
                .report(at.frame, error(Code::BadArgument, at.span(), format!("`{name}` takes {}", mapping.dims)));
        }
        let arguments = call.arguments.iter().zip(mapping.dims.iter()).map(|(argument, parameter)| {
            let argument = at.to(argument.value);
            let value = self.key_or_literal(argument, keys, true)?;
            match value {
                Value::Key(key) if key.ty() == parameter.ty => Some(key),
                _ => member_of(&value, parameter.ty).map(KeyExpr::Literal).or_else(|| {
                    let message = format!(
                        "`{name}` takes `{parameter}`, but {} is {}",
                        self.describe(argument),
                        value.kind_name()
                    );
                    self.report(at.frame, error(Code::TypeMismatch, argument.span(), message))
                }),
            }
        });
        let arguments = all_sound(arguments)?;
        Some(KeyExpr::Mapping { name: name.clone(), arguments, ty: mapping.ty })
    }
}

/// The key at a frequency that is no finer than its own.
pub(super) fn rolled_up(key: KeyExpr, to: Frequency) -> Option<KeyExpr> {
    let from = key.ty().frequency().filter(|from| *from <= to)?;
    Some(if from == to { key } else { KeyExpr::RollUp(to, Box::new(key)) })
}

fn roll_up(value: &Value, to: Frequency) -> Option<Value> {
    match value {
        Value::Key(key) => rolled_up(key.clone(), to).map(Value::Key),
        _ => period_of(value)
            .filter(|period| period.frequency <= to)
            .map(|period| Value::Member(Member::Period(period.roll_up(to)))),
    }
}

fn period_number(value: &Value) -> Option<Value> {
    match value {
        Value::Key(key) => key.ty().frequency().map(|_| Value::Key(KeyExpr::PeriodNumber(Box::new(key.clone())))),
        _ => period_of(value).map(|period| Value::Member(Member::Int(period.number()))),
    }
}

fn left(value: &Value, count: u32) -> Option<Value> {
    match value {
        Value::Key(key) if key.ty() == DimType::Text => Some(Value::Key(KeyExpr::Left(Box::new(key.clone()), count))),
        Value::Member(Member::Text(text)) => {
            Some(Value::Member(Member::Text(text.chars().take(count as usize).collect())))
        }
        _ => None,
    }
}

fn length(value: &Value) -> Option<Value> {
    match value {
        Value::Key(key) if key.ty() == DimType::Text => Some(Value::Key(KeyExpr::Length(Box::new(key.clone())))),
        Value::Member(Member::Text(text)) => Some(Value::Member(Member::Int(text.chars().count() as i64))),
        _ => None,
    }
}
