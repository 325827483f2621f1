//! Expressions to register code. Each function gives `None` for one that needs the general evaluator, such as any that
//! could make a null `Int`.

use exl_model::atlas::{Arithmetic, Expr, Function, Op, Type};
use exl_model::condition::Comparison;
use exl_model::function::Binary;

use super::compile::Compiler;
use super::{Instruction, Operation, Register, SQLCODE};

impl Compiler<'_> {
    /// The register that holds the value as this type.
    fn operand(&mut self, expr: &Expr, ty: Type) -> Option<Register> {
        match expr.op {
            Op::Null if ty == Type::Real => self.new_register(f64::NAN.to_bits()),
            Op::Int(whole) if ty == Type::Real => self.new_register(f64::from(i32::try_from(whole).ok()?).to_bits()),
            Op::Null => None,
            _ if expr.ty != ty => None,
            Op::Int(whole) => self.new_register(whole as u64),
            Op::Real(real) => self.new_register(real.to_bits()),
            Op::Slot(slot) => self.slot(slot),
            Op::Sqlcode => Some(SQLCODE),
            _ => {
                let target = self.new_register(0)?;
                self.compute(expr, target, ty).map(|()| target)
            }
        }
    }

    /// Only its last instruction on any path writes to `target`.
    pub fn compute(&mut self, expr: &Expr, target: Register, ty: Type) -> Option<()> {
        let instruction = match (&expr.op, &expr.operands[..], ty) {
            (Op::Null | Op::Int(_) | Op::Real(_) | Op::Slot(_) | Op::Sqlcode, ..) => {
                Instruction::of_one(Operation::Copy, target, self.operand(expr, ty)?)
            }
            _ if expr.ty != ty => return None,
            (Op::Arithmetic(Arithmetic::Remainder), [_, divisor], Type::Int) if !matches!(divisor.op, Op::Int(divisor) if divisor != 0) =>
            {
                return None;
            }
            (Op::Arithmetic(arithmetic), [left, right], Type::Int | Type::Real) if left.ty == ty => {
                let registers = [target, self.operand(left, ty)?, self.operand(right, ty)?];
                let operation = match (*arithmetic, ty) {
                    (Arithmetic::Add, Type::Int) => Operation::AddWhole,
                    (Arithmetic::Add, _) => Operation::AddReal,
                    (arithmetic, Type::Int) => Operation::Whole(arithmetic),
                    (arithmetic, _) => Operation::Real(arithmetic),
                };
                Instruction::Compute(operation, registers)
            }
            (Op::Convert, [whole], Type::Real) => {
                Instruction::of_one(Operation::ToReal, target, self.operand(whole, Type::Int)?)
            }
            (Op::Function(Function::Unary(unary)), [value], Type::Real) => {
                Instruction::of_one(Operation::Unary(*unary), target, self.operand(value, ty)?)
            }
            (Op::Function(function), [left, right], _) => {
                let operation = match (function, ty) {
                    (Function::Binary(binary), Type::Real) => Operation::Binary(*binary),
                    (Function::Least, Type::Real) => Operation::Binary(Binary::Least),
                    (Function::Greatest, Type::Real) => Operation::Binary(Binary::Greatest),
                    (Function::Least, Type::Int | Type::Timestamp) => Operation::LeastWhole,
                    (Function::Greatest, Type::Int | Type::Timestamp) => Operation::GreatestWhole,
                    _ => return None,
                };
                Instruction::Compute(operation, [target, self.operand(left, ty)?, self.operand(right, ty)?])
            }
            (Op::Case, operands, _) => return self.case(operands, target, ty),
            _ => return None,
        };
        self.emit(instruction);
        Some(())
    }

    fn case(&mut self, operands: &[Expr], target: Register, ty: Type) -> Option<()> {
        let (branches, otherwise) = operands.as_chunks();
        let mut ends = vec![];
        for [condition, value] in branches {
            let misses = self.jumps_unless(condition, true)?;
            self.compute(value, target, ty)?;
            ends.push(self.emit(Instruction::Jump(0)));
            self.land(misses);
        }
        self.compute(&otherwise[0], target, ty)?;
        self.land(ends);
        Some(())
    }

    /// Code that goes straight on if the condition has this truth, and otherwise takes one of the jumps.
    pub fn jumps_unless(&mut self, condition: &Expr, truth: bool) -> Option<Vec<usize>> {
        Some(match (&condition.op, &condition.operands[..]) {
            (Op::Not, [inner]) => self.jumps_unless(inner, !truth)?,
            (Op::And | Op::Or, all) if (condition.op == Op::And) == truth => {
                all.iter().map(|part| self.jumps_unless(part, truth)).collect::<Option<Vec<_>>>()?.concat()
            }
            (Op::And | Op::Or, [others @ .., last]) => {
                let mut hits = vec![];
                for part in others {
                    let misses = self.jumps_unless(part, truth)?;
                    hits.push(self.emit(Instruction::Jump(0)));
                    self.land(misses);
                }
                let misses = self.jumps_unless(last, truth)?;
                self.land(hits);
                misses
            }
            (Op::IsNull, [value]) if !truth => {
                let register = self.operand(value, value.ty)?;
                let test = Instruction::JumpReal(Comparison::Equal, [register; 2], 0);
                Vec::from_iter((value.ty == Type::Real).then(|| self.emit(test)))
            }
            (Op::Compare(comparison), [left, right]) => {
                let ty = if right.ty == Type::Real { Type::Real } else { left.ty };
                let registers = [self.operand(left, ty)?, self.operand(right, ty)?];
                let jump = if ty == Type::Real { Instruction::JumpReal } else { Instruction::JumpWhole };
                vec![self.emit(jump(if truth { *comparison } else { comparison.opposite() }, registers, 0))]
            }
            _ => return None,
        })
    }
}
