//! The operators that keep a key which only some operands have.

use exl_model::expr::Term;
use exl_model::function::Unary;
use exl_model::schema::Dims;

use super::formula::Machine;
use super::{Aligned, Computed, Kernel, Step, defined};
use crate::blocks::{self, BLOCK};
use crate::keys::{KeySet, Projection, collect};
use crate::{Cube, Result};

impl Kernel {
    /// A set with every key of the cubes, which have the same dimensions. It is the first one's, if that will do.
    fn union<'a>(&mut self, cubes: impl IntoIterator<Item = &'a Cube>) -> Result<KeySet> {
        let mut cubes = cubes.into_iter();
        let first = &cubes.next().expect("a union has an operand").keys;
        let new_keys = |cube: &Cube| match is_small_part(cube, first) {
            true => Some(cube.compact().keys).filter(|keys| keys.len() > 0),
            false => self.align(first, cube).left_over(first.len()),
        };
        let others: Vec<KeySet> = cubes.filter_map(new_keys).collect();
        if others.is_empty() {
            return Ok(first.clone());
        }
        let order = first.dimensions();
        let parts = [first].into_iter().chain(&others).map(|keys| Projection::of(keys, &order));
        Ok(collect(&order, parts.collect())?.0)
    }

    pub(crate) fn coalesce(&mut self, dims: &Dims, operands: &[Cube]) -> Result<Cube> {
        if let [only] = operands {
            return Ok(only.with_keys(dims, only.keys.clone()));
        }
        let keys = self.union(operands)?;
        let mut values = vec![f64::NAN; keys.len()];
        for operand in operands {
            if is_small_part(operand, &keys) {
                self.memo.align(&operand.keys, &keys).visit(0, operand.keys.len(), |row, place| {
                    values[place] = if values[place].is_nan() { operand.values[row] } else { values[place] };
                });
                continue;
            }
            let operand = self.align(&keys, operand);
            blocks::fill(&mut values, |start, part| {
                let buffer = &mut [0.0; BLOCK];
                for (start, block) in blocks::of(start, part) {
                    let fallbacks = operand.read(start, &mut buffer[..block.len()]);
                    for (value, &fallback) in block.iter_mut().zip(fallbacks) {
                        *value = if value.is_nan() { fallback } else { *value };
                    }
                }
            });
        }
        Ok(Cube::new(dims.clone(), keys, values))
    }

    pub(super) fn outer(&mut self, dims: &Dims, formula: &[Term], default: f64, operands: &[Cube]) -> Result<Computed> {
        let steps: Vec<Step> = formula.iter().map(|&term| step(term)).collect();
        let is_wide = |cube: &Cube| cube.dims.len() == dims.len();
        let keys = self.union(operands.iter().filter(|cube| is_wide(cube)))?;
        let aligned: Vec<Aligned> = operands.iter().map(|cube| self.align(&keys, cube)).collect();
        let mut outcomes = vec![0.0; keys.len()];
        blocks::fill(&mut outcomes, |start, part| {
            let mut machine = Machine::new(&steps, part.len());
            let mut buffers = vec![0.0; operands.len() * machine.width];
            for (start, block) in blocks::of(start, part) {
                let exists = &mut [false; BLOCK][..block.len()];
                let mut inputs = Vec::with_capacity(aligned.len());
                for (operand, buffer) in aligned.iter().zip(buffers.chunks_mut(machine.width)) {
                    let input = &mut buffer[..block.len()];
                    operand.read_into(start, input);
                    let gives_keys = is_wide(operand.cube);
                    for (value, exists) in input.iter_mut().zip(&mut *exists) {
                        *exists |= gives_keys & !value.is_nan();
                        *value = if value.is_nan() { default } else { *value };
                    }
                    inputs.push(&*input);
                }
                machine.run(&inputs, block);
                for (outcome, &exists) in block.iter_mut().zip(&*exists) {
                    *outcome = if exists { defined(*outcome) } else { f64::NAN };
                }
            }
        });
        Ok(Computed::from_outcomes(dims, keys, outcomes))
    }
}

/// Such a cube is visited by its own rows, so that stacking many costs only their sum.
fn is_small_part(cube: &Cube, keys: &KeySet) -> bool {
    cube.keys.len() * 4 < keys.len()
}

fn step(term: Term) -> Step {
    match term {
        Term::Operand(operand) => Step::Operand(operand),
        Term::Negate => Step::Unary(Unary::Negate),
        Term::Binary(function) => Step::Binary(function),
    }
}
