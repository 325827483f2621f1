//! The state of a run, and of one invocation of a routine.

use exl_model::atlas::{Program, Routine, Slot, Table, TableId};
use exl_model::diagnostic::Span;

use super::fault::Outcome;
use super::output::Output;
use super::registers::Code;
use super::sources::{Binding, Held};
use super::store::Store;
use super::subqueries::Memo;
use super::value::Value;

pub struct Machine<'p> {
    pub program: &'p Program,
    /// For each routine, its `ITERATE` as register code.
    pub codes: &'p [Option<Code>],
    pub bindings: &'p [Binding],
    pub output: &'p mut dyn Output,
    pub tables: Vec<Store>,
    /// For each table, where its rows came from, if it is a source that has been read into memory.
    pub held: Vec<Option<Held>>,
    /// The calls under way.
    pub depth: usize,
}

#[derive(Default)]
pub struct Frame {
    pub slots: Vec<Value>,
    pub tables: Vec<Store>,
    /// Whether the previous statement selected or changed a row.
    pub has_succeeded: bool,
    /// The statement that is running, and its line.
    pub place: (Span, usize),
    pub is_stable: bool,
    /// That statement's subqueries, by the first slot of their results.
    pub memos: Vec<(Slot, Memo)>,
}

/// Takes a row, which is in the frame's slots.
pub type Sink<'s> = &'s mut dyn FnMut(&mut Machine<'_>, &mut Frame) -> Outcome;

/// Takes a row that a routine inserts into `RETURN`.
pub type Return<'s> = &'s mut dyn FnMut(&mut Machine<'_>, &mut [Value]) -> Outcome;

fn stores(tables: &[Table]) -> Vec<Store> {
    tables.iter().map(|table| Store::new(table.columns.len())).collect()
}

impl<'p> Machine<'p> {
    pub fn new(
        program: &'p Program,
        codes: &'p [Option<Code>],
        bindings: &'p [Binding],
        output: &'p mut dyn Output,
    ) -> Machine<'p> {
        let held = program.tables.iter().map(|_| None).collect();
        Machine { program, codes, bindings, output, tables: stores(&program.tables), held, depth: 0 }
    }

    #[inline]
    pub fn store<'s>(&'s mut self, frame: &'s mut Frame, table: TableId) -> &'s mut Store {
        match table {
            TableId::Global(index) => &mut self.tables[index],
            TableId::Local(index) => &mut frame.tables[index],
        }
    }
}

impl Frame {
    pub fn new(slots: usize) -> Frame {
        Frame { slots: vec![Value::Null; slots], ..Frame::default() }
    }

    pub fn of(routine: &Routine) -> Frame {
        Frame { tables: stores(&routine.tables), ..Frame::new(routine.slots) }
    }

    #[inline]
    pub fn set(&mut self, first: Slot, values: &[Value]) {
        self.slots[first..first + values.len()].clone_from_slice(values);
    }
}

/// Runs one level of a recursion, on a new stack segment if need be.
#[inline]
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 16 << 20, level)
}
