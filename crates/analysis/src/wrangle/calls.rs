//! The arguments and results of functions.

use exl_model::date_pattern::DatePattern;
use exl_model::diagnostic::{Code, Diagnostic, Edit, Span};
use exl_model::report::counted;
use exl_model::wrangle::{FUNCTIONS, Form, Function, FunctionInfo, Kind, Literal, NodeId, Op, Operator, Step, Type};
use exl_model::{Name, names};
use exl_syntax::wrangle::ast::{Call, ExprKind};

use super::Checker;
use super::expressions::{computed, difference};
use super::mismatch::{Operand, Want, quoted_patterns};

impl Checker<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Option<NodeId> {
        if let Some(meaning) = self.user_meaning(&call.function.text) {
            return self.user_call(call, meaning);
        }
        let info = self.callee(call);
        if let (Some(Form::Each(traversal)), [array, body]) = (info.map(|info| info.form), &call.arguments[..]) {
            return self.each(traversal, array.value, body.value);
        }
        // After a mistake in the call, its other arguments might be meant for each element.
        let checked = if info.is_some() { call.arguments.len() } else { 1 };
        let operands: Vec<Operand> =
            call.arguments.iter().take(checked).map(|argument| self.operand(argument.value)).collect();
        let FunctionInfo { name, form, .. } = info?;
        let (op, ty) = match (*form, &operands[..]) {
            (Form::Struct, _) => self.structure(call, &operands)?,
            (Form::Array, _) => self.array(&operands, name)?,
            (Form::ToDate, _) => self.date_cast(call, &operands)?,
            (Form::Try, [value]) => (Op::Try(value.node), value.ty.clone().optional_if(true)),
            (Form::Aggregate(Function::Subtract), [first, others @ ..]) if !others.is_empty() => {
                let rest = others.iter().try_fold(first.clone(), |rest, next| {
                    let node = self.binary(Operator::Subtract, rest.clone(), next.clone(), name)?;
                    Some(Operand { node, ty: self.ty(node).clone(), ..rest })
                });
                return Some(rest?.node);
            }
            (Form::Aggregate(function), [first, _, ..]) => {
                let want = if matches!(function, Function::Max | Function::Min) { Want::Scalar } else { Want::Number };
                operands.iter().all(|operand| self.expect(operand, want, name)).then_some(())?;
                let (op, ty) = self.array(&operands, name)?;
                let array = Operand { node: self.node(op, ty.clone()), ty, ..first.clone() };
                (Op::Call(function, vec![array.node]), self.result(function, &[array], name)?)
            }
            (Form::Plain(function) | Form::Aggregate(function), _) => {
                (Op::Call(function, nodes(&operands)), self.result(function, &operands, name)?)
            }
            (Form::Each(_) | Form::Try, _) => return None,
        };
        Some(self.node(op, ty))
    }

    /// The function, if there is one of that name and the arguments have a form that it takes.
    fn callee(&mut self, call: &Call) -> Option<&'static FunctionInfo> {
        let (name, span, count) = (&call.function.text, call.function.span, call.arguments.len());
        let label = call.arguments.iter().find_map(|argument| argument.name.as_ref());
        let error = match (FunctionInfo::named(name), label) {
            (None, _) => Diagnostic::new(Code::UnknownName, span, format!("there is no function `{name}`"))
                .with_near(names::nearest(name, FUNCTIONS.iter().map(|info| info.name))),
            (Some(info), Some(label)) if info.form != Form::Struct => {
                Diagnostic::new(Code::BadArgument, label.span, "only the fields of a `struct` have names")
            }
            (Some(info), _) if info.takes(count) || (info.form == Form::ToDate && count == 1) => return Some(info),
            (Some(info), _) => {
                let given = counted(count as u64, "argument");
                let piped = if call.is_piped { ", counting the value before `->`" } else { "" };
                let message = format!("`{}` is given {given}{piped}", info.signature());
                Diagnostic::new(Code::BadArgument, span, message).with_help(info.documentation)
            }
        };
        self.report(error);
        None
    }

    fn structure(&mut self, call: &Call, operands: &[Operand]) -> Option<(Op, Type)> {
        let mut fields: Vec<(Name, NodeId)> = Vec::new();
        for (argument, operand) in call.arguments.iter().zip(operands) {
            let selected = match &self.file[operand.expr].kind {
                ExprKind::Select(selector) => selector.steps.last(),
                _ => None,
            };
            let (name, span) = match (&argument.name, selected) {
                (Some(label), _) => (&label.text, label.span),
                (None, Some((Step::Key(key), _))) => (key, operand.span),
                (None, _) => {
                    self.report(Diagnostic::new(
                        Code::BadArgument,
                        operand.span,
                        "a field needs a name, as in `\"name\" << value`",
                    ));
                    return None;
                }
            };
            if fields.iter().any(|(earlier, _)| earlier == name) {
                self.report(Diagnostic::new(
                    Code::DuplicateDefinition,
                    span,
                    format!("the struct has two fields `{name}`"),
                ));
                return None;
            }
            fields.push((name.clone(), operand.node));
        }
        let ty = Type::record(fields.iter().map(|(name, node)| (name.clone(), self.ty(*node).clone())));
        Some((Op::Struct(fields), ty))
    }

    pub(super) fn array(&mut self, operands: &[Operand], user: &str) -> Option<(Op, Type)> {
        let mut element = Type::from(Kind::Null);
        if let Some((first, others)) = operands.split_first() {
            let mut all = first.clone();
            for operand in others {
                all.ty = self.common(&all, operand, user)?;
            }
            element = all.ty;
        }
        Some((Op::Array(nodes(operands)), Type::array(element)))
    }

    fn date_cast(&mut self, call: &Call, operands: &[Operand]) -> Option<(Op, Type)> {
        let input = &operands[0];
        let with_patterns = |error: Diagnostic, patterns: Vec<String>, edit: &dyn Fn(&str) -> Edit| {
            patterns
                .iter()
                .fold(error, |error, pattern| error.with_fix(format!("Change to `{pattern}`"), vec![edit(pattern)]))
        };
        let error = match operands.get(1).map(|pattern| (&self.file[pattern.expr].kind, pattern.span)) {
            Some((ExprKind::Literal(Literal::Text(text)), span)) => match DatePattern::new(text) {
                Ok(pattern) => {
                    self.expect_castable(input, "toDate")?;
                    let ty = Type::from(if pattern.has_time() { Kind::Timestamp } else { Kind::Date });
                    return Some((Op::ToDate(input.node, pattern), ty.optional_if(input.ty.is_optional)));
                }
                Err(error) => {
                    let patterns =
                        error.meant.map_or_else(|| quoted_patterns(&input.ty), |meant| vec![names::quoted(&meant)]);
                    let diagnostic = Diagnostic::new(Code::DatePattern, span, error.message);
                    with_patterns(diagnostic, patterns, &|pattern| Edit::replace(span, pattern))
                }
            },
            Some((_, span)) => Diagnostic::new(Code::BadArgument, span, "the pattern must be a string, written here"),
            None => {
                let message = "`toDate` needs a pattern, as in `toDate(\"dd/MM/yyyy\")`";
                let brackets = call.brackets.unwrap_or(Span::empty(call.function.span.end));
                let edit = |pattern: &str| match call.is_piped {
                    true => Edit::replace(brackets, format!("({pattern})")),
                    false => Edit::insert(input.span.end, format!(", {pattern}")),
                };
                with_patterns(
                    Diagnostic::new(Code::BadArgument, call.function.span, message),
                    quoted_patterns(&input.ty),
                    &edit,
                )
            }
        };
        self.report(error);
        None
    }

    fn expect_castable(&mut self, operand: &Operand, user: &str) -> Option<()> {
        (matches!(operand.ty.kind, Kind::Varied(_)) || self.expect(operand, Want::Scalar, user)).then_some(())
    }

    fn result(&mut self, function: Function, operands: &[Operand], user: &str) -> Option<Type> {
        use Function::*;
        let first = &operands[0];
        let is_array = matches!(first.ty.kind, Kind::Array(_));
        let wants: &[Want] = match function {
            Count | First | Last | Distinct => &[Want::Array],
            Get => &[Want::Array, Want::Int],
            Join => &[Want::Array, Want::Text],
            Entries => &[Want::Struct],
            Concat => &vec![Want::Scalar; operands.len()],
            Contains if is_array || first.ty.is_open() => &[Want::Array, Want::Scalar],
            Upper | Lower | Trim | Length | Split | Replace | Contains => &[Want::Text; 3],
            Abs | Ln | Exp | Sqrt | Floor | Ceil | Round | FromEpochSeconds | FromEpochMillis => {
                &[Want::Number, Want::Int]
            }
            ToInt | ToDouble | ToBoolean if first.ty.is_time() => &[Want::Number],
            _ => &[],
        };
        operands.iter().zip(wants).all(|(operand, want)| self.expect(operand, *want, user)).then_some(())?;

        let optional = |ty: Type| ty.optional_if(true);
        let ty = match function {
            Max | Min => optional(self.elements(first, Want::Scalar, user)?),
            Avg => self.elements(first, Want::Number, user).map(|_| optional(Kind::Double.into()))?,
            Sum => optional(computed(&self.elements(first, Want::Number, user)?)),
            Subtract => optional(difference(&self.elements(first, Want::NumberOrTime, user)?)),
            Cumsum => Type::array(computed(&self.elements(first, Want::Number, user)?)),
            Sort => Type::array(self.elements(first, Want::Scalar, user)?),
            Flatten => Type::array(self.elements(first, Want::Array, user)?.element()?),
            Join => self.elements(first, Want::Scalar, user).map(|_| Kind::String.into())?,
            First | Last | Get => optional(first.ty.element()?),
            Distinct => Type::array(first.ty.element()?),
            Entries => {
                let map = first.ty.struct_variant().unwrap_or_else(|| first.ty.clone());
                let value = map.fields().map_or_else(|| map.clone(), |fields| fields.any_value());
                let examples = map.fields().into_iter().flat_map(|fields| &fields.named).take(8);
                let key = Type { examples: examples.map(|field| field.name.clone()).collect(), ..Kind::String.into() };
                Type::array(Type::record([("key".into(), key), ("value".into(), value)]))
            }
            Contains if is_array => {
                let element = Operand { ty: self.elements(first, Want::Scalar, user)?, ..first.clone() };
                self.common(&element, &operands[1], user).map(|_| Kind::Boolean.into())?
            }
            Defined => return Some(Kind::Boolean.into()),
            ToInt => self.expect_castable(first, user).map(|()| Kind::Int.into())?,
            ToDouble => self.expect_castable(first, user).map(|()| Kind::Double.into())?,
            ToBoolean => self.expect_castable(first, user).map(|()| Kind::Boolean.into())?,
            Count | Length => Kind::Int.into(),
            Contains => Kind::Boolean.into(),
            FromEpochSeconds | FromEpochMillis => Kind::Timestamp.into(),
            ToString | Concat | Upper | Lower | Trim | Replace => Kind::String.into(),
            Split => Type::array(Kind::String.into()),
            Abs | Floor | Ceil | Round => computed(&first.ty),
            Ln | Exp | Sqrt => optional(Kind::Double.into()),
        };
        Some(ty.optional_if(operands.iter().any(|operand| operand.ty.is_optional)))
    }
}

fn nodes(operands: &[Operand]) -> Vec<NodeId> {
    operands.iter().map(|operand| operand.node).collect()
}
