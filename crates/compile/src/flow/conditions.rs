//! Conditions, the functions of dimensions, and assertions.

use exl_model::Name;
use exl_model::condition::{Comparison, Condition, KeyExpr};
use exl_model::expr::NodeId;
use exl_model::program::Assertion;

use super::lower::{Lowering, Rows, Value};
use super::scalar::compare;
use super::{Column, Flow, Scalar, Step, Summary, Test};

impl Lowering<'_> {
    /// The test that passes where a condition has this truth. Where it is unknown, neither test passes.
    pub fn test(&mut self, rows: &mut Rows, condition: &Condition, operands: &[NodeId], truth: bool) -> Test {
        let with_truth = |test: Test| if truth { test } else { Test::Not(Box::new(test)) };
        match condition {
            Condition::Values(left, comparison, right) => {
                let [left, right] = [left, right].map(|side| {
                    let value = self.look_up(rows, operands[*side], true);
                    self.simple(&mut rows.flow, value)
                });
                self.comparison(&mut rows.flow, left, *comparison, right, truth)
            }
            Condition::Keys(left, comparison, right) => {
                let [left, right] = [left, right].map(|side| self.member(rows, side, true));
                self.comparison(&mut rows.flow, left, *comparison, right, truth)
            }
            Condition::KeyIn(key, members) => {
                let key = self.member(rows, key, true);
                with_truth(Test::In(self.of_a_row(&mut rows.flow, key), members.clone()))
            }
            Condition::ValueDefined(operand) => {
                let value = self.look_up(rows, operands[*operand], true);
                with_truth(Test::Present(self.settled(&mut rows.flow, value)))
            }
            Condition::KeyDefined(key) => {
                let member = self.member(rows, key, false);
                with_truth(Test::Present(self.settled(&mut rows.flow, Value::nullable(member))))
            }
            Condition::Not(inner) => self.test(rows, inner, operands, !truth),
            Condition::All(parts) | Condition::Any(parts) => {
                let tests = parts.iter().map(|part| self.test(rows, part, operands, truth)).collect();
                if matches!(condition, Condition::All(_)) == truth { Test::All(tests) } else { Test::Any(tests) }
            }
        }
    }

    fn comparison(
        &mut self,
        flow: &mut Flow,
        left: Scalar,
        comparison: Comparison,
        right: Scalar,
        truth: bool,
    ) -> Test {
        let opposite = comparison.opposite();
        let left = if right.is_literal() { self.of_a_row(flow, left) } else { left };
        compare(left, if truth { comparison } else { opposite }, right)
    }

    /// VTL does not take a test of literals alone as a test of a row.
    fn of_a_row(&mut self, flow: &mut Flow, scalar: Scalar) -> Scalar {
        if scalar.is_literal() { Scalar::Column(self.add(flow, "constant", scalar)) } else { scalar }
    }

    /// Unless it `is_required`, the member is null where a mapping lacks it.
    fn member(&mut self, rows: &mut Rows, key: &KeyExpr, is_required: bool) -> Scalar {
        let mut inner = |key: &KeyExpr| {
            let member = self.member(rows, key, is_required);
            Box::new(self.of_a_row(&mut rows.flow, member))
        };
        match key {
            KeyExpr::Dimension(dimension) => Scalar::Column(self.generator.key(dimension)),
            KeyExpr::Literal(member) => Scalar::Member(member.clone()),
            KeyExpr::RollUp(frequency, period) => Scalar::RollUp(*frequency, inner(period)),
            KeyExpr::PeriodNumber(period) => Scalar::PeriodNumber(inner(period)),
            KeyExpr::Left(text, count) => Scalar::Left(inner(text), *count),
            KeyExpr::Length(text) => Scalar::Length(inner(text)),
            KeyExpr::Mapping { name, arguments, .. } => {
                let known = rows.members.iter().find(|(known, required, _)| known == key && *required >= is_required);
                if let Some((.., column)) = known {
                    return column.into();
                }
                let column = self.mapped(rows, key, name, arguments, is_required);
                rows.members.push((key.clone(), is_required, column.clone()));
                Scalar::Column(column)
            }
        }
    }

    fn mapped(
        &mut self,
        rows: &mut Rows,
        key: &KeyExpr,
        name: &Name,
        arguments: &[KeyExpr],
        is_required: bool,
    ) -> Column {
        let mut sought: Vec<Column> = Vec::new();
        for argument in arguments {
            let column = match self.member(rows, argument, is_required) {
                Scalar::Column(column) if !sought.contains(&column) => column,
                scalar => self.add(&mut rows.flow, "argument", scalar),
            };
            sought.push(column);
        }
        let (relation, dims) = self.generator.mapping(name, arguments);
        let (mut mapping, member) = self.read(&relation, &dims, Some(key.ty()));
        self.rename(&mut mapping, &self.keys(&dims), &sought);
        rows.flow.join(mapping, true);
        if is_required {
            let message = format!("in {}, the mapping {name} has no value", self.statement);
            rows.flow.push(Step::Require(Test::Present(member.clone()), message, sought), []);
        }
        member
    }

    /// A key of its own for each of these functions of the rows' keys.
    pub fn group_keys<'k>(&mut self, rows: &mut Rows, groups: impl Iterator<Item = &'k KeyExpr>) -> Vec<Column> {
        let mut keys = Vec::new();
        for group in groups {
            let member = self.member(rows, group, true);
            let key = self.key_of(&mut rows.flow, "group_key", member, &keys);
            keys.push(key);
        }
        keys
    }

    /// The keys at which an assertion fails. One that is fatal stops the run at the first.
    pub fn offenders(&mut self, assertion: &Assertion, operands: &[NodeId], result: &Column) -> Flow {
        let check = &assertion.check;
        let keyed: Vec<NodeId> = check.keys_from.iter().map(|position| operands[*position]).collect();
        if assertion.is_fatal && !keyed.is_empty() {
            let mut guard = self.keys_of(&keyed, &check.dims).flow;
            let one = self.add(&mut guard, "counted", 1.0.into());
            let [count] = self.group(&mut guard, &[], [("checked", Summary::Count, &one)]);
            let message = format!("the assertion {} has no key to check", assertion.name);
            guard.push(Step::Require(compare(&count, Comparison::Greater, 0.0), message, Vec::new()), []);
            self.guards.push(guard);
        }
        let mut rows = self.keys_of(&keyed, &check.dims);
        let holds = self.test(&mut rows, &check.condition, operands, true);
        let mut flow = rows.flow;
        if assertion.is_fatal {
            let message = format!("the assertion {} fails", assertion.name);
            flow.push(Step::Require(holds, message, self.keys(&check.dims)), []);
        } else {
            flow.filter(Test::Not(Box::new(holds)));
            self.finish(&mut flow, &check.dims, Value::present(1.0), result);
        }
        flow
    }
}
