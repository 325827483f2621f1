//! Expressions: what each one is, be it a cube, a literal or a function of a key.

use exl_model::condition::KeyExpr;
use exl_model::diagnostic::{Code, Diagnostic, Edit, Namespace, Span};
use exl_model::expr::{NodeId, Op};
use exl_model::function::Unary;
use exl_model::operator::{self, Builtin, Operator};
use exl_model::period::Frequency;
use exl_model::schema::{Dims, Member};
use exl_model::{Name, names};
use exl_syntax::ast::{Call, ExprKind, StatementKind};
use exl_syntax::{deeper, lexer};

use super::checker::{At, Checker};
use crate::annotations::Symbol;
use crate::meaning::{Literal, Meaning};

#[derive(Clone, Debug)]
pub(super) enum Value {
    Cube(NodeId),
    Number(f64),
    /// A whole number, a text or a period. The place where it stands decides what it becomes.
    Member(Member),
    Key(KeyExpr),
}

impl Value {
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Value::Number(number) => Some(*number),
            Value::Member(Member::Int(whole)) => Some(*whole as f64),
            Value::Member(Member::Period(period)) if period.frequency == Frequency::Year => Some(period.ordinal as f64),
            _ => None,
        }
    }

    pub fn kind_name(&self) -> String {
        match self {
            Value::Cube(_) => "a cube".to_owned(),
            Value::Number(_) | Value::Member(Member::Int(_)) => "a number".to_owned(),
            Value::Member(member) => format!("a {}", member.ty()),
            Value::Key(key) => format!("a dimension of type {}", key.ty()),
        }
    }
}

impl From<Literal> for Value {
    fn from(literal: Literal) -> Value {
        match literal {
            Literal::Number(number) => Value::Number(number),
            Literal::Member(member) => Value::Member(member),
        }
    }
}

/// The dimensions whose names can be used in an expression.
#[derive(Clone, Debug, Default)]
pub(super) struct Keys {
    pub dims: Option<Dims>,
    /// An operand is broken, so any name may be one of its dimensions.
    pub is_partial: bool,
}

impl Keys {
    pub const NONE: Keys = Keys { dims: None, is_partial: false };
    pub const ANY: Keys = Keys { dims: None, is_partial: true };

    pub fn of(dims: Option<Dims>) -> Keys {
        Keys { is_partial: dims.is_none(), dims }
    }
}

impl<'db> Checker<'db> {
    pub fn cube(&mut self, at: At<'db>) -> Option<NodeId> {
        let value = self.value(at, &Keys::NONE)?;
        self.as_cube(at, value)
    }

    pub fn as_cube(&mut self, at: At<'db>, value: Value) -> Option<NodeId> {
        match (value.as_number(), value) {
            (_, Value::Cube(node)) => Some(node),
            (Some(number), _) => Some(self.add(at, Op::Number(number.into()), Vec::new(), Dims::default())),
            (None, other) => {
                let message =
                    format!("{} is {}, where a cube or a number is needed", self.describe(at), other.kind_name());
                let mut error = Diagnostic::new(Code::TypeMismatch, at.span(), message);
                if let (Value::Member(member), StatementKind::Assignment { name, value }) = (other, &at.statement.kind)
                    && *value == at.id
                {
                    let (name, ty) = (name.span, member.ty());
                    let edits = vec![
                        Edit::insert(name.start, "param "),
                        Edit::replace(Span::new(name.end, at.span().start), format!(": {ty} = ")),
                    ];
                    error =
                        error.with_help(format!("a {ty} is named by a `param`")).with_fix("Make it a parameter", edits);
                }
                self.report(at.frame, error)
            }
        }
    }

    pub fn value(&mut self, at: At<'db>, keys: &Keys) -> Option<Value> {
        if let Some(known) = self.known.get(&(at.frame, at.id)) {
            self.unset_uses += usize::from(self.is_unset(at));
            return known.clone();
        }
        let unset_before = self.unset_uses;
        let value = deeper(|| self.evaluate(at, keys))?;
        self.record(at, &value, unset_before);
        Some(value)
    }

    /// Notes what an expression has turned out to be. `unset_before` is `unset_uses` from before it was evaluated.
    pub fn record(&mut self, at: At<'db>, value: &Value, unset_before: usize) {
        if self.unset_uses > unset_before {
            self.unset.insert((at.frame, at.id));
        }
        if let (Some(_), Value::Cube(node)) = (&self.notes, value) {
            let dims = self.dims(*node);
            if let Some(notes) = self.notes_of(at.frame) {
                notes.cubes.push((at.span(), dims));
            }
        }
    }

    /// Like `value`, for an expression that will be asked for again.
    pub fn remembered_value(&mut self, at: At<'db>, keys: &Keys) -> Option<Value> {
        let value = self.value(at, keys);
        if !matches!(at.kind(), ExprKind::Name(_)) && !matches!(value, Some(Value::Key(_))) {
            self.known.insert((at.frame, at.id), value.clone());
        }
        value
    }

    /// Notes the names in an expression whose place is not understood, and reports nothing.
    pub fn skim(&mut self, at: At<'db>) {
        let reported = self.diagnostics.len();
        let mut pending = vec![at];
        while let Some(at) = pending.pop() {
            if at.kind().is_condition() {
                pending.extend(at.kind().children().into_iter().map(|child| at.to(child)));
            } else {
                self.value(at, &Keys::ANY);
            }
        }
        self.diagnostics.truncate(reported);
    }

    pub fn skim_arguments<T>(&mut self, at: At<'db>, call: &'db Call) -> Option<T> {
        call.arguments.iter().for_each(|argument| self.skim(at.to(argument.value)));
        None
    }

    fn evaluate(&mut self, at: At<'db>, keys: &Keys) -> Option<Value> {
        match at.kind() {
            ExprKind::Name(name) => self.name(at, name, keys),
            ExprKind::Int(whole) => Some(Value::Member(Member::Int(*whole))),
            ExprKind::Number(number) => Some(Value::Number(*number)),
            ExprKind::Text(text) => Some(Value::Member(Member::Text(lexer::normalized(text)))),
            ExprKind::Tuple(items) if items.len() == 1 => self.value(at.to(items[0]), keys),
            ExprKind::Negate(operand) => self.unary(at, Unary::Negate, at.to(*operand), keys),
            ExprKind::Arithmetic(..) => self.arithmetic(at, keys),
            ExprKind::If { condition, then, otherwise } => {
                self.conditional(at, at.to(*condition), at.to(*then), at.to(*otherwise)).map(Value::Cube)
            }
            ExprKind::Call(call) => self.call(at, call, keys),
            ExprKind::Tuple(_) | ExprKind::Range(..) => {
                self.fail(at, Code::TypeMismatch, "a list is not a value; it can only follow `in`")
            }
            ExprKind::Compare(..) | ExprKind::In { .. } | ExprKind::Not(_) | ExprKind::And(..) | ExprKind::Or(..) => {
                self.skim(at);
                self.condition_is_no_value(at)
            }
        }
    }

    fn condition_is_no_value(&mut self, at: At<'db>) -> Option<Value> {
        let error = Diagnostic::new(Code::TypeMismatch, at.span(), "this is a condition, where a cube is needed");
        self.report(at.frame, error.with_help("use it in `filter(X, …)`, or write `if … then 1 else 0`"))
    }

    fn name(&mut self, at: At<'db>, name: &'db Name, keys: &Keys) -> Option<Value> {
        if let Some(argument) = self.binding(at.frame, at.span(), name) {
            return self.remembered_value(argument?, keys);
        }
        if let Some(dimension) = keys.dims.as_ref().and_then(|dims| dims.named(name)) {
            self.note_dimension(at, name, Some(dimension.ty));
            return Some(Value::Key(KeyExpr::Dimension(dimension.clone())));
        }
        let meaning = self.meaning(at.frame, Namespace::Cube, name);
        match (meaning, &keys.dims) {
            (Meaning::Undefined, _) if keys.is_partial => {
                self.note_dimension(at, name, None);
                return None;
            }
            (Meaning::Undefined, Some(dims)) => return self.unknown_comparand(at, name, dims),
            _ => self.refer(at.frame, at.span(), Namespace::Cube, name),
        }
        match meaning {
            Meaning::Cube(dims) => Some(Value::Cube(self.add(at, Op::Cube(name.clone()), Vec::new(), dims.clone()))),
            Meaning::Constant(number) => Some(Value::Number(number.0)),
            Meaning::Parameter(parameter) => {
                self.unset_uses += usize::from(!parameter.is_set);
                Some(parameter.value.clone().into())
            }
            Meaning::UnsetConstant => {
                self.unset_uses += 1;
                Some(Value::Number(1.0))
            }
            Meaning::Undefined => self.fail(at, Code::UnknownName, format!("there is no cube `{name}`")),
            _ => None,
        }
    }

    /// A name in a condition may be meant as either. Cubes are by custom in capitals.
    fn unknown_comparand(&mut self, at: At<'db>, name: &Name, dims: &Dims) -> Option<Value> {
        let near = names::nearest(name, dims.iter().map(|dimension| dimension.name.as_str()));
        if near.is_some() || !name.starts_with(char::is_uppercase) {
            return self.unknown_dimension(at, name, dims);
        }
        self.refer(at.frame, at.span(), Namespace::Cube, name);
        let error = Diagnostic::new(Code::UnknownName, at.span(), format!("there is no cube or dimension `{name}`"));
        self.report(at.frame, as_text(error, name))
    }

    fn call(&mut self, at: At<'db>, call: &'db Call, keys: &Keys) -> Option<Value> {
        let function = &call.function;
        if let Some(operator) = operator::find(&function.name) {
            self.note(at.frame, function.span, || Symbol::Builtin(operator));
            return self.builtin(at, call, operator, keys);
        }
        self.refer(at.frame, function.span, Namespace::Function, &function.name);
        match self.meaning(at.frame, Namespace::Function, &function.name) {
            Meaning::Def(def) => self.expand(at, call, def, |checker, body| checker.body_value(def, body, keys)),
            Meaning::Function(function) => self.user_call(at, call, function).map(Value::Cube),
            Meaning::Mapping(_) => self.key_function(at, call, keys),
            Meaning::Undefined => {
                let message = format!("there is no function `{}`", function.name);
                self.skim_arguments::<()>(at, call);
                self.report(at.frame, Diagnostic::new(Code::UnknownName, function.span, message))
            }
            _ => self.skim_arguments(at, call),
        }
    }

    fn builtin(&mut self, at: At<'db>, call: &'db Call, operator: &'static Operator, keys: &Keys) -> Option<Value> {
        let arguments = self.arguments(at, call, operator)?;
        let operands = arguments.positional.as_slice();
        let node = match &operator.builtin {
            Builtin::Unary(function) => return self.unary(at, *function, operands[0], keys),
            Builtin::Binary(function) => {
                let left = (operands[0], self.value(operands[0], keys));
                return self.binary(at, *function, left, operands[1], keys);
            }
            Builtin::RollUp(_) | Builtin::PeriodNumber | Builtin::Left | Builtin::Length => {
                return self.key_function(at, call, keys);
            }
            Builtin::Defined => {
                self.skim(operands[0]);
                return self.condition_is_no_value(at);
            }
            Builtin::Strict => self.strict(at, operands[0]),
            Builtin::Outer => self.outer(at, operands[0], operands[1]),
            Builtin::Coalesce => self.coalesce(at, operands),
            Builtin::Filter => self.filter(at, operands[0], operands[1]),
            Builtin::Slice => self.slice(at, operands[0], &operands[1..]),
            Builtin::Extend => self.extend(at, operands[0], &operands[1..]),
            Builtin::Rename => self.rename(at, operands[0], &call.arguments[1..]),
            Builtin::Spread => self.spread(at, operands[0], operands[1]),
            Builtin::Shift => self.shift(at, operands[0], operands[1], operands.get(2).copied()),
            Builtin::Aggregate(function) => self.aggregate(at, Some(function.clone()), operands, arguments.groups),
            Builtin::Quantile => self.quantile(at, operands[0], operands[1], arguments.groups),
            Builtin::Rank => self.rank(at, operands[0], arguments.groups),
            Builtin::Series(kind) => self.series(at, operator, *kind, &arguments),
        };
        node.map(Value::Cube)
    }
}

/// For an unknown name where a text could stand.
pub(super) fn as_text(error: Diagnostic, name: &str) -> Diagnostic {
    let (text, span) = (names::quoted(name), error.span);
    error
        .with_help(format!("if it is a text, write it as {text}"))
        .with_fix(format!("Change to `{text}`"), vec![Edit::replace(span, text)])
}
