//! The calls of user functions in a batch of records.
//!
//! A function wants its arguments in bulk, but `if`, `??` and `where` decide record by record whether it is called. So
//! the batch is evaluated once for each call in the program, in the order that they are made: the earlier calls have
//! their results by then, this one collects its arguments, and it and the later ones give null.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use bumpalo::Bump;
use exl_model::udf::{Body, Form, UserFunction};
use exl_model::wrangle::{NodeId, Op, Stage, Table};

use super::fault::{Fault, Outcome};
use super::value::Value;

/// A call in the text of a program.
pub struct Site {
    pub node: NodeId,
    pub function: Arc<UserFunction>,
    /// The position of its statement among the table's stages.
    pub stage: usize,
    pub is_in_try: bool,
}

impl Site {
    /// In the order of the nodes, which is the order of evaluation.
    pub fn all(table: &Table) -> Vec<Site> {
        let mut sites = Vec::new();
        for (position, stage) in table.stages.iter().enumerate() {
            let root = match *stage {
                Stage::Define(index) => table.attributes[index].value,
                Stage::Where(condition) => condition,
            };
            let mut pending = vec![(root, false)];
            while let Some((node, is_in_try)) = pending.pop() {
                let op = &table[node].op;
                if let Op::User(function, _) = op {
                    sites.push(Site { node, function: function.clone(), stage: position, is_in_try });
                }
                pending
                    .extend(op.operands().into_iter().map(|operand| (operand, is_in_try || matches!(op, Op::Try(_)))));
            }
        }
        sites.sort_by_key(|site| site.node.0);
        sites
    }
}

#[derive(Default)]
pub struct Calls<'a> {
    /// For each site that has been answered, its results and how many of them this evaluation has taken.
    answered: Vec<(Vec<Value<'a>>, Cell<usize>)>,
    /// The arguments of the next site.
    asked: RefCell<Vec<Value<'a>>>,
}

impl<'a> Calls<'a> {
    pub fn result(
        &self,
        site: usize,
        function: &UserFunction,
        operand: Value<'a>,
        arena: &'a Bump,
    ) -> Outcome<Value<'a>> {
        let Some(argument) = argument(function, operand, arena)? else { return Ok(without_call(function)) };
        if let Some((results, taken)) = self.answered.get(site) {
            return Ok(results[taken.replace(taken.get() + 1)]);
        }
        if site == self.answered.len() {
            self.asked.borrow_mut().push(argument);
        }
        Ok(Value::Null)
    }

    pub fn asked_count(&self) -> usize {
        self.asked.borrow().len()
    }

    pub fn take_asked(&mut self) -> Vec<Value<'a>> {
        self.asked.take()
    }

    /// Gives the next site its results, and starts another evaluation.
    pub fn answer(&mut self, results: Vec<Value<'a>>) {
        self.answered.push((results, Cell::new(0)));
        self.answered.iter().for_each(|(_, taken)| taken.set(0));
    }
}

/// A record without a text repeats no other, so a filter on repeats keeps it.
fn without_call(function: &UserFunction) -> Value<'static> {
    let marks_repeats = matches!(function.body, Body::Dedup(_)) && !function.lists_duplicates();
    if marks_repeats { Value::Bool(false) } else { Value::Null }
}

/// Nothing where there is no value to call it on. An aggregate skips nulls.
fn argument<'a>(function: &UserFunction, operand: Value<'a>, arena: &'a Bump) -> Outcome<Option<Value<'a>>> {
    Ok(match (function.form, operand) {
        (_, Value::Null) => None,
        (Form::Aggregate, Value::Array(elements)) => {
            let present = elements.iter().copied().filter(|element| !element.is_null());
            let present = bumpalo::collections::Vec::from_iter_in(present, arena).into_bump_slice();
            (!present.is_empty()).then_some(Value::Array(present))
        }
        (Form::Aggregate, other) => return Err(Fault::mismatch(other, "an array")),
        (Form::Population, Value::Array([Value::Null, ..])) if function.lists_duplicates() => None,
        _ => Some(operand),
    })
}
