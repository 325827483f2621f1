//! Calls of user functions.

use std::sync::Arc;

use exl_model::Name;
use exl_model::diagnostic::{Code, Diagnostic, Namespace, Place};
use exl_model::udf::{Form, UserFunction};
use exl_model::wrangle::{FunctionInfo, Kind, NodeId, Op, Type};
use exl_syntax::wrangle::ast::{Call, File};

use super::Checker;
use super::mismatch::{Operand, Want};
use crate::meaning::Meaning;

/// The names that a file calls and that are not built in, sorted.
pub fn called(file: &File) -> Vec<Name> {
    let calls = file.calls().map(|call| call.function.text.clone());
    let mut names: Vec<Name> = calls.filter(|name| FunctionInfo::named(name).is_none()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

impl Checker<'_> {
    /// What a called name means, if it is a user function's.
    pub(super) fn user_meaning(&self, name: &str) -> Option<Meaning> {
        let (_, meaning) = self.checked.functions.iter().find(|(known, _)| known == name)?;
        matches!(meaning, Meaning::Function(_) | Meaning::Unknown).then(|| meaning.clone())
    }

    pub(super) fn user_call(&mut self, call: &Call, meaning: Meaning) -> Option<NodeId> {
        let operands: Vec<Operand> = call.arguments.iter().map(|argument| self.operand(argument.value)).collect();
        let Meaning::Function(function) = meaning else {
            self.calls_broken_function = true;
            return None;
        };
        if let Some(error) = misuse(call, &function) {
            let place = Place::Definition(Namespace::Function, function.name.clone());
            self.report(error.with_related(place, "it is defined here"));
            return None;
        }
        let (argument, ty) = match function.form {
            Form::Aggregate => (self.aggregated(&function, &operands)?, function.returns.ty()),
            _ if function.lists_duplicates() => self.labelled(&function, &operands)?,
            _ => {
                let is_sound = wanted(&function).is_none_or(|want| self.expect(&operands[0], want, &function.name));
                (is_sound.then_some(operands[0].node)?, function.returns.ty())
            }
        };
        Some(self.node(Op::User(function, argument), ty.optional_if(true)))
    }

    /// An array, or several arguments as the elements of one.
    fn aggregated(&mut self, function: &UserFunction, operands: &[Operand]) -> Option<NodeId> {
        let mut array = operands[0].clone();
        if operands.len() > 1 {
            let (op, ty) = self.array(operands, &function.name)?;
            array = Operand { node: self.node(op, ty.clone()), ty, ..array };
        }
        match wanted(function) {
            Some(want) => self.elements(&array, want, &function.name).map(|_| array.node),
            None => self.expect(&array, Want::Array, &function.name).then_some(array.node),
        }
    }

    /// The pair of a text and its label, and the type of the list of its duplicates.
    fn labelled(&mut self, function: &Arc<UserFunction>, operands: &[Operand]) -> Option<(NodeId, Type)> {
        let (text, label) = (&operands[0], operands.get(1));
        self.expect(text, Want::Text, &function.name).then_some(())?;
        let pair = self.node(Op::Array(operands.iter().map(|operand| operand.node).collect()), Type::default());
        let fields = [("of".into(), label.unwrap_or(text).ty.clone()), ("similarity".into(), Kind::Double.into())];
        Some((pair, Type::array(Type::record(fields))))
    }
}

/// A script takes any value.
fn wanted(function: &UserFunction) -> Option<Want> {
    function.script().is_none().then_some(if function.takes_text() { Want::Text } else { Want::Number })
}

fn misuse(call: &Call, function: &UserFunction) -> Option<Diagnostic> {
    let (name, parameters) = (&function.name, function.wrangle_parameters());
    let bad = |message: String| Diagnostic::new(Code::BadArgument, call.function.span, message);
    if function.form == Form::Series {
        let error = bad(format!("`{name}` works on the series of a cube"));
        return Some(error.with_help("call it in an EXL file, on a cube that reads this table"));
    }
    let most = if function.form == Form::Aggregate { usize::MAX } else { parameters.len() };
    let is_labelled = call.arguments.iter().any(|argument| argument.name.is_some());
    if !is_labelled && (1..=most).contains(&call.arguments.len()) {
        return None;
    }
    let error = bad(format!("`{name}` is called as `{name}({})`", parameters.join(", ")));
    let takes_struct = function.script().is_some() && function.form == Form::Map;
    Some(if takes_struct { error.with_help("to give it several values, put them in a `struct(…)`") } else { error })
}
