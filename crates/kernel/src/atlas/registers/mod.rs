//! `ITERATE` as register code, so that a table of one row costs what a variable costs.
//!
//! Registers are only a cache. They hold a group's state while its tables have one row each and no null `Int`. At a
//! statement that they cannot finish, the state goes back to the tables, and the general evaluator goes on from there.

mod columns;
mod compile;
mod expressions;
mod operation;

use exl_model::atlas::{Program, Type};
use exl_model::condition::Comparison;

use self::operation::Operation;
use super::machine::Frame;
use super::value::Value;

/// Holds an `Int`, or the bits of a `Real` with NaN for null.
type Register = u8;

const REGISTERS: usize = 1 << Register::BITS;

/// Whether the group's state is in the registers.
const IS_LOADED: usize = 0;
const SQLCODE: Register = 1;
const FIRST_PARAMETER: usize = 2;

/// A jump goes to an instruction unless the comparison holds.
#[derive(Clone, Copy)]
enum Instruction {
    /// The result's register, then the operands'. An operation of one operand has it twice.
    Compute(Operation, [Register; 3]),
    JumpWhole(Comparison, [Register; 2], u16),
    JumpReal(Comparison, [Register; 2], u16),
    Jump(u16),
    Leave,
}

impl Instruction {
    fn of_one(operation: Operation, to: Register, from: Register) -> Instruction {
        Instruction::Compute(operation, [to, from, from])
    }
}

/// A column of a local table.
struct Variable {
    table: usize,
    column: usize,
    ty: Type,
    register: Register,
}

#[derive(Default)]
pub struct Code {
    instructions: Vec<Instruction>,
    /// The first instruction of each statement.
    starts: Vec<usize>,
    parameters: Vec<Type>,
    variables: Vec<Variable>,
    /// The tables that must have one row.
    tables: Vec<usize>,
    /// A group's registers at the start, with the constants.
    initial: Vec<u64>,
    /// The instructions again, if they can take many tuples at once.
    by_columns: Option<columns::Plan>,
}

fn word(value: &Value, ty: Type) -> Option<u64> {
    match value {
        Value::Int(whole) => Some(*whole as u64),
        _ => (ty == Type::Real).then(|| value.number().to_bits()),
    }
}

fn value(word: u64, ty: Type) -> Value {
    if ty == Type::Real { Value::real(f64::from_bits(word)) } else { Value::Int(word as i64) }
}

impl Code {
    pub fn of_program(program: &Program) -> Vec<Option<Code>> {
        program.routines.iter().map(compile::iterate).collect()
    }

    #[inline]
    pub fn word(&self, parameter: usize, value: &Value) -> Option<u64> {
        word(value, self.parameters[parameter])
    }

    /// The error is the instruction at which it stopped. An overflow stops it too, and the general evaluator then meets
    /// the same one.
    #[inline(always)]
    fn run(&self, registers: &mut [u64; REGISTERS]) -> Result<(), usize> {
        let mut next = 0;
        while let Some(instruction) = self.instructions.get(next) {
            let whole = |register: Register| registers[usize::from(register)] as i64;
            let real = |register: Register| f64::from_bits(registers[usize::from(register)]);
            let after = |holds: bool, otherwise: u16| if holds { next + 1 } else { otherwise.into() };
            next = match *instruction {
                Instruction::Compute(operation, [to, left, right]) => {
                    let result = operation.apply(whole(left) as u64, whole(right) as u64);
                    registers[usize::from(to)] = result.ok_or(next)?;
                    next + 1
                }
                Instruction::JumpWhole(comparison, [left, right], to) => {
                    after(comparison.holds(whole(left).cmp(&whole(right))), to)
                }
                Instruction::JumpReal(comparison, [left, right], to) => {
                    after(real(left).partial_cmp(&real(right)).is_some_and(|order| comparison.holds(order)), to)
                }
                Instruction::Jump(to) => to.into(),
                Instruction::Leave => return Err(next),
            };
        }
        Ok(())
    }
}

/// The registers of all groups, one group after another. There is room for all possible ones after the last group's
/// start, so that no instruction checks its bounds.
#[derive(Default)]
pub struct Registers {
    words: Vec<u64>,
    groups: usize,
    /// How many of them have their state here.
    loaded: usize,
    /// For each register that holds no state, its contents at each tuple of a block.
    columns: Vec<Vec<u64>>,
}

impl Registers {
    /// Runs `ITERATE` on a tuple. The error is the statement from which the general evaluator must go on.
    #[inline(always)]
    pub fn iterate(
        &mut self,
        code: &Code,
        group: usize,
        arguments: impl Iterator<Item = Option<u64>>,
    ) -> Result<(), usize> {
        let own: &mut [u64; REGISTERS] = self.words[group * code.initial.len()..]
            .first_chunk_mut()
            .filter(|own| own[IS_LOADED] == 1)
            .ok_or(0usize)?;
        for (register, argument) in own[FIRST_PARAMETER..].iter_mut().zip(arguments) {
            *register = argument.ok_or(0usize)?;
        }
        code.run(own).map_err(|stopped| code.starts.partition_point(|start| *start <= stopped) - 1)
    }

    /// Takes a group's state from its frame, if it fits. It must not be loaded.
    pub fn load(&mut self, code: &Code, group: usize, frame: &Frame) {
        let start = group * code.initial.len();
        if group == self.groups {
            self.words.resize(start + REGISTERS, 0);
            self.words[start..][..code.initial.len()].copy_from_slice(&code.initial);
            self.groups += 1;
        }
        let own = &mut self.words[start..];
        let mut load = || {
            code.tables.iter().try_for_each(|table| frame.tables[*table].only_row().map(drop))?;
            for (parameter, value) in frame.slots[..code.parameters.len()].iter().enumerate() {
                own[FIRST_PARAMETER + parameter] = code.word(parameter, value)?;
            }
            code.variables.iter().try_for_each(|variable| {
                let table = &frame.tables[variable.table];
                own[usize::from(variable.register)] =
                    word(&table.row(table.only_row()?)[variable.column], variable.ty)?;
                Some(())
            })
        };
        let is_loaded = load().is_some();
        own[IS_LOADED] = is_loaded.into();
        self.loaded += usize::from(is_loaded);
        own[usize::from(SQLCODE)] = (!frame.has_succeeded).into();
    }

    /// Gives a group's state back to its frame.
    #[inline]
    pub fn unload(&mut self, code: &Code, group: usize, frame: &mut Frame) {
        if group >= self.groups {
            return;
        }
        let own = &mut self.words[group * code.initial.len()..];
        if std::mem::take(&mut own[IS_LOADED]) == 0 {
            return;
        }
        self.loaded -= 1;
        frame.has_succeeded = own[usize::from(SQLCODE)] == 0;
        for (parameter, ty) in code.parameters.iter().enumerate() {
            frame.slots[parameter] = value(own[FIRST_PARAMETER + parameter], *ty);
        }
        for variable in &code.variables {
            let table = &mut frame.tables[variable.table];
            if let Some(row) = table.only_row() {
                table.set(row, variable.column, value(own[usize::from(variable.register)], variable.ty));
            }
        }
    }
}
