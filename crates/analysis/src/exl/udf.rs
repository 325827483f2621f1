//! Calls of user functions.

use std::sync::Arc;

use exl_model::diagnostic::{Code, Diagnostic, Edit, Namespace, Place};
use exl_model::expr::{Aggregate, NodeId, Op};
use exl_model::udf::{Form, UserFunction};
use exl_syntax::ast::{Call, Role};

use super::checker::{At, Checker};

impl<'db> Checker<'db> {
    pub fn user_call(&mut self, at: At<'db>, call: &'db Call, function: &Arc<UserFunction>) -> Option<NodeId> {
        if let Some(error) = misuse(at, call, function) {
            self.skim_arguments::<()>(at, call);
            let place = Place::Definition(Namespace::Function, function.name.clone());
            return self.report(at.frame, error.with_related(place, "it is defined here"));
        }
        let (operand, groups) = (at.to(call.arguments[0].value), &call.arguments[1..]);
        if function.form == Form::Aggregate {
            return self.aggregate(at, Some(Aggregate::User(function.clone())), &[operand], groups);
        }
        let (node, groups) = self.within_groups(at, &function.name, operand, groups)?;
        if function.form == Form::Series {
            let help = "a series is a cube's values along its only time dimension";
            self.time_dimension((operand, node), &function.name, help)?;
        }
        Some(self.add(at, Op::User { function: function.clone(), groups }, vec![node], self.dims(node)))
    }
}

fn misuse(at: At, call: &Call, function: &UserFunction) -> Option<Diagnostic> {
    let name = &function.name;
    let mismatch = |fault: String| {
        let error = Diagnostic::new(Code::TypeMismatch, call.function.span, fault + ", and a cube holds numbers");
        Some(error.with_help("call it in a wrangle file"))
    };
    if function.takes_text() {
        return mismatch(format!("`{name}` takes a string"));
    }
    if !function.returns.is_measure() {
        return mismatch(format!("`{name}` returns `{}`", function.returns.name()));
    }
    let message = format!("`{name}` is called as `{name}({})`", function.exl_parameters().join(", "));
    let error = Diagnostic::new(Code::BadArgument, at.span(), message);
    match &call.arguments[..] {
        [operand] if operand.is_plain() => None,
        [operand, next, ..] if operand.is_plain() && function.takes_groups() => match next.role {
            Role::GroupBy | Role::GroupExcept => None,
            Role::Plain => Some(error.with_fix("Add `group by`", vec![Edit::insert(next.span.start, "group by ")])),
            _ => Some(error),
        },
        _ => Some(error),
    }
}
