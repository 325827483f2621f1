//! Statements to register code. An `UPDATE` of a one-row table is done in full. Of any other statement only the
//! conditions are, so that it costs little on the tuples for which it does nothing.

use exl_model::atlas::{
    Action, Body, Change, Expr, Insert, Op, Relation, Routine, Scan, Slot, Statement, TableId, Type,
};

use super::columns::Plan;
use super::{Code, FIRST_PARAMETER, Instruction, Operation, Register, SQLCODE, Variable};

/// So that a jump can name any of them.
const INSTRUCTIONS: usize = u16::MAX as usize;

pub struct Compiler<'r> {
    routine: &'r Routine,
    pub code: Code,
    /// The one-row tables that the statement reads, each with the slots of its columns.
    scanned: Vec<(usize, std::ops::Range<Slot>)>,
    keeps_sqlcode: bool,
}

/// `None` if every tuple would leave the registers.
pub fn iterate(routine: &Routine) -> Option<Code> {
    let parameters: Vec<Type> = routine.parameters.iter().map(|parameter| parameter.ty).collect();
    if routine.is_function
        || parameters.contains(&Type::Text)
        || Register::try_from(FIRST_PARAMETER + parameters.len()).is_err()
    {
        return None;
    }
    let mut later = routine.iterate.iter().chain(routine.revise.iter().flatten()).chain(&routine.terminate);
    let keeps_sqlcode = later.any(|statement| statement.reads_sqlcode);
    let code = Code { initial: vec![0; FIRST_PARAMETER + parameters.len()], parameters, ..Code::default() };
    let mut compiler = Compiler { routine, code, scanned: vec![], keeps_sqlcode };
    routine.iterate.iter().try_for_each(|statement| compiler.statement(statement))?;
    let keeps_parameters = routine.terminate.iter().any(|statement| statement.reads_parameters);
    Some(Code { by_columns: Plan::of(&compiler.code, keeps_parameters), ..compiler.code })
        .filter(|code| code.instructions.len() < INSTRUCTIONS)
}

impl Compiler<'_> {
    /// A local table that `ITERATE` updates, but neither adds to nor deletes from, is likely to have one row.
    fn one_row(&self, table: TableId) -> Option<usize> {
        let TableId::Local(index) = table else { return None };
        let mut are_updates = self.routine.iterate.iter().filter_map(|statement| match &statement.action {
            Action::Change(change) if change.table == table => Some(!change.assignments.is_empty()),
            Action::Insert(insert) if insert.table == Some(table) => Some(false),
            _ => None,
        });
        (are_updates.next() == Some(true) && are_updates.all(|is_update| is_update)).then_some(index)
    }

    fn read(&mut self, table: TableId, scan: &Scan) -> bool {
        let table = self.one_row(table);
        self.scanned.extend(table.map(|table| (table, scan.slots())));
        self.code.tables.extend(table.filter(|table| !self.code.tables.contains(table)));
        table.is_some()
    }

    pub fn new_register(&mut self, initial: u64) -> Option<Register> {
        let register = Register::try_from(self.code.initial.len()).ok()?;
        self.code.initial.push(initial);
        Some(register)
    }

    pub fn slot(&mut self, slot: Slot) -> Option<Register> {
        if slot < self.code.parameters.len() {
            return Some((FIRST_PARAMETER + slot) as Register);
        }
        let (table, slots) = self.scanned.iter().find(|(_, slots)| slots.contains(&slot))?;
        let (table, column) = (*table, slot - slots.start);
        if let Some(known) = self.code.variables.iter().find(|known| (known.table, known.column) == (table, column)) {
            return Some(known.register);
        }
        let ty = Some(self.routine.tables[table].columns[column].ty).filter(|ty| *ty != Type::Text)?;
        let register = self.new_register(0)?;
        self.code.variables.push(Variable { table, column, ty, register });
        Some(register)
    }

    /// Gives the instruction's position.
    pub fn emit(&mut self, instruction: Instruction) -> usize {
        self.code.instructions.push(instruction);
        self.code.instructions.len() - 1
    }

    /// Makes these jumps go to the next instruction.
    pub fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.code.instructions.len() as u16;
        for jump in jumps {
            if let Instruction::Jump(to) | Instruction::JumpWhole(.., to) | Instruction::JumpReal(.., to) =
                &mut self.code.instructions[jump]
            {
                *to = here;
            }
        }
    }

    /// Takes back the instructions of an attempt that fails.
    fn attempt<T>(&mut self, compile: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let known = self.code.instructions.len();
        let compiled = compile(self);
        if compiled.is_none() {
            self.code.instructions.truncate(known);
        }
        compiled
    }

    fn statement(&mut self, statement: &Statement) -> Option<()> {
        self.code.starts.push(self.code.instructions.len());
        self.scanned.clear();
        let mut conditions: Vec<&Expr> = vec![];
        let mut update = None;
        match &statement.action {
            Action::Change(change) => {
                update = self.read(change.table, &change.scan).then_some(change);
                conditions.extend(&change.scan.filters);
            }
            Action::Select(query) | Action::Insert(Insert { query, .. }) => {
                let Body::Select(select) = &query.body else { return None };
                if select.grouping.is_some() || !statement.is_stable {
                    return None;
                }
                conditions.extend(&select.guard);
                for join in select.from.iter().filter(|join| !join.is_outer) {
                    if let Relation::Table { table, .. } = join.relation {
                        self.read(table, &join.scan);
                    }
                    conditions.extend(&join.scan.filters);
                }
            }
        }
        // A later condition may count on an earlier one to keep it from failing.
        let tests: Vec<Vec<usize>> =
            conditions.iter().map_while(|condition| self.attempt(|this| this.jumps_unless(condition, true))).collect();
        let is_exact = tests.len() == conditions.len();
        let misses = tests.concat();
        if update.filter(|_| is_exact).and_then(|update| self.attempt(|this| this.assign(update))).is_none() {
            (!misses.is_empty()).then(|| self.emit(Instruction::Leave))?;
        }
        self.set_sqlcode(0)?;
        let skip = (self.keeps_sqlcode && !misses.is_empty()).then(|| self.emit(Instruction::Jump(0)));
        self.land(misses);
        skip.iter().try_for_each(|_| self.set_sqlcode(1))?;
        self.land(skip);
        Some(())
    }

    fn set_sqlcode(&mut self, sqlcode: u64) -> Option<()> {
        if self.keeps_sqlcode {
            let constant = self.new_register(sqlcode)?;
            self.emit(Instruction::of_one(Operation::Copy, SQLCODE, constant));
        }
        Some(())
    }

    /// A column is set at once unless a later assignment needs its old value.
    fn assign(&mut self, update: &Change) -> Option<()> {
        let mut waiting = vec![];
        for (position, (column, value)) in update.assignments.iter().enumerate() {
            let slot = update.scan.first + column;
            let variable = self.slot(slot)?;
            let is_needed = update.assignments[position + 1..].iter().any(|(_, later)| reads(later, slot));
            let target = if is_needed { self.new_register(0)? } else { variable };
            self.compute(value, target, self.routine.tables[self.scanned[0].0].columns[*column].ty)?;
            waiting.extend(is_needed.then_some([variable, target]));
        }
        waiting.into_iter().for_each(|[to, from]| _ = self.emit(Instruction::of_one(Operation::Copy, to, from)));
        Some(())
    }
}

fn reads(expr: &Expr, slot: Slot) -> bool {
    expr.op == Op::Slot(slot) || expr.operands.iter().any(|operand| reads(operand, slot))
}
