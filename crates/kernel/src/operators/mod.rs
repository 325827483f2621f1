//! The operators of the language.

pub(crate) mod aggregate;
pub(crate) mod condition;
mod counts;
mod formula;
mod members;
mod partners;
mod reshape;
mod series;
pub(crate) mod sum;
mod udf;
mod union;

use exl_model::Name;
use exl_model::expr::{Node, Op};
use exl_model::report::Losses;
use exl_model::schema::Dims;
use exl_model::udf::Form;
use rustc_hash::FxHashMap;

pub use self::formula::Step;
use self::partners::Aligned;
use crate::cube::Found;
use crate::keys::{KeySet, Memo};
use crate::udf::Functions;
use crate::{Cube, Mapping, Result};

/// Applies operators. It holds the mappings, and what it has learned about key sets.
#[derive(Default)]
pub struct Kernel {
    mappings: FxHashMap<Name, Mapping>,
    memo: Memo,
    /// What calls the user functions of the next operators.
    pub functions: Functions,
}

/// An operator's result, and the keys that did not reach it.
pub struct Computed {
    pub cube: Cube,
    pub losses: Losses,
}

impl From<Cube> for Computed {
    fn from(cube: Cube) -> Computed {
        Computed { cube, losses: Losses::default() }
    }
}

/// An operator's outcome at a key where it has operands and no result. NaN is for a key that it lacks operands for.
const UNDEFINED: f64 = f64::INFINITY;

#[inline]
fn defined(value: f64) -> f64 {
    if value.is_finite() { value } else { UNDEFINED }
}

impl Computed {
    pub(crate) fn from_outcomes(dims: &Dims, keys: KeySet, mut outcomes: Vec<f64>) -> Computed {
        let undefined = Found::among(outcomes.len(), |row| outcomes[row] == UNDEFINED);
        if undefined.count > 0 {
            outcomes.iter_mut().filter(|outcome| **outcome == UNDEFINED).for_each(|outcome| *outcome = f64::NAN);
        }
        let losses = Losses { undefined: undefined.tally(dims, &keys), ..Losses::default() };
        Computed { cube: Cube::new(dims.clone(), keys, outcomes), losses }
    }

    /// One outcome for each row of `domain`. A tuple of the domain whose outcome is NaN lacked a partner.
    fn over(domain: &Cube, outcomes: Vec<f64>) -> Computed {
        let no_partner = domain.tally(Found::among(outcomes.len(), |row| outcomes[row].is_nan() & domain.has(row)));
        let mut computed = Computed::from_outcomes(&domain.dims, domain.keys.clone(), outcomes);
        computed.losses.no_partner = no_partner;
        computed
    }
}

impl Kernel {
    pub fn add_mapping(&mut self, name: Name, mapping: Mapping) {
        self.mappings.insert(name, mapping);
    }

    /// Applies a node's operator. The mappings that it uses must have been added, and it must not be `Op::Cube`.
    pub fn apply(&mut self, node: &Node, operands: &[Cube]) -> Result<Computed> {
        let dims = &node.dims;
        match &node.op {
            Op::Cube(name) => unreachable!("`{name}` is loaded, not computed"),
            Op::Number(number) => Ok(Cube::number(number.0).into()),
            Op::Unary(function) => self.formula(dims, &[Step::Operand(0), Step::Unary(*function)], operands),
            Op::Binary(function) => {
                self.formula(dims, &[Step::Operand(0), Step::Operand(1), Step::Binary(*function)], operands)
            }
            Op::Strict => self.strict(&operands[0], &operands[1]).map(Computed::from),
            Op::Outer { formula, default } => self.outer(dims, formula, default.0, operands),
            Op::Coalesce => self.coalesce(dims, operands).map(Computed::from),
            Op::If { condition, keys_from } => self.choose(dims, condition, keys_from, operands),
            Op::Filter(condition) => self.filter(condition, operands),
            Op::Slice(members) => reshape::slice(dims, members, &operands[0]).map(Computed::from),
            Op::Extend(member) => Ok(reshape::extend(dims, member, &operands[0]).into()),
            Op::Rename => Ok(reshape::rename(dims, &operands[0]).into()),
            Op::Spread(keys) => self.spread(keys, &operands[0], &operands[1]),
            Op::Shift { dimension, steps } => reshape::shift(dimension, *steps, &operands[0]).map(Computed::from),
            Op::Aggregate { function, groups } => self.aggregate(dims, function, groups, operands),
            Op::Rank(groups) => self.rank(groups, &operands[0]).map(Computed::from),
            Op::Series(operator) => series::apply(operator, &operands[0]),
            Op::User { function, groups } => match function.form {
                Form::Map => self.user_map(function, &operands[0]),
                Form::Series => series::apply_user_function(&self.functions, function, &operands[0]),
                Form::Population => self.user_population(function, groups, &operands[0]),
                Form::Aggregate => unreachable!("`{}` is an aggregate", function.name),
            },
        }
    }

    /// Frees what it knows about cubes that have been dropped.
    pub fn forget_freed(&mut self) {
        self.memo.forget_freed();
    }
}
