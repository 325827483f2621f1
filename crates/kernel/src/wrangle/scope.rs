//! The expressions of one record.

use std::cmp::Ordering as Side;
use std::sync::atomic::{AtomicUsize, Ordering};

use bumpalo::Bump;
use exl_model::date_pattern::DatePattern;
use exl_model::function::Unary;
use exl_model::wrangle::{Function, Literal, NodeId, Op, Operator, Root, Step, Table, Traversal};

use super::calls::Calls;
use super::fault::{Fault, Outcome};
use super::scalars::{self, truth};
use super::value::{Field, Value, element_at, same_key};
use super::{arrays, casts};

/// A node. `Plain` ones are read from the table.
pub enum Code {
    Select(Root, Box<[Hop]>),
    /// A literal that borrows nothing.
    Constant(Value<'static>),
    ToDate(NodeId, DatePattern, bool),
    /// `max` or `min` of values that are listed in the program, which need no array.
    Extreme(Box<[NodeId]>, Side),
    /// A call of a user function, by its position among the sites.
    User(usize),
    Plain,
}

pub enum Hop {
    /// With the position at which the key was last found.
    Key(Box<str>, AtomicUsize),
    Index(i64),
}

pub struct Scope<'a, 'c> {
    pub table: &'a Table,
    pub code: &'a [Code],
    pub arena: &'a Bump,
    pub record: &'c Value<'a>,
    pub attributes: &'a mut [Value<'a>],
    pub calls: Option<&'c Calls<'a>>,
}

impl<'a> Scope<'a, '_> {
    #[inline(always)]
    pub fn value(&self, node: NodeId, element: &Value<'a>) -> Outcome<Value<'a>> {
        match &self.code[node.0 as usize] {
            Code::Select(root, hops) => self.select(node, *root, hops, element).copied(),
            Code::Constant(value) => Ok(*value),
            code => self.compute(node, code, element).map_err(|fault| fault.in_node(self.table, node)),
        }
    }

    /// As `value`, with no copy of one that is already somewhere. Any other is put in `room`.
    #[inline(always)]
    fn operand<'s>(&'s self, node: NodeId, element: &'s Value<'a>, room: &'s mut Value<'a>) -> Outcome<&'s Value<'a>> {
        match &self.code[node.0 as usize] {
            Code::Select(root, hops) => self.select(node, *root, hops, element),
            Code::Constant(value) => Ok(value),
            code => {
                *room = self.compute(node, code, element).map_err(|fault| fault.in_node(self.table, node))?;
                Ok(room)
            }
        }
    }

    #[inline(always)]
    fn select<'s>(&'s self, node: NodeId, root: Root, hops: &[Hop], element: &'s Value<'a>) -> Outcome<&'s Value<'a>> {
        let mut value = match root {
            Root::Element => element,
            Root::Record => self.record,
            Root::Attribute(index) => &self.attributes[index],
        };
        for (taken, hop) in hops.iter().enumerate() {
            value = match (hop, value) {
                (Hop::Key(key, hint), Value::Struct(fields)) => match fields.get(hint.load(Ordering::Relaxed)) {
                    Some(field) if same_key(field.key, key) => &field.value,
                    _ => search(fields, key, hint),
                },
                (Hop::Index(index), Value::Array(elements)) => element_at(elements, *index),
                (_, Value::Null) => break,
                // Some publishers write an empty object as `[]`.
                (Hop::Key(..), Value::Array([])) => return Ok(&Value::Null),
                _ => return Err(self.dead_end(node, taken, *value)),
            };
        }
        Ok(value)
    }

    #[cold]
    fn dead_end(&self, node: NodeId, taken: usize, value: Value<'a>) -> Box<Fault> {
        let Op::Select(root, steps) = &self.table[node].op else { unreachable!("the code is made from the table") };
        let wanted = match &steps[taken] {
            Step::Key(key) => format!("a struct with a field `{key}`"),
            Step::Index(_) => "an array".into(),
        };
        Fault::mismatch(value, &wanted).at_path(*root, &steps[..taken])
    }

    pub fn condition(&self, node: NodeId, element: &Value<'a>) -> Outcome<Option<bool>> {
        truth(self.value(node, element)?).map_err(|fault| match &self.table[node].op {
            Op::Select(root, steps) => fault.at_path(*root, steps),
            _ => fault,
        })
    }

    #[inline(always)]
    fn values(&self, nodes: &[NodeId], element: &Value<'a>) -> Outcome<&'a [Value<'a>]> {
        let values = self.arena.alloc_slice_fill_copy(nodes.len(), Value::Null);
        for (value, node) in values.iter_mut().zip(nodes) {
            *value = self.value(*node, element)?;
        }
        Ok(values)
    }

    fn compute(&self, node: NodeId, code: &Code, element: &Value<'a>) -> Outcome<Value<'a>> {
        match code {
            Code::Extreme(elements, side) => return self.extreme(elements, *side, element),
            Code::ToDate(operand, pattern, has_time) => {
                return casts::to_date(self.value(*operand, element)?, pattern, *has_time, self.arena);
            }
            Code::User(site) => return self.user_call(node, *site, element),
            Code::Select(..) | Code::Constant(_) | Code::Plain => {}
        }
        match &self.table[node].op {
            Op::Array(elements) => self.values(elements, element).map(Value::Array),
            Op::Call(function, arguments) => self.call(*function, arguments, element),
            Op::Each(traversal, array, body) => self.each(*traversal, *array, *body, element),
            Op::Binary(operator, left, right) => self.binary(*operator, *left, *right, element),
            op => self.other(op, element),
        }
    }

    #[inline(always)]
    fn extreme(&self, nodes: &[NodeId], side: Side, element: &Value<'a>) -> Outcome<Value<'a>> {
        let mut best = Value::Null;
        for node in nodes {
            best = arrays::better(best, self.value(*node, element)?, side)?;
        }
        Ok(best)
    }

    #[inline(never)]
    fn other(&self, op: &'a Op, element: &Value<'a>) -> Outcome<Value<'a>> {
        Ok(match op {
            Op::Literal(Literal::Null) => Value::Null,
            Op::Literal(Literal::Bool(truth)) => Value::Bool(*truth),
            Op::Literal(Literal::Text(text)) => Value::Text(text),
            Op::Literal(Literal::Timestamp(micros)) => Value::Timestamp(*micros),
            Op::Struct(fields) => {
                let fields =
                    fields.iter().map(|(key, node)| self.value(*node, element).map(|value| Field { key, value }));
                Value::Struct(self.arena.alloc_slice_try_fill_iter(fields)?)
            }
            Op::Not(operand) => self.condition(*operand, element)?.map_or(Value::Null, |truth| Value::Bool(!truth)),
            Op::Negate(operand) => scalars::unary(Unary::Negate, self.value(*operand, element)?)?,
            Op::If(condition, then, otherwise) => match self.condition(*condition, element)? {
                Some(truth) => self.value(if truth { *then } else { *otherwise }, element)?,
                None => Value::Null,
            },
            Op::Try(operand) => self.value(*operand, element).unwrap_or(Value::Null),
            Op::Select(..)
            | Op::Literal(Literal::Int(_) | Literal::Double(_))
            | Op::ToDate(..)
            | Op::Array(_)
            | Op::Call(..)
            | Op::Each(..)
            | Op::Binary(..)
            | Op::User(..) => {
                unreachable!("`value` and `compute` take these")
            }
        })
    }

    #[inline(never)]
    fn call(&self, function: Function, arguments: &[NodeId], element: &Value<'a>) -> Outcome<Value<'a>> {
        match arguments {
            [only] => scalars::call(
                function,
                std::slice::from_ref(self.operand(*only, element, &mut Value::Null)?),
                self.arena,
            ),
            _ => scalars::call(function, self.values(arguments, element)?, self.arena),
        }
    }

    #[inline(never)]
    fn user_call(&self, node: NodeId, site: usize, element: &Value<'a>) -> Outcome<Value<'a>> {
        let (Op::User(function, operand), Some(calls)) = (&self.table[node].op, self.calls) else {
            unreachable!("a program with sites runs in batches")
        };
        calls.result(site, function, self.value(*operand, element)?, self.arena)
    }

    /// Makes the calls of the elements after a fault, so that every evaluation of a record makes the same ones.
    #[cold]
    fn finish_calls(&self, body: NodeId, elements: &[Value<'a>]) {
        if self.calls.is_some() {
            elements.iter().for_each(|element| drop(self.value(body, element)));
        }
    }

    /// `??`, `and` and `or` leave their right side alone where the left one settles them.
    #[inline(never)]
    fn binary(&self, operator: Operator, left: NodeId, right: NodeId, element: &Value<'a>) -> Outcome<Value<'a>> {
        if let Operator::And | Operator::Or = operator {
            let settling = operator == Operator::Or;
            let left = self.condition(left, element)?;
            let right = if left == Some(settling) { left } else { self.condition(right, element)? };
            return Ok(if right == Some(settling) { right } else { left.and(right) }.map_or(Value::Null, Value::Bool));
        }
        let (mut left_room, mut right_room) = (Value::Null, Value::Null);
        match (operator, self.operand(left, element, &mut left_room)?) {
            (Operator::Default, Value::Null) => self.value(right, element),
            (Operator::Default, left) => Ok(*left),
            (_, left) => scalars::binary(operator, left, self.operand(right, element, &mut right_room)?),
        }
    }

    #[inline(never)]
    fn each(&self, traversal: Traversal, array: NodeId, body: NodeId, outer: &Value<'a>) -> Outcome<Value<'a>> {
        let elements = match self.value(array, outer)? {
            Value::Null => return Ok(Value::Null),
            Value::Array(elements) => elements,
            other => return Err(Fault::mismatch(other, "an array")),
        };
        let results = self.arena.alloc_slice_copy(elements);
        let mut kept = 0;
        for (index, element) in elements.iter().enumerate() {
            let located = |fault: Box<Fault>| {
                self.finish_calls(body, &elements[index + 1..]);
                fault.in_element(self.table, array, index)
            };
            if traversal != Traversal::Filter {
                results[index] = self.value(body, element).map_err(located)?;
            } else if self.condition(body, element).map_err(located)? == Some(true) {
                results[kept] = *element;
                kept += 1;
            }
        }
        match traversal {
            Traversal::Iterate => Ok(Value::Array(results)),
            Traversal::Filter => Ok(Value::Array(&results[..kept])),
            Traversal::SortBy => arrays::sorted(elements, results, self.arena),
            Traversal::GroupBy => Ok(arrays::grouped(elements, results, self.arena)),
        }
    }
}

#[inline(never)]
fn search<'a>(fields: &'a [Field<'a>], key: &str, hint: &AtomicUsize) -> &'a Value<'a> {
    let Some(position) = fields.iter().position(|field| same_key(field.key, key)) else { return &Value::Null };
    hint.store(position, Ordering::Relaxed);
    &fields[position].value
}
