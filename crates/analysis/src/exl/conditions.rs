//! Conditions, `filter` and `if`.

use exl_model::condition::{Condition, KeyExpr, Operand};
use exl_model::diagnostic::{Code, Diagnostic, Namespace};
use exl_model::expr::{NodeId, Op};
use exl_model::operator::{self, Builtin, Class};
use exl_model::schema::{Dimension, Dims};
use exl_syntax::ast::{Call, ExprKind};
use exl_syntax::deeper;

use super::checker::{At, Checker};
use super::tuple_level::Sourced;
use super::values::{Keys, Value};
use crate::annotations::Symbol;
use crate::meaning::{Gives, Meaning};

/// The cubes that an operator with a condition reads, in the order of its operands.
#[derive(Default)]
pub(super) struct Operands<'db>(pub Vec<Sourced<'db>>);

impl<'db> Operands<'db> {
    pub fn position(&mut self, at: At<'db>, node: NodeId) -> Operand {
        self.0.iter().position(|(_, known)| *known == node).unwrap_or_else(|| {
            self.0.push((at, node));
            self.0.len() - 1
        })
    }

    pub fn nodes(&self) -> Vec<NodeId> {
        self.0.iter().map(|(_, node)| *node).collect()
    }
}

impl<'db> Checker<'db> {
    pub fn filter(&mut self, at: At<'db>, operand: At<'db>, condition: At<'db>) -> Option<NodeId> {
        let node = self.cube(operand);
        let (condition, operands) = self.condition_on(node.map(|node| (operand, node)), condition)?;
        Some(self.add(at, Op::Filter(condition), operands.nodes(), self.dims(node?)))
    }

    /// A condition at the keys of a cube, which becomes operand 0.
    pub fn condition_on(&mut self, cube: Option<Sourced<'db>>, at: At<'db>) -> Option<(Condition, Operands<'db>)> {
        let mut operands = Operands(cube.into_iter().collect());
        let keys = Keys::of(cube.map(|(_, node)| self.dims(node)));
        let condition = self.condition(at, &keys, &mut operands)?;
        let (cube, dims) = cube.zip(keys.dims)?;
        if let Some(odd) = operands.0.iter().find(|(_, node)| !dims.includes(&self.node(*node).dims)) {
            return self.mismatch(odd.0, cube, *odd, "a condition cannot have dimensions that the tested cube lacks");
        }
        Some((condition, operands))
    }

    pub fn conditional(&mut self, at: At<'db>, test: At<'db>, then: At<'db>, otherwise: At<'db>) -> Option<NodeId> {
        let branches = [then, otherwise].map(|branch| self.cube(branch).map(|node| (branch, node)));
        let mut operands = Operands(branches.iter().flatten().copied().collect());
        let is_whole = operands.0.len() == 2;
        let condition = self.free_condition(test, &mut operands, is_whole).filter(|_| is_whole)?;
        let (mut compared, mut tested) = (Vec::new(), Vec::new());
        condition.walk(&mut |part| match part {
            Condition::Values(left, _, right) => compared.extend([*left, *right]),
            Condition::ValueDefined(operand) => tested.push(*operand),
            _ => {}
        });
        let in_text_order = compared.iter().chain(&tested).chain(&[0, 1]).map(|operand| operands.0[*operand]).collect();
        let dims = self.widest(test, in_text_order, &condition)?;
        let mut keys_from = [compared, vec![0, 1], tested].into_iter().find_map(|mut candidates| {
            candidates.retain(|operand| self.node(operands.0[*operand].1).dims.len() == dims.len());
            (!candidates.is_empty()).then_some(candidates)
        })?;
        keys_from.sort_unstable();
        keys_from.dedup();
        Some(self.add(at, Op::If { condition, keys_from }, operands.nodes(), dims))
    }

    /// The dimensions of the first cube that has all of the others', and all that the condition names.
    pub fn widest(&mut self, at: At<'db>, cubes: Vec<Sourced<'db>>, condition: &Condition) -> Option<Dims> {
        let widest = cubes.iter().rev().max_by_key(|(_, node)| self.node(*node).dims.len()).copied();
        let dims = widest.map(|(_, node)| self.dims(node)).unwrap_or_default();
        if let Some(odd) = cubes.iter().find(|(_, node)| !dims.includes(&self.node(*node).dims)) {
            return self.mismatch(odd.0, widest?, *odd, "one of these cubes needs all the dimensions of the others");
        }
        let mut stray = None;
        for key in condition.keys() {
            key.walk(&mut |inner| match inner {
                KeyExpr::Dimension(dimension) if !dims.contains(dimension) => stray = Some(dimension),
                _ => {}
            });
        }
        match stray {
            Some(stray) => self.fail(at, Code::UnknownDimension, format!("none of the cubes here has `{stray}`")),
            None => Some(dims),
        }
    }

    /// A condition whose dimensions are those of the cubes in it, and of the operands so far.
    pub fn free_condition(&mut self, at: At<'db>, operands: &mut Operands<'db>, is_whole: bool) -> Option<Condition> {
        let mut found: Vec<Option<Dims>> = operands.0.iter().map(|(_, node)| Some(self.dims(*node))).collect();
        self.gather_dims(at, &mut found);
        let mut dimensions: Vec<Dimension> = Vec::new();
        for dimension in found.iter().flatten().flat_map(|dims| dims.iter()) {
            if dimensions.iter().all(|known| known.name != dimension.name) {
                dimensions.push(dimension.clone());
            }
        }
        let keys =
            Keys { dims: Some(dimensions.into_iter().collect()), is_partial: !is_whole || found.contains(&None) };
        self.condition(at, &keys, operands)
    }

    /// Looks ahead for the dimensions of the cubes in a condition; `None` stands for a broken one.
    fn gather_dims(&mut self, at: At<'db>, found: &mut Vec<Option<Dims>>) {
        let Some(at) = self.resolve(at) else { return found.push(None) };
        let gives_cube = match at.kind() {
            ExprKind::Name(name) => {
                return match self.meaning(at.frame, Namespace::Cube, name) {
                    Meaning::Cube(dims) => found.push(Some(dims.clone())),
                    Meaning::Unknown => found.push(None),
                    _ => {}
                };
            }
            ExprKind::Call(call) => match (
                operator::find(&call.function.name),
                self.meaning(at.frame, Namespace::Function, &call.function.name),
            ) {
                (Some(operator), _) => {
                    operator.class() != Class::Key
                        && !matches!(operator.builtin, Builtin::Unary(_) | Builtin::Binary(_))
                }
                (None, Meaning::Def(def)) if def.gives == Gives::Condition => {
                    let gather = |checker: &mut Self, body| {
                        deeper(|| checker.gather_dims(body, found));
                        Some(())
                    };
                    return if self.expand(at, call, def, gather).is_none() {
                        found.push(None)
                    };
                }
                (None, Meaning::Def(def)) => def.gives == Gives::Cube,
                (None, meaning) => !matches!(meaning, Meaning::Mapping(_)),
            },
            other => matches!(other, ExprKind::If { .. }),
        };
        if !gives_cube {
            return at.kind().children().into_iter().for_each(|child| deeper(|| self.gather_dims(at.to(child), found)));
        }
        match self.remembered_value(at, &Keys::NONE) {
            Some(Value::Cube(node)) => found.push(Some(self.dims(node))),
            Some(_) => {}
            None => found.push(None),
        }
    }

    fn condition(&mut self, at: At<'db>, keys: &Keys, operands: &mut Operands<'db>) -> Option<Condition> {
        let at = self.resolve(at)?;
        match at.kind() {
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let [left, right] = [left, right].map(|side| deeper(|| self.condition(at.to(*side), keys, operands)));
                Some(join(matches!(at.kind(), ExprKind::And(..)), left?, right?))
            }
            ExprKind::Not(inner) => deeper(|| self.condition(at.to(*inner), keys, operands)).map(negate),
            ExprKind::Compare(comparison, left, right) => {
                let left = self.side(at.to(*left), keys, None);
                let right = self.side(at.to(*right), keys, Some(&left));
                self.compare(left?, *comparison, right?, operands)
            }
            ExprKind::In { value, list, is_negated } => {
                let condition = self.membership(at.to(*value), at.to(*list), keys, operands)?;
                Some(if *is_negated { negate(condition) } else { condition })
            }
            ExprKind::Call(call) if call.function.name.eq_ignore_ascii_case("defined") => {
                self.defined(at, call, keys, operands)
            }
            ExprKind::Call(call)
                if let Meaning::Def(def) = self.meaning(at.frame, Namespace::Function, &call.function.name)
                    && def.gives == Gives::Condition =>
            {
                self.refer(at.frame, call.function.span, Namespace::Function, &call.function.name);
                self.expand(at, call, def, |checker, body| deeper(|| checker.condition(body, keys, operands)))
            }
            _ => {
                let (_, value) = self.side(at, keys, None)?;
                let message = format!("{} is {}, where a condition is needed", self.describe(at), value.kind_name());
                let error = Diagnostic::new(Code::TypeMismatch, at.span(), message);
                self.report(at.frame, error.with_help("compare it with something, or ask whether it is `defined(…)`"))
            }
        }
    }

    fn defined(
        &mut self,
        at: At<'db>,
        call: &'db Call,
        keys: &Keys,
        operands: &mut Operands<'db>,
    ) -> Option<Condition> {
        let operator = operator::find(&call.function.name)?;
        self.note(at.frame, call.function.span, || Symbol::Builtin(operator));
        let operand = self.arguments(at, call, operator)?.positional[0];
        Some(match self.side(operand, keys, None)? {
            (_, Value::Key(key)) => Condition::KeyDefined(key),
            (_, value) => Condition::ValueDefined(operands.position(operand, self.as_cube(operand, value)?)),
        })
    }
}

fn negate(condition: Condition) -> Condition {
    match condition {
        Condition::Not(inner) => *inner,
        other => Condition::Not(Box::new(other)),
    }
}

/// Chains stay flat, so that a long one is not a deep tree.
fn join(is_and: bool, left: Condition, right: Condition) -> Condition {
    let mut parts = match (is_and, left) {
        (true, Condition::All(parts)) | (false, Condition::Any(parts)) => parts,
        (_, left) => vec![left],
    };
    parts.push(right);
    if is_and { Condition::All(parts) } else { Condition::Any(parts) }
}
