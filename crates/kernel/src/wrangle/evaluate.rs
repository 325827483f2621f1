//! One table's statements on one record.

use std::cmp::Ordering as Side;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use bumpalo::Bump;
use exl_model::names::quoted;
use exl_model::wrangle::{Function, Literal, Op, Root, Stage, Step, Table};
use rustc_hash::FxHashSet;

use super::calls::{Calls, Site};
use super::fault::{Fault, Outcome};
use super::scope::{Code, Hop, Scope};
use super::value::{Field, Value, find, same_key};

/// A table in the form that is quickest to walk.
pub struct Program {
    pub table: Arc<Table>,
    code: Vec<Code>,
    /// The names that the exploded elements are known to have as fields.
    lifted: Vec<Box<str>>,
    pub depth: usize,
    pub sites: Vec<Site>,
}

impl Program {
    pub fn new(table: Arc<Table>) -> Program {
        let hop = |step: &Step| match step {
            Step::Key(key) => Hop::Key(key.as_str().into(), AtomicUsize::new(0)),
            Step::Index(index) => Hop::Index(*index),
        };
        let sites = Site::all(&table);
        let code = (0..).zip(&table.nodes).map(|(id, node)| match &node.op {
            Op::User(..) => Code::User(sites.partition_point(|site| site.node.0 < id)),
            Op::Literal(Literal::Int(number)) => Code::Constant(Value::Int(*number)),
            Op::Literal(Literal::Double(number)) => Code::Constant(Value::Double(*number)),
            Op::Select(root, steps) => Code::Select(*root, steps.iter().map(hop).collect()),
            Op::ToDate(operand, pattern) => Code::ToDate(*operand, pattern.clone(), pattern.has_time()),
            Op::Call(function @ (Function::Max | Function::Min), operands)
                if let Op::Array(elements) = &table[operands[0]].op =>
            {
                Code::Extreme(
                    elements.as_slice().into(),
                    if *function == Function::Max { Side::Greater } else { Side::Less },
                )
            }
            _ => Code::Plain,
        });
        let mut depths: Vec<usize> = Vec::with_capacity(table.nodes.len());
        for node in &table.nodes {
            depths.push(1 + node.op.operands().iter().map(|operand| depths[operand.0 as usize]).max().unwrap_or(0));
        }
        let others = table.target().filter(|(index, _)| table.explode != Some(*index));
        let others = FxHashSet::from_iter(others.map(|(_, other)| other.name.as_str()));
        let lifted = table
            .columns
            .iter()
            .filter(|name| !others.contains(name.as_str()))
            .map(|name| name.as_str().into())
            .collect();
        Program { code: code.collect(), lifted, depth: depths.into_iter().max().unwrap_or(0), sites, table }
    }

    /// A stage as a message names it.
    pub fn statement(&self, stage: usize) -> String {
        match self.table.stages[stage] {
            Stage::Define(index) => quoted(&self.table.attributes[index].name),
            Stage::Where(_) => "`where`".to_owned(),
        }
    }

    /// The attributes after so many stages, unless one of those drops the record.
    #[inline(always)]
    fn stages<'a>(
        &'a self,
        record: &Value<'a>,
        count: usize,
        arena: &'a Bump,
        calls: Option<&Calls<'a>>,
    ) -> Outcome<Option<&'a [Value<'a>]>> {
        let table = &*self.table;
        let attributes = arena.alloc_slice_fill_copy(table.attributes.len(), Value::Null);
        let scope = Scope { table, code: &self.code, arena, record, attributes, calls };
        for (position, stage) in table.stages[..count].iter().enumerate() {
            let located = |fault: Box<Fault>| fault.in_statement(table, &self.statement(position));
            match *stage {
                Stage::Define(index) => {
                    scope.attributes[index] =
                        scope.value(table.attributes[index].value, &Value::Null).map_err(located)?;
                }
                Stage::Where(condition) => {
                    if scope.condition(condition, &Value::Null).map_err(located)? != Some(true) {
                        return Ok(None);
                    }
                }
            }
        }
        Ok(Some(scope.attributes))
    }

    /// Evaluates up to the end of a stage, only to make its calls. A true fault comes again when the record is run.
    pub fn rehearse<'a>(&'a self, record: Value<'a>, stage: usize, arena: &'a Bump, calls: &Calls<'a>) {
        _ = self.stages(&record, stage + 1, arena, Some(calls));
    }

    /// Gives `emit` each target record. A program with sites needs the results of its calls.
    pub fn run<'a>(
        &'a self,
        record: &Value<'a>,
        arena: &'a Bump,
        calls: Option<&Calls<'a>>,
        emit: &mut dyn FnMut(Value<'a>) -> Outcome<()>,
    ) -> Outcome<()> {
        let table = &*self.table;
        let Some(attributes) = self.stages(record, table.stages.len(), arena, calls)? else { return Ok(()) };
        let mut fields = bumpalo::collections::Vec::with_capacity_in(table.attributes.len(), arena);
        fields
            .extend(table.target().map(|(index, attribute)| Field { key: &attribute.name, value: attributes[index] }));
        match table.explode {
            None if fields.is_empty() => emit(*record),
            None => emit(Value::Struct(fields.into_bump_slice())),
            Some(exploded) => self.explode(fields.into_bump_slice(), exploded, arena, emit),
        }
    }

    fn explode<'a>(
        &'a self,
        fields: &'a [Field<'a>],
        exploded: usize,
        arena: &'a Bump,
        emit: &mut dyn FnMut(Value<'a>) -> Outcome<()>,
    ) -> Outcome<()> {
        let located =
            |fault: Box<Fault>| fault.at_path(Root::Attribute(exploded), &[]).in_statement(&self.table, "`explode`");
        let (before, rest) = fields.split_at(self.table.target().take_while(|(index, _)| *index != exploded).count());
        let (Field { key, value }, after) = (rest[0], &rest[1..]);
        let elements = match value {
            Value::Null => &[],
            Value::Array(elements) => elements,
            _ => return Err(located(Fault::mismatch(value, "an array"))),
        };
        let are_structs = !matches!(&self.lifted[..], [only] if **only == *key);
        let is_lifted = |field: &Field| self.lifted.iter().any(|name| same_key(name, field.key));
        for &element in elements {
            let mut record = bumpalo::collections::Vec::with_capacity_in(fields.len() + self.lifted.len(), arena);
            record.extend_from_slice_copy(before);
            match element {
                Value::Struct(own)
                    if own.len() == self.lifted.len()
                        && own.iter().zip(&self.lifted).all(|(field, name)| same_key(field.key, name)) =>
                {
                    record.extend_from_slice_copy(own);
                }
                Value::Struct(own) => {
                    let known = self.lifted.iter().filter(|_| are_structs);
                    record.extend(known.map(|key| Field { key, value: find(own, key) }));
                    for late in own.iter().filter(|field| !are_structs || !is_lifted(field)) {
                        if before.iter().chain(after).any(|other| other.key == late.key) {
                            return Err(located(Fault::new(format!(
                                "an element has a field `{}`, and so does the target",
                                late.key
                            ))));
                        }
                        record.push(*late);
                    }
                }
                Value::Null if are_structs => {
                    record.extend(self.lifted.iter().map(|key| Field { key, value: Value::Null }))
                }
                _ => record.push(Field { key, value: element }),
            }
            record.extend_from_slice_copy(after);
            emit(Value::Struct(record.into_bump_slice()))?;
        }
        Ok(())
    }
}
