//! `def`s, and their expansion at each call.

use std::sync::Arc;

use exl_model::diagnostic::{Code, Diagnostic, Namespace, Place};
use exl_model::limits;
use exl_model::operator::{self, Builtin, Class};
use exl_syntax::ast::{Argument, Call, ExprId, ExprKind, Ident, StatementKind};

use super::Product;
use super::checker::{At, Binding, Checker, Frame};
use super::statements::redefined_builtin;
use super::values::{Keys, Value};
use crate::annotations::Symbol;
use crate::meaning::{Def, Gives, Meaning};

impl<'db> Checker<'db> {
    /// The body is checked here only as far as it can be without arguments. Each call checks it whole.
    pub fn definition(&mut self, name: &Ident, parameters: &'db [Ident], body: ExprId) -> (Meaning, Option<Product>) {
        let repeated = parameters
            .iter()
            .enumerate()
            .find(|(index, own)| parameters[..*index].iter().any(|earlier| earlier.name == own.name));
        for parameter in parameters {
            self.note(0, parameter.span, || Symbol::Local(parameter.name.clone()));
        }
        self.frames[0].bindings =
            parameters.iter().map(|parameter| Binding { parameter, argument: None, is_used: false }).collect();
        let body = self.own(body);
        let gives = self.gives(body);
        match gives {
            Gives::Condition => self.skim(body),
            Gives::Cube | Gives::Key => drop(self.value(body, &Keys::NONE)),
        }
        let error = match repeated {
            Some((_, twin)) => Some(Diagnostic::new(
                Code::DuplicateDefinition,
                twin.span,
                format!("two parameters are called `{}`", twin.name),
            )),
            None => redefined_builtin(name),
        };
        if let Some(error) = error {
            self.diagnostics = vec![error];
            return (Meaning::Unknown, None);
        }
        let statement = self.subject.statement;
        let operators = statement
            .exprs
            .iter()
            .filter(|expr| !matches!(expr.kind, ExprKind::Tuple(_)) && !expr.kind.children().is_empty());
        let own_size = operators.count();
        let size = self.expanded.saturating_add(own_size);
        let operands = self.operands_among(parameters, body);
        let def =
            Def { statement: statement.clone(), links: self.subject.links.clone(), own_size, size, gives, operands };
        (Meaning::Def(Arc::new(def)), Some(Product::Nothing))
    }

    fn gives(&self, body: At<'db>) -> Gives {
        let call = match body.unbracketed().kind() {
            ExprKind::Call(call) => call,
            other => return if other.is_condition() { Gives::Condition } else { Gives::Cube },
        };
        match (operator::find(&call.function.name), self.meaning(0, Namespace::Function, &call.function.name)) {
            (Some(operator), _) if operator.builtin == Builtin::Defined => Gives::Condition,
            (Some(operator), _) if operator.class() == Class::Key => Gives::Key,
            (None, Meaning::Def(inner)) => inner.gives,
            (None, Meaning::Mapping(_)) => Gives::Key,
            _ => Gives::Cube,
        }
    }

    /// The positions of the parameters that the body is sure to take as the operand of an operator.
    fn operands_among(&self, parameters: &[Ident], body: At<'db>) -> Vec<usize> {
        let (mut found, mut pending) = (Vec::new(), self.sure_operands(body));
        while let Some(id) = pending.pop() {
            match body.to(id).unbracketed().kind() {
                ExprKind::Name(name) => found.extend(parameters.iter().position(|own| own.name == *name)),
                _ => pending.extend(self.sure_operands(body.to(id))),
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn sure_operands(&self, at: At<'db>) -> Vec<ExprId> {
        let call = match at.unbracketed().kind() {
            ExprKind::Call(call) => call,
            ExprKind::If { then, otherwise, .. } => return vec![*then, *otherwise],
            arithmetic @ (ExprKind::Arithmetic(..) | ExprKind::Negate(_)) => return arithmetic.children(),
            _ => return Vec::new(),
        };
        let name = &call.function.name;
        let positions = match (operator::find(name), self.meaning(0, Namespace::Function, name)) {
            (Some(operator), _) if operator.class() != Class::Key => &[0][..],
            (None, Meaning::Def(inner)) => &inner.operands,
            _ => &[],
        };
        positions.iter().filter_map(|position| Some(call.arguments.get(*position)?.value)).collect()
    }

    /// An argument is otherwise evaluated where the body uses it, so that `f(f(X))` would nest the one body in the
    /// other, and `def`s of that form would need a stack as deep as their operators are many.
    pub fn body_value(&mut self, def: &Def, body: At<'db>, keys: &Keys) -> Option<Value> {
        if keys.dims.is_none() && !keys.is_partial {
            for position in &def.operands {
                let argument = self.frames[body.frame].bindings[*position].argument?;
                if !matches!(argument.kind(), ExprKind::Name(_)) {
                    self.remembered_value(argument, keys);
                }
            }
        }
        self.value(body, keys)
    }

    /// Checks a `def`'s body with the call's arguments.
    pub fn expand<T>(
        &mut self,
        at: At<'db>,
        call: &'db Call,
        def: &'db Def,
        check: impl FnOnce(&mut Self, At<'db>) -> Option<T>,
    ) -> Option<T> {
        let StatementKind::Def { name, parameters, body } = &def.statement.kind else { return None };
        let is_plain = call.arguments.iter().all(Argument::is_plain);
        if !is_plain || call.arguments.len() != parameters.len() {
            let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
            let message = format!("`{0}` is called as `{0}({1})`", name.name, names.join(", "));
            let place = Place::Definition(Namespace::Function, name.name.clone());
            self.skim_arguments::<()>(at, call);
            let error = Diagnostic::new(Code::BadArgument, at.span(), message);
            return self.report(at.frame, error.with_related(place, "it is defined here"));
        }
        if at.frame == 0 {
            self.expanded = self.expanded.saturating_add(def.size);
        }
        if matches!(self.subject.statement.kind, StatementKind::Def { .. }) {
            return self.skim_arguments(at, call);
        }
        self.entered += def.own_size;
        if self.expanded.max(self.entered) > limits::OPERATORS {
            return self.too_many_operators(at);
        }
        let bind = |(parameter, argument): (_, &Argument)| Binding {
            parameter,
            argument: Some(at.to(argument.value)),
            is_used: false,
        };
        let bindings = parameters.iter().zip(&call.arguments).map(bind).collect();
        let frame = self.frames.len();
        self.frames.push(Frame { links: &def.links, bindings, call: Some((self.shown_span(at), &name.name)) });
        let value = check(self, At { statement: &def.statement, frame, id: *body });
        let unused = self.frames[frame].bindings.iter().filter(|binding| !binding.is_used);
        for argument in unused.filter_map(|binding| binding.argument).collect::<Vec<_>>() {
            self.skim(argument);
        }
        value
    }

    pub fn too_many_operators<T>(&mut self, at: At<'db>) -> Option<T> {
        if self.diagnostics.iter().any(|earlier| earlier.code == Code::Limit) {
            return None;
        }
        self.fail(at, Code::Limit, "this statement has more than 1,000,000 operators after expanding its `def`s")
    }
}
