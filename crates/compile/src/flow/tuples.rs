//! The tuple-level operators.

use exl_model::condition::{Comparison, Condition, KeyExpr, Operand};
use exl_model::expr::{Applied, Node, NodeId, Op, Term, fold};
use exl_model::function::{Binary, Unary};
use exl_model::schema::Dimension;

use super::lower::{Lowering, Rows, Value};
use super::scalar::{binary, compare, either, unary, when};
use super::{Column, Flow, Scalar, Start, Step, Summary, Test};

impl Lowering<'_> {
    /// Applies a node's own operator, whether or not the node has a relation.
    pub fn compute(&mut self, id: NodeId) -> (Rows, Value) {
        let node = self.node(id);
        let operands = &node.operands;
        match &node.op {
            Op::Cube(_) | Op::Number(_) => self.open(id),
            Op::Unary(function) => {
                let (mut rows, value) = self.open(operands[0]);
                let value = self.unary(&mut rows.flow, *function, value);
                (rows, value)
            }
            Op::Binary(function) => {
                let (mut rows, _) = self.open(self.widest(operands));
                let [left, right] = [0, 1].map(|side| self.look_up(&mut rows, operands[side], false));
                let value = self.binary(&mut rows.flow, *function, left, right);
                (rows, value)
            }
            Op::Strict => self.strict(operands[0], operands[1]),
            Op::Outer { formula, default } => self.outer(node, formula, **default),
            Op::Coalesce => {
                let (flow, value) = self.union(operands, &node.dims);
                (flow.into(), Value::present(&value))
            }
            Op::If { condition, keys_from } => self.conditional(node, condition, keys_from),
            Op::Filter(condition) => {
                let (mut rows, value) = self.tuples(operands[0]);
                let test = self.test(&mut rows, condition, operands, true);
                rows.flow.filter(test);
                (rows.flow.into(), Value::present(&value))
            }
            Op::Spread(keys) => self.spread(operands[0], operands[1], keys),
            Op::Slice(_) | Op::Extend(_) | Op::Rename | Op::Shift { .. } => self.reshaped(node),
            Op::Aggregate { function, groups } => self.aggregate(node, function, groups),
            Op::Rank(groups) => self.rank(node, groups),
            Op::Series(series) => self.series(node, series),
            Op::User { .. } => unreachable!("the generator refuses user functions"),
        }
    }

    /// The first operand with the most dimensions. A number comes last, since it needs no rows.
    pub fn widest(&self, operands: &[NodeId]) -> NodeId {
        let width = |id: &NodeId| (self.node(*id).dims.len(), self.constant(*id).is_none());
        operands.iter().copied().rev().max_by_key(width).expect("an operator has an operand")
    }

    pub fn unary(&mut self, flow: &mut Flow, function: Unary, operand: Value) -> Value {
        if matches!(function, Unary::Negate | Unary::Abs) {
            return Value { scalar: unary(function, operand.scalar), ..operand };
        }
        let may_be_null =
            operand.may_be_null || operand.may_be_infinite || matches!(function, Unary::Ln | Unary::Sqrt | Unary::Exp);
        let scalar = unary(function, &self.settled(flow, operand));
        Value { scalar, may_be_null, may_be_infinite: function == Unary::Exp }
    }

    pub fn binary(&mut self, flow: &mut Flow, function: Binary, mut left: Value, right: Value) -> Value {
        if left.scalar.is_literal() && right.scalar.is_literal() {
            left = Value::present(&self.settled(flow, left));
        }
        let is_safe = |value: &Value, is_safe: fn(f64) -> bool| matches!(value.scalar, Scalar::Number(x) if is_safe(x));
        let (left, right) = match function {
            Binary::Add | Binary::Subtract | Binary::Multiply => (left.scalar, right.scalar),
            Binary::Divide if is_safe(&right, |divisor| divisor != 0.0) => (left.scalar, right.scalar),
            Binary::Divide => (left.scalar, Scalar::Column(self.settled(flow, right))),
            Binary::Log | Binary::Power if is_safe(&left, |base| base > 0.0 && base != 1.0) => {
                (left.scalar, Scalar::Column(self.settled(flow, right)))
            }
            Binary::Log => (Scalar::Column(self.settled(flow, left)), Scalar::Column(self.settled(flow, right))),
            Binary::Power | Binary::Round => (Scalar::Column(self.settled(flow, left)), self.simple(flow, right)),
            Binary::Least | Binary::Greatest => {
                return Value::nullable(binary(self.simple(flow, left), function, self.simple(flow, right)));
            }
        };
        Value::unbounded(binary(left, function, right))
    }

    fn strict(&mut self, result: NodeId, leftmost: NodeId) -> (Rows, Value) {
        let keys = self.keys(&self.node(leftmost).dims);
        let (mut partners, value) = self.bare(result);
        let [count] = self.group(&mut partners, &keys, [("partners", Summary::Count, &value)]);
        let (mut guard, _) = self.bare(leftmost);
        guard.join(partners, true);
        let message = format!("strict in {} loses a key", self.statement);
        guard.push(Step::Require(compare(&count, Comparison::Greater, 0.0), message, keys), []);
        self.guards.push(guard);
        self.open(result)
    }

    fn union(&mut self, operands: &[NodeId], dims: &[Dimension]) -> (Flow, Column) {
        let result = self.fresh("first_present", None);
        let mut part = |id: &NodeId| {
            let (Rows { mut flow, .. }, value) = self.open(*id);
            self.finish(&mut flow, dims, value, &result);
            flow
        };
        let parts = operands.iter().map(&mut part).collect();
        (Flow::new(Start::Union(parts), [self.keys(dims), vec![result.clone()]].concat()), result)
    }

    /// A row for each key that any of these nodes has. They all have these dimensions.
    pub fn keys_of(&mut self, nodes: &[NodeId], dims: &[Dimension]) -> Rows {
        match nodes {
            [] => self.unit(),
            [only] => self.tuples(*only).0,
            _ => self.union(nodes, dims).0.into(),
        }
    }

    fn outer(&mut self, node: &Node, formula: &[Term], default: f64) -> (Rows, Value) {
        let is_keyed = |id: &NodeId| self.node(*id).dims.len() == node.dims.len();
        let keyed: Vec<NodeId> = node.operands.iter().copied().filter(is_keyed).collect();
        let mut rows = self.keys_of(&keyed, &node.dims);
        let value = fold(formula, |applied| match applied {
            Applied::Operand(position) => match self.look_up(&mut rows, node.operands[position], true) {
                value if !value.may_be_null => value,
                value => {
                    let value = self.simple(&mut rows.flow, value);
                    Value::present(Scalar::FirstPresent(Box::new(value), Box::new(default.into())))
                }
            },
            Applied::Unary(function, operand) => self.unary(&mut rows.flow, function, operand),
            Applied::Binary(function, left, right) => self.binary(&mut rows.flow, function, left, right),
        });
        (rows.flow.into(), value)
    }

    fn conditional(&mut self, node: &Node, condition: &Condition, keys_from: &[Operand]) -> (Rows, Value) {
        let keyed: Vec<NodeId> = keys_from.iter().map(|position| node.operands[*position]).collect();
        let mut rows = self.keys_of(&keyed, &node.dims);
        let [is_true, is_false]: [Test; 2] =
            [true, false].map(|truth| self.test(&mut rows, condition, &node.operands, truth));
        let [then, otherwise] = [0, 1].map(|branch| self.look_up(&mut rows, node.operands[branch], true));
        let may_be_infinite = then.may_be_infinite || otherwise.may_be_infinite;
        let scalar = either(is_true, then.scalar, when(is_false, otherwise.scalar));
        (rows.flow.into(), Value { scalar, may_be_null: true, may_be_infinite })
    }

    fn spread(&mut self, values: NodeId, over: NodeId, reaches: &[KeyExpr]) -> (Rows, Value) {
        let (mut rows, _) = self.tuples(over);
        let keys = rows.flow.keys();
        if let Some(number) = self.constant(values) {
            return (rows.flow.into(), Value::present(number));
        }
        let reached = self.group_keys(&mut rows, reaches.iter());
        let (mut other, value) = self.bare(values);
        self.rename(&mut other, &self.keys(&self.node(values).dims), &reached);
        rows.flow.join(other, false);
        rows.flow.keep(&keys, &[&value]);
        (rows.flow.into(), Value::present(&value))
    }

    /// The operators that change keys and no value.
    fn reshaped(&mut self, node: &Node) -> (Rows, Value) {
        let (mut flow, value) = self.bare(node.operands[0]);
        let (old, new) = (&self.node(node.operands[0]).dims, self.keys(&node.dims));
        let key = |name: &str| self.generator.key(old.named(name).expect("the operand has the dimension"));
        match &node.op {
            Op::Slice(members) => {
                for (dimension, member) in members {
                    let fixed = key(dimension);
                    let others = flow.columns().iter().filter(|column| **column != fixed).cloned().collect();
                    flow.steps.push((Step::Slice(fixed, member.clone()), others));
                }
            }
            Op::Extend(member) => {
                let added = new.last().expect("it adds a dimension");
                flow.push(Step::Compute(added.clone(), Scalar::Member(member.clone())), [added.clone()]);
            }
            Op::Shift { dimension, steps } => {
                let moved = key(dimension);
                let spare = self.fresh(&moved.name, None).name;
                flow.push(Step::Shift(moved, *steps, spare), []);
            }
            _ => self.rename(&mut flow, &self.keys(old), &new),
        }
        (flow.into(), Value::present(&value))
    }
}
