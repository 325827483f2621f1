//! Arithmetic, and the operators that combine cubes key by key.

use exl_model::diagnostic::Code;
use exl_model::expr::{NodeId, Op, Term};
use exl_model::function::{Binary, Unary};
use exl_model::schema::Member;
use exl_syntax::ast::ExprKind;
use exl_syntax::deeper;
use indexmap::IndexSet;

use super::checker::{At, Checker, all_sound};
use super::literals::{period_of, whole};
use super::values::{Keys, Value};
use crate::state::Few;

/// A cube, with the text that it came from.
pub(super) type Sourced<'db> = (At<'db>, NodeId);

impl<'db> Checker<'db> {
    pub fn unary(&mut self, at: At<'db>, function: Unary, operand: At<'db>, keys: &Keys) -> Option<Value> {
        let value = self.value(operand, keys)?;
        if let (Unary::Negate, Value::Member(Member::Int(whole))) = (function, &value) {
            return Some(Value::Member(Member::Int(whole.saturating_neg())));
        }
        if let Some(folded) = value.as_number().and_then(|number| self.folded(function.apply(number), &[operand])) {
            return Some(folded);
        }
        let operand = self.as_cube(operand, value)?;
        Some(Value::Cube(self.add(at, Op::Unary(function), vec![operand], self.dims(operand))))
    }

    /// An infix operator with those down its left side. A long sum takes a loop, and no stack.
    pub fn arithmetic(&mut self, whole: At<'db>, keys: &Keys) -> Option<Value> {
        let (mut left, mut links) = (whole, Few::new());
        while let ExprKind::Arithmetic(function, inner, right) = *left.kind() {
            links.push((left, function, left.to(right)));
            left = left.to(inner);
        }
        let unset_before = self.unset_uses;
        let mut value = self.value(left, keys);
        for (at, function, right) in links.into_iter().rev() {
            value = self.binary(at, function, (left, value), right, keys);
            if let Some(value) = value.as_ref().filter(|_| at.id != whole.id) {
                self.record(at, value, unset_before);
            }
            left = at;
        }
        value
    }

    /// The left operand comes with its value.
    pub fn binary(
        &mut self,
        at: At<'db>,
        function: Binary,
        (left, left_value): (At<'db>, Option<Value>),
        right: At<'db>,
        keys: &Keys,
    ) -> Option<Value> {
        let right_value = match function {
            Binary::Round => {
                self.whole_number(right, "the number of digits", -300..=300).map(|n| Value::Number(n as f64))
            }
            _ => self.value(right, keys),
        };
        let (left_value, right_value) = (left_value?, right_value?);
        if let (Binary::Add | Binary::Subtract, Value::Member(Member::Period(_) | Member::Text(_))) =
            (function, &left_value)
            && let Some(period) = period_of(&left_value)
            && let Some(steps) = whole(&right_value)
        {
            return match period.shifted(if function == Binary::Add { steps } else { steps.saturating_neg() }) {
                Some(period) => Some(Value::Member(Member::Period(period))),
                None => self.fail(at, Code::Limit, "this period lies outside the years 1 to 9999"),
            };
        }
        let folded = left_value.as_number().zip(right_value.as_number()).map(|(a, b)| function.apply(a, b));
        if let Some(folded) = folded.and_then(|number| self.folded(number, &[left, right])) {
            return Some(folded);
        }
        let (left, right) = ((left, self.as_cube(left, left_value)?), (right, self.as_cube(right, right_value)?));
        let dims = self.wider(at, left, right)?;
        Some(Value::Cube(self.add(at, Op::Binary(function), vec![left.1, right.1], dims)))
    }

    /// A result that is not finite is an absent key, which only a run can give.
    fn folded(&self, number: f64, operands: &[At<'db>]) -> Option<Value> {
        match number.is_finite() {
            true => Some(Value::Number(number)),
            false => operands.iter().any(|operand| self.is_unset(*operand)).then_some(Value::Number(1.0)),
        }
    }

    pub fn strict(&mut self, at: At<'db>, expression: At<'db>) -> Option<NodeId> {
        let value = self.cube(expression)?;
        let mut leftmost = value;
        while matches!(self.node(leftmost).op, Op::Unary(_) | Op::Binary(_)) {
            let operands = &self.node(leftmost).operands;
            let weight = |operand: &&NodeId| {
                let node = self.node(**operand);
                (node.dims.is_empty(), matches!(node.op, Op::Number(_)))
            };
            leftmost = *operands.iter().min_by_key(weight)?;
        }
        Some(self.add(at, Op::Strict, vec![value, leftmost], self.dims(value)))
    }

    pub fn coalesce(&mut self, at: At<'db>, operands: &[At<'db>]) -> Option<NodeId> {
        let nodes = all_sound(operands.iter().map(|operand| self.cube(*operand)))?;
        let dims = self.dims(nodes[0]);
        if let Some(odd) = nodes.iter().position(|node| !self.node(*node).dims.same_set(&dims)) {
            let rule =
                "the operands of `coalesce` need the same dimensions; for a default number use `outer` or `densify`";
            return self.mismatch(at, (operands[0], nodes[0]), (operands[odd], nodes[odd]), rule);
        }
        Some(self.add(at, Op::Coalesce, nodes, dims))
    }

    pub fn outer(&mut self, at: At<'db>, arithmetic: At<'db>, default: At<'db>) -> Option<NodeId> {
        let mut formula = Formula::default();
        self.gather_formula(arithmetic, &mut formula);
        let default = self.number(default, "the default").filter(|_| !formula.is_broken)?.into();
        let sourced = formula.places.iter().copied().zip(formula.operands.iter().copied());
        let with_dims: Vec<Sourced> = sourced.filter(|(_, node)| !self.node(*node).dims.is_empty()).collect();
        let dims = with_dims.first().map(|(_, node)| self.dims(*node)).unwrap_or_default();
        if let Some(odd) = with_dims.iter().find(|(_, node)| !self.node(*node).dims.same_set(&dims)) {
            return self.mismatch(
                at,
                with_dims[0],
                *odd,
                "the operands inside `outer` need the same dimensions, or none",
            );
        }
        Some(self.add(at, Op::Outer { formula: formula.terms, default }, formula.operands.into_iter().collect(), dims))
    }

    fn gather_formula(&mut self, at: At<'db>, formula: &mut Formula<'db>) {
        let at = at.unbracketed();
        let term = match at.kind() {
            ExprKind::Negate(_) => Term::Negate,
            ExprKind::Arithmetic(function, ..) => Term::Binary(*function),
            _ => return formula.push_operand(at, self.cube(at)),
        };
        for operand in at.kind().children() {
            deeper(|| self.gather_formula(at.to(operand), formula));
        }
        formula.terms.push(term);
    }
}

#[derive(Default)]
struct Formula<'db> {
    terms: Vec<Term>,
    operands: IndexSet<NodeId>,
    places: Vec<At<'db>>,
    is_broken: bool,
}

impl<'db> Formula<'db> {
    fn push_operand(&mut self, at: At<'db>, node: Option<NodeId>) {
        let Some(node) = node else { return self.is_broken = true };
        let (position, is_new) = self.operands.insert_full(node);
        self.places.extend(is_new.then_some(at));
        self.terms.push(Term::Operand(position));
    }
}
