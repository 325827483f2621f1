//! The state of a run, and of one invocation of a routine.

use exl_data::atlas::Values;
use exl_model::atlas::{Program, Routine, Slot, Table, TableId};
use exl_model::diagnostic::Span;
use rustc_hash::FxHashMap;

use super::fault::Outcome;
use super::keys::KeySet;
use super::memo::Memo;
use super::output::Output;
use super::registers::Code;
use super::sources::{Binding, Held};
use super::store::Store;
use super::value::Value;

pub struct Machine<'p> {
    pub program: &'p Program,
    /// For each routine, its `ITERATE` as register code.
    pub codes: &'p [Option<Code>],
    pub bindings: &'p [Binding],
    pub output: &'p mut dyn Output,
    pub tables: Vec<Store>,
    pub held: Vec<Option<Held>>,
    /// The different values in the columns of sources that `IN` has asked about.
    pub source_columns: FxHashMap<(TableId, usize), KeySet>,
    /// By its address, the results of an expression for each label of the one column that it reads; also as a column.
    pub by_label: FxHashMap<usize, (Vec<Value>, Option<Values>)>,
    /// An aggregate that another language calls may not: its callers' threads may be all that rayon has.
    pub may_use_rayon: bool,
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
    /// The first slot of a subquery that is about to run for the only time, and so need not keep its source.
    pub sole_run: Option<Slot>,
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
        Machine {
            program,
            codes,
            bindings,
            output,
            tables: stores(&program.tables),
            held,
            source_columns: FxHashMap::default(),
            by_label: FxHashMap::default(),
            may_use_rayon: false,
            depth: 0,
        }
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
