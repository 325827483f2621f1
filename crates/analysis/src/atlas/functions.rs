//! Calls of scalar and table functions.

use exl_model::atlas::{BUILTINS, Builtin, BuiltinInfo, Expr, Function, Op, Type};
use exl_model::condition::Comparison;
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::function::{Binary, Unary};
use exl_model::names;
use exl_syntax::atlas::ast::{Arguments, Call, Label};
use exl_syntax::atlas::tokens::written;

use super::{Checker, folded, types};

impl Checker<'_> {
    pub(super) fn arguments(&mut self, call: &Call) -> Vec<(Expr, Span)> {
        match &call.arguments {
            Arguments::Values { values, .. } => values.iter().map(|value| (self.expr(value), value.span)).collect(),
            Arguments::Query(query) => vec![(self.scalar_subquery(query), query.span)],
            Arguments::Star => vec![],
        }
    }

    pub(super) fn has_arguments(&mut self, call: &Call, are_right: bool, signature: &str) -> bool {
        if !are_right {
            let message = format!("`{}` is called as in `{signature}`", call.function.text);
            self.error(Code::BadArgument, call.function.span, message);
        }
        are_right
    }

    /// The arguments of a routine, in the types of its parameters.
    pub(super) fn passed(&mut self, call: &Call, routine: usize, given: Vec<(Expr, Span)>) -> Option<Vec<Expr>> {
        self.symbols.refer(call.function.span, Some(self.signatures[routine].symbol));
        self.current.effects.calls.insert(routine);
        let own = &self.program.routines[routine];
        let (signature, parameters) =
            (format!("{}{}", own.name, super::symbols::listed(&own.parameters)), own.parameters.clone());
        self.has_arguments(call, given.len() == parameters.len(), &signature).then(|| {
            given
                .into_iter()
                .zip(&parameters)
                .map(|((value, span), parameter)| self.stored(value, parameter, span))
                .collect()
        })
    }

    pub(super) fn function_call(&mut self, call: &Call) -> Option<(usize, Vec<Expr>)> {
        let given = self.arguments(call);
        match self.routines.get(&folded(&call.function.text)).map(|versions| versions[0]) {
            Some(None) => {}
            Some(Some(routine)) if self.program.routines[routine].is_function => {
                return Some((routine, self.passed(call, routine, given)?));
            }
            _ if self.is_aggregate(call) || BuiltinInfo::named(&call.function.text).is_some() => {
                let message = format!("`{}` is not a table function", call.function.text);
                self.error(Code::BadArgument, call.function.span, message);
            }
            _ => self.unknown_function(&call.function),
        }
        None
    }

    fn unknown_function(&mut self, name: &Label) {
        let own = self.program.routines.iter().map(|routine| routine.name.as_str());
        let near = names::nearest(&name.text, own.chain(BUILTINS.iter().map(|info| info.name)));
        let error = Diagnostic::new(Code::UnknownName, name.span, format!("there is no function `{}`", name.text));
        self.report(error.with_near(near.map(written)));
    }

    pub(super) fn call(&mut self, call: &Call, span: Span) -> Expr {
        if self.is_aggregate(call) {
            let outputs = self.aggregate(call, span);
            return self.only(outputs, call);
        }
        if let Arguments::Query(query) = &call.arguments
            && let Some(value) = self.aggregate_of_query(call, query, span)
        {
            return value;
        }
        let name = &call.function;
        if let Some(info @ BuiltinInfo { builtin: Builtin::Function(function), .. }) = BuiltinInfo::named(&name.text) {
            let given = self.arguments(call);
            let is_plain = !matches!(call.arguments, Arguments::Values { is_distinct: true, .. });
            let are_right = self.has_arguments(call, is_plain && info.takes(given.len()), &info.signature());
            return if are_right { self.function(*function, given) } else { Expr::null() };
        }
        // It may be a misspelt aggregate, whose columns need not be keys.
        let groups = self.scope().groups.take();
        self.arguments(call);
        self.scope().groups = groups;
        match self.routines.get(&folded(&name.text)).map(|versions| versions[0]) {
            Some(None) => {}
            Some(Some(routine)) => {
                self.symbols.refer(name.span, Some(self.signatures[routine].symbol));
                let error = Diagnostic::new(
                    Code::BadArgument,
                    name.span,
                    format!("`{}` gives a table, not a value", name.text),
                );
                self.report(error.with_help(format!("it is read as in `FROM TABLE({}(…)) AS r`", name.text)));
            }
            None => self.unknown_function(name),
        }
        Expr::null()
    }

    /// A built-in function of the right number of arguments.
    pub(super) fn function(&mut self, function: Function, mut given: Vec<(Expr, Span)>) -> Expr {
        let (operands, ty) = match function {
            Function::Unary(unary) => {
                let (value, span) = given.remove(0);
                let value = self.number(value, span);
                match (unary, value.ty) {
                    (Unary::Floor | Unary::Ceil, Type::Int) => return value,
                    (Unary::Abs | Unary::Negate, ty) => (vec![value], ty),
                    _ => (vec![types::converted(value, Type::Real)], Type::Real),
                }
            }
            Function::Binary(binary) => {
                if binary == Binary::Round && given.len() == 1 {
                    given.push((Expr::leaf(Op::Int(0), Type::Int), given[0].1));
                }
                let real = |(value, span)| types::converted(self.number(value, span), Type::Real);
                (given.into_iter().map(real).collect(), Type::Real)
            }
            Function::Least | Function::Greatest | Function::Coalesce => self.unified(given),
            Function::Nullif => {
                let ((other, span), (value, _)) = (given.remove(1), given.remove(0));
                let (ty, copy) = (value.ty, self.repeated(&value, span));
                let is_equal = self.compare(Comparison::Equal, copy, other, span);
                return Expr::new(Op::Case, vec![is_equal, Expr::null(), value], ty);
            }
            Function::Concatenate => {
                (given.into_iter().map(|(value, _)| types::converted(value, Type::Text)).collect(), Type::Text)
            }
            Function::Upper
            | Function::Lower
            | Function::Trim
            | Function::Length
            | Function::Like
            | Function::Substr => {
                let operand = |(position, (value, span)): (usize, (Expr, Span))| match function {
                    Function::Substr if position > 0 => types::converted(self.number(value, span), Type::Int),
                    _ => self.text_operand(value, span),
                };
                let ty = if matches!(function, Function::Length | Function::Like) { Type::Int } else { Type::Text };
                (given.into_iter().enumerate().map(operand).collect(), ty)
            }
        };
        Expr::new(Op::Function(function), operands, ty)
    }
}
