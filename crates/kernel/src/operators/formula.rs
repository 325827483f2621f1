//! Arithmetic. A whole formula runs over one block of rows at a time, with no cube for each step.

use exl_model::function::{Binary, Unary};
use exl_model::report::{Losses, Tally};
use exl_model::schema::Dims;
use multiversion::multiversion;

use super::counts::Counts;
use super::partners::Matched;
use super::{Aligned, Computed, Kernel};
use crate::blocks::{self, BLOCK};
use crate::cube::{Found, describe_members, members};
use crate::keys::{KeySet, Projection, collect};
use crate::{Cube, Result};

/// One step of a formula in postfix order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Operand(usize),
    Unary(Unary),
    Binary(Binary),
}

impl Kernel {
    /// The formula wherever all its operands have a value. At least one has all of `dims`, and the others have no more.
    pub fn formula(&mut self, dims: &Dims, steps: &[Step], operands: &[Cube]) -> Result<Computed> {
        let is_wide: Vec<bool> = operands.iter().map(|cube| cube.dims.len() == dims.len()).collect();
        let wide: Vec<usize> = (0..operands.len()).filter(|&operand| is_wide[operand]).collect();
        let keys = &leading(wide.iter().map(|&operand| &operands[operand])).keys;
        let aligned: Vec<Aligned> = operands.iter().map(|cube| self.align(keys, cube)).collect();
        let narrow = aligned.iter().filter(|operand| (1..dims.len()).contains(&operand.cube.dims.len()));
        let matched: Vec<Matched> = narrow.map(Matched::new).collect();

        let mut values = vec![0.0; keys.len()];
        let parts = blocks::fill(&mut values, |start, part| {
            let mut machine = Machine::new(steps, part.len());
            let mut buffers = vec![0.0; operands.len() * machine.width];
            let mut counts = Counts::NOTHING;
            for (start, block) in blocks::of(start, part) {
                let buffers = aligned.iter().zip(buffers.chunks_mut(machine.width));
                let inputs: Vec<&[f64]> =
                    buffers.map(|(operand, buffer)| operand.read(start, &mut buffer[..block.len()])).collect();
                machine.run(&inputs, block);

                let exists = |at: usize| wide.iter().any(|&operand| !inputs[operand][at].is_nan());
                matched.iter().for_each(|matched| matched.mark(start, block.len(), exists));
                counts.add(start, block, &inputs, &is_wide);
            }
            counts
        });

        let outside = wide.iter().filter_map(|&operand| aligned[operand].left_over(keys.len())).collect();
        let mut no_partner = lost_keys(dims, keys, parts.iter().map(|part| part.no_partner).sum(), outside)?;
        matched.iter().for_each(|matched| Tally::add(&mut no_partner, &matched.unmatched()));
        let undefined = parts.iter().map(|part| part.undefined).sum::<Found>().tally(dims, keys);
        let cube = Cube::with_len(dims.clone(), keys.clone(), values, parts.iter().map(|part| part.present).sum());
        Ok(Computed { cube, losses: Losses { no_partner, undefined, ..Losses::default() } })
    }
}

/// The operand whose keys the result keeps: the first, whose alignments are most likely known, unless another is far
/// smaller.
fn leading<'a>(wide: impl Iterator<Item = &'a Cube>) -> &'a Cube {
    let better = |best: &'a Cube, cube: &'a Cube| if cube.keys.len() * 2 < best.keys.len() { cube } else { best };
    wide.reduce(better).expect("one operand has all the dimensions")
}

/// Counts each lost key once: those of the result's key set, and those `outside` it, which operands may share.
fn lost_keys(dims: &Dims, keys: &KeySet, inside: Found, mut outside: Vec<KeySet>) -> Result<Option<Tally>> {
    if outside.len() > 1 {
        let order = keys.dimensions();
        outside = vec![collect(&order, outside.iter().map(|keys| Projection::of(keys, &order)).collect())?.0];
    }
    let first_inside = (inside.count > 0).then(|| members(dims, keys, inside.first));
    let first = outside.iter().map(|keys| members(dims, keys, 0)).chain(first_inside).min();
    let count = inside.count + outside.iter().map(KeySet::len).sum::<usize>();
    Ok(first.map(|first| Tally { count: count as u64, first: describe_members(dims, &first) }))
}

/// Runs a formula on blocks, and keeps its buffers between them.
pub struct Machine<'a> {
    steps: &'a [Step],
    /// The length of the longest block.
    pub width: usize,
    stack: Vec<Slot>,
    spare: Vec<Vec<f64>>,
}

enum Slot {
    Input(usize),
    Buffer(Vec<f64>),
}

impl<'a> Machine<'a> {
    pub fn new(steps: &'a [Step], rows: usize) -> Machine<'a> {
        Machine { steps, width: rows.clamp(1, BLOCK), stack: Vec::new(), spare: Vec::new() }
    }

    pub fn run(&mut self, inputs: &[&[f64]], out: &mut [f64]) {
        let (last, earlier) = self.steps.split_last().expect("a formula has a step");
        for &step in earlier {
            let slot = match step {
                Step::Operand(operand) => Slot::Input(operand),
                _ => {
                    let mut buffer = self.spare.pop().unwrap_or_else(|| vec![0.0; self.width]);
                    self.apply(step, inputs, &mut buffer[..out.len()]);
                    Slot::Buffer(buffer)
                }
            };
            self.stack.push(slot);
        }
        self.apply(*last, inputs, out);
    }

    /// Takes the step's arguments off the stack.
    fn apply(&mut self, step: Step, inputs: &[&[f64]], out: &mut [f64]) {
        let rows = out.len();
        let argument = |from_top: usize| match &self.stack[self.stack.len() - from_top] {
            Slot::Input(operand) => inputs[*operand],
            Slot::Buffer(buffer) => &buffer[..rows],
        };
        let arity = match step {
            Step::Operand(operand) => return out.copy_from_slice(inputs[operand]),
            Step::Unary(function) => {
                unary(function, argument(1), out);
                1
            }
            Step::Binary(function) => {
                binary(function, argument(2), argument(1), out);
                2
            }
        };
        for slot in self.stack.drain(self.stack.len() - arity..) {
            if let Slot::Buffer(used) = slot {
                self.spare.push(used);
            }
        }
    }
}

/// Each cheap function gets a loop of its own, which the compiler can vectorize.
fn unary(function: Unary, input: &[f64], out: &mut [f64]) {
    #[inline(always)]
    fn each(function: Unary, input: &[f64], out: &mut [f64]) {
        out.iter_mut().zip(input).for_each(|(slot, &x)| *slot = function.apply(x));
    }
    match function {
        Unary::Negate => each(Unary::Negate, input, out),
        Unary::Abs => each(Unary::Abs, input, out),
        Unary::Sqrt => each(Unary::Sqrt, input, out),
        _ => each(function, input, out),
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn binary(function: Binary, left: &[f64], right: &[f64], out: &mut [f64]) {
    #[inline(always)]
    fn each(function: Binary, left: &[f64], right: &[f64], out: &mut [f64]) {
        for ((slot, &left), &right) in out.iter_mut().zip(left).zip(right) {
            *slot = function.apply(left, right);
        }
    }
    match function {
        Binary::Add => each(Binary::Add, left, right, out),
        Binary::Subtract => each(Binary::Subtract, left, right, out),
        Binary::Multiply => each(Binary::Multiply, left, right, out),
        Binary::Divide => each(Binary::Divide, left, right, out),
        Binary::Round => {
            // The digits are a constant, so their power of ten is computed once.
            let digits = right[0];
            out.iter_mut().zip(left).for_each(|(slot, &left)| *slot = Binary::Round.apply(left, digits));
        }
        _ => each(function, left, right, out),
    }
}
