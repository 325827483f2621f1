//! The kinds of statement, but for declarations.

use std::sync::Arc;

use exl_model::condition::Comparison;
use exl_model::diagnostic::{Code, Diagnostic, Namespace, Span};
use exl_model::expr::Op;
use exl_model::program::{Check, Equality, Labelled};
use exl_model::schema::DimType;
use exl_model::{limits, names, operator};
use exl_syntax::ast::{ExprId, ExprKind, Ident, StatementKind};

use super::checker::{At, Checker};
use super::conditions::Operands;
use super::literals::stand_in;
use super::{Checked, Product, parameter_value};
use crate::annotations::Symbol;
use crate::facts::Facts;
use crate::meaning::{Literal, Meaning, Parameter};

impl<'db> Checker<'db> {
    pub fn statement(mut self) -> Checked {
        let (mut spans, mut wants) = (Vec::new(), None);
        let (name, outcome) = match &self.subject.statement.kind {
            StatementKind::Assignment { name, value } => (Some(name), self.assignment(self.own(*value), &mut spans)),
            StatementKind::Declaration(declaration) => {
                (Some(&declaration.name), self.declaration(declaration, &mut wants))
            }
            StatementKind::Param { name, ty, default } => (Some(name), self.parameter(ty, *default)),
            StatementKind::Def { name, parameters, body } => (Some(name), self.definition(name, parameters, *body)),
            StatementKind::Output(names) => (None, self.output(names)),
            StatementKind::Assertion { is_fatal, keys, condition } => {
                let check = self.assertion(keys.map(|keys| self.own(keys)), self.own(*condition)).map(Arc::new);
                (None, (Meaning::Unknown, check.map(|check| Product::Assertion { is_fatal: *is_fatal, check })))
            }
            StatementKind::Test { equality, tolerance } => {
                let equality = self.test(self.own(*equality), tolerance.map(|tolerance| self.own(tolerance)));
                (None, (Meaning::Unknown, equality.map(Arc::new).map(Product::Test)))
            }
            StatementKind::Broken(error) => (None, (Meaning::Unknown, self.report(0, (**error).clone()))),
            StatementKind::Empty => (None, (Meaning::Unknown, Some(Product::Nothing))),
        };
        let (meaning, product) = outcome;
        self.uses.sort_unstable();
        self.uses.dedup();
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        let defines = name.map(|name| (name.name.clone(), meaning));
        Checked { defines, product, spans, uses: self.uses, diagnostics: self.diagnostics, wants }
    }

    fn assignment(&mut self, value: At<'db>, spans: &mut Vec<Span>) -> (Meaning, Option<Product>) {
        let Some(root) = self.cube(value) else { return (Meaning::Unknown, None) };
        let meaning = match self.node(root).op {
            Op::Number(_) if self.is_unset(value) => Meaning::UnsetConstant,
            Op::Number(number) => Meaning::Constant(number),
            _ => Meaning::Cube(self.dims(root)),
        };
        let (expr, node_spans) = self.take_expr(&mut [root]);
        if expr.nodes.iter().filter(|node| !node.operands.is_empty()).count() > limits::OPERATORS {
            return (Meaning::Unknown, self.too_many_operators(value));
        }
        *spans = node_spans;
        (meaning, Some(Product::Derived(Arc::new(expr))))
    }

    pub fn dimension_type(&mut self, ty: &Ident, others: &[&'static str]) -> Option<DimType> {
        self.note(0, ty.span, || Symbol::Type(ty.name.clone()));
        DimType::from_name(&ty.name).or_else(|| {
            let known: Vec<&str> = DimType::all().map(DimType::name).chain(others.iter().copied()).collect();
            let near = match ty.name.to_lowercase().as_str() {
                "date" => Some("day"),
                "string" | "str" | "varchar" | "character" => Some("text"),
                "integer" => Some("int"),
                "float" | "double" | "real" | "numeric" | "decimal" => others.first().copied(),
                _ => names::nearest(&ty.name, known.iter().copied()),
            };
            let error = Diagnostic::new(Code::UnknownName, ty.span, format!("there is no type `{}`", ty.name));
            self.report(0, error.with_near(near).with_help(format!("the types are {}", names::listed(known, "and"))))
        })
    }

    fn parameter(&mut self, ty: &Ident, default: Option<ExprId>) -> (Meaning, Option<Product>) {
        match self.parameter_of(ty, default.map(|default| self.own(default))) {
            Some(parameter) => (Meaning::Parameter(parameter), Some(Product::Nothing)),
            None => (Meaning::Unknown, None),
        }
    }

    fn parameter_of(&mut self, ty: &Ident, default: Option<At<'db>>) -> Option<Parameter> {
        let ty = if ty.name.eq_ignore_ascii_case("number") {
            self.note(0, ty.span, || Symbol::Type(ty.name.clone()));
            None
        } else {
            Some(self.dimension_type(ty, &["number"])?)
        };
        let default = match (default, ty) {
            (None, _) => None,
            (Some(default), None) => Some(Literal::Number(self.number(default, "the default")?)),
            (Some(default), Some(ty)) => Some(Literal::Member(self.member(default, ty)?)),
        };
        if let Some(Facts::Argument(text)) = self.subject.facts {
            self.uses.clear();
            return Some(Parameter { value: parameter_value(text, ty).ok()?, is_set: true });
        }
        let is_set = default.is_some() && self.unset_uses == 0;
        Some(Parameter {
            value: default.unwrap_or_else(|| ty.map_or(Literal::Number(1.0), |ty| Literal::Member(stand_in(ty)))),
            is_set,
        })
    }

    fn output(&mut self, results: &[Ident]) -> (Meaning, Option<Product>) {
        for Ident { name, span } in results {
            self.refer(0, *span, Namespace::Cube, name);
            let error = match self.meaning(0, Namespace::Cube, name) {
                Meaning::Undefined => Diagnostic::new(Code::UnknownName, *span, format!("there is no cube `{name}`")),
                Meaning::Parameter(_) => {
                    Diagnostic::new(Code::TypeMismatch, *span, format!("`{name}` is a parameter, not a cube"))
                }
                _ => continue,
            };
            self.diagnostics.push(error);
        }
        (Meaning::Unknown, Some(Product::Nothing))
    }

    fn assertion(&mut self, keys: Option<At<'db>>, at: At<'db>) -> Option<Check> {
        let (condition, operands, dims, keys_from) = match keys {
            Some(keys) => {
                let cube = self.cube(keys).map(|node| (keys, node));
                let (condition, operands) = self.condition_on(cube, at)?;
                (condition, operands, self.dims(cube?.1), vec![0])
            }
            None => {
                let mut operands = Operands::default();
                let condition = self.free_condition(at, &mut operands, true)?;
                if operands.0.is_empty() {
                    let one = self.add(at, Op::Number(1.0.into()), Vec::new(), Default::default());
                    operands.0.push((at, one));
                }
                let dims = self.widest(at, operands.0.clone(), &condition)?;
                let is_wide = |operand: &usize| self.node(operands.0[*operand].1).dims.len() == dims.len();
                let keys_from = (0..operands.0.len()).filter(is_wide).collect();
                (condition, operands, dims, keys_from)
            }
        };
        let mut nodes = operands.nodes();
        let (expr, _) = self.take_expr(&mut nodes);
        let labelled = operands.0.iter().zip(nodes).map(|((at, _), node)| Labelled { node, label: self.label(*at) });
        Some(Check { expr, operands: labelled.collect(), condition, keys_from, dims })
    }

    fn test(&mut self, at: At<'db>, tolerance: Option<At<'db>>) -> Option<Equality> {
        let tolerance = tolerance.map_or(Some(0.0), |at| match self.number(at, "the tolerance")? {
            number if number >= 0.0 || self.is_unset(at) => Some(number),
            _ => self.fail(at, Code::BadArgument, "the tolerance cannot be negative"),
        });
        let ExprKind::Compare(Comparison::Equal, left, right) = at.unbracketed().kind() else {
            self.skim(at);
            let error = Diagnostic::new(Code::BadArgument, at.span(), "a test compares two cubes with `=`");
            return self.report(0, error.with_help("any other condition goes in an `assert`"));
        };
        let [left, right] = [left, right].map(|side| self.cube(at.to(*side)).map(|node| (at.to(*side), node)));
        let (left, right) = (left?, right?);
        if !self.node(left.1).dims.same_set(&self.node(right.1).dims) {
            return self.mismatch(at, left, right, "the two sides of a test need the same dimensions");
        }
        let mut nodes = [left.1, right.1];
        let (expr, _) = self.take_expr(&mut nodes);
        let labelled = |at, node| Labelled { node, label: self.label(at) };
        Some(Equality {
            expr,
            left: labelled(left.0, nodes[0]),
            right: labelled(right.0, nodes[1]),
            tolerance: tolerance?.into(),
        })
    }
}

pub(super) fn redefined_builtin(name: &Ident) -> Option<Diagnostic> {
    let message =
        format!("`{}` is a built-in function, which cannot be defined again", operator::find(&name.name)?.name);
    Some(Diagnostic::new(Code::DuplicateDefinition, name.span, message))
}
