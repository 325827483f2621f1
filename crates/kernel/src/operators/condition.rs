//! Conditions, `filter` and `if`.

use exl_model::condition::{Comparison, Condition, Operand};
use exl_model::schema::Dims;

use super::partners::keep_where_present;
use super::{Aligned, Computed, Kernel};
use crate::blocks::{self, BLOCK};
use crate::cube::Found;
use crate::keys::{Axis, Column, KeySet, NONE};
use crate::{Cube, Result};

/// In this order, `and` is the minimum and `or` the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Truth {
    False,
    Unknown,
    True,
}

impl From<bool> for Truth {
    #[inline]
    fn from(holds: bool) -> Truth {
        if holds { Truth::True } else { Truth::False }
    }
}

/// A condition tied to the rows of one key set.
enum Test<'a> {
    Values(Aligned<'a>, Comparison, Aligned<'a>),
    ValueDefined(Aligned<'a>),
    /// Both are on one axis.
    Codes(Column, Comparison, Column),
    HasCode(Column),
    Not(Box<Test<'a>>),
    All(Vec<Test<'a>>),
    Any(Vec<Test<'a>>),
}

impl Kernel {
    /// The condition at each row of the domain. It means nothing at a row without a value.
    pub(crate) fn truths(&mut self, condition: &Condition, domain: &Cube, operands: &[Cube]) -> Result<Vec<Truth>> {
        let test = self.bind(condition, domain, operands)?;
        let mut truths = vec![Truth::False; domain.keys.len()];
        blocks::fill(&mut truths, |start, part| {
            let mut buffers = Buffers { values: [[0.0; BLOCK]; 2], codes: [[0; BLOCK]; 2] };
            blocks::of(start, part).for_each(|(start, block)| test.run(&domain.keys, start, block, &mut buffers));
        });
        Ok(truths)
    }

    fn bind<'a>(&mut self, condition: &Condition, domain: &Cube, operands: &'a [Cube]) -> Result<Test<'a>> {
        let keys = &domain.keys;
        let mut bind_all = |parts: &[Condition]| -> Result<Vec<Test<'a>>> {
            parts.iter().map(|part| self.bind(part, domain, operands)).collect()
        };
        Ok(match condition {
            Condition::All(parts) => Test::All(bind_all(parts)?),
            Condition::Any(parts) => Test::Any(bind_all(parts)?),
            Condition::Not(inner) => Test::Not(Box::new(self.bind(inner, domain, operands)?)),
            Condition::Values(left, comparison, right) => {
                Test::Values(self.align(keys, &operands[*left]), *comparison, self.align(keys, &operands[*right]))
            }
            Condition::ValueDefined(operand) => Test::ValueDefined(self.align(keys, &operands[*operand])),
            Condition::Keys(left, comparison, right) => {
                let (left, right) = (self.members(left, domain)?, self.members(right, domain)?);
                let axis = left.axis.union(&right.axis);
                Test::Codes(left.onto(&axis), *comparison, right.onto(&axis))
            }
            Condition::KeyIn(key, members) => {
                Test::HasCode(self.members(key, domain)?.onto(&Axis::coding(key.ty(), members).0))
            }
            Condition::KeyDefined(key) => Test::HasCode(self.members_where_covered(key, domain)?),
        })
    }

    pub(super) fn filter(&mut self, condition: &Condition, operands: &[Cube]) -> Result<Computed> {
        let cube = &operands[0];
        let truths = self.truths(condition, cube, operands)?;
        let mut values = vec![0.0; truths.len()];
        blocks::fill(&mut values, |start, part| {
            for ((slot, &value), &truth) in part.iter_mut().zip(&cube.values[start..]).zip(&truths[start..]) {
                *slot = if truth == Truth::True { value } else { f64::NAN };
            }
        });
        let mut computed = Computed::from(Cube::new(cube.dims.clone(), cube.keys.clone(), values));
        let unknown = Found::among(truths.len(), |row| truths[row] == Truth::Unknown && cube.has(row));
        computed.losses.no_partner = cube.tally(unknown);
        Ok(computed)
    }

    /// A cube with the keys of these operands.
    pub(crate) fn domain(&mut self, dims: &Dims, keys_from: &[Operand], operands: &[Cube]) -> Result<Cube> {
        self.coalesce(dims, &keys_from.iter().map(|&operand| operands[operand].clone()).collect::<Vec<_>>())
    }

    pub(super) fn choose(
        &mut self,
        dims: &Dims,
        condition: &Condition,
        keys_from: &[Operand],
        operands: &[Cube],
    ) -> Result<Computed> {
        let domain = self.domain(dims, keys_from, operands)?;
        let truths = self.truths(condition, &domain, operands)?;
        let (then, otherwise) = (self.align(&domain.keys, &operands[0]), self.align(&domain.keys, &operands[1]));
        let mut values = vec![0.0; truths.len()];
        blocks::fill(&mut values, |start, part| {
            let [first, second] = &mut [[0.0; BLOCK]; 2];
            for (start, block) in blocks::of(start, part) {
                let then = then.read(start, &mut first[..block.len()]);
                let otherwise = otherwise.read(start, &mut second[..block.len()]);
                for (at, value) in block.iter_mut().enumerate() {
                    *value = [otherwise[at], f64::NAN, then[at]][truths[start + at] as usize];
                }
                keep_where_present(block, &domain.values[start..]);
            }
        });
        Ok(Computed::over(&domain, values))
    }
}

struct Buffers {
    values: [[f64; BLOCK]; 2],
    codes: [[u32; BLOCK]; 2],
}

impl Test<'_> {
    fn run(&self, keys: &KeySet, start: usize, out: &mut [Truth], buffers: &mut Buffers) {
        let rows = out.len();
        let [left_values, right_values] = buffers.values.each_mut().map(|buffer| &mut buffer[..rows]);
        let [left_codes, right_codes] = buffers.codes.each_mut().map(|buffer| &mut buffer[..rows]);
        match self {
            Test::Values(left, comparison, right) => {
                compare(left.read(start, left_values), *comparison, right.read(start, right_values), out);
            }
            Test::ValueDefined(operand) => {
                let values = operand.read(start, left_values);
                out.iter_mut().zip(values).for_each(|(truth, value)| *truth = Truth::from(!value.is_nan()));
            }
            Test::Codes(left, comparison, right) => {
                left.read(keys, start, left_codes);
                right.read(keys, start, right_codes);
                compare(left_codes, *comparison, right_codes, out);
            }
            Test::HasCode(column) => {
                column.read(keys, start, left_codes);
                out.iter_mut().zip(left_codes).for_each(|(truth, code)| *truth = Truth::from(*code != NONE));
            }
            Test::Not(inner) => {
                inner.run(keys, start, out, buffers);
                out.iter_mut().for_each(|truth| *truth = [Truth::True, Truth::Unknown, Truth::False][*truth as usize]);
            }
            Test::All(parts) | Test::Any(parts) => {
                let is_all = matches!(self, Test::All(_));
                out.fill(is_all.into());
                let others = &mut [Truth::False; BLOCK][..rows];
                for part in parts {
                    part.run(keys, start, others, buffers);
                    for (truth, &other) in out.iter_mut().zip(&*others) {
                        *truth = if is_all { other.min(*truth) } else { other.max(*truth) };
                    }
                }
            }
        }
    }
}

fn compare<T: PartialOrd>(left: &[T], comparison: Comparison, right: &[T], out: &mut [Truth]) {
    use std::cmp::Ordering::{Equal, Greater, Less};
    // A table, because a branch on random data is mispredicted half the time.
    let [less, equal, greater] = [Less, Equal, Greater].map(|ordering| Truth::from(comparison.holds(ordering)));
    let outcomes = [Truth::Unknown, less, greater, equal];
    for ((truth, left), right) in out.iter_mut().zip(left).zip(right) {
        *truth = outcomes[usize::from(left <= right) + 2 * usize::from(left >= right)];
    }
}
